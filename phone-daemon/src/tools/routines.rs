//! Saving, listing and running routines.

use std::sync::Arc;

use huahua_protocol::tools::routines::{ListRoutines, RunRoutine, SaveRoutine};
use huahua_protocol::{Failure, Reply, Text, say};
use serde_json::{Value, json};

use super::{Call, Plan, Tool};
use crate::gate::{Feature, Intent, Operation};
use crate::platform::blocking;
use crate::screen::routines::{Errand, Parameter, Routine, Routines};
use crate::store::Setting;
use crate::text::{shortened, visible};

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
    let heading = Text::verbatim(visible(&routine.signature()));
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
    let errand =
        Errand::new(call.setting::<Routines>()?.find(&args.name)?, &arguments, args.from_step)?;
    Plan::new(errand.intent(), async move |permit| {
        let (screen, room) = (&call.daemon(&permit).screen, call.max_text_bytes);
        let report = screen.run_routine(&call.caller, &permit, &errand, room).await;
        Ok(report.reply_within(room, call.observations))
    })
}

async fn list(call: Call, args: ListRoutines) -> Result<Plan, Failure> {
    let intent = Intent::new(say!("List the routines", "列出例程"), [Feature::ScreenState.into()]);
    Plan::new(intent, async move |permit| {
        // Steps quote their apps, so a client that is denied an app is not shown its routines.
        let is_denied = |app: &String| {
            permit.is_denied_by_rule(&Operation::App { package: app.clone(), sensitive: false })
        };
        let mut shown = Routines::clone(&*call.setting()?);
        shown.routines.retain(|routine| !routine.steps.iter().any(|step| is_denied(&step.app)));
        if let Some(name) = args.name.filter(|name| !name.trim().is_empty()) {
            let routine = shown.find(&name)?;
            let mut whole = entry(routine);
            whole["steps"] = json!(steps(routine));
            return Ok(Reply::json(&whole));
        }
        let whole = json!({ "routines": shown.routines.iter().map(entry).collect::<Vec<_>>() });
        if whole.to_string().len() <= call.max_text_bytes {
            return Ok(Reply::json(&whole));
        }
        let names: Vec<_> = shown.routines.iter().map(|routine| &routine.name).collect();
        Ok(Reply::json(&json!({ "names": names, "cut": "Pass a name to see that routine." })))
    })
}

fn entry(routine: &Routine) -> Value {
    let Routine { name, description, parameters, author, .. } = routine;
    let parameter =
        |each: &Parameter| json!({ "name": each.name, "example": shortened(&each.example, 100) });
    let parameters: Vec<_> = parameters.iter().map(parameter).collect();
    let author = if author.is_empty() { "the owner" } else { author };
    json!({ "name": name, "description": description, "parameters": parameters, "author": author })
}

fn steps(routine: &Routine) -> Vec<String> {
    routine.lines().into_iter().map(|line| line.en).collect()
}
