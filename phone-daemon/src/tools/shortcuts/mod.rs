//! The `device.extra` pack.

mod gesture;
mod wait;

use std::sync::Arc;

use huahua_protocol::Failure;
use huahua_protocol::tools::shortcuts::{OpenLink, ReadList, RunSteps, ScrollTo, Step, StepAction};
use huahua_protocol::tools::ui::Direction;
use url::Url;

use super::device::act;
use super::{Call, Plan, Tool};
use crate::screen::Selector;
use crate::screen::action::{Action, Basis, LINK_SCHEMES, ListPage, Target, Typing};
use crate::screen::driver::Key;

const SWIPES_IN_A_STEP: u32 = 15;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![
        Tool::new(scroll_to),
        Tool::new(open_link),
        Tool::new(run_steps),
        Tool::new(read_list),
        Tool::new(gesture::gesture),
        Tool::new(wait::wait),
    ]
}

async fn scroll_to(call: Call, args: ScrollTo) -> Result<Plan, Failure> {
    let selector = Selector::new([Some(args.text), None, None], None)?;
    let scroll = Action::ScrollTo { selector, towards: args.direction, most: args.max_swipes };
    act(call, [scroll], Basis::Id(args.observation_id), args.step_summary)
}

async fn read_list(call: Call, args: ReadList) -> Result<Plan, Failure> {
    let number = args.page.and_then(|page| page.try_into().ok()).unwrap_or(1).max(1);
    let page = ListPage { number, reply_bytes: call.max_text_bytes };
    // Later pages go on with the list that the first one chose.
    let list = args.target.filter(|_| number == 1).map(Target::Ref);
    let basis = match (&list, args.observation_id) {
        (None, _) => Basis::Live,
        (Some(_), None) => Basis::Latest,
        (Some(_), id) => Basis::Id(id),
    };
    let read = Action::ReadList { list, towards: args.direction.unwrap_or(Direction::Down), page };
    act(call, [read], basis, args.step_summary.unwrap_or_default())
}

async fn open_link(call: Call, args: OpenLink) -> Result<Plan, Failure> {
    let url = Url::parse(&args.url).ok().filter(|url| LINK_SCHEMES.contains(&url.scheme()));
    let url = url.ok_or_else(|| {
        Failure::invalid(format!(
            "`url` must be a whole link of one of: {}.",
            LINK_SCHEMES.join(", ")
        ))
    })?;
    act(call, [Action::Open(url)], Basis::Id(args.observation_id), args.step_summary)
}

async fn run_steps(call: Call, args: RunSteps) -> Result<Plan, Failure> {
    let actions = args.steps.into_iter().zip(1..).map(|(step, number)| {
        action(step).map_err(|failure| {
            Failure::invalid(format!("Step {number}: {} No step ran.", failure.detail))
        })
    });
    let actions = actions.collect::<Result<Vec<_>, _>>()?;
    act(call, actions, Basis::Id(args.observation_id), args.step_summary)
}

fn action(step: Step) -> Result<Action, Failure> {
    let selector = Selector::new([step.text, step.desc, step.id], step.index)
        .map(|selector| selector.narrowed(step.beside, step.partial));
    let value = step.value.ok_or_else(|| Failure::invalid("Give `value`."));
    Ok(match step.action {
        StepAction::Tap => Action::Tap { target: Target::Match(selector?), long: false },
        StepAction::LongPress => Action::Tap { target: Target::Match(selector?), long: true },
        StepAction::Type => Action::Type(Typing::new(
            value?,
            selector.ok().map(Target::Match),
            step.clear.unwrap_or_default(),
            step.submit.unwrap_or_default(),
        )?),
        StepAction::ScrollTo => Action::ScrollTo {
            selector: selector?,
            towards: step.direction.unwrap_or(Direction::Down),
            most: SWIPES_IN_A_STEP,
        },
        StepAction::Expect => Action::Expect(selector?),
        StepAction::Back => Action::Press(Key::BACK),
        StepAction::Home => Action::Press(Key::HOME),
        StepAction::Launch => Action::Launch(value?),
    })
}
