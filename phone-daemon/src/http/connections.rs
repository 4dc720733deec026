//! The connections that a port holds, and which one gives way when it is full.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::task::AbortHandle;

const MAX_CONNECTIONS: usize = 512;
/// So that one stranger on the network cannot take them all. Loopback is one address for many.
const MAX_CONNECTIONS_PER_PEER: usize = 64;

/// Whether a valid credential has come over a connection.
#[derive(Clone, Debug, Default)]
pub(crate) struct Authenticated(Arc<AtomicBool>);

impl Authenticated {
    pub(crate) fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

struct Connection {
    peer: IpAddr,
    authenticated: Authenticated,
    task: AbortHandle,
}

/// Oldest first.
#[derive(Default)]
pub(super) struct Connections(Vec<Connection>);

impl Connections {
    /// Spawns a connection's task if there is room for it, and drops it otherwise.
    pub(super) fn offer<F>(
        &mut self,
        peer: IpAddr,
        serve_connection: impl FnOnce(Authenticated) -> F,
    ) where
        F: Future<Output = ()> + Send + 'static,
    {
        if self.make_room(peer) {
            let authenticated = Authenticated::default();
            let task = tokio::spawn(serve_connection(authenticated.clone())).abort_handle();
            self.0.push(Connection { peer, authenticated, task });
        }
    }

    /// A full port closes its oldest unauthenticated connection, so strangers cannot keep a client out.
    fn make_room(&mut self, peer: IpAddr) -> bool {
        self.0.retain(|connection| !connection.task.is_finished());
        let held = self.0.iter().filter(|connection| connection.peer == peer).count();
        if !peer.is_loopback() && held >= MAX_CONNECTIONS_PER_PEER {
            return false;
        }
        if self.0.len() >= MAX_CONNECTIONS
            && let Some(oldest) =
                self.0.iter().position(|connection| !connection.authenticated.is_set())
        {
            self.0.remove(oldest).task.abort();
        }
        self.0.len() < MAX_CONNECTIONS
    }
}
