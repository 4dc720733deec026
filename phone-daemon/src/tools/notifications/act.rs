//! `notification_act`. Which app an id belongs to is known only from the live notification, so the
//! gate is asked a second time.

use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::tools::notifications::{NotificationAct, NotificationAction};
use huahua_protocol::{Failure, Reply, Text, say};
use serde_json::json;

use super::{MAX_LABEL_CHARS, risk_of, row};
use crate::gate::policy::Action;
use crate::gate::{AppAct, Feature, Intent, Operation, Permit};
use crate::notifications::{self, Notification, Response};
use crate::text::{shortened, visible, visible_lines};
use crate::tools::{Call, Plan};

pub(super) async fn act(call: Call, args: NotificationAct) -> Result<Plan, Failure> {
    let has = |given: &Option<String>| given.as_ref().is_some_and(|text| !text.trim().is_empty());
    if has(&args.text) != (args.action == NotificationAction::Reply) {
        return Err(Failure::invalid("`reply` needs `text`, and no other action takes it."));
    }
    if has(&args.button) != (args.action == NotificationAction::Press) {
        return Err(Failure::invalid("`press` needs `button`, and no other action takes it."));
    }
    let summary = say!("Act on a notification", "处理一条通知");
    Plan::new(Intent::new(summary, [Feature::UseNotifications.into()]), async move |permit| {
        let bridge = &call.daemon(&permit).bridge;
        let all = notifications::list(bridge, &permit).await?;
        let is_wanted = |found: &Notification| {
            found.id() == args.id.trim() && permit.action_for(&found.operation()) != Action::Deny
        };
        let notification = all.into_iter().find(is_wanted).ok_or_else(|| {
            Failure::new(NOT_FOUND, "That notification is gone or has changed. List them again.")
        })?;
        let Some(response) = response(&notification, &args)? else {
            return read_code(&permit, &notification).await;
        };
        pass_gate(&permit, &notification, intent(&notification, response)).await?;
        notifications::respond(bridge, &permit, &notification, response).await?;
        let outcome =
            if args.action == NotificationAction::Dismiss { "dismissed" } else { "handed_to_app" };
        Ok(Reply::json(&json!({ "outcome": outcome, "package": notification.package })))
    })
}

/// `None` where nothing is to be done to the notification.
fn response<'a>(
    notification: &Notification,
    args: &'a NotificationAct,
) -> Result<Option<Response<'a>>, Failure> {
    let (text, label) = (args.text.as_deref(), args.button.as_deref().unwrap_or_default());
    let buttons = notification.masked().buttons;
    let response = match args.action {
        NotificationAction::ReadCode => return Ok(None),
        NotificationAction::Open => notification.can_open.then_some(Response::Open),
        NotificationAction::Dismiss => notification.can_dismiss.then_some(Response::Dismiss),
        NotificationAction::Reply => {
            let button = buttons.iter().position(|button| button.takes_text);
            button.zip(text).map(|(button, text)| Response::Reply { button, text })
        }
        NotificationAction::Press => {
            let folded = |label: &str| shortened(label, MAX_LABEL_CHARS).trim().to_lowercase();
            let mut buttons = buttons.iter();
            let button = buttons
                .position(|button| !button.takes_text && folded(&button.label) == folded(label));
            button.map(|button| Response::Press { button })
        }
    };
    response.map(Some).ok_or_else(|| {
        Failure::invalid(
            "The notification does not offer that. Use one of its `actions` and `buttons`.",
        )
    })
}

fn intent(notification: &Notification, response: Response) -> Intent {
    let mut act = AppAct::new(&notification.package, response.action());
    let mut operations = vec![notification.operation()];
    let what = match response {
        Response::Press { button } => {
            act.risk = risk_of(&notification.buttons[button], notification);
            // A button such as "Copy code" would put the code within reach.
            operations.extend(notification.has_code().then(|| Feature::ReadCode.into()));
            let label = visible(&notification.masked().buttons[button].label);
            say!("Button: “{label}”", "按钮：“{label}”")
        }
        Response::Reply { text, .. } => {
            let text = visible_lines(text);
            say!("Reply: {text}", "回复内容：{text}")
        }
        Response::Open | Response::Dismiss => Text::default(),
    };
    let summary = act.summary();
    operations.push(Operation::AppAct(act));
    Intent::new(summary, operations).with_detail(Text::lines([quoted(notification), what]))
}

async fn read_code(permit: &Permit, notification: &Notification) -> Result<Reply, Failure> {
    let package = &notification.package;
    let summary = say!("Read a one-time code from {package}", "读取来自 {package} 的验证码");
    let mut operations = vec![notification.operation()];
    operations.extend(notification.has_code().then(|| Feature::ReadCode.into()));
    pass_gate(
        permit,
        notification,
        Intent::new(summary, operations).with_detail(quoted(notification)),
    )
    .await?;
    Ok(Reply::json(&row(notification, false)))
}

/// The answer is for this notification alone: two with different codes read the same when masked.
async fn pass_gate(
    permit: &Permit,
    notification: &Notification,
    intent: Intent,
) -> Result<(), Failure> {
    permit.record().set_summary(intent.summary.clone());
    permit.extend(&intent.bound_to(notification.id())).await.map(drop)
}

/// For the prompt.
fn quoted(notification: &Notification) -> Text {
    let Notification { title, text, .. } = notification.masked();
    let (title, text) = (visible(&title), visible(&shortened(&text, 500)));
    say!("Notification: “{title}” {text}", "通知：“{title}” {text}")
}
