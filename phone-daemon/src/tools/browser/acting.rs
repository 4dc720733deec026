//! Clicking, typing, scrolling and running scripts.

use std::time::Duration;

use huahua_protocol::tools::browser::{
    Click, ClickBy, Eval, Input, InputBy, STALE_ELEMENT, Scroll, ScrollTo,
};
use huahua_protocol::{Failure, Text, say};

use super::report::{MAX_BODY_BYTES, head};
use super::{Report, Tab, browsing, intent, on_page};
use crate::browser::page::Locator;
use crate::gate::SiteAction;
use crate::text::shortened;
use crate::tools::{Call, Plan};

/// How many fresh rows come with the refusal of a stale number.
const FRESH_ROWS: usize = 80;

pub(super) async fn click(call: Call, args: Click) -> Result<Plan, Failure> {
    let target = locator(&call, args.by, args.value, args.index);
    let accepts = args.accept_dialog == Some(true);
    let also = if accepts {
        say!(", and accept its question", "，并确认弹出的询问")
    } else {
        Text::default()
    };
    let summary = say!(
        "Click {what} in the browser{also}",
        "在浏览器中点击{what}{also}",
        what = named(&target),
        also = also
    );
    on_page(call, args.page, browsing(summary), async move |tab| {
        tab.page.accept_dialogs(accepts);
        let clicked = tab.page.click(&target, Duration::from_millis(args.wait_ms)).await;
        or_fresh_rows(&tab, clicked.map(|row| Report::default().with("clicked", row))).await
    })
}

pub(super) async fn input(call: Call, args: Input) -> Result<Plan, Failure> {
    let by = if args.by == InputBy::Index { ClickBy::Index } else { ClickBy::Selector };
    let target = locator(&call, by, args.value, args.index);
    // The text may be a password, so it is in the prompt but not in the log.
    let also = if args.submit { say!(", and submit", "，并提交") } else { Text::default() };
    let summary = say!(
        "Fill in {what} in the browser{also}",
        "在浏览器中填写{what}{also}",
        what = named(&target),
        also = also
    );
    on_page(
        call,
        args.page,
        (SiteAction::Visit, intent(summary).showing(&args.text)),
        async move |tab| {
            let entered = async {
                tab.page.enter(&target, &args.text, args.clear_first).await?;
                tab.page.finish_entry(args.submit, Duration::from_millis(args.wait_ms)).await
            };
            or_fresh_rows(&tab, entered.await.map(|()| Report::default())).await
        },
    )
}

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
        browsing(say!("Scroll in the browser", "在浏览器中滚动")),
        async move |tab| {
            let position = tab.page.scroll(args.to, &target, args.times).await;
            or_fresh_rows(&tab, position.map(|it| Report::default().with("scroll", it))).await
        },
    )
}

pub(super) async fn eval(call: Call, args: Eval) -> Result<Plan, Failure> {
    let intent =
        intent(say!("Run a script in the browser", "在浏览器中运行脚本")).showing(&args.js);
    on_page(call, args.page, (SiteAction::Script, intent), async move |tab| {
        let value = tab.page.eval(&args.js).await?;
        let part = head(&value, args.max_chars, MAX_BODY_BYTES);
        let report = Report::default().and_text(part);
        let advice = "The result is longer. Raise maxChars, or return a slice of it.";
        Ok(if part.len() < value.len() { report.with("cut", advice) } else { report })
    })
}

fn locator(call: &Call, by: ClickBy, value: String, index: u32) -> Locator {
    Locator { client: call.caller.client.id.clone(), by, value, index }
}

fn named(target: &Locator) -> Text {
    let value = shortened(&target.value, 100);
    match target.by {
        ClickBy::Index | ClickBy::Selector => say!("element {value:?}", "元素 {value:?}"),
        ClickBy::Text => say!("the text {value:?}", "文字 {value:?}"),
        ClickBy::Point => say!("the point {value:?}", "位置 {value:?}"),
    }
}

async fn or_fresh_rows(tab: &Tab, outcome: Result<Report, Failure>) -> Result<Report, Failure> {
    match outcome {
        Err(stale) if stale.code == STALE_ELEMENT => {
            let rows = tab.page.elements(&tab.client, true).await?;
            let rows: Vec<_> = rows.iter().map(String::as_str).collect();
            Ok(Report::of_rows(&rows, 0, FRESH_ROWS).failed(stale))
        }
        outcome => outcome,
    }
}
