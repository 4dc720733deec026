//! The MCP server on stdio. It answers `initialize` and `tools/list` without the phone.

#![allow(deprecated, reason = "log messages are how today's clients hear what the owner did")]

mod notices;
mod phones;
mod stdio;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use huahua_protocol::clients;
use huahua_protocol::tools::device::INSTRUCTIONS;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    LoggingLevel, PaginatedRequestParams, ServerCapabilities, ServerConfig, SetLevelRequestParams,
    SubscriptionFilter,
};
use rmcp::service::{RequestContext, ServerInitializeError, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::link::{Host, Reporter};
pub(crate) use phones::Phones;

/// Serves until stdin closes.
pub(crate) async fn serve(host: Arc<Host>, phones: Phones) -> anyhow::Result<()> {
    let (changes, events) = (host.tools_changed.subscribe(), host.control_events.subscribe());
    let muted = Arc::new(AtomicBool::new(false));
    let server = Server { host, phones, muted: muted.clone() };
    let running = match server.serve(stdio::Stdio::open()).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        running => running?,
    };
    // Since revision 2026-07-28 a server says nothing unasked: see `listen`.
    let client = running.peer();
    if client.peer_info().is_some_and(|client| client.protocol_version.has_initialize()) {
        tokio::spawn(notices::tool_changes(client.clone(), changes));
        tokio::spawn(notices::control_events(client.clone(), events, muted));
    }
    running.waiting().await?;
    Ok(())
}

struct Server {
    host: Arc<Host>,
    phones: Phones,
    /// The client wants no log messages of the level that control events have.
    muted: Arc<AtomicBool>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_logging()
            .enable_tools()
            .enable_tool_list_changed();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("huahua-device-agent", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.phones.tools().into_iter().map(Into::into);
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (arguments, progress) = (request.arguments.unwrap_or_default(), Reporter::new(None));
        let reports = progress.subscribe();
        let room = context.client_info().map(|client| clients::max_text_bytes(&client.name));
        tokio::select! {
            biased;
            () = context.ct.cancelled() => Err(ErrorData::internal_error("cancelled", None)),
            never = notices::progress(&context, reports) => match never {},
            reply = self.phones.call(&request.name, arguments, room, &progress) => {
                Ok(CallToolResult::from(reply).into())
            }
        }
    }

    async fn set_level(
        &self,
        request: SetLevelRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        use LoggingLevel::{Debug, Info, Notice};
        self.muted.store(!matches!(request.level, Debug | Info | Notice), Ordering::Relaxed);
        Ok(())
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    /// Newer clients get notifications only on a subscription.
    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.host.tools_changed.subscribe();
        loop {
            tokio::select! {
                () = context.cancelled() => return Ok(()),
                Ok(()) = changes.changed() => drop(context.sink().notify_tool_list_changed().await),
            }
        }
    }
}
