//! The tools that see and touch the screen.

use std::sync::Arc;

use huahua_protocol::Failure;
use huahua_protocol::tools::Arguments;
use huahua_protocol::tools::device::{
    Back, Home, InputText, LaunchApp, Observe, ObserveVisual, Swipe, Tap, TapElement, TaskComplete,
    TaskStart,
};

use crate::gate::{Consent, Effect, Intent};
use crate::screen::driver::Key;
use crate::screen::{Action, Spot, Step};
use crate::tools::{Call, Plan, Tool};

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![
        Tool::new(task_start),
        Tool::new(task_complete),
        Tool::new(async |call, _: Observe| observe(call, false)),
        Tool::new(async |call, _: ObserveVisual| observe(call, true)),
        Tool::new(async |call, it: Tap| {
            act::<Tap>(call, Action::Tap(Spot(it.x, it.y)), it.observation_id, it.step_summary)
        }),
        Tool::new(async |call, it: TapElement| {
            act::<TapElement>(
                call,
                Action::TapElement(it.target),
                it.observation_id,
                it.step_summary,
            )
        }),
        Tool::new(async |call, it: Swipe| {
            let swipe = Action::Swipe(Spot(it.x, it.y), Spot(it.end_x, it.end_y));
            act::<Swipe>(call, swipe, it.observation_id, it.step_summary)
        }),
        Tool::new(async |call, it: Back| {
            act::<Back>(call, Action::Press(Key::BACK), it.observation_id, it.step_summary)
        }),
        Tool::new(async |call, it: Home| {
            act::<Home>(call, Action::Press(Key::HOME), it.observation_id, it.step_summary)
        }),
        Tool::new(async |call, it: LaunchApp| {
            act::<LaunchApp>(call, Action::Launch(it.package), it.observation_id, it.step_summary)
        }),
        Tool::new(async |call, it: InputText| {
            act::<InputText>(call, Action::Type(it.text), it.observation_id, it.step_summary)
        }),
    ]
}

async fn task_start(call: Call, args: TaskStart) -> Result<Plan, Failure> {
    let command = args.original_user_command;
    let consent = call.daemon.screen.control.consent(&call.caller, true);
    let effect = Effect::Screen { touches: false, consent };
    let intent =
        Intent::new(format!("See and control the screen for the task: {command}"), [effect]);
    Plan::new(intent, async move |permit| {
        Ok(call.daemon.screen.start_task(&call.caller, &permit, &command).await.into())
    })
}

async fn task_complete(call: Call, args: TaskComplete) -> Result<Plan, Failure> {
    let effect = Effect::Screen { touches: false, consent: Consent::Given };
    Plan::new(
        Intent::new(format!("End the task: {}", args.summary), [effect]),
        async move |permit| {
            Ok(call.daemon.screen.complete_task(&call.caller, &permit, &args.summary).into())
        },
    )
}

fn observe(call: Call, visual: bool) -> Result<Plan, Failure> {
    let summary = if visual { "Take a screenshot" } else { "Read the screen" };
    Plan::new(intent(&call, summary, false), async move |permit| {
        Ok(call.daemon.screen.observe(&call.caller, &permit, visual).await.into())
    })
}

fn act<A: Arguments>(
    call: Call,
    action: Action,
    observation_id: Option<String>,
    summary: String,
) -> Result<Plan, Failure> {
    let intent = intent(&call, &summary, true);
    let step = Step { tool: A::NAME, action, observation_id, summary };
    Plan::new(intent, async move |permit| {
        Ok(call.daemon.screen.act(&call.caller, &permit, step).await.into())
    })
}

fn intent(call: &Call, summary: &str, touches: bool) -> Intent {
    let consent = call.daemon.screen.control.consent(&call.caller, false);
    Intent::new(summary, [Effect::Screen { touches, consent }]).with_detail(
        "Allowing this lets the client see and control the screen until its task ends.",
    )
}
