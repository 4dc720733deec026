//! Where a link stands, and how an agent is told.

use std::time::{Duration, SystemTime};

use huahua_protocol::observation::State;
use huahua_protocol::wire::{HEARTBEAT_INTERVAL, Health};
use huahua_protocol::{Failure, failure};
use serde_json::{Value, json};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::phone::{Phone, unreachable};

#[derive(Clone)]
pub(super) enum Status {
    /// The first attempt is under way.
    Starting,
    Reconnecting(Failure),
    AwaitingApproval {
        code: String,
    },
    Connected(Session, Health),
    /// Only a new card helps.
    Unpaired(Failure),
}

#[derive(Clone)]
pub(crate) struct Session {
    pub(crate) phone: Phone,
    pub(crate) token: String,
    /// When the last heartbeat that was answered left.
    pub(super) checked: Moment,
    /// Fires when the phone is gone from this address, which ends the calls that wait on it.
    pub(super) lost: CancellationToken,
}

impl Session {
    /// Whether heartbeats were missed, as when the computer slept. The phone has then closed
    /// connections that still look open from here, and an action must not be sent into one.
    pub(super) fn has_lapsed(&self) -> bool {
        self.checked.elapsed() > HEARTBEAT_INTERVAL * 2
    }
}

/// A time on both clocks: the steady one stops while the computer sleeps, the other can be set.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) steady: Instant,
    wall: SystemTime,
}

impl Moment {
    pub(super) fn now() -> Self {
        Self { steady: Instant::now(), wall: SystemTime::now() }
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.steady.elapsed().max(self.wall.elapsed().unwrap_or_default())
    }
}

impl Status {
    pub(super) fn report(&self, device_id: &str) -> Value {
        let mut report = json!({ "state": self.state(), "device_id": device_id });
        if let Self::AwaitingApproval { code } = self {
            report["pairing_code"] = json!(code);
        }
        if let Some(Failure { code, detail, .. }) = self.obstacle() {
            (report["code"], report["detail"]) = (json!(code), json!(detail));
        }
        report
    }

    /// What keeps the screen from being used.
    pub(super) fn obstacle(&self) -> Option<Failure> {
        match self {
            Self::Starting => Some(unreachable("still looking for it")),
            Self::Reconnecting(failure) | Self::Unpaired(failure) => Some(failure.clone()),
            Self::AwaitingApproval { code } => {
                let detail = format!(
                    "Ask the user to approve the pairing on the phone if it shows the code {code}, \
                     then call device_wait_ready."
                );
                Some(Failure::new(failure::APPROVAL_PENDING, detail))
            }
            Self::Connected(_, health) => health.obstacle(),
        }
    }

    fn state(&self) -> State {
        match self {
            Self::Starting | Self::Reconnecting(_) => State::Reconnecting,
            Self::AwaitingApproval { .. } => State::AwaitingApproval,
            Self::Connected(_, health) => health.state(),
            Self::Unpaired(_) => State::Unpaired,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_asleep_counts_and_a_clock_set_back_does_not() {
        let (hour, now) = (Duration::from_secs(3600), Moment::now());
        assert!(Moment { wall: now.wall - hour, ..now }.elapsed() >= hour);
        assert!(Moment { wall: now.wall + hour, ..now }.elapsed() < hour);
    }
}
