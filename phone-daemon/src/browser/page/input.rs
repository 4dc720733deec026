//! Clicking, typing and scrolling. The page gets trusted input events, as from a person.

use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::tools::browser::{ClickBy, ELEMENT_UNUSABLE, ScrollTo};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::navigate::DEFAULT_WAIT;
use super::script::Script;
use super::{Page, Press};

/// Longer text is pasted, since each key costs two round trips.
const MAX_KEYSTROKES: usize = 100;

/// Names an element.
#[derive(Serialize)]
pub(crate) struct Locator {
    /// Whose element numbers count.
    pub(crate) client: String,
    pub(crate) by: ClickBy,
    pub(crate) value: String,
    /// Which of several matches.
    pub(crate) index: u32,
}

/// Where in the viewport an element can be hit.
#[derive(Deserialize)]
struct ClickPoint {
    x: f64,
    y: f64,
    row: String,
    press: Press,
}

/// A file for a file input.
#[derive(Serialize)]
pub(crate) struct Upload {
    pub(crate) name: String,
    pub(crate) mime: String,
    pub(crate) base64: String,
}

/// What is left to do once a script has prepared a field.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum EntryStep {
    Type,
    Click,
    Done,
}

impl Page {
    /// What a click on the target would press.
    pub(crate) async fn press_of_click(&self, target: &Locator) -> Result<Press, Failure> {
        Ok(self.script::<ClickPoint>(Script::Aim, json!([target])).await?.press)
    }

    /// What Enter would press in the field that has the focus.
    pub(crate) async fn press_of_enter(&self) -> Result<Press, Failure> {
        self.script(Script::PressOfEnter, json!([])).await
    }

    /// Returns the row of the element that was clicked.
    pub(crate) async fn click(
        &self,
        target: &Locator,
        judged: &Press,
        wait: Duration,
    ) -> Result<String, Failure> {
        self.forget_failure();
        let row = self.press_mouse(target, judged).await?;
        self.settle(wait).await.map(|()| row)
    }

    pub(crate) async fn takes_files(&self, target: &Locator) -> Result<bool, Failure> {
        self.script(Script::TakesFiles, json!([target])).await
    }

    pub(crate) async fn choose_files(
        &self,
        target: &Locator,
        files: Vec<Upload>,
    ) -> Result<(), Failure> {
        self.forget_failure();
        self.script::<EntryStep>(Script::ChooseFiles, json!([target, files])).await.map(drop)
    }

    pub(crate) async fn enter(
        &self,
        target: &Locator,
        text: &str,
        clear_first: bool,
    ) -> Result<(), Failure> {
        self.forget_failure();
        match self.script(Script::PrepareEntry, json!([target, text, clear_first])).await? {
            EntryStep::Done => Ok(()),
            EntryStep::Click => self.press_mouse(target, &Press::default()).await.map(drop),
            EntryStep::Type if text.is_empty() && clear_first => {
                self.press_key("Delete", 46, "").await
            }
            // As keys, a line break would submit the form and a tab would leave the field.
            EntryStep::Type
                if text.chars().count() > MAX_KEYSTROKES || text.contains(char::is_control) =>
            {
                self.call("Input.insertText", json!({ "text": text })).await.map(drop)
            }
            EntryStep::Type => self.type_keys(text).await,
        }
    }

    /// Notes an entry whose Enter was not allowed. `press` tells how it left the form.
    pub(crate) fn keep_unsubmitted(&self, target: &Locator, text: &str, press: &Press) {
        let entry = (json!([target, text]), press.clone());
        self.change(|activity| activity.unsubmitted = Some(entry));
    }

    /// Whether this very entry was the last, and the form is still as it left it.
    pub(crate) async fn take_unsubmitted(
        &self,
        target: &Locator,
        text: &str,
    ) -> Result<bool, Failure> {
        match self.change(|activity| activity.unsubmitted.take()) {
            Some((entry, press)) if entry == json!([target, text]) => {
                Ok(self.press_of_enter().await? == press)
            }
            _ => Ok(false),
        }
    }

    /// Ends an entry: with Enter, if that has been judged.
    pub(crate) async fn finish_entry(
        &self,
        enter: Option<&Press>,
        wait: Duration,
    ) -> Result<(), Failure> {
        if let Some(judged) = enter {
            self.press_of_enter().await?.require_judged(judged)?;
            self.press_key("Enter", 13, "\r").await?;
        }
        self.settle(wait).await
    }

    /// Returns the position that was reached.
    pub(crate) async fn scroll(
        &self,
        to: ScrollTo,
        target: &Locator,
        times: u32,
    ) -> Result<Value, Failure> {
        self.forget_failure();
        for _ in 0..times {
            let moved: bool = self.script(Script::ScrollPage, json!([to, target])).await?;
            self.settle(DEFAULT_WAIT).await?;
            if !moved {
                break;
            }
        }
        self.script(Script::ScrollPosition, json!([])).await
    }

    /// Scrolls to the end for as long as that makes the page grow, and then back.
    pub(crate) async fn load_lazy_content(&self, rounds: u32) -> Result<(), Failure> {
        self.forget_failure();
        let start: Value = self.script(Script::ScrollPosition, json!([])).await?;
        for _ in 0..rounds {
            if !self.script::<bool>(Script::ScrollPage, json!([ScrollTo::Bottom, {}])).await? {
                break;
            }
            self.settle(DEFAULT_WAIT).await?;
        }
        let back = json!([ScrollTo::Y, { "value": start["y"].to_string() }]);
        self.script::<bool>(Script::ScrollPage, back).await.map(drop)
    }

    async fn press_mouse(&self, target: &Locator, judged: &Press) -> Result<String, Failure> {
        let mouse = async |kind: &str, aim: &ClickPoint| {
            let (button, count) = if kind == "mouseMoved" { ("none", 0) } else { ("left", 1) };
            let event = json!({ "type": kind, "x": aim.x, "y": aim.y, "button": button, "clickCount": count });
            self.call("Input.dispatchMouseEvent", event).await
        };
        let mut aim: ClickPoint = self.script(Script::Aim, json!([target])).await?;
        // Hovering may move or cover the element, so it is found again under the pointer.
        for _ in 0..10 {
            mouse("mouseMoved", &aim).await?;
            let now: ClickPoint = self.script(Script::Aim, json!([target])).await?;
            if (now.x - aim.x).hypot(now.y - aim.y) < 4.0 {
                now.press.require_judged(judged)?;
                mouse("mousePressed", &now).await?;
                mouse("mouseReleased", &now).await?;
                return Ok(now.row);
            }
            aim = now;
        }
        Err(Failure::new(ELEMENT_UNUSABLE, "The element keeps moving. Wait, then click again."))
    }

    async fn type_keys(&self, text: &str) -> Result<(), Failure> {
        for c in text.chars() {
            let (key, plain) = (c.to_string(), c.is_ascii_alphanumeric() || c == ' ');
            if c.is_ascii() {
                let code = if plain { c.to_ascii_uppercase().into() } else { 0 };
                self.press_key(&key, code, &key).await?;
            } else {
                self.call("Input.insertText", json!({ "text": key })).await?;
            }
        }
        Ok(())
    }

    async fn press_key(&self, key: &str, code: u32, text: &str) -> Result<(), Failure> {
        for (kind, text) in [("keyDown", text), ("keyUp", "")] {
            let event =
                json!({ "type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text });
            self.call("Input.dispatchKeyEvent", event).await?;
        }
        Ok(())
    }
}
