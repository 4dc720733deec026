//! Searching, and the list of engines.

use huahua_protocol::tools::browser::{self, EngineAction, Mode, Search};
use huahua_protocol::{Failure, Reply, say};
use serde_json::json;

use super::pages::{Load, Place};
use super::report::{json_size, prefix_within, take_within};
use super::{Report, Tab, plan, site};
use crate::browser::engines::Engines;
use crate::browser::settings::Settings;
use crate::gate::{Feature, Intent, SiteAction};
use crate::text::shortened;
use crate::tools::{Call, Plan};

const TEXT_CHARS: usize = 2500;
const SCROLL_ROUNDS: u32 = 2;

pub(super) async fn search(call: Call, args: Search) -> Result<Plan, Failure> {
    let default = call.setting::<Settings>()?.default_engine.clone();
    let name = args.engine.clone().filter(|name| !name.is_empty()).unwrap_or(default);
    let engine = call.setting::<Engines>()?.find(&name)?;
    let load = Load {
        url: engine.url_for(&args.query)?,
        place: if args.new_page { Place::New } else { Place::Current },
        wait_ms: args.wait_ms,
        user_agent: None,
        cookies: None,
    };
    let (engine, query) = (engine.id, shortened(&args.query, 200));
    let summary = say!("Search {engine} for {query:?}", "用 {engine} 搜索 {query:?}");
    let intent =
        Intent::new(summary, [site(Some(&load.url), SiteAction::Visit)]).showing(load.url.as_str());
    plan(call.clone(), intent, |access| load.run(call, access, |tab| results(tab, args)))
}

async fn results(tab: Tab, args: Search) -> Result<Report, Failure> {
    let (page, text_bytes) = (&tab.page, tab.byte_budget() / 3);
    let mut results = page.search_results(args.limit).await?;
    if args.auto_scroll && (1..args.limit).contains(&results.len()) {
        page.load_lazy_content(SCROLL_ROUNDS).await?;
        results = page.search_results(args.limit).await?;
    }
    // Without results, the text says why: a consent form, or a test for robots.
    let with_text = args.read_text || results.is_empty();
    let results = take_within(results, tab.byte_budget() - text_bytes, json_size);
    let report = Report::default().with("results", results);
    if !with_text {
        return Ok(report);
    }
    Ok(report.and_text(prefix_within(&page.read(Mode::Text).await?.text, TEXT_CHARS, text_bytes)))
}

pub(super) async fn engines(call: Call, args: browser::Engines) -> Result<Plan, Failure> {
    let browser::Engines { action, title, url, id } = args;
    let name = title.or(id.clone()).unwrap_or_default();
    let url = url.unwrap_or_default();
    let (added, removed) = (shortened(&name, 100), shortened(id.as_ref().unwrap_or(&name), 100));
    let (summary, feature) = match action {
        EngineAction::List => {
            (say!("List the search engines", "查看搜索引擎"), Feature::ReadBrowserSettings)
        }
        EngineAction::Add => (
            say!("Add the search engine {added:?}", "添加搜索引擎 {added:?}"),
            Feature::ChangeBrowserSettings,
        ),
        EngineAction::Remove => (
            say!("Remove the search engine {removed:?}", "移除搜索引擎 {removed:?}"),
            Feature::ChangeBrowserSettings,
        ),
    };
    plan(call.clone(), Intent::new(summary, [feature.into()]).showing(&url), async move |access| {
        let store = &call.daemon(&access.permit).store;
        match action {
            EngineAction::List => {}
            EngineAction::Add => {
                store.update(|engines: &mut Engines| engines.add(id.as_deref(), &name, &url))?
            }
            EngineAction::Remove => {
                let removed =
                    store.update(|engines: &mut Engines| engines.remove(&id.unwrap_or(name)))?;
                store.update(|settings: &mut Settings| {
                    if settings.default_engine == removed {
                        settings.default_engine = Engines::DEFAULT.into();
                    }
                    Ok(())
                })?;
            }
        }
        let (engines, settings) = (store.setting::<Engines>()?, store.setting::<Settings>()?);
        Ok(Reply::json(&json!({ "default": settings.default_engine, "engines": engines.all() })))
    })
}
