//! Cards, clients and prompts.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Path, State};
use axum::routing::{delete, get, post, put};
use huahua_protocol::clients::{self, Setup};
use huahua_protocol::failure::UNSUPPORTED;
use huahua_protocol::{Failure, packs, say};
use serde::{Deserialize, Serialize};

use super::language::Lang;
use crate::access::{CARD_LIFETIME, CardState};
use crate::daemon::Daemon;
use crate::gate::{self, Decision, PromptView};
use crate::http::respond::{Answer, Json};
use crate::tools::catalog;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/cards", post(new_card))
        .route("/cards/{id}", get(card_state))
        .route("/clients", get(clients).post(add_client))
        .route("/clients/{id}", delete(revoke))
        .route("/clients/{id}/packs", put(set_packs))
        .route("/approvals", get(approvals))
        .route("/approvals/{id}", post(answer))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CardRequest {
    #[serde(default)]
    pub(crate) packs: Vec<String>,
    pub(crate) lifetime_seconds: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct NewCard {
    pub(crate) id: String,
    pub(crate) text: String,
    pub(crate) uri: String,
    pub(crate) expires_at_ms: i64,
    /// What to run or paste for each of the common AI clients.
    pub(crate) setups: Vec<Setup>,
}

async fn new_card(
    State(daemon): State<Arc<Daemon>>,
    Json(request): Json<CardRequest>,
) -> Answer<Json<NewCard>> {
    catalog::check_packs(&daemon, &request.packs)?;
    let detail = say!(
        "A card needs a running daemon. Start it with `huahua-daemon serve`.",
        "生成连接卡需要 HuAHua 正在运行。请用 `huahua-daemon serve` 启动它。"
    );
    let ports = daemon.ports.get().ok_or_else(|| Failure::new(UNSUPPORTED, detail))?;
    let endpoint = format!("https://{}", ports.agent_address());
    let lifetime = request.lifetime_seconds.map_or(CARD_LIFETIME, Duration::from_secs);
    let card = daemon.pairings.new_card(daemon.name(), endpoint, request.packs, lifetime)?;
    daemon.journal.owner_did(
        "card",
        say!(
            "Made a card for: {packs}",
            "生成了连接卡，可使用：{packs}",
            packs = packs::titles(&card.packs)
        ),
    );
    Ok(Json(NewCard {
        text: card.setup_text(),
        uri: card.uri(),
        expires_at_ms: card.expires_at_ms,
        setups: clients::for_card(&card),
        id: card.connection_id,
    }))
}

async fn card_state(
    State(daemon): State<Arc<Daemon>>,
    Path(id): Path<String>,
) -> Answer<Json<CardState>> {
    Ok(Json(daemon.pairings.state_of(&id)?))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ClientRow {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) kind: ClientKind,
    pub(crate) packs: Vec<String>,
    /// Whether a paired host has its event stream open.
    pub(crate) connected: bool,
    /// Whether the owner stopped it, so that it has to ask before it goes on.
    pub(crate) stopped: bool,
    pub(crate) created_at_ms: i64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ClientKind {
    /// A paired computer.
    Host,
    Token,
}

async fn clients(State(daemon): State<Arc<Daemon>>) -> Json<Vec<ClientRow>> {
    let rows = daemon.clients.all().into_iter().map(|client| ClientRow {
        id: client.id.clone(),
        name: client.name.clone(),
        kind: if client.host.is_some() { ClientKind::Host } else { ClientKind::Token },
        packs: client.packs.clone(),
        connected: daemon.tasks.is_connected(&client.id),
        stopped: daemon.tasks.is_stopped(&client.id),
        created_at_ms: client.created_at_ms,
    });
    Json(rows.collect())
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ClientRequest {
    pub(crate) name: String,
    pub(crate) packs: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct NewClient {
    pub(crate) id: String,
    pub(crate) token: String,
    /// The MCP address with the token in it, for clients that can set no header.
    pub(crate) url: Option<String>,
    pub(crate) setups: Vec<Setup>,
}

async fn add_client(
    State(daemon): State<Arc<Daemon>>,
    Json(request): Json<ClientRequest>,
) -> Answer<Json<NewClient>> {
    let packs = request.packs.unwrap_or_else(|| packs::TOKEN_DEFAULT.map(String::from).into());
    catalog::check_packs(&daemon, &packs)?;
    let (id, token) = daemon.clients.add(&request.name, &packs)?;
    let name = &request.name;
    let summary = say!(
        "Added {name}, with: {packs}",
        "添加了 {name}，可使用：{packs}",
        packs = packs::titles(&packs)
    );
    daemon.journal.owner_did("add_client", summary);
    let url = daemon
        .ports
        .get()
        .map(|ports| format!("http://{}/mcp?token={token}", ports.agent_address()));
    let setups = url.as_deref().map(clients::for_url).unwrap_or_default();
    Ok(Json(NewClient { id, token, url, setups }))
}

async fn set_packs(
    State(daemon): State<Arc<Daemon>>,
    Path(key): Path<String>,
    Json(packs): Json<Vec<String>>,
) -> Answer<Json<()>> {
    catalog::check_packs(&daemon, &packs)?;
    let client = daemon.clients.named(&key)?;
    daemon.clients.set_packs(&client.id, &packs)?;
    let name = &client.name;
    let summary = say!(
        "{name} now has: {packs}",
        "{name} 现在可使用：{packs}",
        packs = packs::titles(&packs)
    );
    daemon.journal.owner_did("set_packs", summary);
    Ok(Json(()))
}

async fn revoke(State(daemon): State<Arc<Daemon>>, Path(key): Path<String>) -> Answer<Json<()>> {
    let id = daemon.clients.named(&key)?.id.clone();
    let client = daemon.clients.revoke(&id)?;
    daemon.gate.approvals.settle(gate::Answer::Withdrawn, |prompt| prompt.question.client_id == id);
    let name = &client.name;
    daemon.journal.owner_did("revoke", say!("Revoked {name}", "撤销了 {name}"));
    Ok(Json(()))
}

async fn approvals(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
) -> Json<Vec<PromptView>> {
    Json(daemon.gate.approvals.showing().iter().map(|prompt| prompt.view(language)).collect())
}

#[derive(Serialize, Deserialize)]
pub(crate) struct AnswerRequest {
    pub(crate) decision: Decision,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Answered {
    #[serde(flatten)]
    pub(crate) prompt: PromptView,
    /// What the answer amounted to, which is less if the prompt did not offer it.
    pub(crate) decision: Decision,
}

async fn answer(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
    Path(id): Path<String>,
    Json(request): Json<AnswerRequest>,
) -> Answer<Json<Answered>> {
    let (prompt, decision) = daemon.gate.answer(&id, request.decision)?;
    Ok(Json(Answered { prompt: prompt.view(language), decision }))
}
