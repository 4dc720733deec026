//! The addresses from which each client's credentials may be used.
//!
//! Anyone on the network can read a token that is sent over plain HTTP. So a token works unasked
//! only from loopback, from where it was first used, and from where the owner has approved. Over
//! TLS it works from anywhere, until it has once crossed the network in the clear.

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use huahua_protocol::failure::DENIED_BY_OWNER;
use huahua_protocol::{Failure, say};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Caller;
use crate::gate::{Gate, PromptKind, Question};
use crate::store::{Setting, Store};

/// One more takes the place of the client's oldest.
const MAX_PER_CLIENT: usize = 32;
/// After a no, that client raises no such prompt for this long, from any address.
const QUIET_AFTER_NO: Duration = Duration::from_secs(10 * 60);

pub(crate) struct Addresses {
    store: Arc<Store>,
    gate: Arc<Gate>,
    /// When the owner last said no, by client id. Also held while the setting is changed.
    refused: Mutex<HashMap<String, Instant>>,
}

/// By client id.
#[derive(Clone, Default, Serialize, Deserialize)]
struct KnownAddresses(BTreeMap<String, ClientAddresses>);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct ClientAddresses {
    addresses: Vec<IpAddr>,
    /// Whether a token of the client has crossed the network in the clear.
    is_exposed: bool,
}

impl Setting for KnownAddresses {
    const KEY: &'static str = "client_addresses";
}

impl Addresses {
    pub(crate) fn new(store: Arc<Store>, gate: Arc<Gate>) -> Self {
        Self { store, gate, refused: Mutex::default() }
    }

    /// Notes a use of the client's token, and returns the address if the owner has to approve it.
    pub(crate) fn note_use(
        &self,
        client_id: &str,
        peer: IpAddr,
        is_tls: bool,
    ) -> Result<Option<IpAddr>, Failure> {
        let peer = peer.to_canonical();
        self.change(client_id, |seen| {
            if seen.addresses.is_empty() {
                seen.addresses.push(peer);
            }
            seen.is_exposed |= !is_tls && !peer.is_loopback();
            (seen.is_exposed && !peer.is_loopback() && !seen.addresses.contains(&peer))
                .then_some(peer)
        })
    }

    /// For an address that the owner has approved, or from which a paired host has proved its key.
    pub(crate) fn accept(&self, client_id: &str, peer: IpAddr) -> Result<(), Failure> {
        let peer = peer.to_canonical();
        self.change(client_id, |seen| {
            if !seen.addresses.contains(&peer) {
                seen.addresses.push(peer);
                seen.addresses.drain(..seen.addresses.len().saturating_sub(MAX_PER_CLIENT));
            }
        })
    }

    /// Asks the owner about the caller's address, if it is a new one.
    pub(crate) async fn require_approved(&self, caller: &Caller) -> Result<(), Failure> {
        let (Some(peer), client) = (caller.new_address, &caller.client) else { return Ok(()) };
        if self.refused.lock().get(&client.id).is_some_and(|at| at.elapsed() < QUIET_AFTER_NO) {
            let detail = "The owner has refused this token from a new address. Tell the user.";
            return Err(Failure::new(DENIED_BY_OWNER, detail));
        }
        let question = Question {
            kind: PromptKind::Address,
            client_id: client.id.clone(),
            client: client.name.clone(),
            summary: say!(
                "Use its token from a new address, {peer}",
                "从新的地址 {peer} 使用它的令牌"
            ),
            detail: say!(
                "Allow only if that is your computer. If it is not, someone has read the token off \
                 the network: deny, and revoke this client.",
                "只有确认这是你的电脑时才允许。否则说明令牌已在网络上被人截获：请拒绝，并撤销这个客户端。"
            ),
            key: format!("address {} {peer}", client.id),
            ..Question::default()
        };
        match self.gate.ask(&question).await {
            Ok(()) => self.accept(&client.id, peer),
            Err(failure) => {
                if failure.code == DENIED_BY_OWNER {
                    self.refused.lock().insert(client.id.clone(), Instant::now());
                }
                Err(failure)
            }
        }
    }

    fn change<T>(
        &self,
        client_id: &str,
        change: impl FnOnce(&mut ClientAddresses) -> T,
    ) -> Result<T, Failure> {
        let _one_at_a_time = self.refused.lock();
        let known = self.store.setting::<KnownAddresses>()?;
        let mut seen = known.0.get(client_id).cloned().unwrap_or_default();
        let value = change(&mut seen);
        if known.0.get(client_id) != Some(&seen) {
            let mut known = KnownAddresses::clone(&known);
            known.0.insert(client_id.into(), seen);
            self.store.put_later(known);
        }
        Ok(value)
    }
}
