//! The `memory` pack.

mod excerpt;
mod files;
mod reading;
mod writing;

use std::sync::Arc;

use huahua_protocol::{Failure, Reply};
use serde_json::Value;

use super::{Call, Plan, Tool};
use crate::gate::{Effect, Intent, Switch};
use crate::platform::blocking;
use crate::store::Store;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    [writing::tools(), reading::tools(), files::tools()].concat()
}

const EFFECT: Effect = Effect::Use(Switch::Memory);

/// A call that needs only the memory switch. The work runs off the async threads.
fn plan(
    call: Call,
    intent: impl FnOnce([Effect; 1]) -> Intent,
    work: impl FnOnce(&Store) -> Result<Value, Failure> + Send + 'static,
) -> Result<Plan, Failure> {
    Plan::new(intent([EFFECT]), async move |_| {
        Ok(Reply::json(&blocking(move || work(&call.daemon.store)).await?))
    })
}
