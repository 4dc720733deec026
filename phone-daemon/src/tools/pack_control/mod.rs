//! The tools with which an agent arranges its own list. None of them changes a grant.

mod manage;

use std::sync::Arc;

use huahua_protocol::failure::PACK_NOT_GRANTED;
use huahua_protocol::tools::pack_control::{ActivatePack, DeactivatePack, ListPacks, ResetPacks};
use huahua_protocol::{Failure, Reply, packs};
use serde_json::json;

use super::{Call, Plan, Tool, catalog};
use crate::gate::{Effect, Intent, Switch};
use crate::packs::{Pack, no_such_pack};

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![
        Tool::new(list),
        Tool::new(async |call, it: ActivatePack| show(call, &it.pack, true)),
        Tool::new(async |call, it: DeactivatePack| show(call, &it.pack, false)),
        Tool::new(reset),
        Tool::new(manage::plan),
    ]
}

async fn list(call: Call, args: ListPacks) -> Result<Plan, Failure> {
    Plan::new(intent("List the packs"), async move |_| {
        let shown = call.daemon.packs.shown(&call.caller.client, &call.profile)?;
        let usable = packs_within_grant(&call)?.into_iter().filter(|pack| !pack.tools.is_empty());
        let rows = usable.map(|pack| {
            let about = if pack.description.is_empty() { pack.title } else { pack.description };
            let tools = if args.show_tools { json!(pack.tools) } else { json!(pack.tools.len()) };
            json!({ "id": pack.id, "about": about, "active": shown.contains(&pack.id), "tools": tools })
        });
        Ok(Reply::json(&json!({ "profile": call.profile, "packs": rows.collect::<Vec<_>>() })))
    })
}

fn show(call: Call, id: &str, shown: bool) -> Result<Plan, Failure> {
    let pack = packs_within_grant(&call)?.into_iter().find(|pack| pack.id == id.trim());
    let Pack { id, tools, .. } = pack.ok_or_else(|| no_such_pack(id))?;
    if shown && tools.is_empty() {
        let detail =
            format!("This client has no tool of `{id}`. Ask the owner to grant that pack.");
        return Err(Failure::new(PACK_NOT_GRANTED, detail));
    }
    if !shown && id == packs::CORE {
        return Err(Failure::invalid("`core` is always listed."));
    }
    let summary = format!("{} the pack {id}", if shown { "Show" } else { "Hide" });
    Plan::new(intent(&summary), async move |_| {
        call.daemon.packs.adjust(&call.caller.client, &call.profile, &id, shown)?;
        receipt(&call)
    })
}

async fn reset(call: Call, _: ResetPacks) -> Result<Plan, Failure> {
    Plan::new(intent("List the owner's choice of packs"), async move |_| {
        call.daemon.packs.reset(|it| it.is_of(&call.caller.client.id, &call.profile))?;
        receipt(&call)
    })
}

fn receipt(call: &Call) -> Result<Reply, Failure> {
    let shown = call.daemon.packs.shown(&call.caller.client, &call.profile)?;
    let mut active = packs_within_grant(call)?;
    active.retain(|pack| shown.contains(&pack.id) && !pack.tools.is_empty());
    Ok(Reply::json(&json!({
        "active": active.into_iter().map(|pack| pack.id).collect::<Vec<_>>(),
        "note": "If your tool list does not change, ask the user to reconnect this server.",
    })))
}

/// The owner's packs and the caller's own, each with only the tools that the caller may call.
fn packs_within_grant(call: &Call) -> Result<Vec<Pack>, Failure> {
    let client = &call.caller.client;
    let mut packs = catalog::packs_of(&call.daemon, &catalog::granted(&call.daemon, client)?)?;
    packs.retain(|pack| pack.author.as_ref().is_none_or(|author| *author == client.id));
    Ok(packs)
}

fn intent(summary: &str) -> Intent {
    Intent::new(summary, [Effect::Use(Switch::SystemInfo)])
}
