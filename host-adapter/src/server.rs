//! The MCP server on stdio. It answers `initialize` and `tools/list` without the phone.

use std::sync::Arc;

use huahua_protocol::observation::Format;
use huahua_protocol::tools::device::INSTRUCTIONS;
use huahua_protocol::wire;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::link::Link;

/// Serves until stdin closes.
pub(crate) async fn serve(link: Arc<Link>) -> anyhow::Result<()> {
    let mut tools = link.tools.subscribe();
    let running = match Server(link).serve(rmcp::transport::io::stdio_pipes()).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        running => running?,
    };
    let client = running.peer().clone();
    tokio::spawn(async move {
        while tools.changed().await.is_ok() && client.notify_tool_list_changed().await.is_ok() {}
    });
    running.waiting().await?;
    Ok(())
}

struct Server(Arc<Link>);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build(),
        )
        .with_server_info(Implementation::new("huahua-device-agent", env!("CARGO_PKG_VERSION")))
        .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(
            self.0.tools.borrow().iter().cloned().map(Into::into).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default();
        let call = wire::Call { tool: request.name.into(), arguments, observations: Format::Text };
        let reply = context.ct.run_until_cancelled(self.0.call(call)).await;
        let reply = reply.ok_or_else(|| ErrorData::internal_error("cancelled", None))?;
        Ok(CallToolResult::from(reply).into())
    }
}
