//! Tickets: short-lived stand-ins for a client's credential, for moving files with `curl`.
//!
//! An agent has to write its ticket into a command, where its real token must never go.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::secret;
use parking_lot::Mutex;

use super::expiry::Expiry;
use super::{Caller, Client, Clients};

/// One more voids the client's oldest.
const MAX_TICKETS_PER_CLIENT: usize = 64;

pub(crate) struct Tickets {
    clients: Arc<Clients>,
    lifetime: Duration,
    /// Oldest first.
    issued: Mutex<VecDeque<Ticket>>,
}

struct Ticket {
    hash: String,
    client_id: String,
    expiry: Expiry,
}

impl Tickets {
    pub(super) fn new(clients: Arc<Clients>, lifetime: Duration) -> Self {
        Self { clients, lifetime, issued: Mutex::default() }
    }

    /// A new ticket, and when it runs out.
    pub(crate) fn issue(&self, client: &Client) -> (String, i64) {
        let mut issued = self.issued.lock();
        issued.retain(|ticket| !ticket.expiry.has_passed());
        let own = |ticket: &Ticket| ticket.client_id == client.id;
        let full = issued.iter().filter(|ticket| own(ticket)).count() >= MAX_TICKETS_PER_CLIENT;
        if let Some(oldest) = issued.iter().position(own).filter(|_| full) {
            issued.remove(oldest);
        }
        let (token, expiry) = (secret::token(), Expiry::after(self.lifetime));
        issued.push_back(Ticket {
            hash: secret::hash(&token),
            client_id: client.id.clone(),
            expiry,
        });
        (token, expiry.at_ms)
    }

    /// The client that this ticket stands for.
    pub(crate) fn caller(&self, token: &str, endpoint: String) -> Option<Caller> {
        let (hash, issued) = (secret::hash(token), self.issued.lock());
        let ticket =
            issued.iter().find(|ticket| ticket.hash == hash && !ticket.expiry.has_passed())?;
        let caller = Caller::new(self.clients.by_id(&ticket.client_id).ok()?, endpoint);
        Some(Caller { expires_at_ms: Some(ticket.expiry.at_ms), ..caller })
    }
}
