//! `manage_pack`: an agent's own packs.

use huahua_protocol::failure::DENIED_BY_POLICY;
use huahua_protocol::tools::pack_control::{ManagePack, PackAction};
use huahua_protocol::{Failure, Reply, say};
use serde_json::json;

use crate::gate::{Feature, Intent};
use crate::packs::{CustomPacks, Pack, no_such_pack};
use crate::tools::{Call, Plan, catalog};

pub(super) async fn plan(call: Call, args: ManagePack) -> Result<Plan, Failure> {
    let pack = outcome(&call, &*call.setting()?, &args)?;
    // Not by its id, which may be a new one at each repeat of a call that waits for the owner.
    let (title, tools) = (&pack.title, pack.tools.join(", "));
    let summary = match args.action {
        PackAction::Create => say!("Create the pack {title:?}", "创建工具包 {title:?}"),
        PackAction::Update => say!("Update the pack {title:?}", "修改工具包 {title:?}"),
        PackAction::Delete => say!("Delete the pack {title:?}", "删除工具包 {title:?}"),
    };
    let detail =
        say!("It lists {tools}, and grants nothing.", "它只列出 {tools}，不授予任何权限。");
    let intent = Intent::new(summary, [Feature::DefinePacks.into()]).with_detail(detail);
    // The packs may have changed while the owner was asked, so each change judges them again.
    Plan::new(intent, async move |permit| {
        let packs = &call.daemon(&permit).packs;
        if args.action == PackAction::Delete {
            packs.delete(&pack.id, |custom| outcome(&call, custom, &args).map(drop))?;
            return Ok(Reply::json(&json!({ "deleted": pack.id })));
        }
        let Pack { id, mut tools, .. } = packs.change(|custom: &mut CustomPacks| {
            let pack = outcome(&call, custom, &args)?;
            custom.put(pack.clone()).map(|()| pack)
        })?;
        let granted = catalog::granted(call.daemon(&permit), &call.caller.client)?;
        let missing: Vec<_> =
            tools.extract_if(.., |name| granted.iter().all(|tool| tool.name != *name)).collect();
        let mut receipt = json!({ "id": id, "tools": tools, "next": "activate_pack lists it." });
        if !missing.is_empty() {
            receipt["unknown_or_not_granted"] = missing.into();
        }
        Ok(Reply::json(&receipt))
    })
}

/// The pack as the call would leave it, or the one that it would delete.
fn outcome(call: &Call, custom: &CustomPacks, args: &ManagePack) -> Result<Pack, Failure> {
    let (id, author) = (args.id.as_deref().unwrap_or_default().trim(), &call.caller.client.id);
    let former = match (args.action, custom.get(id)) {
        (PackAction::Create, None) => {
            Pack { id: id.into(), author: Some(author.clone()), ..Pack::default() }
        }
        (PackAction::Create, Some(_)) => {
            return Err(Failure::invalid(format!("The id `{id}` is taken. Choose another.")));
        }
        (_, None) if id.is_empty() => return Err(Failure::invalid("Name the pack with `id`.")),
        (_, None) => return Err(no_such_pack(id)),
        (_, Some(pack)) if pack.author.as_ref() == Some(author) => pack.clone(),
        (_, Some(_)) => {
            let detail = format!("`{id}` is not this client's pack. Only the owner can change it.");
            return Err(Failure::new(DENIED_BY_POLICY, detail));
        }
    };
    if args.action == PackAction::Delete {
        return Ok(former);
    }
    let ManagePack { title, description, tools, .. } = args.clone();
    let pack = Pack {
        title: title.unwrap_or(former.title),
        description: description.unwrap_or(former.description),
        tools: tools.unwrap_or(former.tools),
        ..former
    };
    pack.checked()
}
