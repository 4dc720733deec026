//! The `notifications` pack.

mod act;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::failure::TIMEOUT;
use huahua_protocol::tools::notifications::{NotificationList, NotificationWait};
use huahua_protocol::{Failure, Reply, say};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::apps::package_name;
use super::{Call, Plan, Tool};
use crate::apps::app_operation;
use crate::gate::policy::Action;
use crate::gate::{Feature, Intent, Permit, Risk};
use crate::notifications::{self, Button, Notification};
use crate::screen::risk;
use crate::text::shortened;

const POLL_INTERVAL: Duration = Duration::from_millis(400);
/// What an agent waits for has often come between its last action and the call.
const RECENT_MS: i64 = 60_000;
const MAX_TEXT_CHARS: usize = 2_000;
const MAX_LABEL_CHARS: usize = 200;
const ROOM_FOR_NOTES: usize = 2_000;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![Tool::new(list), Tool::new(wait), Tool::new(act::act)]
}

async fn list(call: Call, args: NotificationList) -> Result<Plan, Failure> {
    let filter = Filter::new(args.package, args.contains, i64::MIN)?;
    Plan::new(filter.intent(), async move |permit| {
        Ok(filter.apply(&call, &permit).await?.reply(args.offset.unwrap_or(0), &call))
    })
}

async fn wait(call: Call, args: NotificationWait) -> Result<Plan, Failure> {
    let recently = jiff::Timestamp::now().as_millisecond() - RECENT_MS;
    let filter = Filter::new(args.package, args.contains, args.after_ms.unwrap_or(recently))?;
    Plan::new(filter.intent(), async move |permit| {
        let deadline = Instant::now() + Duration::from_millis(args.timeout_ms);
        loop {
            let found = filter.apply(&call, &permit).await?;
            if !found.shown.is_empty() {
                return Ok(found.reply(0, &call));
            }
            if Instant::now() >= deadline {
                let note = found.note().unwrap_or_default();
                let detail =
                    format!("No such notification came. Call again to keep waiting. {note}");
                return Err(Failure::new(TIMEOUT, detail.trim_end()));
            }
            sleep(POLL_INTERVAL).await;
        }
    })
}

struct Filter {
    package: Option<String>,
    /// In lower case.
    contains: String,
    after_ms: i64,
}

#[derive(Default)]
struct Found {
    shown: Vec<Value>,
    /// The apps that have notifications, and that the owner has to allow first.
    withheld: BTreeSet<String>,
}

impl Filter {
    fn new(
        package: Option<String>,
        contains: Option<String>,
        after_ms: i64,
    ) -> Result<Self, Failure> {
        let package = package.filter(|name| !name.trim().is_empty());
        Ok(Self {
            package: package.map(|name| package_name(&name).map(str::to_owned)).transpose()?,
            contains: contains.unwrap_or_default().trim().to_lowercase(),
            after_ms,
        })
    }

    fn intent(&self) -> Intent {
        let feature = Feature::UseNotifications.into();
        match &self.package {
            Some(package) => Intent::new(
                say!("Read the notifications of {package}", "读取 {package} 的通知"),
                [feature, app_operation(package, "")],
            ),
            None => Intent::new(say!("Read the notifications", "读取通知"), [feature]),
        }
    }

    async fn apply(&self, call: &Call, permit: &Permit) -> Result<Found, Failure> {
        let mut found = Found::default();
        for notification in notifications::list(&call.daemon(permit).bridge, permit).await? {
            let package = self.package.as_ref().unwrap_or(&notification.package);
            if notification.posted_ms <= self.after_ms
                || !package.eq_ignore_ascii_case(&notification.package)
            {
                continue;
            }
            let operation = app_operation(package, &notification.app);
            // The app's label, known only now, may show it to be sensitive.
            if self.package.is_some() && permit.action_for(&operation) == Action::Ask {
                permit
                    .extend(&Intent { operations: vec![operation.clone()], ..self.intent() })
                    .await?;
            }
            match permit.action_for(&operation) {
                Action::Deny => {}
                Action::Ask => found.withheld.extend([package.clone()]),
                Action::Allow => {
                    // Matching the masked text keeps a code from being guessed digit by digit.
                    let masked = notification.masked();
                    let all = format!("{}\n{}\n{}", masked.app, masked.title, masked.text);
                    if all.to_lowercase().contains(&self.contains) {
                        found.shown.push(row(&masked, masked != notification));
                    }
                }
            }
        }
        Ok(found)
    }
}

impl Found {
    fn reply(&self, offset: usize, call: &Call) -> Reply {
        let mut room = call.max_text_bytes.saturating_sub(ROOM_FOR_NOTES);
        let fits = |row: &&Value| {
            room = room.saturating_sub(row.to_string().len() + 1);
            room > 0
        };
        let page: Vec<_> = self.shown.iter().skip(offset).take_while(fits).collect();
        let mut reply = json!({ "notifications": page });
        if offset.saturating_add(page.len()) < self.shown.len() {
            reply["next_offset"] = json!(offset + page.len());
        }
        if let Some(note) = self.note() {
            reply["note"] = json!(note);
        }
        Reply::json(&reply)
    }

    fn note(&self) -> Option<String> {
        let apps: Vec<_> = self.withheld.iter().map(String::as_str).collect();
        let apps = Some(shortened(&apps.join(", "), 1_000)).filter(|apps| !apps.is_empty())?;
        Some(format!("Left out until the owner allows them: {apps}. Set `package` to ask."))
    }
}

fn row(notification: &Notification, is_masked: bool) -> Value {
    let Notification { package, app, posted_ms, title, text, buttons, .. } = notification;
    let offered = [
        ("open", notification.can_open),
        ("reply", buttons.iter().any(|button| button.takes_text)),
        ("press", buttons.iter().any(|button| !button.takes_text)),
        ("dismiss", notification.can_dismiss),
        ("read_code", is_masked),
    ];
    let actions = offered.into_iter().filter(|(_, is_offered)| *is_offered).map(|(name, _)| name);
    let mut row = json!({
        "id": notification.id(),
        "package": package,
        "app": shortened(app, MAX_LABEL_CHARS),
        "posted_ms": posted_ms,
        "title": shortened(title, MAX_LABEL_CHARS),
        "text": shortened(text, MAX_TEXT_CHARS),
        "actions": actions.collect::<Vec<_>>(),
    });
    let described = buttons.iter().filter(|button| !button.takes_text).map(|button| {
        let mut described = json!({ "label": shortened(&button.label, MAX_LABEL_CHARS) });
        if let Some(risk) = risk_of(button, notification) {
            described["risk"] = json!(risk);
        }
        described
    });
    let described: Vec<_> = described.collect();
    if !described.is_empty() {
        row["buttons"] = json!(described);
    }
    row
}

fn risk_of(button: &Button, notification: &Notification) -> Option<Risk> {
    risk::of_label(&button.label, &format!("{}\n{}", notification.title, notification.text))
}
