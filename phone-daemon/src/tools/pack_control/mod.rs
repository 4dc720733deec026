//! The tools with which an agent arranges its own list. None of them changes a grant.

mod manage;

use std::sync::Arc;

use huahua_protocol::failure::PACK_NOT_GRANTED;
use huahua_protocol::tools::pack_control::{ActivatePack, DeactivatePack, ListPacks, ResetPacks};
use huahua_protocol::{Failure, Reply, Text, packs, say};
use serde_json::json;

use super::{Call, Plan, Tool};
use crate::gate::{Feature, Intent, Permit};
use crate::packs::{Pack, no_such_pack};

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![
        Tool::new(list),
        Tool::new(async |call, args: ActivatePack| show(call, &args.pack, true)),
        Tool::new(async |call, args: DeactivatePack| show(call, &args.pack, false)),
        Tool::new(reset),
        Tool::new(manage::plan),
    ]
}

async fn list(call: Call, args: ListPacks) -> Result<Plan, Failure> {
    Plan::new(
        Intent::new(say!("List the packs", "列出工具包"), [Feature::ReadFacts.into()]),
        async move |permit| {
            let shown = call.daemon(&permit).packs.shown(&call.caller.client, &call.profile)?;
            let usable =
                call.packs_within_grant()?.into_iter().filter(|pack| !pack.tools.is_empty());
            let rows = usable.map(|pack| {
            let about = if pack.description.is_empty() { pack.title } else { pack.description };
            let tools = if args.show_tools { json!(pack.tools) } else { json!(pack.tools.len()) };
            json!({ "id": pack.id, "about": about, "active": shown.contains(&pack.id), "tools": tools })
        });
            Ok(Reply::json(&json!({ "profile": call.profile, "packs": rows.collect::<Vec<_>>() })))
        },
    )
}

fn show(call: Call, id: &str, shown: bool) -> Result<Plan, Failure> {
    let pack = call.packs_within_grant()?.into_iter().find(|pack| pack.id == id.trim());
    let Pack { id, tools, .. } = pack.ok_or_else(|| no_such_pack(id))?;
    if shown && tools.is_empty() {
        let detail =
            format!("This client has no tool of `{id}`. Ask the owner to grant that pack.");
        return Err(Failure::new(PACK_NOT_GRANTED, detail));
    }
    if !shown && id == packs::CORE {
        return Err(Failure::invalid("`core` is always listed."));
    }
    let summary = if shown {
        say!("Show the pack “{title}”", "显示工具包“{title}”", title = packs::titles([&id]))
    } else {
        say!("Hide the pack “{title}”", "隐藏工具包“{title}”", title = packs::titles([&id]))
    };
    Plan::new(arranging(summary), async move |permit| {
        call.daemon(&permit).packs.adjust(&call.caller.client, &call.profile, &id, shown)?;
        receipt(&call, &permit)
    })
}

async fn reset(call: Call, _: ResetPacks) -> Result<Plan, Failure> {
    Plan::new(
        arranging(say!("List the owner's choice of packs", "恢复你选定的工具包")),
        async move |permit| {
            call.daemon(&permit)
                .packs
                .reset(|adjustment| adjustment.is_of(&call.caller.client.id, &call.profile))?;
            receipt(&call, &permit)
        },
    )
}

fn receipt(call: &Call, permit: &Permit) -> Result<Reply, Failure> {
    let shown = call.daemon(permit).packs.shown(&call.caller.client, &call.profile)?;
    let mut active = call.packs_within_grant()?;
    active.retain(|pack| shown.contains(&pack.id) && !pack.tools.is_empty());
    Ok(Reply::json(&json!({
        "active": active.into_iter().map(|pack| pack.id).collect::<Vec<_>>(),
        "note": "If your tool list does not change, ask the user to reconnect this server.",
    })))
}

fn arranging(summary: Text) -> Intent {
    Intent::new(summary, [Feature::ArrangePacks.into()])
}
