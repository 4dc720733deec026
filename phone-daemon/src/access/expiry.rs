//! When a session's token or a ticket runs out.

use std::time::{Duration, Instant};

use huahua_protocol::now_ms;

/// By two clocks, since the monotonic one stops while the phone sleeps and the other can be set.
#[derive(Clone, Copy)]
pub(super) struct Expiry {
    pub(super) deadline: Instant,
    pub(super) at_ms: i64,
}

impl Expiry {
    pub(super) fn after(lifetime: Duration) -> Self {
        let at_ms = now_ms().saturating_add(lifetime.as_millis() as i64);
        Self { deadline: Instant::now() + lifetime, at_ms }
    }

    pub(super) fn has_passed(self) -> bool {
        Instant::now() >= self.deadline || now_ms() >= self.at_ms
    }
}
