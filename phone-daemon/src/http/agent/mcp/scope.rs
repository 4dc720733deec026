//! One HTTP request of an authenticated client, and what both transports do with it.

use std::sync::Arc;

use axum::extract::Path;
use futures_util::{Stream, StreamExt, stream};
use huahua_protocol::tools::Listing;
use huahua_protocol::{Failure, packs};
use rmcp::model::{CancelledNotificationParam, RequestId};
use serde_json::{Value, json};

use super::message::Message;
use crate::access::Caller;
use crate::changes::Topic;
use crate::http::agent::port::Port;
use crate::http::agent::sessions::{RequestKey, Session};
use crate::packs::ProfileName;
use crate::tools::catalog;

pub(super) struct RequestScope {
    pub(super) port: Arc<Port>,
    pub(super) caller: Caller,
    pub(super) profile: ProfileName,
    pub(super) session: Option<Arc<Session>>,
    /// Whether notifications can go ahead of the reply.
    pub(super) streams: bool,
}

pub(super) fn profile(in_path: Option<Path<String>>) -> Result<ProfileName, Failure> {
    in_path.map_or_else(|| Ok(ProfileName::default()), |Path(name)| name.try_into())
}

impl RequestScope {
    /// Counts the messages, and carries out those that cancel a request.
    pub(super) fn count_and_cancel(&self, messages: &[Message]) {
        for message in messages {
            self.port.daemon.stats.count_request();
            let params = message.params_of::<CancelledNotificationParam>("notifications/cancelled");
            if let Some(id) = params.and_then(|params| params.request_id) {
                self.port.sessions.cancel(self.key(id));
            }
        }
    }

    /// Resolves when the client cancels this request, or ends the session.
    pub(super) async fn cancelled(&self, id: RequestId) {
        let cancelled = self.port.sessions.cancelled(self.key(id));
        match &self.session {
            Some(session) => _ = session.ended.run_until_cancelled(cancelled).await,
            None => cancelled.await,
        }
    }

    /// Yields whenever this client's list of tools has become another.
    pub(super) fn list_changes(self: &Arc<Self>) -> impl Stream<Item = ()> + Send + use<> {
        let watcher = self.port.daemon.store.changes.watch();
        let start = (self.clone(), watcher, self.listed().ok());
        stream::unfold(start, async |(scope, mut watcher, before)| {
            loop {
                watcher.changed(Topic::TOOLS).await;
                let now = scope.listed().ok();
                if now.is_some() && now != before {
                    return Some(((), (scope, watcher, now)));
                }
            }
        })
    }

    pub(super) fn list_changed_messages(self: &Arc<Self>) -> impl Stream<Item = Value> + use<> {
        let message = json!({ "jsonrpc": "2.0", "method": "notifications/tools/list_changed" });
        self.list_changes().map(move |()| message.clone())
    }

    /// By the client's grant as it is now, not as it was when a stream was opened.
    pub(super) fn listed(&self) -> Result<Vec<Listing>, Failure> {
        let daemon = &self.port.daemon;
        let client = daemon.clients.by_id(&self.caller.client.id)?;
        let mut tools = catalog::listed(daemon, &client, &self.profile)?;
        // The owner wrote these, and their texts are not for whoever may have stolen the token.
        tools.retain(|tool| self.caller.new_address.is_none() || tool.pack != packs::CUSTOM_TOOLS);
        Ok(tools)
    }

    fn key(&self, id: RequestId) -> RequestKey {
        let session = self.session.as_ref().map(|session| session.id.clone());
        (self.caller.client.id.clone(), session.unwrap_or_default(), id)
    }
}
