//! Finds the address at which a phone's key answers. All candidates are tried at once, so a dead
//! one or an impostor delays nothing.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::{Failure, wire};
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};

use super::discovery::Search;
use super::{SHORTEST_PAUSE, Target};
use crate::phone::{Endpoint, Phone, unreachable};
use crate::state::Identity;

/// How long mDNS gets to answer before a failure is worth telling. A responder that has just
/// answered someone else ignores the first query, and the second comes a second later.
const MDNS_ANSWER_TIME: Duration = Duration::from_millis(1500);
/// How long the present address gets to answer once another one has.
const HEAD_START: Duration = Duration::from_secs(1);
/// The least time between two fresh starts of the mDNS search. It starts afresh only when the phone
/// has just gone or a call wants it. Left alone, its queries come ever more rarely, as RFC 6762
/// asks, and a phone that returns announces itself.
pub(super) const ASK_AGAIN_AFTER: Duration = Duration::from_secs(15);
const MAX_ANNOUNCED: usize = 16;
const MAX_PROBES: usize = 64;

pub(crate) struct Finder {
    device_key: String,
    identity: Arc<Identity>,
    search: Option<Search>,
    search_started: Instant,
    /// From the command line or the card. No announcement pushes these out, nor `last_good`.
    given: Vec<Endpoint>,
    last_good: Option<Endpoint>,
    /// The newest first.
    announced: VecDeque<Endpoint>,
    probes: JoinSet<(Endpoint, Result<Phone, Failure>)>,
    failures: HashMap<Endpoint, Failure>,
}

impl Finder {
    pub(crate) fn new(target: &Target, identity: Arc<Identity>) -> Self {
        let search = target.mdns.then(|| Search::start(&target.profile)).and_then(|search| {
            search.inspect_err(|error| tracing::warn!("mDNS is off ({error}): use --endpoint")).ok()
        });
        Self {
            device_key: target.profile.device_key.clone(),
            identity,
            search,
            search_started: Instant::now(),
            given: target.endpoints.clone(),
            last_good: None,
            announced: VecDeque::new(),
            probes: JoinSet::new(),
            failures: HashMap::new(),
        }
    }

    /// Tries until the phone answers: ever more slowly, but at once when it is announced or
    /// `hurry` fires. Meanwhile `absent` is told why it does not.
    pub(crate) async fn find(&mut self, hurry: &Notify, absent: impl Fn(Failure)) -> Phone {
        self.probes = JoinSet::new();
        self.failures.clear();
        let started = Instant::now();
        let (mut last_round, mut next_round) = (started, started);
        self.ask_again();
        loop {
            tokio::select! {
                () = sleep_until(next_round) => {
                    self.candidates().into_iter().for_each(|endpoint| self.probe(endpoint));
                    last_round = Instant::now();
                    let pause = started.elapsed() / 8;
                    next_round = last_round + pause.clamp(SHORTEST_PAUSE, wire::HEARTBEAT_INTERVAL);
                }
                () = hurry.notified() => {
                    next_round = next_round.min(last_round + SHORTEST_PAUSE);
                    self.ask_again();
                }
                heard = self.listen(None) => if let Some(phone) = heard {
                    return phone;
                },
            }
            if let Some(failure) = self.failure().filter(|_| started.elapsed() >= MDNS_ANSWER_TIME)
            {
                absent(failure);
            }
        }
    }

    /// Waits until the phone answers at an announced address and no longer at the present one.
    /// `news` fires whenever there is reason to check on the present one.
    pub(super) async fn moved(&mut self, present: &Phone, news: &Notify) -> Phone {
        self.probes = JoinSet::new();
        loop {
            let heard = self.listen(Some(&present.endpoint)).await;
            news.notify_one();
            let Some(elsewhere) = heard else { continue };
            if !matches!(timeout(HEAD_START, present.challenge()).await, Ok(Ok(_))) {
                return elsewhere;
            }
        }
    }

    /// Every address that is worth trying, the likeliest first.
    pub(crate) fn candidates(&self) -> Vec<Endpoint> {
        let mut candidates = Vec::new();
        for endpoint in self.last_good.iter().chain(&self.given).chain(&self.announced) {
            if !candidates.contains(endpoint) {
                candidates.push(endpoint.clone());
            }
        }
        candidates
    }

    /// The most telling reason why the phone is not found; none while an answer may yet come.
    pub(crate) fn failure(&self) -> Option<Failure> {
        let candidates = self.candidates();
        let failures = candidates.iter().map(|endpoint| self.failures.get(endpoint));
        let Some(likeliest) = failures.clone().next() else {
            return Some(unreachable("it does not answer over mDNS"));
        };
        let telling = failures.flatten().find(|failure| failure.code != wire::PHONE_UNREACHABLE);
        likeliest.map(|likeliest| telling.unwrap_or(likeliest).clone())
    }

    /// Takes in one announcement or the result of one probe. Safe to cancel.
    async fn listen(&mut self, except: Option<&Endpoint>) -> Option<Phone> {
        let search = &self.search;
        let announcement = async {
            match search {
                Some(search) => search.next().await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            endpoints = announcement => {
                for endpoint in endpoints.into_iter().filter(|heard| Some(heard) != except) {
                    self.announced.retain(|known| *known != endpoint);
                    self.announced.push_front(endpoint.clone());
                    self.announced.truncate(MAX_ANNOUNCED);
                    self.probe(endpoint);
                }
            }
            Some(Ok((endpoint, answer))) = self.probes.join_next() => match answer {
                Ok(phone) => {
                    self.last_good = Some(endpoint);
                    return Some(phone);
                }
                Err(failure) => {
                    let candidates = self.candidates();
                    self.failures.insert(endpoint, failure);
                    self.failures.retain(|endpoint, _| candidates.contains(endpoint));
                }
            },
        }
        None
    }

    fn ask_again(&mut self) {
        if self.search_started.elapsed() >= ASK_AGAIN_AFTER {
            self.search.iter_mut().for_each(Search::ask_again);
            self.search_started = Instant::now();
        }
    }

    fn probe(&mut self, endpoint: Endpoint) {
        if self.probes.len() >= MAX_PROBES {
            return;
        }
        let phone = Phone::at(endpoint.clone(), &self.device_key, self.identity.clone());
        let answer = async move {
            let phone = phone?;
            phone.challenge().await?;
            Ok(phone)
        };
        self.probes.spawn(async move { (endpoint, answer.await) });
    }
}
