//! Saving, listing and running routines.

use std::sync::Arc;

use huahua_protocol::tools::routines::{ListRoutines, RunRoutine, SaveRoutine};
use huahua_protocol::{Failure, Reply, Text, say};
use serde_json::{Value, json};

use super::{Call, Plan, Tool};
use crate::gate::policy::Action;
use crate::gate::{Feature, Intent, Operation, Permit};
use crate::platform::blocking;
use crate::screen::routines::{Invocation, Parameter, Routine, Routines};
use crate::store::Setting;
use crate::text::{shortened, visible};

const MAX_SUGGESTIONS: usize = 3;
const MAX_SUGGESTION_CHARS: usize = 200;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![Tool::new(save), Tool::new(run), Tool::new(list)]
}

async fn save(call: Call, args: SaveRoutine) -> Result<Plan, Failure> {
    let task = call.own_task(|task| !task.command.is_empty() || Routine::can_come_from(task))?;
    let task = task.ok_or_else(|| {
        Failure::invalid("There is no task to save. Start one, do the errand, then save it.")
    })?;
    let parameters = args.parameters.into_iter().flatten();
    let parameters = parameters.map(|given| Parameter { name: given.name, example: given.example });
    let client = &call.caller.client;
    let routine = Routine {
        author: client.name.clone(),
        author_id: client.id.clone(),
        ..Routine::from_task(&task, &args.name, &args.description, parameters.collect())?
    };
    // Tried on a copy, so that the owner is asked only about a change that can be made.
    let mut trial = Routines::clone(&*call.setting()?);
    let name = &routine.name;
    let summary = match trial.find(name) {
        Ok(_) => say!("Replace the routine {name}", "替换例程 {name}"),
        Err(_) => say!("Save the routine {name}", "保存例程 {name}"),
    };
    keep(&mut trial, &routine)?;
    trial.validate()?;
    let signature = visible(&routine.signature());
    let heading = say!("Every client can see this: {signature}", "所有客户端都能看到：{signature}");
    let detail = Text::lines([heading].into_iter().chain(routine.lines()));
    let intent = Intent::new(summary, [Feature::SaveRoutine.into()]).with_detail(detail);
    Plan::new(intent, move |permit| {
        blocking(move || {
            permit.require(Feature::SaveRoutine)?;
            call.daemon(&permit).store.update(|stored| keep(stored, &routine))?;
            Ok(Reply::json(&json!({ "saved": routine.signature(), "steps": steps(&routine) })))
        })
    })
}

/// A client may replace its own routine, and no other.
fn keep(routines: &mut Routines, routine: &Routine) -> Result<(), Failure> {
    if routines.find(&routine.name).is_ok_and(|other| other.author_id != routine.author_id) {
        let name = &routine.name;
        let detail =
            format!("The routine {name} is the owner's or another client's. Choose another name.");
        return Err(Failure::invalid(detail));
    }
    routines.put(routine.clone());
    Ok(())
}

async fn run(call: Call, args: RunRoutine) -> Result<Plan, Failure> {
    let arguments = args.arguments.into_iter().flatten().map(|given| (given.name, given.value));
    let arguments: Vec<_> = arguments.collect();
    let stored = call.setting::<Routines>()?;
    let invocation = Invocation::new(stored.find(&args.name)?, &arguments, args.from_step)?;
    Plan::new(invocation.intent(), async move |permit| {
        // A run shows the routine's text too: on the screen, and in the sentence of a failed step.
        open(&call, &permit, &stored, &args.name).await?;
        let (screen, room) = (&call.daemon(&permit).screen, call.max_text_bytes);
        let report = screen.run_routine(&call.caller, &permit, &invocation, room).await;
        Ok(report.reply_within(room, call.observations))
    })
}

async fn list(call: Call, args: ListRoutines) -> Result<Plan, Failure> {
    let intent = Intent::new(say!("List the routines", "列出例程"), [Feature::ScreenState.into()]);
    Plan::new(intent, async move |permit| {
        let stored = call.setting::<Routines>()?;
        if let Some(name) = args.name.filter(|name| !name.trim().is_empty()) {
            let routine = open(&call, &permit, &stored, &name).await?;
            let mut whole = entry(&call, &permit, routine);
            whole["steps"] = json!(steps(routine));
            return Ok(Reply::json(&whole));
        }
        let shown: Vec<_> =
            stored.routines.iter().filter(|routine| is_offered(&call, &permit, routine)).collect();
        let entries: Vec<_> = shown.iter().map(|routine| entry(&call, &permit, routine)).collect();
        let whole = json!({ "routines": entries });
        if whole.to_string().len() <= call.max_text_bytes {
            return Ok(Reply::json(&whole));
        }
        let names: Vec<_> = shown.iter().map(|routine| &routine.name).collect();
        Ok(Reply::json(&json!({ "names": names, "cut": "Pass a name to see that routine." })))
    })
}

/// The signatures of the routines that may do what the user asked for.
pub(super) fn suggestions(call: &Call, permit: &Permit, command: &str) -> Vec<String> {
    // A store that cannot be read must not keep a task from starting.
    let stored = call.setting::<Routines>().unwrap_or_default();
    let ranked = stored.ranked_for(command, &call.caller.client.id).into_iter();
    let offered = ranked.filter(|routine| is_offered(call, permit, routine)).take(MAX_SUGGESTIONS);
    offered.map(|routine| shortened(&routine.signature(), MAX_SUGGESTION_CHARS)).collect()
}

/// Steps quote their apps, so a client that is denied an app is not offered others' routines for it.
fn is_offered(call: &Call, permit: &Permit, routine: &Routine) -> bool {
    let is_denied = |package: &String| {
        let app = Operation::App { package: package.clone(), sensitive: false };
        !package.is_empty() && permit.action_for(&app) == Action::Deny
    };
    routine.is_by(&call.caller.client.id) || !routine.steps.iter().any(|step| is_denied(&step.app))
}

/// The routine whose steps the caller wants to read or run. If those hold text that someone else
/// typed, that passes the gate first.
async fn open<'a>(
    call: &Call,
    permit: &Permit,
    stored: &'a Routines,
    name: &str,
) -> Result<&'a Routine, Failure> {
    let routine = stored.find(name)?;
    if !is_offered(call, permit, routine) {
        return Err(Routines::not_found(name));
    }
    if !routine.is_by(&call.caller.client.id) && routine.holds_typed_text() {
        let name = &routine.name;
        let summary = say!(
            "Use the routine {name}, and see the text that is saved in it",
            "使用例程 {name}，并看到其中保存的文字"
        );
        let intent = Intent::new(summary, [Feature::UseOthersRoutine.into()]);
        // A run takes several calls when a step asks, and each of them passes here.
        let intent = intent.lasting_for_task();
        permit.extend(&intent.with_detail(Text::lines(routine.lines()))).await?;
    }
    Ok(routine)
}

fn entry(call: &Call, permit: &Permit, routine: &Routine) -> Value {
    let Routine { name, description, parameters, author, .. } = routine;
    // An example is text that the routine's task typed.
    let shows_examples =
        routine.is_by(&call.caller.client.id) || permit.admits(&Feature::UseOthersRoutine.into());
    let parameter = |Parameter { name, example }: &Parameter| {
        if shows_examples {
            json!({ "name": name, "example": shortened(example, 100) })
        } else {
            json!({ "name": name })
        }
    };
    let parameters: Vec<_> = parameters.iter().map(parameter).collect();
    let author = if author.is_empty() { "the owner" } else { author };
    json!({ "name": name, "description": description, "parameters": parameters, "author": author })
}

fn steps(routine: &Routine) -> Vec<String> {
    routine.lines().into_iter().map(|line| line.en).collect()
}
