//! Reading a page, and waiting for it.

use std::time::Duration;

use huahua_protocol::tools::browser::{Content, Mode, Wait};
use huahua_protocol::{Failure, say};

use super::{Report, Tab, browse_intent, on_page};
use crate::tools::{Call, Plan};

pub(super) async fn content(call: Call, args: Content) -> Result<Plan, Failure> {
    on_page(
        call,
        args.page.clone(),
        browse_intent(say!("Read in the browser", "在浏览器中阅读")),
        |tab| read(tab, args),
    )
}

async fn read(tab: Tab, args: Content) -> Result<Report, Failure> {
    let (page, client, byte_budget) = (&tab.page, tab.client(), tab.byte_budget());
    // A later part must come from the same text as the first.
    if args.auto_scroll && args.offset == 0 && args.mode != Mode::Meta {
        page.load_lazy_content(args.scroll_rounds).await?;
    }
    let (text, cut) = match args.mode {
        Mode::Elements => (page.elements(client, args.only_interactive).await?.join("\n"), false),
        mode => page.read(mode).await.map(|read| (read.text, read.cut))?,
    };
    let filter = args.filter.unwrap_or_default().to_lowercase();
    let rows =
        || text.lines().filter(|row| row.to_lowercase().contains(&filter)).collect::<Vec<_>>();
    let report = match args.mode {
        Mode::Elements | Mode::Links => {
            Report::of_rows(&rows(), args.offset, args.max_items, byte_budget)
        }
        _ if filter.is_empty() => Report::of_text(&text, args.offset, args.max_chars, byte_budget),
        _ => Report::of_text(&rows().join("\n"), args.offset, args.max_chars, byte_budget),
    };
    Ok(if cut { report.with("cut", "The page is longer still. Use browser_eval.") } else { report })
}

pub(super) async fn wait(call: Call, args: Wait) -> Result<Plan, Failure> {
    let [selector, text] =
        [args.selector, args.text].map(|given| given.filter(|text| !text.is_empty()));
    if selector.is_none() && text.is_none() {
        return Err(Failure::invalid("Give `selector`, `text` or both."));
    }
    let [limit, interval] = [args.timeout_ms, args.interval_ms].map(Duration::from_millis);
    on_page(
        call,
        args.page,
        browse_intent(say!("Wait in the browser", "在浏览器中等待")),
        async move |tab| {
            let sought = (selector.as_deref(), text.as_deref());
            tab.page.wait_for(sought, !args.disappear, limit, interval).await?;
            Ok(Report::default().with("shown", !args.disappear))
        },
    )
}
