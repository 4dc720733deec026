//! The tools that see and touch the screen.

use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::tools::device::{
    Back, Home, InputText, LaunchApp, Observe, ObserveVisual, Swipe, Tap, TapElement, TaskComplete,
    TaskStart,
};
use huahua_protocol::{Failure, Reply, Text, packs, say};

use crate::gate::{Feature, Intent, Operation};
use crate::screen::action::{Action, Basis, Request, Spot, Target, Typing};
use crate::screen::driver::Key;
use crate::screen::picture::{self, PictureOptions};
use crate::screen::{Report, Wait};
use crate::tasks::Role;
use crate::text::shortened;
use crate::tools::{Call, Plan, Tool, routines};

const SWIPE: Duration = Duration::from_millis(300);
/// Of the agent's words in a prompt or in the log.
const MAX_QUOTED_CHARS: usize = 500;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![
        Tool::new(task_start),
        Tool::new(task_complete),
        Tool::new(observe),
        Tool::new(observe_visual),
        Tool::new(async |call, args: Tap| {
            let tap = tap(Target::Spot(Spot::Scaled(args.x, args.y)), args.long_press);
            act(call, [tap], Basis::Id(args.observation_id), args.step_summary)
        }),
        Tool::new(async |call, args: TapElement| {
            let tap = tap(Target::Ref(args.target), args.long_press);
            act(call, [tap], Basis::Id(args.observation_id), args.step_summary)
        }),
        Tool::new(async |call, args: Swipe| {
            let (from, to) = (Spot::Scaled(args.x, args.y), Spot::Scaled(args.end_x, args.end_y));
            let swipe = Action::Swipe { from, to, duration: SWIPE };
            act(call, [swipe], Basis::Id(args.observation_id), args.step_summary)
        }),
        Tool::new(async |call, args: Back| {
            let back = Action::Press(Key::BACK);
            act(call, [back], Basis::Id(args.observation_id), args.step_summary)
        }),
        Tool::new(async |call, args: Home| {
            let home = Action::Press(Key::HOME);
            act(call, [home], Basis::Id(args.observation_id), args.step_summary)
        }),
        Tool::new(async |call, args: LaunchApp| {
            let launch = Action::Launch(args.package);
            act(call, [launch], Basis::Id(args.observation_id), args.step_summary)
        }),
        Tool::new(input_text),
    ]
}

async fn task_start(call: Call, args: TaskStart) -> Result<Plan, Failure> {
    let command = args.original_user_command;
    let start = shortened(&command, MAX_QUOTED_CHARS);
    let summary = say!(
        "See and control the screen for the task: {start}",
        "为这个任务查看并操作屏幕：{start}"
    );
    let intent = looking(summary).showing(if start == command { "" } else { &command });
    let role = Role::Starts(command.clone());
    let plan = Plan::new(intent, async move |permit| {
        let daemon = call.daemon(&permit);
        let mut report = daemon.screen.start_task(&call.caller, &permit).await;
        let suggested = routines::suggestions(&call, &permit, &command);
        if !suggested.is_empty()
            && call.require_grant("device_run_routine", packs::DEVICE_EXTRA).is_ok()
        {
            report = report.noting("routines", suggested);
        }
        Ok(reply(&call, report))
    });
    Ok(plan?.in_role(role))
}

async fn task_complete(call: Call, args: TaskComplete) -> Result<Plan, Failure> {
    let summary = shortened(&args.summary, MAX_QUOTED_CHARS);
    let intent = Intent::new(say!("End the task", "结束任务"), [Feature::ScreenState.into()]);
    let plan = Plan::new(intent.with_note(&summary), async move |permit| {
        let report = call.daemon(&permit).screen.complete_task(&call.caller, &summary);
        Ok(reply(&call, report))
    });
    Ok(plan?.in_role(Role::Outside))
}

async fn observe(call: Call, args: Observe) -> Result<Plan, Failure> {
    Plan::new(looking(say!("Read the screen", "读取屏幕")), async move |permit| {
        let report =
            call.daemon(&permit).screen.observe(&call.caller, &permit, args.page.unwrap_or(1));
        Ok(reply(&call, report.await))
    })
}

async fn observe_visual(call: Call, args: ObserveVisual) -> Result<Plan, Failure> {
    let with_refs = args.draw_refs.unwrap_or_default();
    let options = PictureOptions { with_refs, with_rows: true, max_bytes: picture::MAX_BYTES };
    Plan::new(looking(say!("Take a screenshot", "截屏")), async move |permit| {
        let (report, _) =
            call.daemon(&permit).screen.screenshot(&call.caller, &permit, options).await;
        Ok(reply(&call, report.noting("coordinate_space", "normalized_0_to_1000")))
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
    Plan::new(intent.with_note(shortened(&note, MAX_QUOTED_CHARS)), async move |permit| {
        let report = call.daemon(&permit).screen.act(&call.caller, &permit, request).await;
        Ok(reply(&call, report))
    })
}

/// The plan of a tool that waits for a row to come or go.
pub(in crate::tools) fn waiting(call: Call, wait: Wait) -> Result<Plan, Failure> {
    let intent = looking(say!("Wait for something on the screen", "等待屏幕上的内容"));
    Plan::new(intent.with_note(wait.condition.selector.to_string()), async move |permit| {
        let report = call.daemon(&permit).screen.wait(&call.caller, &permit, wait).await;
        Ok(reply(&call, report))
    })
}

/// The intent of a tool that only looks.
pub(in crate::tools) fn looking(summary: Text) -> Intent {
    Intent::new(summary, [Operation::Screen { touches: false }])
}

pub(in crate::tools) fn reply(call: &Call, report: Report) -> Reply {
    report.reply_within(call.max_text_bytes, call.observations)
}
