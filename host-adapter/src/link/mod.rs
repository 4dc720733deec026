//! The link to one phone: pairs, signs in, stays connected, and carries calls.

mod calls;
mod keeper;

use std::sync::Arc;

use huahua_protocol::card::Card;
use huahua_protocol::observation::ControlEvent;
use huahua_protocol::tools::{self, Listing};
use huahua_protocol::wire::Health;
use huahua_protocol::{Failure, packs};
use tokio::sync::{Notify, broadcast, watch};
use tokio_util::sync::CancellationToken;

use crate::phone::Phone;
use crate::state::{Identity, Profile, StateDir};
use keeper::Keeper;

/// The phone to reach.
pub(crate) struct Target {
    pub(crate) profile: Profile,
    pub(crate) card: Option<Card>,
    /// Whether the profile comes from an earlier pairing and not just from the card.
    pub(crate) paired: bool,
}

pub(crate) struct Link {
    device_id: String,
    status: watch::Sender<Status>,
    /// The built-in list until the phone has sent its own.
    pub(crate) tools: watch::Sender<Vec<Listing>>,
    pub(crate) events: broadcast::Sender<ControlEvent>,
    /// A call has failed in a way that puts the session in doubt.
    doubt: Notify,
}

#[derive(Clone)]
enum Status {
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
struct Session {
    phone: Phone,
    token: String,
    /// Fires when the connection is given up, which ends the calls that are waiting on it.
    lost: CancellationToken,
}

impl Link {
    pub(crate) fn start(state: StateDir, identity: Identity, target: Target) -> Arc<Self> {
        let mut listed = tools::built_in();
        listed.retain(|tool| packs::covers(&target.profile.packs, &tool.pack));
        let link = Arc::new(Self {
            device_id: target.profile.device_id.clone(),
            status: watch::Sender::new(Status::Starting),
            tools: watch::Sender::new(listed),
            events: broadcast::Sender::new(16),
            doubt: Notify::new(),
        });
        tokio::spawn(Keeper::new(link.clone(), state, identity, target).run());
        link
    }
}
