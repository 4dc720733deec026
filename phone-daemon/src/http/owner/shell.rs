//! The custom tools.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::routing::{get, patch, post};
use huahua_protocol::{Failure, say};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::language::Lang;
use crate::daemon::Daemon;
use crate::files::Access;
use crate::gate::RunAs;
use crate::http::respond::{Answer, Json};
use crate::shell::custom::{CustomTool, CustomTools, ImportedTools, MAX_EXPORT_BYTES};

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
    check_place_and_identity(&daemon, &fields)?;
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
    check_place_and_identity(&daemon, &fields)?;
    let tool = daemon.shell.change_tools(|tools| tools.update(&name, &fields))?;
    let name = &tool.name;
    daemon
        .journal
        .owner_did("update_custom_tool", say!("Changed the tool {name}", "修改了工具 {name}"));
    Ok(Json(tool))
}

/// What depends on this phone is checked as a call of the tool would check it.
fn check_place_and_identity(daemon: &Daemon, fields: &Map<String, Value>) -> Result<(), Failure> {
    let text = |key| fields.get(key).and_then(Value::as_str).filter(|text| !text.trim().is_empty());
    if let Some(cwd) = text("cwd")
        && !daemon.files.locate(cwd, Access::Read).is_ok_and(|folder| folder.path().is_dir())
    {
        return Err(Failure::invalid(say!(
            "The working folder {cwd:?} is not a folder inside the roots.",
            "工作目录“{cwd}”不是根目录之内的文件夹。"
        )));
    }
    let identity = fields.get("backend").and_then(|name| RunAs::deserialize(name).ok());
    match identity.filter(|identity| *identity > RunAs::own()) {
        Some(identity) => Err(Failure::invalid(say!(
            "Nothing can run as {identity} here, since HuAHua itself runs as {own}.",
            "无法以“{identity}”身份运行，因为 HuAHua 自己的身份是“{own}”。",
            identity = identity.title(),
            own = RunAs::own().title()
        ))),
        None => Ok(()),
    }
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
pub(crate) struct ImportRequest {
    /// The export, or its text.
    pub(crate) export: Value,
    #[serde(default)]
    pub(crate) replace: bool,
    /// Only reports what would happen.
    #[serde(default)]
    pub(crate) dry_run: bool,
}

async fn import(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
    Json(request): Json<ImportRequest>,
) -> Answer<Json<ImportedTools>> {
    let import = |tools: &mut CustomTools| tools.import(&request.export, request.replace);
    let mut report = match request.dry_run {
        true => import(&mut CustomTools::clone(&*daemon.shell.custom_tools()?))?,
        false => daemon.shell.change_tools_from_file(import)?,
    };
    report.skipped = report.reasons.iter().map(|reason| reason.get(language).into()).collect();
    if request.dry_run {
        return Ok(Json(report));
    }
    let [added, updated, removed] = [&report.added, &report.updated, &report.removed].map(Vec::len);
    let summary = say!(
        "Imported custom tools: {added} new, {updated} updated, {removed} deleted",
        "导入了自定义工具：新增 {added} 个，更新 {updated} 个，删除 {removed} 个"
    );
    daemon.journal.owner_did("import_custom_tools", summary);
    Ok(Json(report))
}
