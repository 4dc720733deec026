//! The phone's notifications. They are fetched from the APK for each call, and never kept.

pub(crate) mod codes;

use std::time::Duration;

use huahua_protocol::{Failure, secret};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::apps::{app_operation, call_app, require_act};
use crate::bridge::{Bridge, Method};
use crate::gate::{AppAction, Feature, Operation, Permit};

const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub(crate) struct Notification {
    key: String,
    pub(crate) package: String,
    /// The app's label.
    pub(crate) app: String,
    /// Android renews it whenever the app updates the notification.
    pub(crate) posted_ms: i64,
    pub(crate) title: String,
    pub(crate) text: String,
    pub(crate) can_open: bool,
    pub(crate) can_dismiss: bool,
    pub(crate) buttons: Vec<Button>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub(crate) struct Button {
    pub(crate) label: String,
    pub(crate) takes_text: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(crate) enum Response<'a> {
    Open,
    Dismiss,
    Press { button: usize },
    Reply { button: usize, text: &'a str },
}

#[derive(Serialize)]
#[serde(tag = "method", content = "params")]
enum Request<'a> {
    #[serde(rename = "notification.list")]
    List {},
    #[serde(rename = "notification.act")]
    Act {
        key: &'a str,
        posted_ms: i64,
        #[serde(flatten)]
        response: Response<'a>,
    },
}

impl Method for Request<'_> {}

/// Newest first, of every app, and unmasked.
pub(crate) async fn list(bridge: &Bridge, permit: &Permit) -> Result<Vec<Notification>, Failure> {
    #[derive(Deserialize)]
    struct Listed {
        notifications: Vec<Notification>,
    }
    permit.require(Feature::UseNotifications)?;
    let mut all = call_app::<Listed>(bridge, &Request::List {}, TIMEOUT).await?.notifications;
    all.sort_by_key(|notification| std::cmp::Reverse(notification.posted_ms));
    Ok(all)
}

/// The app refuses if the notification has changed since it was listed.
pub(crate) async fn respond(
    bridge: &Bridge,
    permit: &Permit,
    notification: &Notification,
    response: Response<'_>,
) -> Result<(), Failure> {
    let Notification { key, package, posted_ms, .. } = notification;
    require_act(permit, package, response.action())?;
    let request = Request::Act { key, posted_ms: *posted_ms, response };
    call_app::<IgnoredAny>(bridge, &request, TIMEOUT).await.map(drop)
}

impl Notification {
    /// Names this version of it. The text is no part of it, or a code could be worked out from it.
    pub(crate) fn id(&self) -> String {
        let hash = secret::hash(format!("{} {}", self.key, self.posted_ms));
        hash.chars().filter(char::is_ascii_alphanumeric).take(10).collect()
    }

    pub(crate) fn operation(&self) -> Operation {
        app_operation(&self.package, &self.app)
    }

    pub(crate) fn has_code(&self) -> bool {
        self.masked() != *self
    }

    pub(crate) fn masked(&self) -> Self {
        let mut shown = self.clone();
        let labels = self.buttons.iter().map(|button| button.label.as_str());
        let texts: Vec<_> =
            [self.title.as_str()].into_iter().chain(self.text.lines()).chain(labels).collect();
        if codes::is_cued(&texts) {
            for text in [&mut shown.title, &mut shown.text] {
                *text = codes::masked(text);
            }
            for button in &mut shown.buttons {
                // Many apps write a button's word in capitals. A code there is in the text too.
                let is_word = button.label.bytes().all(|byte| byte.is_ascii_alphabetic());
                if !is_word
                    || [&self.title, &self.text].iter().any(|text| text.contains(&button.label))
                {
                    button.label = codes::masked(&button.label);
                }
            }
        }
        shown
    }
}

impl Response<'_> {
    pub(crate) fn action(self) -> AppAction {
        match self {
            Self::Open => AppAction::OpenNotification,
            Self::Dismiss => AppAction::DismissNotification,
            Self::Press { .. } => AppAction::PressNotificationButton,
            Self::Reply { .. } => AppAction::ReplyToNotification,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Notification;

    #[test]
    fn a_code_is_masked_in_the_title_and_on_a_button_but_a_buttons_word_is_not() {
        let buttons = ["SNOOZE", "QXZABK", "Copy QXZABK"].map(|label| json!({ "label": label }));
        let posted =
            json!({ "title": "QXZABK", "text": "QXZABK is your code", "buttons": buttons });
        let shown = serde_json::from_value::<Notification>(posted).unwrap().masked();
        assert_eq!([shown.title, shown.text], ["[code]", "[code] is your code"]);
        let labels: Vec<_> = shown.buttons.into_iter().map(|button| button.label).collect();
        assert_eq!(labels, ["SNOOZE", "[code]", "Copy [code]"]);
    }
}
