//! Tells the owner what would decide a call, without making it.

use std::sync::Arc;

use axum::extract::State;
use huahua_protocol::failure::{INVALID_ARGUMENTS, NOT_FOUND, UNKNOWN_TOOL};
use huahua_protocol::tools::shell::Backend;
use huahua_protocol::{Failure, Language, Text, packs, say};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::access::{Caller, Client};
use crate::daemon::Daemon;
use crate::gate::policy::Action;
use crate::gate::{Intent, Operation, Ruling, Switch};
use crate::http::owner::language::Lang;
use crate::http::respond::{Answer, Json};
use crate::screen;
use crate::tools::{Call, catalog, dispatch};

/// One call to judge. `policy explain --help` explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ExplainRequest {
    tool: Option<String>,
    arguments: Option<Map<String, Value>>,
    path: Option<String>,
    switch: Option<Switch>,
    command: Option<String>,
    backend: Option<Backend>,
    app: Option<String>,
    site: Option<String>,
    client: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Explanation {
    /// That of the strictest operation.
    pub(crate) action: Action,
    pub(crate) reason: String,
    pub(crate) effects: Vec<ExplainedOperation>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ExplainedOperation {
    pub(crate) effect: String,
    pub(crate) action: Action,
    pub(crate) reason: String,
    pub(crate) rule_id: Option<String>,
    pub(crate) switch: Option<Switch>,
}

pub(super) async fn explain(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
    Json(request): Json<ExplainRequest>,
) -> Answer<Json<Explanation>> {
    let call = Call::new(daemon.clone(), caller(&daemon, request.client.as_deref())?);
    let _ends = call.ended.clone().drop_guard();
    let dry_run = DryRun { daemon, call, language };
    let effects = match (request.tool, request.path, request.command, request.app, request.site) {
        (Some(tool), None, None, None, None) => {
            dry_run.of_tool(&tool, request.arguments.unwrap_or_default().into(), []).await?
        }
        (None, Some(path), None, None, None) => dry_run.of_path(&path, request.switch).await?,
        (None, None, Some(command), None, None) => {
            dry_run
                .of_tool("run_shell", json!({ "command": command, "backend": request.backend }), [])
                .await?
        }
        (None, None, None, Some(package), None) => {
            let app = app_operation(&dry_run.daemon, package.trim()).await;
            dry_run.of_tool("device_observe", json!({}), [app]).await?
        }
        (None, None, None, None, Some(site)) => {
            dry_run.of_tool("browser_open", json!({ "url": site }), []).await?
        }
        _ => {
            let detail = say!(
                "Name one of a tool, a path, a command, an app and a site.",
                "请指定工具、路径、命令、应用或网站中的一项。"
            );
            return Err(Failure::invalid(detail).into());
        }
    };
    let strictest = effects.iter().rev().max_by_key(|judged| judged.action);
    let strictest = strictest.ok_or_else(|| Failure::internal("the tool stated no operation"))?;
    Ok(Json(Explanation { action: strictest.action, reason: strictest.reason.clone(), effects }))
}

/// Plans a real call and has the gate judge it, as if that client had made it now.
struct DryRun {
    daemon: Arc<Daemon>,
    call: Call,
    language: Language,
}

impl DryRun {
    /// `later` are operations that would turn up while the call runs.
    async fn of_tool(
        &self,
        name: &str,
        arguments: Value,
        later: impl IntoIterator<Item = Operation>,
    ) -> Result<Vec<ExplainedOperation>, Failure> {
        let planned = async {
            let tool = catalog::by_name(&self.daemon, name)?;
            self.call.require_grant(name, &tool.listing.pack)?;
            let arguments = arguments.as_object().cloned().unwrap_or_default();
            let mut intent = tool.plan(self.call.clone(), arguments).await?.intent;
            intent.operations.extend(later);
            Ok(intent)
        };
        self.judged(name, planned.await, say!("call {name}", "调用 {name}")).await
    }

    /// Each switch is tried with the tool that an agent would use for it.
    async fn of_path(
        &self,
        path: &str,
        only: Option<Switch>,
    ) -> Result<Vec<ExplainedOperation>, Failure> {
        if only.is_some_and(|switch| !switch.guards_files()) {
            let detail = say!(
                "A path is judged for fs.read, fs.write or fs.delete.",
                "路径只按读取、写入或删除文件来判断。"
            );
            return Err(Failure::invalid(detail));
        }
        let mut effects = Vec::new();
        for (switch, tool, arguments) in [
            (Switch::FsRead, "read_file", json!({ "path": path })),
            (Switch::FsWrite, "write_file", json!({ "path": path, "content": "" })),
            (Switch::FsDelete, "delete_path", json!({ "path": path })),
        ] {
            if only.is_none_or(|only| only == switch) {
                effects.extend(self.of_tool(tool, arguments, []).await?);
            }
        }
        Ok(effects)
    }

    /// A call that fails before it reaches the gate has met a hard limit, unless it is just mistaken.
    async fn judged(
        &self,
        tool: &str,
        planned: Result<Intent, Failure>,
        what: Text,
    ) -> Result<Vec<ExplainedOperation>, Failure> {
        let read = |text: Text| text.get(self.language).to_owned();
        let mut intent = match planned {
            Ok(intent) => intent,
            Err(failure)
                if [INVALID_ARGUMENTS, UNKNOWN_TOOL, NOT_FOUND].contains(&failure.code) =>
            {
                return Err(failure);
            }
            Err(failure) => {
                let code = &failure.code;
                let reason =
                    say!("a hard limit: {why} ({code})", "硬性限制：{why}", why = failure.text());
                let (effect, reason) = (read(what), read(reason));
                return Ok(vec![ExplainedOperation {
                    effect,
                    action: Action::Deny,
                    reason,
                    rule_id: None,
                    switch: None,
                }]);
            }
        };
        let asker = dispatch::asker(&self.call, tool);
        intent
            .operations
            .extend(self.daemon.tasks.is_stopped(&asker.client_id).then_some(Operation::Resume));
        let root = asker.root.clone();
        let rulings = self.daemon.gate.explain(asker, &intent).await?;
        let judged =
            intent.operations.iter().zip(&rulings).map(|(operation, ruling): (_, &Ruling)| {
                ExplainedOperation {
                    effect: read(operation.text(root.as_deref())),
                    action: ruling.action,
                    reason: read(ruling.text(root.as_deref())),
                    rule_id: ruling.rule().map(|rule| rule.id.clone()),
                    switch: ruling.switch(),
                }
            });
        Ok(judged.collect())
    }
}

/// Where the phone cannot list its apps, a call too judges an app by its package name alone.
async fn app_operation(daemon: &Daemon, package: &str) -> Operation {
    let apps = daemon.screen.apps_for_owner().await.unwrap_or_default();
    screen::apps::operation(package, apps.iter().find(|app| app.package == package))
}

fn caller(daemon: &Daemon, named: Option<&str>) -> Result<Caller, Failure> {
    let client = match named {
        Some(key) => daemon.clients.named(key)?,
        None => Arc::new(Client {
            id: "explain".into(),
            name: "any client".into(),
            packs: vec![packs::ALL.into()],
            host: None,
            created_at_ms: 0,
            revoked: tokio_util::sync::CancellationToken::new(),
        }),
    };
    Ok(Caller::new(client, String::new()))
}
