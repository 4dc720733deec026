//! The cookie that lets a browser load a page's other files. It is no token: nothing else takes it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, header};
use huahua_protocol::{now_ms, secret};
use parking_lot::Mutex;

use crate::access::Caller;
use crate::daemon::Daemon;

const COOKIE: &str = "huahua_web";
const LIFETIME: Duration = Duration::from_secs(12 * 3600);
/// One client's oldest visit ends when it begins more than this.
const MAX_VISITS: usize = 64;

#[derive(Default)]
pub(super) struct Visits(Mutex<VecDeque<Visit>>);

struct Visit {
    cookie_hash: String,
    caller: Caller,
    begun: Instant,
}

impl Visits {
    /// Returns the value of a `Set-Cookie` header.
    pub(super) fn begin(&self, caller: Caller) -> String {
        let (cookie, mut visits) = (secret::token(), self.0.lock());
        let mut kept = 0;
        visits.retain(|visit| {
            let is_same_client = visit.caller.client.id == caller.client.id;
            kept += usize::from(is_same_client);
            visit.is_open() && (!is_same_client || kept < MAX_VISITS)
        });
        let secure = if caller.endpoint.starts_with("https:") { "; Secure" } else { "" };
        visits.push_front(Visit {
            cookie_hash: secret::hash(&cookie),
            caller,
            begun: Instant::now(),
        });
        format!(
            "{COOKIE}={cookie}; Path=/web; HttpOnly; SameSite=Lax; Max-Age={}{secure}",
            LIFETIME.as_secs()
        )
    }

    /// The client is looked up anew, so that revoking it or changing its packs counts at once.
    pub(super) fn caller(&self, daemon: &Daemon, headers: &HeaderMap) -> Option<Caller> {
        let lines = headers
            .get_all(header::COOKIE)
            .iter()
            .map(|line| String::from_utf8_lossy(line.as_bytes()));
        let line = lines.collect::<Vec<_>>().join(";");
        let mut cookies =
            line.split(';').filter_map(|pair| pair.trim().strip_prefix(COOKIE)?.strip_prefix('='));
        let caller = cookies.find_map(|cookie| {
            let (hash, visits) = (secret::hash(cookie), self.0.lock());
            Some(
                visits
                    .iter()
                    .find(|visit| visit.cookie_hash == hash && visit.is_open())?
                    .caller
                    .clone(),
            )
        })?;
        Some(Caller { client: daemon.clients.by_id(&caller.client.id).ok()?, ..caller })
    }
}

impl Visit {
    fn is_open(&self) -> bool {
        self.begun.elapsed() < LIFETIME
            && self.caller.expires_at_ms.is_none_or(|end| now_ms() < end)
    }
}
