//! The `shell` pack, and the custom tools that it defines.

mod custom;
mod manage;
mod run;

use std::sync::Arc;

use super::Tool;
pub(super) use custom::custom_tools;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![
        Tool::new(run::run_shell),
        Tool::new(run::shell_info),
        Tool::new(manage::create),
        Tool::new(manage::update),
        Tool::new(manage::delete),
        Tool::new(manage::list),
        Tool::new(manage::export),
        Tool::new(manage::import),
    ]
}
