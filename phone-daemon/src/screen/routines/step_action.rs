//! From a step, and the row that was found for it, to an action on the screen.

use std::time::Duration;

use huahua_protocol::observation::ACTION_FAILED;
use huahua_protocol::tools::ui::Direction;
use huahua_protocol::{Failure, say};

use super::step::{Mode, Step, Verb};
use crate::screen::action::{Action, ListPage, Motion, Target, Typing};
use crate::screen::driver::Key;
use crate::screen::risk;
use crate::screen::view::{Row, View};

const SWIPE: Duration = Duration::from_millis(400);

/// The input that a step needs, if it needs one.
pub(super) fn action_for(
    view: &View,
    step: &Step,
    row: Option<&Row>,
    reply_bytes: usize,
) -> Result<Option<Action>, Failure> {
    let target = || Target::Ref(format!("e{}", row.map_or(0, |row| row.reference)));
    let gesture = |motion| Action::Gesture { target: target(), motion };
    let unfit = || Failure::invalid(say!("Its text is not what it needs.", "它的内容不符合要求。"));
    let direction = step.direction.map_or(Direction::Down, Into::into);
    let action = match (step.action, row) {
        (Verb::Launch | Verb::ScrollTo | Verb::Expect, _) => return Ok(None),
        (Verb::Tap, Some(row)) if step.on.is_some() && row.checked == step.on => {
            return Ok(None);
        }
        (Verb::Tap, _) => Action::Tap { target: target(), long: false },
        (Verb::LongPress, _) => Action::Tap { target: target(), long: true },
        (Verb::DoubleTap, _) => gesture(Motion::DoubleTap),
        (Verb::Swipe, _) => gesture(Motion::Swipe { direction, duration: SWIPE }),
        (Verb::SetValue, _) => gesture(Motion::SetValue(step.percent().ok_or_else(unfit)?)),
        (Verb::OpenLink, _) => Action::Open(step.link().ok_or_else(unfit)?),
        (Verb::Key, Some(row)) if !row.focused && step.role == "textbox" => {
            let detail = say!("Its field does not have the focus.", "它的输入框没有获得焦点。");
            return Err(Failure::new(ACTION_FAILED, detail));
        }
        (Verb::Key, _) => Action::Press(Key::named(&step.text)?),
        (Verb::Type, field) => {
            let clear = field.map_or(Ok(false), |field| must_clear(view, step, field))?;
            Action::Type(Typing {
                text: step.text.clone(),
                into: Some(target()),
                clear,
                submit: false,
            })
        }
        (Verb::ReadList, _) => {
            let page = ListPage { number: 1, reply_bytes };
            Action::ReadList { list: None, towards: direction, page }
        }
    };
    Ok(Some(action))
}

/// A field that was empty when the routine was saved may hold something now. A search is
/// replaced, but any other text may be the owner's draft.
fn must_clear(view: &View, step: &Step, field: &Row) -> Result<bool, Failure> {
    let is_empty = field.value.is_empty() || field.may_be_hint && field.value == step.label;
    match step.mode {
        Some(mode) => Ok(mode == Mode::Replace),
        None if is_empty => Ok(false),
        None if field.value == step.text || risk::is_search_field(view, field) => Ok(true),
        None => {
            let detail = say!("Its field holds text already.", "它的输入框里已经有文字了。");
            Err(Failure::new(ACTION_FAILED, detail))
        }
    }
}
