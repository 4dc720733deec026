//! Who may call: the phone's own identity, its clients, pairing and sessions.

mod clients;
mod identity;
mod pairing;
mod sessions;

use std::sync::Arc;

pub(crate) use clients::{Client, Clients};
pub(crate) use identity::Identity;
pub(crate) use pairing::{CARD_LIFETIME, Pairings};
pub(crate) use sessions::Sessions;

/// An authenticated agent.
#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) client: Arc<Client>,
    /// Tells apart the processes of one paired computer. Empty for a token client.
    pub(crate) instance: String,
    /// The base URL under which the caller reached us.
    pub(crate) endpoint: String,
    /// When a paired host's token runs out.
    pub(crate) expires_at_ms: Option<i64>,
}
