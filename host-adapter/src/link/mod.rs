//! The link to one phone: finds it, pairs, signs in, stays connected, and carries calls.

mod calls;
mod connector;
mod discovery;
mod finder;
mod status;

use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::card::Card;
use huahua_protocol::observation::ControlEvent;
use huahua_protocol::{packs, secret, tools, wire};
use tokio::sync::{Notify, broadcast, watch};

use crate::phone::Endpoint;
use crate::state::{Identity, Profile, StateDir};
pub(crate) use calls::Reporter;
use connector::Connector;
pub(crate) use finder::Finder;
pub(crate) use status::Session;
use status::Status;

/// The least time between two attempts, however many callers or announcements ask for one.
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);

/// What all links of this process share.
pub(crate) struct Host {
    state: StateDir,
    identity: Arc<Identity>,
    /// Tells this process from other AI clients' on the same computer.
    instance: String,
    /// How long a call may go without an answer or progress.
    call_timeout: Duration,
    pub(crate) tools_changed: watch::Sender<()>,
    /// With the id of the phone that sent them.
    pub(crate) control_events: broadcast::Sender<(String, ControlEvent)>,
}

impl Host {
    pub(crate) fn new(state: StateDir, call_timeout: Duration) -> anyhow::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            identity: Arc::new(state.identity()?),
            state,
            instance: secret::id(),
            call_timeout,
            tools_changed: watch::Sender::new(()),
            control_events: broadcast::Sender::new(16),
        }))
    }
}

/// The phone to reach, and where to look.
pub(crate) struct Target {
    pub(crate) profile: Profile,
    /// Whether the profile is stored, and not just read from the card.
    pub(crate) paired: bool,
    pub(crate) card: Option<Card>,
    pub(crate) endpoints: Vec<Endpoint>,
    pub(crate) mdns: bool,
}

pub(crate) struct Link {
    pub(crate) device_id: String,
    pub(crate) name: String,
    host: Arc<Host>,
    status: watch::Sender<Status>,
    /// Until the phone answers: what it listed last time, or else what its card implies.
    tools: watch::Sender<wire::Tools>,
    /// Asks for a heartbeat or a new attempt now, not when the next is due.
    hurry: Notify,
}

impl Link {
    pub(crate) fn start(host: Arc<Host>, target: Target) -> Arc<Self> {
        let profile = &target.profile;
        let tools = host.state.tools(profile).unwrap_or_else(|| {
            let mut tools = tools::built_in();
            tools.retain(|tool| packs::covers(&profile.packs, &tool.pack));
            // The phone lists these only once its owner has switched them on.
            tools.retain(|tool| !tools::pack_control::NAMES.contains(&tool.name.as_str()));
            wire::Tools { packs: profile.packs.clone(), tools }
        });
        let link = Arc::new(Self {
            device_id: profile.device_id.clone(),
            name: profile.display_name.clone(),
            host,
            status: watch::Sender::new(Status::Starting),
            tools: watch::Sender::new(tools),
            hurry: Notify::new(),
        });
        tokio::spawn(Connector::run(link.clone(), target));
        link
    }

    pub(crate) fn tools(&self) -> watch::Ref<'_, wire::Tools> {
        self.tools.borrow()
    }
}
