//! The `device.extra` pack: what saves an agent round trips.

use schemars::JsonSchema;
use serde::Deserialize;

use super::ui::Direction;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Step {
    pub action: StepAction,
    pub text: Option<String>,
    pub desc: Option<String>,
    pub id: Option<String>,
    pub index: Option<usize>,
    pub beside: Option<String>,
    pub partial: Option<bool>,
    #[schemars(length(max = 4096))]
    pub value: Option<String>,
    pub clear: Option<bool>,
    pub submit: Option<bool>,
    pub direction: Option<Direction>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepAction {
    Tap,
    LongPress,
    Type,
    ScrollTo,
    Expect,
    Back,
    Home,
    Launch,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GestureKind {
    DoubleTap,
    PinchIn,
    PinchOut,
    Drag,
    Swipe,
    SetValue,
}

super::tools! {
    /// Scroll until a row has this text. `direction` is where to look.
    ScrollTo("device_scroll_to", DEVICE_EXTRA, Adds) {
        #[schemars(length(min = 1, max = 500))]
        text: String,
        direction: Direction = "down",
        #[schemars(range(min = 1, max = 50))]
        max_swipes: u32 = 15,
        #[schemars(required)]
        observation_id: Option<String>,
        step_summary: String,
    }

    /// Open an http, https, mailto, tel, sms, geo or market link.
    OpenLink("device_open_link", DEVICE_EXTRA, Adds) {
        #[schemars(length(min = 1, max = 8192))]
        url: String,
        #[schemars(required)]
        observation_id: Option<String>,
        step_summary: String,
    }

    /// Run steps until one fails. Each finds its row by whole text, desc or id; `beside` names its
    /// list item. `value` is the text to type or the app.
    RunSteps("device_run_steps", DEVICE_EXTRA, Alters) {
        #[schemars(length(min = 1, max = 20))]
        steps: Vec<Step>,
        #[schemars(required)]
        observation_id: Option<String>,
        step_summary: String,
    }

    /// Scroll through a list and return all its rows.
    ReadList("device_read_list", DEVICE_EXTRA, Adds) {
        #[serde(rename = "ref")]
        target: Option<String>,
        direction: Option<Direction>,
        page: Option<i32>,
        observation_id: Option<String>,
        step_summary: Option<String>,
    }

    /// A gesture on `ref` or x,y. drag holds, then moves to `to_ref` or endX,endY. `value` is a
    /// slider's percent.
    Gesture("device_gesture", DEVICE_EXTRA, Alters) {
        gesture: GestureKind,
        #[serde(rename = "ref")]
        target: Option<String>,
        x: Option<i32>,
        y: Option<i32>,
        to_ref: Option<String>,
        #[serde(rename = "endX")]
        end_x: Option<i32>,
        #[serde(rename = "endY")]
        end_y: Option<i32>,
        direction: Option<Direction>,
        duration_ms: Option<i32>,
        value: Option<i32>,
        #[schemars(required)]
        observation_id: Option<String>,
        step_summary: String,
    }

    /// Wait for `text` to come or be `gone`. `ask_owner` tells the owner to do a step, such as a
    /// password, and waits for it.
    Wait("device_wait", DEVICE_EXTRA, Adds) {
        text: Option<String>,
        gone: Option<bool>,
        ask_owner: Option<String>,
        #[schemars(range(min = 1, max = 300))]
        timeout_seconds: u64 = 40,
    }
}
