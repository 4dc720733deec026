//! The tools that see and touch the screen.

use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::tools::device::{
    Back, Home, InputText, LaunchApp, Observe, ObserveVisual, Swipe, Tap, TapElement, TaskComplete,
    TaskStart,
};
use huahua_protocol::{Failure, Text, say};

use crate::gate::{Feature, Intent, Operation};
use crate::screen::action::{Action, Basis, Request, Spot, Target, Typing};
use crate::screen::driver::Key;
use crate::screen::picture::{self, Shot};
use crate::tasks::Role;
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
            act(call, [tap], Basis::Id(it.observation_id), it.step_summary)
        }),
        Tool::new(async |call, it: TapElement| {
            let tap = tap(Target::Ref(it.target), it.long_press);
            act(call, [tap], Basis::Id(it.observation_id), it.step_summary)
        }),
        Tool::new(async |call, it: Swipe| {
            let (from, to) = (Spot::Scaled(it.x, it.y), Spot::Scaled(it.end_x, it.end_y));
            let swipe = Action::Swipe { from, to, duration: SWIPE };
            act(call, [swipe], Basis::Id(it.observation_id), it.step_summary)
        }),
        Tool::new(async |call, it: Back| {
            let back = Action::Press(Key::BACK);
            act(call, [back], Basis::Id(it.observation_id), it.step_summary)
        }),
        Tool::new(async |call, it: Home| {
            let home = Action::Press(Key::HOME);
            act(call, [home], Basis::Id(it.observation_id), it.step_summary)
        }),
        Tool::new(async |call, it: LaunchApp| {
            let launch = Action::Launch(it.package);
            act(call, [launch], Basis::Id(it.observation_id), it.step_summary)
        }),
        Tool::new(input_text),
    ]
}

async fn task_start(call: Call, args: TaskStart) -> Result<Plan, Failure> {
    let command = args.original_user_command;
    let summary = say!(
        "See and control the screen for the task: {command}",
        "为这个任务查看并操作屏幕：{command}"
    );
    let plan = Plan::new(
        Intent::new(summary, [Operation::Screen { touches: false }]),
        async move |permit| {
            let report = call.daemon(&permit).screen.start_task(&call.caller, &permit).await;
            Ok(report.reply(call.observations))
        },
    );
    Ok(plan?.in_role(Role::Starts(command)))
}

async fn task_complete(call: Call, args: TaskComplete) -> Result<Plan, Failure> {
    let intent = Intent::new(say!("End the task", "结束任务"), [Feature::ScreenState.into()]);
    let plan = Plan::new(intent.with_note(&args.summary), async move |permit| {
        let report = call.daemon(&permit).screen.complete_task(&call.caller, &args.summary);
        Ok(report.reply(call.observations))
    });
    Ok(plan?.in_role(Role::Outside))
}

async fn observe(call: Call, args: Observe) -> Result<Plan, Failure> {
    Plan::new(looking(say!("Read the screen", "读取屏幕")), async move |permit| {
        let report =
            call.daemon(&permit).screen.observe(&call.caller, &permit, args.page.unwrap_or(1));
        Ok(report.await.reply(call.observations))
    })
}

async fn observe_visual(call: Call, args: ObserveVisual) -> Result<Plan, Failure> {
    let with_refs = args.draw_refs.unwrap_or_default();
    let shot = Shot { with_refs, with_rows: true, max_bytes: picture::MAX_BYTES };
    Plan::new(looking(say!("Take a screenshot", "截屏")), async move |permit| {
        let (report, _) = call.daemon(&permit).screen.photograph(&call.caller, &permit, shot).await;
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
    act(call, [Action::Type(typing)], Basis::Id(args.observation_id), args.step_summary)
}

fn tap(target: Target, long: Option<bool>) -> Action {
    Action::Tap { target, long: long.unwrap_or_default() }
}

/// The plan of every tool that gives the screen input, in whichever pack.
///
/// `note` is what the agent says that it is doing. What is really hit is known only on the live
/// screen, and replaces this plan's summary then.
pub(in crate::tools) fn act(
    call: Call,
    actions: impl Into<Vec<Action>>,
    basis: Basis,
    note: String,
) -> Result<Plan, Failure> {
    let request = Request { basis, actions: actions.into() };
    let intent = Intent::new(request.summary(), [Operation::Screen { touches: true }]);
    Plan::new(intent.with_note(note), async move |permit| {
        let report = call.daemon(&permit).screen.act(&call.caller, &permit, request).await;
        Ok(report.reply(call.observations))
    })
}

/// The intent of a tool that only looks.
pub(in crate::tools) fn looking(summary: Text) -> Intent {
    Intent::new(summary, [Operation::Screen { touches: false }])
}
