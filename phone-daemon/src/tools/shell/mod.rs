//! The `shell` pack, and the custom tools that it defines.

mod custom;
mod manage;
mod run;

use std::sync::Arc;

use huahua_protocol::Failure;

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

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    tokio::task::spawn_blocking(work).await.map_err(Failure::internal)?
}
