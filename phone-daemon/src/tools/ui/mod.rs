//! The `ui` pack. It runs on the same engine as the `device` pack, under the same checks.

mod input;
mod listing;
mod reading;

use std::sync::Arc;

use super::Tool;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![
        Tool::new(reading::screenshot),
        Tool::new(reading::dump),
        Tool::new(input::tap),
        Tool::new(input::swipe),
        Tool::new(input::input),
        Tool::new(input::key),
        Tool::new(input::launch),
        Tool::new(reading::wait),
    ]
}
