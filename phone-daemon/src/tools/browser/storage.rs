//! Cookies, the cache and the user agent.

use std::sync::Arc;

use huahua_protocol::tools::browser::{Storage, StorageAction};
use huahua_protocol::{Failure, Reply, say};
use serde_json::{Value, json};
use url::Url;

use super::report::{byte_budget, json_size, take_within};
use super::{host_of, plan, site};
use crate::browser::page::Page;
use crate::browser::settings::Settings;
use crate::browser::{BrowserAccess, address};
use crate::gate::{Feature, Intent, SiteAction};
use crate::store::Store;
use crate::text::shortened;
use crate::tools::{Call, Plan};

pub(super) async fn storage(call: Call, args: Storage) -> Result<Plan, Failure> {
    let url = match args.url.as_deref().filter(|url| !url.is_empty()) {
        Some(url) => Some(address::parse(url)?),
        None => call.page(args.page.as_deref()).and_then(|(_, url)| url),
    };
    let (host, cookies) = (host_of(url.as_ref()), site(url.as_ref(), SiteAction::Cookies));
    let (summary, operation) = match args.action {
        StorageAction::GetCookies => {
            (say!("Read the browser's cookies for {host}", "读取 {host} 的 Cookie"), cookies)
        }
        StorageAction::SetCookie => {
            (say!("Set a cookie for {host}", "为 {host} 设置 Cookie"), cookies)
        }
        StorageAction::ClearSiteCookies => {
            (say!("Delete the browser's cookies for {host}", "删除 {host} 的 Cookie"), cookies)
        }
        StorageAction::ClearCookies => (
            say!("Delete all of the browser's cookies", "删除浏览器的全部 Cookie"),
            Feature::ClearCookies.into(),
        ),
        StorageAction::ClearCache => {
            (say!("Empty the browser's cache", "清空浏览器缓存"), Feature::ClearBrowserCache.into())
        }
        StorageAction::GetUa => (
            say!("Read the browser's user agent", "读取浏览器标识"),
            Feature::ReadBrowserSettings.into(),
        ),
        StorageAction::SetUa => (
            say!("Change the browser's user agent", "修改浏览器标识"),
            Feature::ChangeBrowserSettings.into(),
        ),
    };
    plan(call.clone(), Intent::new(summary, [operation]), async move |access| {
        if args.action == StorageAction::SetUa && args.page.is_none() {
            return set_user_agent(
                &call.daemon(&access.permit).store,
                &access,
                required(args.value, "value")?,
            )
            .await;
        }
        let instance = access.start().await?;
        let result = match args.page.as_deref() {
            None => instance.on_any_page(|page| act(page, args, url, byte_budget(&call))).await,
            name => act(instance.find(name)?, args, url, byte_budget(&call)).await,
        };
        Ok(Reply::json(&result?))
    })
}

async fn act(
    page: Arc<Page>,
    args: Storage,
    url: Option<Url>,
    byte_budget: usize,
) -> Result<Value, Failure> {
    let url = required(url, "url");
    Ok(match args.action {
        StorageAction::GetCookies => {
            let cookies = page.cookies(&url?).await?;
            json!({ "count": cookies.len(), "cookies": take_within(cookies, byte_budget, json_size) })
        }
        StorageAction::SetCookie => {
            let cookie = required(args.cookie.or(args.value), "cookie")?;
            let stored = page.set_cookies(&url?, &cookie).await?;
            let count = stored.cookies.len();
            let mut reply = json!({ "set": count, "cookies": take_within(stored.cookies, byte_budget, json_size) });
            if let Some(note) = not_stored_note(&stored.missing) {
                reply["note"] = note.into();
            }
            reply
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

pub(super) fn not_stored_note(names: &[String]) -> Option<String> {
    let listed = shortened(&names.join(", "), 300);
    (!names.is_empty()).then(|| {
        format!("Not stored: {listed}. A cookie must be valid for the URL, and not have expired.")
    })
}

/// For every page that has none of its own.
async fn set_user_agent(
    store: &Store,
    access: &BrowserAccess,
    choice: String,
) -> Result<Reply, Failure> {
    store.update(|settings: &mut Settings| {
        settings.user_agent.clone_from(&choice);
        Ok(())
    })?;
    for page in access.instance().map(|instance| instance.all()).unwrap_or_default() {
        page.apply_user_agent().await?;
    }
    Ok(Reply::json(&json!({ "user_agent": choice })))
}

fn required<T>(value: Option<T>, name: &str) -> Result<T, Failure> {
    value.ok_or_else(|| Failure::invalid(format!("This action needs `{name}`.")))
}
