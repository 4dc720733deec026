//! Clicking and typing. What a click or Enter presses is judged for risk, as on the screen.

use std::time::Duration;

use huahua_protocol::tools::browser::{Click, ClickBy, Input, InputBy};
use huahua_protocol::{Failure, Text, say};

use super::acting::{locator, with_rows_if_stale};
use super::{Report, Tab, browse_intent, host_of, intent, on_page, uploading};
use crate::browser::page::{Locator, Press, Question};
use crate::gate::{AppAct, AppAction, Intent, Operation, Risk, SiteAction};
use crate::text::{shortened, visible};
use crate::tools::{Call, Plan};

pub(super) async fn click(call: Call, args: Click) -> Result<Plan, Failure> {
    let target = locator(&call, args.by, args.value, args.index);
    let accepts = args.accept_dialog == Some(true);
    let summary = say!(
        "Click {what} in the browser",
        "在浏览器中点击{what}",
        what = describe_target(&target)
    );
    on_page(call, args.page, browse_intent(summary), async move |tab| {
        let clicked = tab.click(&target, accepts, Duration::from_millis(args.wait_ms)).await;
        with_rows_if_stale(&tab, clicked.map(|row| Report::default().with("clicked", row))).await
    })
}

pub(super) async fn input(call: Call, args: Input) -> Result<Plan, Failure> {
    let by = if args.by == InputBy::Index { ClickBy::Index } else { ClickBy::Selector };
    let target = locator(&call, by, args.value.clone(), args.index);
    let summary = say!(
        "Fill in {what} in the browser",
        "在浏览器中填写{what}",
        what = describe_target(&target)
    );
    // The text may be a password, so it is in the prompt but not in the log.
    let intent = intent(summary).showing(&args.text);
    on_page(call, args.page.clone(), (SiteAction::Visit, intent), async move |tab| {
        let entered = tab.fill_in(&target, &args).await;
        with_rows_if_stale(&tab, entered).await
    })
}

impl Tab {
    async fn click(
        &self,
        target: &Locator,
        accepts: bool,
        wait: Duration,
    ) -> Result<String, Failure> {
        let press = self.page.press_of_click(target).await?;
        let (label, host) = (visible(&press.label), self.host());
        let summary = say!("Click “{label}” on {host}", "在 {host} 上点击“{label}”");
        self.pass_gate(summary, &press).await?;

        let is_allowed =
            |risk: &Risk| press.risk() == Some(*risk) || self.permit.admits(&self.act(*risk));
        let mut risks: Vec<_> = [Risk::Pay, Risk::Erase, Risk::Grant, Risk::Send]
            .into_iter()
            .filter(is_allowed)
            .collect();
        loop {
            self.page.accept_dialogs(accepts.then(|| risks.clone()));
            let row = self.page.click(target, &press, wait).await?;
            // An open dialog stops the page and cannot wait for the owner. So a consequential
            // question is declined, put to the owner, and brought up again by a second click.
            let Some(Question { message, risk }) = self.page.take_declined() else {
                return Ok(row);
            };
            let message = visible(&message);
            let summary = say!(
                "Click “{label}” on {host}, and agree to “{message}”",
                "在 {host} 上点击“{label}”，并确认“{message}”"
            );
            self.ask(summary, risk, &press).await?;
            risks.push(risk);
        }
    }

    async fn fill_in(&self, target: &Locator, args: &Input) -> Result<Report, Failure> {
        let (page, wait) = (&self.page, Duration::from_millis(args.wait_ms));
        if page.takes_files(target).await? {
            let report = uploading::choose_files(self, target, args).await?;
            return page.finish_entry(None, wait).await.map(|()| report);
        }
        // After APPROVAL_PENDING the call is repeated, and text that was added would be doubled.
        if !(args.submit && page.take_unsubmitted(target, &args.text).await?) {
            page.enter(target, &args.text, args.clear_first).await?;
        }
        let mut enter = None;
        if args.submit {
            let press = enter.insert(page.press_of_enter().await?);
            let (label, host) = (visible(&press.label), self.host());
            let summary = say!(
                "Fill in “{label}” on {host}, and submit it",
                "在 {host} 上填写“{label}”并提交"
            );
            if let Err(refusal) = self.pass_gate(summary, press).await {
                page.keep_unsubmitted(target, &args.text, press);
                let detail =
                    format!("The text is in the field, and was not submitted. {}", refusal.detail);
                return Err(Failure::new(refusal.code, detail));
            }
        }
        page.finish_entry(enter.as_ref(), wait).await.map(|()| Report::default())
    }

    /// Notes the real control in the journal, and asks if pressing it is consequential.
    async fn pass_gate(&self, summary: Text, press: &Press) -> Result<(), Failure> {
        match press.risk() {
            Some(risk) => self.ask(summary, risk, press).await,
            None => {
                self.permit.record().set_summary(summary);
                Ok(())
            }
        }
    }

    async fn ask(&self, summary: Text, risk: Risk, press: &Press) -> Result<(), Failure> {
        self.permit.record().set_summary(summary.clone());
        let filled = press.fields.iter().filter(|(_, value)| !value.is_empty());
        let lines = filled.map(|(name, value)| format!("{name}: {value}"));
        let detail = lines.chain([press.around.clone()]).collect::<Vec<_>>().join("\n");
        self.permit.extend(&Intent::new(summary, [self.act(risk)]).showing(detail)).await.map(drop)
    }

    fn act(&self, risk: Risk) -> Operation {
        Operation::AppAct(AppAct {
            package: self.host(),
            action: AppAction::PressOnPage,
            risk: Some(risk),
        })
    }

    pub(super) fn host(&self) -> String {
        host_of(self.page.url().as_ref())
    }
}

fn describe_target(target: &Locator) -> Text {
    let value = shortened(&target.value, 100);
    match target.by {
        ClickBy::Index | ClickBy::Selector => say!("element {value:?}", "元素 {value:?}"),
        ClickBy::Text => say!("the text {value:?}", "文字 {value:?}"),
        ClickBy::Point => say!("the point {value:?}", "位置 {value:?}"),
    }
}
