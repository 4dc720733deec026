//! The custom tools.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::routing::{get, patch, post};
use huahua_protocol::say;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::daemon::Daemon;
use crate::http::respond::{Answer, Json};
use crate::shell::custom::{CustomTool, Imported, MAX_EXPORT_BYTES};

pub(super) fn routes() -> Router<Arc<Daemon>> {
    // An export that is sent as text grows by its escapes.
    let room = DefaultBodyLimit::max(2 * MAX_EXPORT_BYTES as usize);
    Router::new()
        .route("/custom-tools", get(list).post(create))
        .route("/custom-tools/{name}", patch(update).delete(delete))
        .route("/custom-tools-export", get(export))
        .route("/custom-tools-import", post(import).layer(room))
}

async fn list(State(daemon): State<Arc<Daemon>>) -> Answer<Json<Vec<CustomTool>>> {
    Ok(Json(daemon.shell.custom_tools()?.tools.clone()))
}

async fn create(
    State(daemon): State<Arc<Daemon>>,
    Json(fields): Json<Map<String, Value>>,
) -> Answer<Json<CustomTool>> {
    let tool = daemon.shell.change_tools(|tools| tools.create(&fields))?;
    let name = &tool.name;
    daemon
        .journal
        .owner_did("create_custom_tool", say!("Created the tool {name}", "创建了工具 {name}"));
    Ok(Json(tool))
}

async fn update(
    State(daemon): State<Arc<Daemon>>,
    Path(name): Path<String>,
    Json(fields): Json<Map<String, Value>>,
) -> Answer<Json<CustomTool>> {
    let tool = daemon.shell.change_tools(|tools| tools.update(&name, &fields))?;
    let name = &tool.name;
    daemon
        .journal
        .owner_did("update_custom_tool", say!("Changed the tool {name}", "修改了工具 {name}"));
    Ok(Json(tool))
}

async fn delete(
    State(daemon): State<Arc<Daemon>>,
    Path(name): Path<String>,
) -> Answer<Json<CustomTool>> {
    let tool = daemon.shell.change_tools(|tools| tools.delete(&name))?;
    let name = &tool.name;
    daemon
        .journal
        .owner_did("delete_custom_tool", say!("Deleted the tool {name}", "删除了工具 {name}"));
    Ok(Json(tool))
}

async fn export(State(daemon): State<Arc<Daemon>>) -> Answer<Json<Value>> {
    Ok(Json(daemon.shell.custom_tools()?.export()))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ImportOrder {
    /// The export, or its text.
    pub(crate) export: Value,
    #[serde(default)]
    pub(crate) replace: bool,
}

async fn import(
    State(daemon): State<Arc<Daemon>>,
    Json(order): Json<ImportOrder>,
) -> Answer<Json<Imported>> {
    let report = daemon.shell.change_tools(|tools| tools.import(&order.export, order.replace))?;
    let [added, updated, removed] = [&report.added, &report.updated, &report.removed].map(Vec::len);
    let summary = say!(
        "Imported custom tools: {added} new, {updated} updated, {removed} deleted",
        "导入了自定义工具：新增 {added} 个，更新 {updated} 个，删除 {removed} 个"
    );
    daemon.journal.owner_did("import_custom_tools", summary);
    Ok(Json(report))
}
