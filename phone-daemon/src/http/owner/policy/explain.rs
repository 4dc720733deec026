//! Tells the owner what would decide a call, without making it.

use std::sync::Arc;

use axum::extract::State;
use huahua_protocol::failure::{INVALID_ARGUMENTS, NOT_FOUND, UNKNOWN_TOOL};
use huahua_protocol::{Failure, packs};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::access::{Caller, Client};
use crate::daemon::Daemon;
use crate::files::Access;
use crate::gate::policy::Action;
use crate::gate::{Asker, Intent, Ruling, Switch};
use crate::http::respond::{Answer, Json};
use crate::tools::{Call, catalog};

#[derive(Serialize, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
#[command(group(clap::ArgGroup::new("call").required(true).args(["tool", "path", "command"])))]
pub(crate) struct Case {
    /// A tool's name
    tool: Option<String>,
    /// The tool's arguments, as a JSON object
    #[arg(value_parser = |text: &str| serde_json::from_str::<Map<String, Value>>(text))]
    arguments: Option<Map<String, Value>>,
    /// A file or a folder
    #[arg(long)]
    path: Option<String>,
    /// With --path: fs.read, fs.write or fs.delete [default: all three]
    #[arg(long, requires = "path")]
    switch: Option<Switch>,
    /// A command line for `run_shell`
    #[arg(long)]
    command: Option<String>,
    /// With --command: root, shizuku or app [default: the daemon's own]
    #[arg(long, alias = "identity", requires = "command")]
    backend: Option<String>,
    /// Who calls, by name or id [default: a token client with every pack]
    #[arg(long)]
    client: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Explanation {
    /// That of the strictest effect.
    pub(crate) action: Action,
    pub(crate) reason: String,
    pub(crate) effects: Vec<Judged>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Judged {
    pub(crate) effect: String,
    pub(crate) action: Action,
    pub(crate) reason: String,
    pub(crate) rule_id: Option<String>,
}

pub(super) async fn explain(
    State(daemon): State<Arc<Daemon>>,
    Json(case): Json<Case>,
) -> Answer<Json<Explanation>> {
    let call = Call::new(daemon.clone(), caller(&daemon, case.client.as_deref())?);
    let effects = match (case.tool, case.path, case.command) {
        (Some(tool), None, None) => {
            of_tool(call, &tool, case.arguments.unwrap_or_default()).await?
        }
        (None, Some(path), None) => of_path(call, path, case.switch).await?,
        (None, None, Some(command)) => {
            let arguments =
                [("command".into(), command.into()), ("backend".into(), case.backend.into())];
            of_tool(call, "run_shell", Map::from_iter(arguments)).await?
        }
        _ => return Err(Failure::invalid("Name one of a tool, a path and a command.").into()),
    };
    let strictest = effects.iter().rev().max_by_key(|it| it.action);
    let strictest = strictest.ok_or_else(|| Failure::internal("the tool stated no effect"))?;
    Ok(Json(Explanation { action: strictest.action, reason: strictest.reason.clone(), effects }))
}

async fn of_tool(
    call: Call,
    name: &str,
    arguments: Map<String, Value>,
) -> Result<Vec<Judged>, Failure> {
    let _ends = call.ended.clone().drop_guard();
    let planned = async {
        let tool = catalog::by_name(&call.daemon, name)?;
        catalog::require_grant(&call.daemon, &call.caller, name, &tool.listing.pack)?;
        Ok(tool.plan(call.clone(), arguments).await?.intent)
    };
    judged(&call, name, planned.await, format!("call {name}")).await
}

/// No tool is named, so no tool's own state counts.
async fn of_path(call: Call, path: String, only: Option<Switch>) -> Result<Vec<Judged>, Failure> {
    if only.is_some_and(|switch| !switch.guards_files()) {
        return Err(Failure::invalid("A path is judged for fs.read, fs.write or fs.delete."));
    }
    let mut effects = Vec::new();
    for (switch, access, pack) in [
        (Switch::FsRead, Access::Read, packs::FILE_READ),
        (Switch::FsWrite, Access::Write, packs::FILE_WRITE),
        (Switch::FsDelete, Access::Delete, packs::FILE_WRITE),
    ] {
        if only.is_none_or(|only| only == switch) {
            let (what, call_, path) = (format!("{switch} at {path}"), call.clone(), path.clone());
            let planned = tokio::task::spawn_blocking(move || {
                catalog::require_grant(&call_.daemon, &call_.caller, &switch.to_string(), pack)?;
                Ok(Intent::new("", [call_.daemon.files.locate(&path, access)?.effect()]))
            });
            effects
                .extend(judged(&call, "", planned.await.map_err(Failure::internal)?, what).await?);
        }
    }
    Ok(effects)
}

/// A call that fails before it reaches the gate has met a hard limit, unless it is just mistaken.
async fn judged(
    call: &Call,
    tool: &str,
    planned: Result<Intent, Failure>,
    what: String,
) -> Result<Vec<Judged>, Failure> {
    let intent = match planned {
        Ok(intent) => intent,
        Err(failure) if [INVALID_ARGUMENTS, UNKNOWN_TOOL, NOT_FOUND].contains(&failure.code) => {
            return Err(failure);
        }
        Err(failure) => {
            let reason = format!("a hard limit: {failure}");
            return Ok(vec![Judged { effect: what, action: Action::Deny, reason, rule_id: None }]);
        }
    };
    let client = &call.caller.client;
    let asker =
        Asker { client_id: client.id.clone(), client: client.name.clone(), tool: tool.into() };
    let rulings = call.daemon.gate.explain(&asker, &intent).await?;
    let judged = intent.effects.iter().zip(&rulings).map(|(effect, ruling): (_, &Ruling)| Judged {
        effect: effect.to_string(),
        action: ruling.action,
        reason: ruling.to_string(),
        rule_id: ruling.rule().map(|rule| rule.id.clone()),
    });
    Ok(judged.collect())
}

fn caller(daemon: &Daemon, named: Option<&str>) -> Result<Caller, Failure> {
    let client = match named {
        Some(key) => match daemon.clients.all().into_iter().rfind(|client| client.name == key) {
            Some(client) => client,
            None => daemon.clients.by_id(key)?,
        },
        None => Arc::new(Client {
            id: "explain".into(),
            name: "any client".into(),
            packs: vec![packs::ALL.into()],
            host: None,
            created_at_ms: 0,
            revoked: tokio_util::sync::CancellationToken::new(),
        }),
    };
    Ok(Caller { client, instance: String::new(), endpoint: String::new(), expires_at_ms: None })
}
