//! The MCP methods.

use std::pin::pin;
use std::sync::Arc;

use futures_util::StreamExt;
use huahua_protocol::failure::CANCELLED;
use huahua_protocol::{Failure, Reply, clients};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CompleteRequestParams, CompleteResult,
    DiscoverResult, Implementation, InitializeRequestParams, InitializeResult, ListPromptsResult,
    ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::scope::RequestScope;
use super::{instructions, progress};
use crate::tools::{Call, dispatch};

/// MCPBox's name, which its users' clients and scripts know.
pub(in crate::http::agent) const SERVER_NAME: &str = "mcp-file-box";

pub(super) struct Server(pub(super) Arc<RequestScope>);

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;
type Outcome<T> = Result<T, ErrorData>;

impl Server {
    fn instructions(&self) -> Outcome<String> {
        let tools = self.0.listed().map_err(internal)?;
        let roots = self.0.caller.new_address.is_none().then(|| self.0.port.daemon.files.roots());
        Ok(instructions::for_tools(&tools, roots))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_tool_list_changed();
        let name = Implementation::new(SERVER_NAME, env!("CARGO_PKG_VERSION")).with_title("HuAHua");
        ServerConfig::new(capabilities.build()).with_server_info(name)
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        _: Context,
    ) -> Outcome<InitializeResult> {
        if let Some(session) = &self.0.session {
            session.set_max_text_bytes(clients::max_text_bytes(&request.client_info.name));
        }
        Ok(self.negotiate_initialize(&request)?.with_instructions(self.instructions()?))
    }

    async fn discover(&self, _: Context) -> Outcome<DiscoverResult> {
        let info = self.get_info().with_instructions(self.instructions()?);
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), info))
    }

    async fn list_tools(&self, _: Page, _: Context) -> Outcome<ListToolsResult> {
        let RequestScope { port, caller, profile, .. } = &*self.0;
        port.daemon.packs.note_use(&caller.client, profile);
        let tools = self.0.listed().map_err(internal)?;
        Ok(ListToolsResult::with_all_items(tools.into_iter().map(Into::into).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Outcome<CallToolResponse> {
        let scope = &self.0;
        let mut call = Call::new(scope.port.daemon.clone(), scope.caller.clone());
        call.profile = scope.profile.clone();
        // Since revision 2026-07-28 a client names itself in each request, and has no session.
        let named = context.meta.client_info().map(|client| clients::max_text_bytes(&client.name));
        let in_session = scope.session.as_ref().map(|session| session.max_text_bytes());
        call.max_text_bytes = named.or(in_session).unwrap_or(call.max_text_bytes);
        let token = context.meta.get_progress_token().filter(|_| scope.streams);
        let progress = progress::relay(call.progress(), token, &context.peer);
        let arguments = request.arguments.unwrap_or_default();
        // Revoking a client ends its sessions too, which is not the client's doing.
        let cancelled = || match scope.caller.client.revoked.is_cancelled() {
            true => Reply::from(dispatch::revoked()),
            false => Failure::new(CANCELLED, "The client cancelled the call.").into(),
        };
        let reply = tokio::select! {
            biased;
            reply = dispatch::call(call, &request.name, arguments) => reply,
            () = scope.cancelled(context.id.clone()) => cancelled(),
            () = context.ct.cancelled() => cancelled(),
            never = progress => match never {},
        };
        Ok(CallToolResult::from(reply).into())
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Outcome<()> {
        let changes = self.0.list_changes().take_until(self.0.caller.lapse());
        let mut changes = pin!(changes.take_until(subscription.cancelled()));
        while changes.next().await.is_some() {
            // An error means that the client did not ask for these, or has left.
            let _ = subscription.sink().notify_tool_list_changed().await;
        }
        Ok(())
    }

    // Several clients ask for the rest without looking at the capabilities, and stop at an error.

    async fn list_resources(&self, _: Page, _: Context) -> Outcome<ListResourcesResult> {
        Ok(ListResourcesResult::default())
    }

    async fn list_resource_templates(
        &self,
        _: Page,
        _: Context,
    ) -> Outcome<ListResourceTemplatesResult> {
        Ok(ListResourceTemplatesResult::default())
    }

    async fn list_prompts(&self, _: Page, _: Context) -> Outcome<ListPromptsResult> {
        Ok(ListPromptsResult::default())
    }

    async fn complete(&self, _: CompleteRequestParams, _: Context) -> Outcome<CompleteResult> {
        Ok(CompleteResult::default())
    }

    #[expect(deprecated, reason = "clients of the older protocol versions send it")]
    async fn set_level(&self, _: rmcp::model::SetLevelRequestParams, _: Context) -> Outcome<()> {
        Ok(())
    }
}

fn internal(failure: Failure) -> ErrorData {
    ErrorData::internal_error(failure.detail, None)
}
