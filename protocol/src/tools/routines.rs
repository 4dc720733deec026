//! Routines, in the `device.extra` pack.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Parameter {
    pub name: String,
    pub example: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Argument {
    pub name: String,
    pub value: String,
}

super::tools! {
    /// Save this task's steps to repeat them in one call. A parameter's example is a value that
    /// you typed or tapped.
    SaveRoutine("device_save_routine", DEVICE_EXTRA, Adds) {
        name: String,
        description: String,
        parameters: Option<Vec<Parameter>>,
    }

    /// Run a saved routine. At a surprise it stops; go on with from_step.
    RunRoutine("device_run_routine", DEVICE_EXTRA, Alters) {
        name: String,
        arguments: Option<Vec<Argument>>,
        from_step: Option<i32>,
    }

    /// List routines, or one's steps.
    ListRoutines("device_list_routines", DEVICE_EXTRA, Reads) {
        name: Option<String>,
    }
}
