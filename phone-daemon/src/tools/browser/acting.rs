//! Scrolling and running scripts, and what all tools that name an element share.

use huahua_protocol::tools::browser::{ClickBy, Eval, STALE_ELEMENT, Scroll, ScrollTo};
use huahua_protocol::{Failure, say};

use super::report::prefix_within;
use super::{Report, Tab, browse_intent, intent, on_page};
use crate::browser::page::Locator;
use crate::gate::SiteAction;
use crate::tools::{Call, Plan};

/// How many fresh rows come with the refusal of a stale number.
const FRESH_ROWS: usize = 80;

pub(super) async fn scroll(call: Call, args: Scroll) -> Result<Plan, Failure> {
    let value = args.value.unwrap_or_default();
    if value.is_empty() && matches!(args.to, ScrollTo::Y | ScrollTo::Element) {
        return Err(Failure::invalid("Give `value`: the pixels, or the element's number or CSS."));
    }
    let by = if value.trim().parse::<u32>().is_ok() { ClickBy::Index } else { ClickBy::Selector };
    let target = locator(&call, by, value, 0);
    on_page(
        call,
        args.page,
        browse_intent(say!("Scroll in the browser", "在浏览器中滚动")),
        async move |tab| {
            let position = tab.page.scroll(args.to, &target, args.times).await;
            with_rows_if_stale(
                &tab,
                position.map(|position| Report::default().with("scroll", position)),
            )
            .await
        },
    )
}

pub(super) async fn eval(call: Call, args: Eval) -> Result<Plan, Failure> {
    let intent =
        intent(say!("Run a script in the browser", "在浏览器中运行脚本")).showing(&args.js);
    on_page(call, args.page, (SiteAction::Script, intent), async move |tab| {
        let value = tab.page.eval(&args.js).await?;
        let part = prefix_within(&value, args.max_chars, tab.byte_budget());
        let report = Report::default().and_text(part);
        let advice = "The result is longer. Raise maxChars, or return a slice of it.";
        Ok(if part.len() < value.len() { report.with("cut", advice) } else { report })
    })
}

pub(super) fn locator(call: &Call, by: ClickBy, value: String, index: u32) -> Locator {
    Locator { client: call.caller.client.id.clone(), by, value, index }
}

pub(super) async fn with_rows_if_stale(
    tab: &Tab,
    outcome: Result<Report, Failure>,
) -> Result<Report, Failure> {
    match outcome {
        Err(stale) if stale.code == STALE_ELEMENT => {
            let rows = tab.page.elements(tab.client(), true).await?;
            let rows: Vec<_> = rows.iter().map(String::as_str).collect();
            Ok(Report::of_rows(&rows, 0, FRESH_ROWS, tab.byte_budget()).failed(stale))
        }
        outcome => outcome,
    }
}
