//! How much the daemon has been used: totals, and requests by day. Nothing resets them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use huahua_protocol::{Failure, now_ms};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::task::block_in_place;

use crate::store::{Setting, Store};

const SAVE_EVERY: Duration = Duration::from_secs(15);
/// Without requests only the running time grows, which is not worth waking the disk often.
const SAVE_IDLE_EVERY: Duration = Duration::from_secs(10 * 60);
/// Every time zone's midnight falls on a quarter of an hour.
const QUARTER_MS: i64 = 15 * 60 * 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Totals {
    pub(crate) first_at_ms: Option<i64>,
    pub(crate) starts: u64,
    pub(crate) running_ms: u64,
    pub(crate) requests: u64,
    /// Requests by local day, as `YYYY-MM-DD`.
    pub(crate) days: BTreeMap<String, u64>,
}

impl Setting for Totals {
    const KEY: &'static str = "stats";
}

impl Totals {
    /// Takes the larger of each figure, so that merging the same backup again changes nothing.
    pub(crate) fn merge(&mut self, other: Self) {
        self.first_at_ms = self.first_at_ms.into_iter().chain(other.first_at_ms).min();
        self.starts = self.starts.max(other.starts);
        self.running_ms = self.running_ms.max(other.running_ms);
        for (day, count) in other.days {
            let ours = self.days.entry(day).or_default();
            *ours = count.max(*ours);
        }
        let by_day = self.days.values().fold(0, |sum: u64, &count| sum.saturating_add(count));
        self.requests = self.requests.max(other.requests).max(by_day);
    }

    fn add(&mut self, unsaved: &Unsaved) {
        let running = unsaved.since.map_or(0, |since| since.elapsed().as_millis() as u64);
        self.running_ms = self.running_ms.saturating_add(running);
        for (quarter, &count) in &unsaved.requests {
            let day = self.days.entry(local_day(quarter * QUARTER_MS)).or_default();
            *day = day.saturating_add(count);
            self.requests = self.requests.saturating_add(count);
        }
    }
}

#[derive(Clone)]
pub(crate) struct Stats {
    store: Arc<Store>,
    unsaved: Arc<Mutex<Unsaved>>,
    /// Held while figures are on their way from `unsaved` to the store. Counting does not wait.
    saving: Arc<Mutex<()>>,
}

#[derive(Clone, Default)]
struct Unsaved {
    /// Unset while the daemon is not serving.
    since: Option<Instant>,
    /// By quarter of an hour since the epoch, so that counting needs no time zone.
    requests: BTreeMap<i64, u64>,
}

impl Stats {
    pub(crate) fn new(store: Arc<Store>) -> Self {
        Self { store, unsaved: Arc::default(), saving: Arc::default() }
    }

    /// The daemon has begun to serve.
    pub(crate) fn start(&self) {
        self.unsaved.lock().since = Some(Instant::now());
        self.save_with(|totals| {
            totals.first_at_ms.get_or_insert_with(now_ms);
            totals.starts = totals.starts.saturating_add(1);
        });
        let stats = self.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(SAVE_EVERY).await;
                if stats.is_due() {
                    stats.save();
                }
            }
        });
    }

    pub(crate) fn shut_down(&self) {
        self.save();
    }

    pub(crate) fn count_request(&self) {
        *self.unsaved.lock().requests.entry(now_ms() / QUARTER_MS).or_default() += 1;
    }

    /// The figures as of now, saved or not.
    pub(crate) fn totals(&self) -> Result<Totals, Failure> {
        let _settled = block_in_place(|| self.saving.lock());
        let mut totals = Totals::clone(&*self.store.setting()?);
        totals.add(&self.unsaved.lock());
        Ok(totals)
    }

    /// Brings the stored [`Totals`] up to date.
    pub(crate) fn save(&self) {
        self.save_with(|_| {});
    }

    fn is_due(&self) -> bool {
        let unsaved = self.unsaved.lock();
        !unsaved.requests.is_empty()
            || unsaved.since.is_some_and(|since| since.elapsed() >= SAVE_IDLE_EVERY)
    }

    fn save_with(&self, change: impl FnOnce(&mut Totals)) {
        let _one_at_a_time = block_in_place(|| self.saving.lock());
        let (taken, now) = (self.unsaved.lock().clone(), Instant::now());
        if taken.since.is_none() {
            return;
        }
        // Statistics are not worth the space that a full disk has left for the owner.
        let saved = self.store.require_room().and_then(|()| {
            self.store.update(|totals: &mut Totals| {
                totals.add(&taken);
                change(totals);
                Ok(())
            })
        });
        if let Err(failure) = saved {
            return tracing::warn!("the statistics are not saved: {failure}");
        }
        let mut unsaved = self.unsaved.lock();
        unsaved.since = Some(now);
        unsaved.requests.retain(|quarter, count| {
            *count -= taken.requests.get(quarter).unwrap_or(&0);
            *count > 0
        });
    }
}

pub(crate) fn local_day(epoch_ms: i64) -> String {
    let time = Timestamp::from_millisecond(epoch_ms).unwrap_or_default();
    time.to_zoned_datetime(TimeZone::system()).date().to_string()
}
