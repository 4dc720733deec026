//! Cookies, the cache and the user agent.

use std::sync::Arc;

use huahua_protocol::tools::browser::{Storage, StorageAction};
use huahua_protocol::{Failure, Reply};
use serde_json::{Value, json};
use url::Url;

use super::report::{MAX_BODY_BYTES, fitting, json_size};
use super::{intent, peek, plan};
use crate::browser::page::Page;
use crate::browser::settings::Settings;
use crate::browser::{Visit, address};
use crate::store::Store;
use crate::tools::{Call, Plan};

pub(super) async fn storage(call: Call, args: Storage) -> Result<Plan, Failure> {
    let url = match args.url.as_deref().filter(|url| !url.is_empty()) {
        Some(url) => Some(address::parse(url)?),
        None => peek(&call, args.page.as_deref()).and_then(|page| page.url()),
    };
    let site = url.as_ref().and_then(Url::host_str).unwrap_or("a site");
    let summary = match args.action {
        StorageAction::GetCookies => format!("Read the browser's cookies for {site}"),
        StorageAction::SetCookie => format!("Set a cookie for {site}"),
        StorageAction::ClearSiteCookies => format!("Delete the browser's cookies for {site}"),
        StorageAction::ClearCookies => "Delete all of the browser's cookies".into(),
        StorageAction::ClearCache => "Empty the browser's cache".into(),
        StorageAction::GetUa => "Read the browser's user agent".into(),
        StorageAction::SetUa => "Change the browser's user agent".into(),
    };
    let store = call.daemon.store.clone();
    plan(call, intent(summary), async move |visit| {
        if args.action == StorageAction::SetUa && args.page.is_none() {
            return set_user_agent(&store, &visit, required(args.value, "value")?).await;
        }
        let session = visit.start().await?;
        let result = match session.find(args.page.as_deref()) {
            Err(_) if args.page.is_none() => session.on_scratch_page(|it| act(it, args, url)).await,
            page => act(page?, args, url).await,
        };
        Ok(Reply::json(&result?))
    })
}

async fn act(page: Arc<Page>, args: Storage, url: Option<Url>) -> Result<Value, Failure> {
    let url = required(url, "url");
    Ok(match args.action {
        StorageAction::GetCookies => {
            let cookies = page.cookies(&url?).await?;
            json!({ "count": cookies.len(), "cookies": fitting(cookies, MAX_BODY_BYTES, json_size) })
        }
        StorageAction::SetCookie => {
            let cookie = required(args.cookie.or(args.value), "cookie")?;
            json!({ "set": page.set_cookies(&url?, &cookie).await? })
        }
        StorageAction::ClearSiteCookies => {
            json!({ "deleted": page.clear_site_cookies(&url?).await? })
        }
        StorageAction::ClearCookies => {
            page.clear_cookies().await.map(|()| json!({ "cleared": true }))?
        }
        StorageAction::ClearCache => {
            page.clear_cache().await.map(|()| json!({ "cleared": true }))?
        }
        StorageAction::GetUa => json!({ "user_agent": page.user_agent()? }),
        StorageAction::SetUa => {
            page.set_user_agent(&required(args.value, "value")?).await?;
            json!({ "page": page.id, "user_agent": page.user_agent()? })
        }
    })
}

/// For every page that has none of its own.
async fn set_user_agent(store: &Store, visit: &Visit, choice: String) -> Result<Reply, Failure> {
    store.update(|settings: &mut Settings| {
        settings.user_agent.clone_from(&choice);
        settings.check()
    })?;
    for page in visit.session().map(|session| session.all()).unwrap_or_default() {
        page.apply_user_agent().await?;
    }
    Ok(Reply::json(&json!({ "user_agent": choice })))
}

fn required<T>(value: Option<T>, name: &str) -> Result<T, Failure> {
    value.ok_or_else(|| Failure::invalid(format!("This action needs `{name}`.")))
}
