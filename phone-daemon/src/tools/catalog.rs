//! Which tools there are, and which of them a client has.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use huahua_protocol::failure::{DENIED_BY_POLICY, PACK_NOT_GRANTED, UNKNOWN_TOOL};
use huahua_protocol::tools::Listing;
use huahua_protocol::tools::pack_control::NAMES as PACK_TOOLS;
use huahua_protocol::{Failure, packs, say};

use super::{
    Tool, apps, browser, clipboard, device, files, memory, notifications, pack_control, routines,
    shell, shortcuts, system, ui,
};
use crate::access::Client;
use crate::daemon::Daemon;
use crate::gate::policy::{HTTP_DOWNLOAD, HTTP_UPLOAD};
use crate::gate::{Answer, Prompt};
use crate::packs::{CustomPacks, Pack, PackSettings, ProfileName};
use crate::text::shortened;

static BUILT_IN: LazyLock<Vec<Arc<Tool>>> = LazyLock::new(|| {
    [
        device::tools(),
        shortcuts::tools(),
        routines::tools(),
        system::tools(),
        pack_control::tools(),
        files::tools(),
        shell::tools(),
        ui::tools(),
        browser::tools(),
        memory::tools(),
        apps::tools(),
        notifications::tools(),
        clipboard::tools(),
    ]
    .concat()
});

static BY_NAME: LazyLock<HashMap<&str, &Arc<Tool>>> =
    LazyLock::new(|| BUILT_IN.iter().map(|tool| (tool.listing.name.as_str(), tool)).collect());

/// Every tool, whoever may use it.
pub(crate) fn all(daemon: &Daemon) -> Result<Vec<Arc<Tool>>, Failure> {
    Ok([BUILT_IN.clone(), shell::custom_tools(daemon)?].concat())
}

pub(crate) fn by_name(daemon: &Daemon, name: &str) -> Result<Arc<Tool>, Failure> {
    if let Some(&tool) = BY_NAME.get(name) {
        return Ok(tool.clone());
    }
    shell::custom_tools(daemon)?.into_iter().find(|tool| tool.listing.name == name).ok_or_else(
        || {
            let name = shortened(name, 100);
            let detail = say!(
                "There is no tool {name:?}. List the tools again.",
                "没有名为“{name}”的工具。"
            );
            Failure::new(UNKNOWN_TOOL, detail)
        },
    )
}

/// Every tool that can be granted: all but the pack tools while those are switched off.
pub(crate) fn offered(daemon: &Daemon) -> Result<Vec<Listing>, Failure> {
    let agent_control = daemon.store.setting::<PackSettings>()?.agent_control;
    let tools = all(daemon)?.into_iter().map(|tool| tool.listing.clone());
    Ok(tools.filter(|tool| agent_control || !PACK_TOOLS.contains(&tool.name.as_str())).collect())
}

/// What the client may call, listed or not.
pub(crate) fn granted(daemon: &Daemon, client: &Client) -> Result<Vec<Listing>, Failure> {
    let mut granted = Vec::new();
    for tool in offered(daemon)? {
        if daemon.packs.grants(client, &tool.name, &tool.pack)? {
            granted.push(tool);
        }
    }
    Ok(granted)
}

/// What `tools/list` shows the client.
pub(crate) fn listed(
    daemon: &Daemon,
    client: &Client,
    profile: &ProfileName,
) -> Result<Vec<Listing>, Failure> {
    let shown = daemon.packs.shown(client, profile)?;
    let custom = daemon.store.setting::<CustomPacks>()?;
    let custom: Vec<_> = shown.iter().filter_map(|id| custom.get(id)).collect();
    let mut tools = granted(daemon, client)?;
    tools.retain(|tool| {
        shown.contains(&tool.pack) || custom.iter().any(|pack| pack.holds(&tool.name))
    });
    Ok(tools)
}

/// Refuses a tool, or a route that stands for one, unless the owner gave it to the caller.
pub(crate) fn require_grant(
    daemon: &Daemon,
    client: &Client,
    tool: &str,
    pack: &str,
) -> Result<(), Failure> {
    if PACK_TOOLS.contains(&tool) && !daemon.store.setting::<PackSettings>()?.agent_control {
        let detail = say!(
            "The owner has not let agents manage packs. They can, with \
             `huahua-daemon packs settings --agent-control on`.",
            "你还没有允许智能体管理工具包。"
        );
        return Err(Failure::new(DENIED_BY_POLICY, detail));
    }
    if daemon.packs.grants(client, tool, pack)? {
        return Ok(());
    }
    let title = packs::titles([pack]).zh;
    let detail = say!(
        "{tool} is in the pack `{pack}`. Ask the owner to grant this client that pack.",
        "{tool} 属于“{title}”，而这个客户端没有这个工具包。",
    );
    Err(Failure::new(PACK_NOT_GRANTED, detail))
}

/// Like [`require_grant`], for a tool or a route whose pack is not at hand.
pub(crate) fn require_grant_by_name(
    daemon: &Daemon,
    client: &Client,
    name: &str,
) -> Result<(), Failure> {
    match name {
        HTTP_UPLOAD => require_grant(daemon, client, name, packs::FILE_WRITE),
        HTTP_DOWNLOAD => require_grant(daemon, client, name, packs::FILE_READ),
        _ => require_grant(daemon, client, name, &by_name(daemon, name)?.listing.pack),
    }
}

/// Takes down the prompts of calls whose client no longer has the tool.
pub(crate) fn withdraw_ungranted_prompts(daemon: &Daemon) {
    let is_granted = |Prompt { question, .. }: &Prompt| {
        let client = daemon.clients.by_id(&question.client_id);
        client.and_then(|client| require_grant_by_name(daemon, &client, &question.tool)).is_ok()
    };
    let mut ungranted = daemon.gate.approvals.showing();
    ungranted.retain(|prompt| prompt.question.task.is_some() && !is_granted(prompt));
    let is_ungranted = |prompt: &Prompt| ungranted.iter().any(|other| other.id == prompt.id);
    daemon.gate.approvals.settle(Answer::Withdrawn, is_ungranted);
}

/// Every pack, the built-in ones first, each with those of these tools that it holds.
pub(crate) fn packs_of(daemon: &Daemon, tools: &[Listing]) -> Result<Vec<Pack>, Failure> {
    let names = |holds: &dyn Fn(&Listing) -> bool| {
        tools.iter().filter(|tool| holds(tool)).map(|tool| tool.name.clone()).collect()
    };
    let built_in = packs::BUILT_IN.iter().map(|&(id, description)| Pack {
        id: id.into(),
        title: id.into(),
        description: description.into(),
        tools: names(&|tool| tool.pack == id),
        author: None,
    });
    let custom = daemon.store.setting::<CustomPacks>()?;
    let custom = (custom.0.iter())
        .map(|pack| Pack { tools: names(&|tool| pack.holds(&tool.name)), ..pack.clone() });
    Ok(built_in.chain(custom).collect())
}

/// Refuses ids that name no pack which the owner can grant or put in a profile.
pub(crate) fn check_packs(daemon: &Daemon, ids: &[String]) -> Result<(), Failure> {
    let mut known = packs_of(daemon, &[])?;
    known.retain(|pack| pack.author.is_none());
    let known: Vec<_> = known.iter().map(|pack| pack.id.as_str()).chain([packs::ALL]).collect();
    match ids.iter().find(|id| !known.contains(&id.as_str())) {
        Some(id) => {
            let known = known.join(", ");
            Err(Failure::invalid(say!(
                "There is no pack {id:?} of the owner's. Use: {known}.",
                "没有名为“{id}”的工具包。"
            )))
        }
        None => Ok(()),
    }
}

/// Roughly what listing the tool costs a model on every turn.
pub(crate) fn token_cost(tool: &Listing) -> usize {
    const BYTES_PER_TOKEN: f64 = 4.2;
    let listed = serde_json::to_vec(&rmcp::model::Tool::from(tool.clone())).unwrap_or_default();
    (listed.len() as f64 / BYTES_PER_TOKEN).ceil() as usize
}
