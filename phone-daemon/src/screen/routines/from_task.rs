//! From a task's journal to a routine's steps.

use huahua_protocol::observation::STALE_OBSERVATION;
use huahua_protocol::{Failure, now_ms, say};
use serde::Deserialize;

use super::parameters::Examples;
use super::pattern::{self, ANY_PART, SEPARATOR};
use super::routine::{MAX_DESCRIPTION_CHARS, Parameter, Routine};
use super::step::{Mode, Side, Step, Verb};
use crate::gate::{Act, Control, Gesture};
use crate::journal::tasks::Task;
use crate::text::shortened;

/// An act that went through.
struct PastAct {
    act: Act,
    /// It stands for a whole call of `device_read_list`.
    reads_list: bool,
    /// The call before it was refused since the screen had changed by itself.
    follows_stale_refusal: bool,
    /// The screen was another by the next act.
    changes: bool,
}

impl Routine {
    /// Whether a task has acted on the screen.
    pub(crate) fn can_come_from(task: &Task) -> bool {
        !acts_of(task).is_empty()
    }

    /// The routine has no author yet.
    pub(crate) fn from_task(
        task: &Task,
        name: &str,
        description: &str,
        mut parameters: Vec<Parameter>,
    ) -> Result<Self, Failure> {
        let mut acts = without_detours(acts_of(task));
        let last = acts.len().saturating_sub(1);
        acts.iter_mut().take(last).for_each(|done| done.reads_list = false);
        parameters.iter_mut().for_each(|each| each.name = each.name.trim().to_owned());
        let mut examples = Examples::new(&parameters, acts.iter().map(|done| &done.act))?;
        let steps = steps_of(&acts, &mut examples)?;
        if steps.is_empty() {
            return Err(Failure::invalid(say!(
                "The task has done nothing on the screen that could be repeated. Do the errand, then save it.",
                "这个任务没有可以重复的屏幕操作。"
            )));
        }
        examples.require_all_used()?;
        let routine = Self {
            name: name.trim().to_owned(),
            description: description.split_whitespace().collect::<Vec<_>>().join(" "),
            parameters,
            steps,
            command: shortened(&task.command, MAX_DESCRIPTION_CHARS - 10),
            saved_at_ms: now_ms(),
            ..Self::default()
        };
        routine.validate().map(|()| routine)
    }
}

fn acts_of(task: &Task) -> Vec<PastAct> {
    let (mut acts, mut follows_stale_refusal) = (Vec::<PastAct>::new(), false);
    for step in &task.steps {
        let rows = step.operations.iter().filter(|row| row.operation["type"] == "act");
        let through = rows.filter(|row| row.outcome == "ok");
        let mut own: Vec<_> =
            through.filter_map(|row| Act::deserialize(&row.operation).ok()).collect();
        let reads_list = step.action == "device_read_list" && step.entry.outcome == "ok";
        if reads_list && own.is_empty() {
            own.extend(acts.last().map(|last| Act::new(&last.act.app, Gesture::Swipe)));
        }
        for act in own {
            if let Some(last) = acts.last_mut() {
                last.changes = last.act.screen != act.screen && !act.screen.is_empty();
            }
            let follows_stale_refusal = std::mem::take(&mut follows_stale_refusal);
            acts.push(PastAct { act, reads_list, follows_stale_refusal, changes: false });
        }
        follows_stale_refusal |= step.entry.outcome == STALE_OBSERVATION.as_str();
    }
    acts
}

/// Drops a page or an app that was opened and left again with nothing done in it, and a switch that
/// was flipped back. A tap that only seems to do nothing stays: it may have filled a cart.
fn without_detours(acts: Vec<PastAct>) -> Vec<PastAct> {
    let mut kept: Vec<PastAct> = Vec::new();
    for done in acts {
        let before = |kept: &[PastAct], end| kept[..end].iter().rposition(|done| !done.scrolls());
        if let Some(last) = kept.len().checked_sub(1).filter(|&last| kept[last].goes_back())
            && let Some(opener) = before(&kept, last).filter(|&at| kept[at].only_opens())
            && kept[opener].act.screen == done.act.screen
        {
            kept.truncate(opener);
        }
        let leaves = done.act.gesture == Gesture::Launch || done.is_key("home");
        while leaves
            && let Some(at) = before(&kept, kept.len())
            && (kept[at].act.gesture == Gesture::Launch || kept[at].is_on_the_way_to_an_app())
        {
            kept.truncate(at);
        }
        if kept.pop_if(|last| done.flips_back(last)).is_none() {
            kept.push(done);
        }
    }
    kept
}

fn steps_of(acts: &[PastAct], examples: &mut Examples) -> Result<Vec<Step>, Failure> {
    let (mut steps, mut scrolled) = (Vec::<Step>::new(), None);
    for (at, done) in acts.iter().enumerate() {
        let (act, next) = (&done.act, acts.get(at + 1));
        let bare = |action, app: &str| Step { action, app: app.into(), ..Step::default() };
        if done.reads_list {
            steps.push(bare(Verb::ReadList, &act.app));
        } else if done.scrolls() {
            scrolled = done.direction().map(Side::opposite).or(Some(Side::Down));
            continue;
        } else if done.is_on_the_way_to_an_app() && !examples.occur_in(&done.control().label) {
            // An icon moves about and hides in folders, so the app is opened by its package.
            match next.filter(|next| next.act.gesture != Gesture::Launch) {
                Some(next) if is_launcher(&next.act.app) => {}
                Some(next) if act.gesture == Gesture::Tap => {
                    steps.push(bare(Verb::Launch, &next.act.app))
                }
                _ => steps.push(step_of(done, examples)?),
            }
        } else if done.only_focuses(next) {
            continue;
        } else {
            let step = step_of(done, examples)?;
            if scrolled.is_some() && step.has_control() && step.action != Verb::Key {
                let Step { app, role, label, id, item, dialog, .. } = step.clone();
                let scroll = Step { app, role, label, id, item, dialog, ..Step::default() };
                steps.push(Step { action: Verb::ScrollTo, direction: scrolled, ..scroll });
            }
            steps.push(step);
        }
        scrolled = None;
    }
    // A routine has to start from any screen.
    let start = steps.iter().find(|step| step.action != Verb::Key || step.text != "home");
    match start.filter(|step| !matches!(step.action, Verb::Launch | Verb::OpenLink)) {
        Some(Step { app, .. }) if !is_launcher(app) => {
            steps.insert(0, Step { action: Verb::Launch, app: app.clone(), ..Step::default() });
        }
        Some(Step { app, .. }) if steps[0].action != Verb::Key => {
            let (app, text) = (app.clone(), "home".into());
            steps.insert(0, Step { action: Verb::Key, app, text, ..Step::default() });
        }
        _ => {}
    }
    Ok(steps)
}

fn step_of(done: &PastAct, examples: &mut Examples) -> Result<Step, Failure> {
    let (act, control) = (&done.act, done.control());
    let cannot_keep = |reason| {
        Err(Failure::invalid(say!(
            "Nothing was saved. “{act}” cannot be a step of a routine: {reason}",
            "没有保存。“{act}”不能作为例程的步骤：{reason}",
            act = act.summary(),
            reason = reason
        )))
    };
    let typed = act.text.as_deref().unwrap_or_default();
    let (action, text) = match (act.gesture, &act.link) {
        (Gesture::Launch, _) => (Verb::Launch, String::new()),
        (Gesture::Tap, _) => (Verb::Tap, String::new()),
        (Gesture::LongPress, _) => (Verb::LongPress, String::new()),
        (Gesture::DoubleTap, _) => (Verb::DoubleTap, String::new()),
        (Gesture::Swipe, _) => (Verb::Swipe, String::new()),
        (Gesture::Key, _) => (Verb::Key, typed.to_owned()),
        (Gesture::Type, _) => (Verb::Type, examples.replace(typed)?),
        (Gesture::SetValue, _) => (Verb::SetValue, examples.replace(typed)?),
        (Gesture::OpenLink, Some(link)) => (Verb::OpenLink, examples.replace_in_link(link)?),
        (Gesture::OpenLink, None) => {
            return cannot_keep(say!(
                "the journal does not keep a link that carries data.",
                "日志不会记录携带数据的链接。"
            ));
        }
        (Gesture::Drag | Gesture::Pinch, _) => {
            return cannot_keep(say!("it goes by positions.", "它依赖屏幕上的位置。"));
        }
    };
    let mut step = Step { action, app: act.app.clone(), text, ..Step::default() };
    if matches!(action, Verb::Launch | Verb::OpenLink) || done.is_key("home") {
        return Ok(step);
    }
    if !done.is_key("back") {
        (step.label, step.item) = names(&control, act.dialog, examples)?;
        (step.role, step.id) = (control.role.clone(), control.id.clone());
    }
    if action != Verb::Key && !step.has_control() {
        return cannot_keep(say!(
            "it has no label or id to find it by.",
            "它没有可供查找的名称或 id。"
        ));
    }
    let mode = if act.clear { Some(Mode::Replace) } else { None };
    let was_empty = control.empty || !control.hint.is_empty();
    Ok(Step {
        direction: done.direction(),
        on: control
            .checked
            .filter(|_| action == Verb::Tap)
            .map(|was| !was || control.role == "radio"),
        mode: mode.or((action == Verb::Type && !was_empty).then_some(Mode::Append)),
        dialog: act.dialog,
        changes: done.changes
            && control.checked.is_none()
            && matches!(action, Verb::Tap | Verb::LongPress | Verb::Key),
        optional: done.follows_stale_refusal
            && act.dialog
            && act.risk.is_none()
            && action == Verb::Tap,
        ..step
    })
}

/// The label and the item of a step. What stands beside an example belongs to that example, as a
/// chat's last message does, so it is left out.
fn names(
    control: &Control,
    in_dialog: bool,
    examples: &mut Examples,
) -> Result<(String, String), Failure> {
    let whole = if control.label.is_empty() { &control.hint } else { &control.label };
    let mut replace = |parts: Vec<&str>| -> Result<Vec<Option<String>>, Failure> {
        let replaced = |part| Ok(Some(examples.replace(part)?).filter(|new| new != part));
        parts.into_iter().map(replaced).collect()
    };
    let is_field = control.role == "textbox";
    let mut in_label = if is_field { Vec::new() } else { replace(pattern::parts(whole))? };
    let in_item = replace(pattern::item_lines(&control.item, whole))?;
    let in_item: Vec<_> = in_item.iter().flatten().map(|line| pattern::masked(line)).collect();
    while in_label.pop_if(|part| part.is_none()).is_some() {}
    let label = if !in_label.is_empty() {
        let parts =
            in_label.iter().map(|part| part.as_deref().map_or(ANY_PART.into(), pattern::masked));
        parts.collect::<Vec<_>>().join(SEPARATOR)
    } else if control.twin {
        pattern::parts(whole).join(SEPARATOR)
    } else {
        pattern::short_label(whole).join(SEPARATOR)
    };
    let item = if !in_item.is_empty() {
        in_item.join("\n")
    } else if control.twin {
        pattern::item_lines(&control.item, whole).join("\n")
    } else {
        pattern::short_item(&control.item, whole, in_dialog).join("\n")
    };
    Ok((label, item))
}

fn is_launcher(package: &str) -> bool {
    package.contains("launcher") || package.ends_with(".home")
}

impl PastAct {
    fn control(&self) -> Control {
        self.act.control.clone().unwrap_or_default()
    }

    fn is_key(&self, name: &str) -> bool {
        self.act.gesture == Gesture::Key && self.act.text.as_deref() == Some(name)
    }

    /// Where a swipe's finger went.
    fn direction(&self) -> Option<Side> {
        let text = self.act.text.clone().filter(|_| self.act.gesture == Gesture::Swipe)?;
        serde_json::from_value(text.into()).ok()
    }

    /// A sideways swipe on a row may archive it, so it is a step of its own.
    fn scrolls(&self) -> bool {
        let is_sideways = matches!(self.direction(), Some(Side::Left | Side::Right));
        let is_on_row = !["", "list"].contains(&self.control().role.as_str());
        self.act.gesture == Gesture::Swipe
            && self.act.risk.is_none()
            && (!is_sideways || !is_on_row || is_launcher(&self.act.app))
    }

    fn goes_back(&self) -> bool {
        self.is_key("back")
            || self.act.gesture == Gesture::Tap && pattern::is_up(&self.control().label)
    }

    fn only_opens(&self) -> bool {
        let is_plain_tap = self.act.gesture == Gesture::Tap && self.control().checked.is_none();
        (is_plain_tap || self.act.gesture == Gesture::Launch)
            && self.changes
            && self.act.risk.is_none()
            && !self.goes_back()
    }

    fn is_on_the_way_to_an_app(&self) -> bool {
        let id = self.control().id;
        let is_icon = self.act.gesture == Gesture::Tap
            && is_launcher(&self.act.app)
            && !self.act.dialog
            && !id.contains("search")
            && !id.contains("widget");
        is_icon || self.is_key("home")
    }

    /// The step that types taps its field by itself.
    fn only_focuses(&self, next: Option<&Self>) -> bool {
        let control = self.control();
        let is_same_field =
            |field: Control| (field.label, field.id) == (control.label.clone(), control.id.clone());
        self.act.gesture == Gesture::Tap
            && control.role == "textbox"
            && next.is_some_and(|next| {
                next.act.gesture == Gesture::Type && is_same_field(next.control())
            })
    }

    fn flips_back(&self, earlier: &Self) -> bool {
        let (now, then) = (self.control(), earlier.control());
        let is_plain_tap =
            |done: &Self| done.act.gesture == Gesture::Tap && done.act.risk.is_none();
        is_plain_tap(self)
            && is_plain_tap(earlier)
            && !now.twin
            && now.checked.zip(then.checked).is_some_and(|(now, then)| now != then)
            && (now.label, now.id, now.item) == (then.label, then.id, then.item)
    }
}
