//! The browser's pages, pause and settings.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::routing::{delete, get, patch, put};
use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::{Failure, say};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::browser::PageRow;
use crate::browser::engines::{Engine, Engines};
use crate::browser::network::Allowance;
use crate::browser::settings::{Paused, Settings};
use crate::daemon::Daemon;
use crate::http::respond::{Answer, Json};

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/browser", get(overview))
        .route("/browser/paused", put(pause))
        .route("/browser/settings", patch(change_settings))
        .route("/browser/allowed/{host}", put(allow).delete(block))
        .route("/browser/pages/{page}", delete(close))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BrowserOverview {
    pub(crate) paused: bool,
    pub(crate) pages: Vec<PageRow>,
    pub(crate) settings: Settings,
    pub(crate) engines: Vec<Engine>,
}

async fn overview(State(daemon): State<Arc<Daemon>>) -> Answer<Json<BrowserOverview>> {
    Ok(Json(BrowserOverview {
        pages: daemon.browser.pages().await?,
        paused: daemon.store.setting::<Paused>()?.0,
        settings: Settings::clone(&*daemon.store.setting()?),
        engines: daemon.store.setting::<Engines>()?.all(),
    }))
}

async fn pause(State(daemon): State<Arc<Daemon>>, Json(paused): Json<bool>) -> Answer<Json<()>> {
    Ok(Json(Paused::set(&daemon.store, &daemon.journal, paused)?))
}

/// Changes the fields that the body has.
async fn change_settings(
    State(daemon): State<Arc<Daemon>>,
    Json(changes): Json<Map<String, Value>>,
) -> Answer<Json<()>> {
    let engines = daemon.store.setting::<Engines>()?;
    daemon.store.update(|settings: &mut Settings| {
        let mut fields = json!(settings);
        for (name, value) in &changes {
            let unknown = || {
                Failure::invalid(say!(
                    "The browser has no setting {name:?}.",
                    "浏览器没有“{name}”这项设置。"
                ))
            };
            *fields.get_mut(name).ok_or_else(unknown)? = value.clone();
        }
        *settings = serde_json::from_value(fields)
            .map_err(|error| Failure::invalid(say!("{error}", "某项设置的值无效。")))?;
        settings.chromium.take_if(|path| path.as_os_str().is_empty());
        settings.default_engine = engines.find(&settings.default_engine)?.id;
        Ok(())
    })?;
    let summary = say!("Changed the browser's settings", "修改了浏览器设置");
    daemon.journal.owner_did("browser_settings", summary);
    Ok(Json(()))
}

async fn allow(State(daemon): State<Arc<Daemon>>, Path(host): Path<String>) -> Answer<Json<()>> {
    let allowance = allowance(&host)?;
    daemon.store.update(|settings: &mut Settings| {
        settings.allowed.retain(|other| *other != allowance);
        settings.allowed.push(allowance);
        Ok(())
    })?;
    daemon
        .journal
        .owner_did("browser_allow", say!("Let the browser reach {host}", "允许浏览器访问 {host}"));
    Ok(Json(()))
}

async fn block(State(daemon): State<Arc<Daemon>>, Path(host): Path<String>) -> Answer<Json<()>> {
    let allowance = allowance(&host)?;
    daemon.store.update(|settings: &mut Settings| {
        let position = settings.allowed.iter().position(|other| *other == allowance);
        let detail = say!(
            "{allowance} is not in the list. See `huahua-daemon browser`.",
            "{allowance} 不在列表中。"
        );
        Ok(settings.allowed.remove(position.ok_or(Failure::new(NOT_FOUND, detail))?))
    })?;
    daemon
        .journal
        .owner_did("browser_block", say!("Blocked {host} again", "重新禁止浏览器访问 {host}"));
    Ok(Json(()))
}

async fn close(State(daemon): State<Arc<Daemon>>, Path(page): Path<String>) -> Answer<Json<()>> {
    let gone = || Failure::new(NOT_FOUND, say!("That page is not open.", "这个页面已经关闭了。"));
    let session = daemon.browser.running().ok_or_else(gone)?;
    session.close(&*session.find(Some(&page)).map_err(|_| gone())?).await;
    daemon
        .journal
        .owner_did("close_page", say!("Closed a page of the browser", "关闭了浏览器的一个页面"));
    Ok(Json(()))
}

fn allowance(host: &str) -> Result<Allowance, Failure> {
    host.parse().map_err(|why: String| {
        Failure::invalid(say!("{why}", "“{host}”不是主机地址。地址形如 192.168.1.5:8080。"))
    })
}
