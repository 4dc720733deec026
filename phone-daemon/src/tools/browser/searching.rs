//! Searching, and the list of engines.

use huahua_protocol::tools::browser::{self, EngineAction, Mode, Search};
use huahua_protocol::{Failure, Reply};
use serde_json::json;

use super::pages::{Load, Place};
use super::report::{MAX_BODY_BYTES, fitting, head, json_size};
use super::{Report, Tab, intent, plan};
use crate::browser::engines::Engines;
use crate::browser::settings::Settings;
use crate::text::shortened;
use crate::tools::{Call, Plan};

const TEXT_CHARS: usize = 2500;
const TEXT_BYTES: usize = 4 * TEXT_CHARS;
const SCROLL_ROUNDS: u32 = 2;

pub(super) async fn search(call: Call, args: Search) -> Result<Plan, Failure> {
    let store = &call.daemon.store;
    let default = store.setting::<Settings>()?.default_engine.clone();
    let name = args.engine.clone().filter(|name| !name.is_empty()).unwrap_or(default);
    let engine = store.setting::<Engines>()?.find(&name)?;
    let load = Load {
        url: engine.url_for(&args.query)?,
        place: if args.new_page { Place::New } else { Place::Current },
        wait_ms: args.wait_ms,
        user_agent: None,
        cookies: None,
    };
    let summary = format!("Search {} for {:?}", engine.id, shortened(&args.query, 200));
    let intent = intent(summary).with_detail(load.url.as_str());
    plan(call, intent, |visit| load.run(visit, |tab| results(tab, args)))
}

async fn results(Tab { page, .. }: Tab, args: Search) -> Result<Report, Failure> {
    let mut results = page.search_results(args.limit).await?;
    if args.auto_scroll && (1..args.limit).contains(&results.len()) {
        page.load_lazy_content(SCROLL_ROUNDS).await?;
        results = page.search_results(args.limit).await?;
    }
    // Without results, the text says why: a consent form, or a test for robots.
    let with_text = args.read_text || results.is_empty();
    let results = fitting(results, MAX_BODY_BYTES - TEXT_BYTES, json_size);
    let report = Report::default().with("results", results);
    if !with_text {
        return Ok(report);
    }
    Ok(report.and_text(head(&page.read(Mode::Text).await?.text, TEXT_CHARS, TEXT_BYTES)))
}

pub(super) async fn engines(call: Call, args: browser::Engines) -> Result<Plan, Failure> {
    let browser::Engines { action, title, url, id } = args;
    let name = title.or(id.clone()).unwrap_or_default();
    let url = url.unwrap_or_default();
    let summary = match action {
        EngineAction::List => "List the search engines".into(),
        EngineAction::Add => format!("Add the search engine {:?}", shortened(&name, 100)),
        EngineAction::Remove => {
            format!("Remove the search engine {:?}", shortened(id.as_ref().unwrap_or(&name), 100))
        }
    };
    let store = call.daemon.store.clone();
    plan(call, intent(summary).with_detail(&url), async move |_| {
        match action {
            EngineAction::List => {}
            EngineAction::Add => {
                store.update(|it: &mut Engines| it.add(id.as_deref(), &name, &url))?
            }
            EngineAction::Remove => {
                let removed = store.update(|it: &mut Engines| it.remove(&id.unwrap_or(name)))?;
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
