//! Runs requests that rmcp's HTTP service does not take: a batch, or those of the SSE transport.

use std::sync::Arc;

use futures_util::{Stream, StreamExt, stream};
use huahua_protocol::rpc;
use rmcp::RoleServer;
use rmcp::service::serve_directly_with_ct;
use rmcp::transport::OneshotTransport;
use serde_json::{Value, json};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;

use super::message::Message;
use super::scope::RequestScope;
use super::server::Server;

/// Yields the notifications and replies of the requests among the messages. Dropping the stream
/// cancels them.
pub(super) fn exchange(
    scope: &Arc<RequestScope>,
    messages: &[Message],
) -> impl Stream<Item = Value> + Send + use<> {
    let requests = messages.iter().filter(|message| message.is_request());
    let answers = requests.map(|message| {
        let request = match rpc::parse(message.text) {
            Ok(request) => request,
            Err(error) => return stream::iter([message.refusal(&error)]).boxed(),
        };
        let (transport, answers) = OneshotTransport::<RoleServer>::new(request);
        let cancel = CancellationToken::new();
        let service =
            serve_directly_with_ct(Server(scope.clone()), transport, None, cancel.clone());
        let running = (service, cancel.drop_guard());
        let answers = ReceiverStream::new(answers).map(move |answer| {
            let _lives_as_long_as_the_stream = &running;
            json!(answer)
        });
        answers.boxed()
    });
    stream::iter(answers.collect::<Vec<_>>()).flatten_unordered(None)
}
