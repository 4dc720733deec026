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
    /// What to type, or the app to launch.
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
        #[schemars(length(min = 1, max = 120))]
        step_summary: String,
    }

    /// Open an http, https, mailto, tel, sms, geo or market link.
    OpenLink("device_open_link", DEVICE_EXTRA, Adds) {
        #[schemars(length(min = 1, max = 8192))]
        url: String,
        #[schemars(required)]
        observation_id: Option<String>,
        #[schemars(length(min = 1, max = 120))]
        step_summary: String,
    }

    /// Run steps in order. Each finds its row on the live screen by text, desc or id. Stops at
    /// the first that fails, and says which.
    RunSteps("device_run_steps", DEVICE_EXTRA, Alters) {
        #[schemars(length(min = 1, max = 20))]
        steps: Vec<Step>,
        #[schemars(required)]
        observation_id: Option<String>,
        #[schemars(length(min = 1, max = 120))]
        step_summary: String,
    }
}
