//! The `ui` pack: the screen by selector and pixel, without observation ids.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DumpFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LaunchAction {
    App,
    Home,
    Current,
    List,
}

super::tools! {
    /// Screenshot. `path` also saves it as a PNG.
    #[serde(rename_all = "camelCase")]
    Screenshot("ui_screenshot", UI, Adds) {
        path: Option<String>,
        max_bytes: Option<usize>,
    }

    /// List the screen's elements with their pixel centres.
    #[serde(rename_all = "camelCase")]
    Dump("ui_dump", UI, Reads) {
        format: Option<DumpFormat>,
        only_interactive: bool = true,
        filter: Option<String>,
        #[schemars(range(min = 1, max = 1000))]
        max_nodes: usize = 120,
        offset: Option<usize>,
        raw: Option<bool>,
    }

    /// Tap pixel x,y, or the element with this whole text, desc or id. `beside` names its list item.
    #[serde(rename_all = "camelCase")]
    Tap("ui_tap", UI, Alters) {
        x: Option<i32>,
        y: Option<i32>,
        text: Option<String>,
        desc: Option<String>,
        id: Option<String>,
        index: Option<i32>,
        beside: Option<String>,
        partial: Option<bool>,
        long_press: Option<bool>,
    }

    /// Move a finger in a direction, or from pixel x1,y1 to x2,y2.
    #[serde(rename_all = "camelCase")]
    Swipe("ui_swipe", UI, Alters) {
        direction: Option<Direction>,
        distance: Option<i32>,
        from_x: Option<i32>,
        from_y: Option<i32>,
        x1: Option<i32>,
        y1: Option<i32>,
        x2: Option<i32>,
        y2: Option<i32>,
        #[schemars(range(min = 30, max = 5000))]
        duration_ms: u64 = 300,
        #[schemars(range(min = 1, max = 30))]
        repeat: usize = 1,
    }

    /// Type into the focused field.
    Input("ui_input", UI, Alters) {
        #[schemars(length(max = 4096))]
        text: String,
        clear: Option<bool>,
        /// Not needed: text that keys cannot type is pasted anyway.
        paste: Option<bool>,
        submit: Option<bool>,
    }

    /// Press a key: back, home, enter, recent, delete, tab… or a key code.
    Key("ui_key", UI, Alters) {
        key: String,
        #[schemars(range(min = 1, max = 50))]
        repeat: usize = 1,
    }

    /// Open an app by package or label, go home, name the current app, or list apps.
    Launch("ui_launch", UI, Adds) {
        action: LaunchAction = "app",
        package: Option<String>,
    }

    /// Wait for an element to appear or disappear.
    #[serde(rename_all = "camelCase")]
    Wait("ui_wait", UI, Reads) {
        text: Option<String>,
        desc: Option<String>,
        id: Option<String>,
        disappear: Option<bool>,
        #[schemars(range(min = 500, max = 120_000))]
        timeout_ms: u64 = 8000,
        #[schemars(range(min = 200, max = 5000))]
        interval_ms: u64 = 500,
    }
}
