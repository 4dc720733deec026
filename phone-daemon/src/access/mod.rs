//! Who may call: the phone's own identity, its clients, pairing, sessions and tickets.

mod addresses;
mod clients;
mod expiry;
mod identity;
mod pairing;
mod sessions;
mod strangers;
mod tickets;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use huahua_protocol::now_ms;

pub(crate) use addresses::Addresses;
pub(crate) use clients::{Client, Clients};
pub(crate) use identity::Identity;
pub(crate) use pairing::{CARD_LIFETIME, CardState, Pairings};
pub(crate) use sessions::Sessions;
pub(crate) use strangers::Strangers;

/// An authenticated agent.
#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) client: Arc<Client>,
    /// Tells apart the processes of one paired computer. Empty for a token client.
    pub(crate) instance: String,
    /// The base URL under which the caller reached us.
    pub(crate) endpoint: String,
    /// When a paired host's token, or a ticket, runs out.
    pub(crate) expires_at_ms: Option<i64>,
    /// Set if the request comes from an address that the owner has yet to accept for this client.
    pub(crate) new_address: Option<IpAddr>,
}

impl Caller {
    pub(crate) fn new(client: Arc<Client>, endpoint: String) -> Self {
        Self { client, instance: String::new(), endpoint, expires_at_ms: None, new_address: None }
    }

    /// Resolves when the credential is revoked or runs out. A stream must not outlive it.
    pub(crate) fn lapse(&self) -> impl Future<Output = ()> + Send + use<> {
        let revoked = self.client.revoked.clone().cancelled_owned();
        let left = self.expires_at_ms.map(|at| (at - now_ms()).try_into().unwrap_or_default());
        let lapse =
            tokio::time::timeout(left.map_or(Duration::MAX, Duration::from_millis), revoked);
        lapse.map(drop)
    }
}
