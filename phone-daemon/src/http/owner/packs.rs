//! The owner's routes for tools, packs and profiles.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::routing::{get, post, put};
use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::tools::Nature;
use huahua_protocol::{Failure, packs, say};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::daemon::Daemon;
use crate::gate::policy::ROUTES_AS_TOOLS;
use crate::http::respond::{Answer, Json};
use crate::packs::{CustomPacks, Pack, PackSettings, ProfileName, Profiles};
use crate::text::on_or_off;
use crate::tools::catalog;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/tools", get(tools))
        .route("/packs", get(list_packs))
        .route("/packs/{id}", put(save_pack).delete(delete_pack))
        .route("/pack-settings", get(settings).put(change_settings))
        .route("/profiles", get(profiles))
        .route("/profiles/{name}", put(save_profile).delete(delete_profile))
        .route("/profiles/{name}/reset", post(reset_profile))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ToolRow {
    pub(crate) name: String,
    pub(crate) pack: String,
    pub(crate) description: String,
    pub(crate) nature: Nature,
    pub(crate) tokens: usize,
}

async fn tools(State(daemon): State<Arc<Daemon>>) -> Answer<Json<Vec<ToolRow>>> {
    let rows = catalog::offered(&daemon)?.into_iter().map(|tool| ToolRow {
        tokens: catalog::token_cost(&tool),
        name: tool.name,
        pack: tool.pack,
        description: tool.description,
        nature: tool.nature,
    });
    Ok(Json(rows.collect()))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PackRow {
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) description: String,
    pub(crate) tools: Vec<String>,
    pub(crate) tokens: usize,
    pub(crate) built_in: bool,
    /// Whether a new token client gets it when no packs are named.
    pub(crate) by_default: bool,
    /// The name of the agent that defined it. Such a pack cannot be granted.
    pub(crate) author: Option<String>,
}

async fn list_packs(State(daemon): State<Arc<Daemon>>) -> Answer<Json<Vec<PackRow>>> {
    let (tools, custom) = (catalog::offered(&daemon)?, daemon.store.setting::<CustomPacks>()?);
    let rows = catalog::packs_of(&daemon, &tools)?.into_iter().map(|pack| {
        let stored = custom.get(&pack.id);
        PackRow {
            tokens: tools
                .iter()
                .filter(|tool| pack.holds(&tool.name))
                .map(catalog::token_cost)
                .sum(),
            built_in: stored.is_none(),
            by_default: packs::TOKEN_DEFAULT.contains(&pack.id.as_str()),
            author: pack.author.map(|id| client_name(&daemon, id)),
            tools: stored.map_or(pack.tools, |stored| stored.tools.clone()),
            id: pack.id,
            title: pack.title,
            description: pack.description,
        }
    });
    Ok(Json(rows.collect()))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PackRequest {
    pub(crate) title: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) tools: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedPack {
    pub(crate) id: String,
    /// Names that no tool has now. They are kept, for custom tools that come later.
    pub(crate) unknown: Vec<String>,
}

/// Saving an agent's pack makes it the owner's.
async fn save_pack(
    State(daemon): State<Arc<Daemon>>,
    Path(id): Path<String>,
    Json(request): Json<PackRequest>,
) -> Answer<Json<SavedPack>> {
    let Pack { id, mut tools, .. } = daemon.packs.change(|custom: &mut CustomPacks| {
        let former = custom.get(&id).cloned();
        let former = former.unwrap_or(Pack { title: id.clone(), id, ..Pack::default() });
        let pack = Pack {
            id: former.id,
            title: request.title.unwrap_or(former.title),
            description: request.description.unwrap_or(former.description),
            tools: request.tools,
            author: None,
        };
        let pack = pack.checked()?;
        custom.put(pack.clone()).map(|()| pack)
    })?;
    let held = tools.join(", ");
    daemon
        .journal
        .owner_did("save_pack", say!("The pack {id} holds {held}", "工具包 {id} 现在包含 {held}"));
    tools.retain(|name| {
        !ROUTES_AS_TOOLS.contains(&name.as_str()) && catalog::by_name(&daemon, name).is_err()
    });
    Ok(Json(SavedPack { id, unknown: tools }))
}

async fn delete_pack(
    State(daemon): State<Arc<Daemon>>,
    Path(id): Path<String>,
) -> Answer<Json<()>> {
    if packs::BUILT_IN.iter().any(|(built_in, _)| *built_in == id) {
        return Err(Failure::invalid(say!(
            "`{id}` is built in. Leave it out of a grant.",
            "{id} 是内置工具包，无法删除；不授予它即可。"
        ))
        .into());
    }
    daemon.packs.delete(&id, |_| Ok(()))?;
    // Otherwise a later pack of that name would be granted without anyone choosing so.
    for client in daemon.clients.all().into_iter().filter(|client| client.packs.contains(&id)) {
        let rest: Vec<_> = client.packs.iter().filter(|other| **other != id).cloned().collect();
        daemon.clients.set_packs(&client.id, &rest)?;
    }
    daemon.journal.owner_did("delete_pack", say!("Deleted the pack {id}", "删除了工具包 {id}"));
    Ok(Json(()))
}

async fn settings(State(daemon): State<Arc<Daemon>>) -> Answer<Json<Arc<PackSettings>>> {
    Ok(Json(daemon.store.setting()?))
}

/// What is left out stays as it is.
#[derive(Serialize, Deserialize)]
pub(crate) struct SettingsChange {
    pub(crate) agent_control: Option<bool>,
    pub(crate) idle_reset_minutes: Option<u32>,
}

async fn change_settings(
    State(daemon): State<Arc<Daemon>>,
    Json(change): Json<SettingsChange>,
) -> Answer<Json<PackSettings>> {
    let now = daemon.packs.change(|settings: &mut PackSettings| {
        settings.agent_control = change.agent_control.unwrap_or(settings.agent_control);
        settings.idle_reset_minutes =
            change.idle_reset_minutes.unwrap_or(settings.idle_reset_minutes);
        Ok(settings.clone())
    })?;
    let summary = {
        let minutes = now.idle_reset_minutes;
        say!(
            "Agent control is {state}, and the idle reset is {minutes} minutes",
            "智能体管理工具包：{state}；闲置 {minutes} 分钟后重置",
            state = on_or_off(now.agent_control)
        )
    };
    daemon.journal.owner_did("pack_settings", summary);
    Ok(Json(now))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ProfileRow {
    pub(crate) name: ProfileName,
    /// The owner's choice. Without one, a client lists all that it was granted.
    pub(crate) packs: Option<Vec<String>>,
    /// The MCP route that picks the profile.
    pub(crate) path: String,
    pub(crate) adjustments: Vec<AdjustmentRow>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct AdjustmentRow {
    pub(crate) client: String,
    pub(crate) shown: BTreeSet<String>,
    pub(crate) hidden: BTreeSet<String>,
}

async fn profiles(State(daemon): State<Arc<Daemon>>) -> Answer<Json<Vec<ProfileRow>>> {
    let (chosen, adjustments) = (daemon.store.setting::<Profiles>()?, daemon.packs.adjustments()?);
    let default = ProfileName::default();
    let names = chosen.0.keys().chain(adjustments.iter().map(|adjustment| &adjustment.profile));
    let others: BTreeSet<_> = names.filter(|name| **name != default).collect();
    let rows = [&default].into_iter().chain(others).map(|name| ProfileRow {
        name: name.clone(),
        packs: chosen.0.get(name).cloned(),
        path: match *name == default {
            true => "/mcp".into(),
            false => format!("/mcp/p/{}", utf8_percent_encode(&name.to_string(), IN_PATH)),
        },
        adjustments: (adjustments.iter().filter(|adjustment| adjustment.profile == *name))
            .map(|adjustment| AdjustmentRow {
                client: client_name(&daemon, adjustment.client_id.clone()),
                shown: adjustment.shown.clone(),
                hidden: adjustment.hidden.clone(),
            })
            .collect(),
    });
    Ok(Json(rows.collect()))
}

const IN_PATH: &percent_encoding::AsciiSet =
    &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

async fn save_profile(
    State(daemon): State<Arc<Daemon>>,
    Path(name): Path<String>,
    Json(packs): Json<Vec<String>>,
) -> Answer<Json<()>> {
    let name = ProfileName::try_from(name)?;
    catalog::check_packs(&daemon, &packs)?;
    let summary = say!(
        "The profile {name} lists: {packs}",
        "配置档 {name} 现在列出：{packs}",
        packs = packs::titles(&packs)
    );
    daemon.packs.change(|profiles: &mut Profiles| profiles.put(name.clone(), packs))?;
    daemon.packs.reset(|adjustment| adjustment.profile == name)?;
    daemon.journal.owner_did("save_profile", summary);
    Ok(Json(()))
}

/// `default` stays, and lists all that a client was granted again.
async fn delete_profile(
    State(daemon): State<Arc<Daemon>>,
    Path(name): Path<String>,
) -> Answer<Json<()>> {
    let name = existing_profile(&daemon, name)?;
    daemon.packs.change(|profiles: &mut Profiles| Ok(profiles.0.remove(&name)))?;
    daemon.packs.reset(|adjustment| adjustment.profile == name)?;
    daemon
        .journal
        .owner_did("delete_profile", say!("Deleted the profile {name}", "删除了配置档 {name}"));
    Ok(Json(()))
}

async fn reset_profile(
    State(daemon): State<Arc<Daemon>>,
    Path(name): Path<String>,
) -> Answer<Json<()>> {
    let name = existing_profile(&daemon, name)?;
    daemon.packs.reset(|adjustment| adjustment.profile == name)?;
    daemon
        .journal
        .owner_did("reset_profile", say!("Reset the profile {name}", "重置了配置档 {name}"));
    Ok(Json(()))
}

fn existing_profile(daemon: &Daemon, name: String) -> Result<ProfileName, Failure> {
    let name = ProfileName::try_from(name)?;
    let exists = name == ProfileName::default()
        || daemon.store.setting::<Profiles>()?.0.contains_key(&name)
        || daemon.packs.adjustments()?.iter().any(|adjustment| adjustment.profile == name);
    let detail = say!(
        "There is no profile \"{name}\". `profiles` lists them.",
        "没有配置档“{name}”，它可能已被删除。"
    );
    exists.then_some(name).ok_or_else(|| Failure::new(NOT_FOUND, detail))
}

/// A revoked client keeps its id as its name.
fn client_name(daemon: &Daemon, id: String) -> String {
    daemon.clients.by_id(&id).map_or(id, |client| client.name.clone())
}
