//! MCP over Streamable HTTP, for token clients.

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::routing::any;
use huahua_protocol::tools::device::INSTRUCTIONS;
use huahua_protocol::wire::MAX_CALL_BYTES;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::access::Caller;
use crate::daemon::Daemon;
use crate::tools::{Call, catalog, dispatch};

pub(super) fn routes(daemon: &Arc<Daemon>) -> Router<Arc<Daemon>> {
    let config = StreamableHttpServerConfig::default()
        // The listener has checked Host and Origin.
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_CALL_BYTES);
    let server = Server(daemon.clone());
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(server.clone()), sessions, config);
    let handle = async move |caller: Caller, mut request: Request| {
        request.extensions_mut().insert(caller);
        service.handle(request).await
    };
    Router::new()
        .route("/mcp", any(move |caller, request| async move { handle(caller, request).await }))
}

#[derive(Clone)]
struct Server(Arc<Daemon>);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("huahua", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = catalog::listed(&self.0, &caller(&context)?);
        let tools = tools.map_err(|failure| ErrorData::internal_error(failure.detail, None))?;
        Ok(ListToolsResult::with_all_items(tools.into_iter().map(Into::into).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = Call::new(self.0.clone(), caller(&context)?);
        let reply = dispatch::call(call, &request.name, request.arguments.unwrap_or_default());
        let reply = context.ct.run_until_cancelled(reply).await;
        let reply = reply.ok_or_else(|| ErrorData::internal_error("cancelled", None))?;
        Ok(CallToolResult::from(reply).into())
    }
}

fn caller(context: &RequestContext<RoleServer>) -> Result<Caller, ErrorData> {
    let caller = context.extensions.get::<Parts>().and_then(|request| request.extensions.get());
    caller.cloned().ok_or_else(|| ErrorData::invalid_request("no credential", None))
}
