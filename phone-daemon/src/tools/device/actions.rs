//! The tools that see and touch the screen.

use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::tools::Arguments;
use huahua_protocol::tools::device::{
    Back, Home, InputText, LaunchApp, Observe, ObserveVisual, Swipe, Tap, TapElement, TaskComplete,
    TaskStart,
};

use crate::gate::{Consent, Effect, Intent};
use crate::screen::action::{Action, Basis, Request, Spot, Target, Typing};
use crate::screen::driver::Key;
use crate::screen::picture::{self, Shot};
use crate::tools::{Call, Plan, Tool};

const SWIPE: Duration = Duration::from_millis(300);

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![
        Tool::new(task_start),
        Tool::new(task_complete),
        Tool::new(observe),
        Tool::new(observe_visual),
        Tool::new(async |call, it: Tap| {
            let tap = tap(Target::Spot(Spot::Scaled(it.x, it.y)), it.long_press);
            act::<Tap>(call, [tap], Basis::Id(it.observation_id), it.step_summary)
        }),
        Tool::new(async |call, it: TapElement| {
            let tap = tap(Target::Ref(it.target), it.long_press);
            act::<TapElement>(call, [tap], Basis::Id(it.observation_id), it.step_summary)
        }),
        Tool::new(async |call, it: Swipe| {
            let (from, to) = (Spot::Scaled(it.x, it.y), Spot::Scaled(it.end_x, it.end_y));
            let swipe = Action::Swipe { from, to, duration: SWIPE };
            act::<Swipe>(call, [swipe], Basis::Id(it.observation_id), it.step_summary)
        }),
        Tool::new(async |call, it: Back| {
            let back = Action::Press(Key::BACK);
            act::<Back>(call, [back], Basis::Id(it.observation_id), it.step_summary)
        }),
        Tool::new(async |call, it: Home| {
            let home = Action::Press(Key::HOME);
            act::<Home>(call, [home], Basis::Id(it.observation_id), it.step_summary)
        }),
        Tool::new(async |call, it: LaunchApp| {
            let launch = Action::Launch(it.package);
            act::<LaunchApp>(call, [launch], Basis::Id(it.observation_id), it.step_summary)
        }),
        Tool::new(input_text),
    ]
}

async fn task_start(call: Call, args: TaskStart) -> Result<Plan, Failure> {
    let command = args.original_user_command;
    let consent = call.daemon.screen.control.consent(&call.caller, true);
    let effect = Effect::Screen { touches: false, consent };
    let intent =
        Intent::new(format!("See and control the screen for the task: {command}"), [effect]);
    Plan::new(intent, async move |permit| {
        Ok(call
            .daemon
            .screen
            .start_task(&call.caller, &permit, &command)
            .await
            .reply(call.observations))
    })
}

async fn task_complete(call: Call, args: TaskComplete) -> Result<Plan, Failure> {
    let effect = Effect::Screen { touches: false, consent: Consent::Given };
    Plan::new(
        Intent::new(format!("End the task: {}", args.summary), [effect]),
        async move |permit| {
            Ok(call
                .daemon
                .screen
                .complete_task(&call.caller, &permit, &args.summary)
                .reply(call.observations))
        },
    )
}

async fn observe(call: Call, args: Observe) -> Result<Plan, Failure> {
    Plan::new(intent(&call, "Read the screen", false), async move |permit| {
        let report = call.daemon.screen.observe(&call.caller, &permit, args.page.unwrap_or(1));
        Ok(report.await.reply(call.observations))
    })
}

async fn observe_visual(call: Call, args: ObserveVisual) -> Result<Plan, Failure> {
    let with_refs = args.draw_refs.unwrap_or_default();
    let shot = Shot { with_refs, with_rows: true, max_bytes: picture::MAX_BYTES };
    Plan::new(intent(&call, "Take a screenshot", false), async move |permit| {
        let (report, _) = call.daemon.screen.photograph(&call.caller, &permit, shot).await;
        Ok(report.noting("coordinate_space", "normalized_0_to_1000").reply(call.observations))
    })
}

async fn input_text(call: Call, args: InputText) -> Result<Plan, Failure> {
    let typing = Typing::new(
        args.text,
        args.target.map(Target::Ref),
        args.clear.unwrap_or_default(),
        args.submit.unwrap_or_default(),
    )?;
    act::<InputText>(
        call,
        [Action::Type(typing)],
        Basis::Id(args.observation_id),
        args.step_summary,
    )
}

fn tap(target: Target, long: Option<bool>) -> Action {
    Action::Tap { target, long: long.unwrap_or_default() }
}

/// The plan of every tool that gives the screen input, in whichever pack.
pub(in crate::tools) fn act<A: Arguments>(
    call: Call,
    actions: impl Into<Vec<Action>>,
    basis: Basis,
    summary: String,
) -> Result<Plan, Failure> {
    let intent = intent(&call, &summary, true);
    let request = Request { tool: A::NAME, summary, basis, actions: actions.into() };
    Plan::new(intent, async move |permit| {
        Ok(call.daemon.screen.act(&call.caller, &permit, request).await.reply(call.observations))
    })
}

pub(in crate::tools) fn intent(call: &Call, summary: &str, touches: bool) -> Intent {
    let consent = call.daemon.screen.control.consent(&call.caller, false);
    Intent::new(summary, [Effect::Screen { touches, consent }]).with_detail(
        "Allowing this lets the client see and control the screen until its task ends.",
    )
}
