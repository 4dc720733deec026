//! An input together with what it will really hit, and the risk of that.

use url::Url;

use crate::gate::{Act, Control, Gesture, Risk};
use crate::screen::driver::{Input, Key, Stroke, TextInput};
use crate::screen::tree::{Flags, Point};
use crate::screen::view::{Role, Row, View};
use crate::screen::{risk, routines};
use crate::text::shortened;

/// Enter, the keypad's Enter and the D-pad's centre.
const SUBMIT_KEYS: [Key; 3] = [Key::ENTER, Key(160), Key(23)];
const CALL_KEY: Key = Key(5);

pub(super) struct Planned {
    pub(super) input: Input,
    pub(super) act: Act,
    /// The control's name, for the receipt.
    pub(super) hit: Option<String>,
    /// For the prompt: the amount, the recipient or the message.
    pub(super) prompt_lines: Vec<String>,
    /// Whether it only chooses or fills a field, and so leaves the page in place.
    pub(super) only_edits: bool,
}

impl Planned {
    /// A gesture of one or more strokes. `named` is the row that the agent aimed at, if any.
    pub(super) fn touch(
        view: &View,
        gesture: Gesture,
        strokes: Vec<Stroke>,
        named: Option<&Row>,
    ) -> Self {
        let first = strokes[0];
        let risky = strokes.iter().find_map(|stroke| risk_of_stroke(view, stroke, gesture, named));
        let row = risky.map(|(row, _)| row).or(named).or_else(|| view.row_at(first.from));
        let input = match strokes[..] {
            [Stroke { from, to, duration, hold, .. }] if hold.is_zero() => {
                Input::Stroke { from, to, duration }
            }
            _ => Input::Gesture(strokes),
        };
        let mut planned = Self::on(view, row, gesture, input, risky.map(|(_, risk)| risk));
        if matches!(gesture, Gesture::Swipe | Gesture::Drag) {
            planned.act.text = Some(direction(first.from, first.to).into());
        }
        planned.only_edits =
            gesture == Gesture::Tap && row.is_some_and(|row| row.role == Role::Textbox);
        planned
    }

    /// `has_unlisted_field` is set where a field that has no row would get the key.
    pub(super) fn key(view: &View, key: Key, has_unlisted_field: bool) -> Self {
        let has_focus = |row: &&Row| view.nodes(row).any(|node| node.is(Flags::FOCUSED));
        let focused = || view.rows.iter().filter(|row| row.role.takes_taps()).find(has_focus);
        let row = view.field().or_else(focused).filter(|_| !key.is_harmless());
        let risk = match row {
            _ if key == CALL_KEY => Some(Risk::Send),
            Some(field) if field.role == Role::Textbox => {
                risk::of_submit(view, field).filter(|_| SUBMIT_KEYS.contains(&key))
            }
            // Besides Enter, the space bar and a game pad's buttons press the focused control.
            Some(control) => risk::of_tap(view, control),
            // Nothing tells what such a field is for, and the best-known ones are chats.
            None => (has_unlisted_field && SUBMIT_KEYS.contains(&key)).then_some(Risk::Send),
        };
        let mut planned = Self::on(view, row, Gesture::Key, Input::Key(key), risk);
        planned.act.text = Some(key.name());
        planned
    }

    pub(super) fn text(view: &View, input: TextInput) -> Self {
        let (text, clear) = (input.text.clone(), input.erase.is_some());
        let mut planned = Self::on(view, view.field(), Gesture::Type, Input::Text(input), None);
        (planned.act.text, planned.act.clear) = (Some(text), clear);
        Self { only_edits: true, ..planned }
    }

    pub(super) fn launch(view: &View, package: String) -> Self {
        let mut planned =
            Self::on(view, None, Gesture::Launch, Input::Launch(package.clone()), None);
        planned.act.app = package;
        planned
    }

    pub(super) fn link(view: &View, url: &Url) -> Self {
        let risk = risk::of_link(url);
        let mut planned =
            Self::on(view, None, Gesture::OpenLink, Input::Open(url.to_string()), risk);
        // The rest of a link that carries data may be a secret, so only the prompt shows it.
        planned.act.text = Some(url.host_str().unwrap_or(url.scheme()).into());
        planned.act.link = risk.is_none().then(|| url.to_string());
        Self { prompt_lines: vec![url.to_string()], ..planned }
    }

    /// Where the fingers come down.
    pub(super) fn touches(&self) -> Vec<Point> {
        match &self.input {
            Input::Stroke { from, .. } => vec![*from],
            Input::Gesture(strokes) => strokes.iter().map(|stroke| stroke.from).collect(),
            _ => Vec::new(),
        }
    }

    fn on(
        view: &View,
        row: Option<&Row>,
        gesture: Gesture,
        input: Input,
        risk: Option<Risk>,
    ) -> Self {
        let app = row.map_or(&view.window.package, |row| &view.capture.windows[row.window].package);
        let control = row.map(|row| Control {
            role: row.role.name().into(),
            label: shortened(&row.label, 500),
            id: shortened(&row.id, 200),
            item: shortened(&row.context, 500),
            checked: row.checked,
            twin: routines::has_twin(view, row),
            hint: if row.may_be_hint && row.label.is_empty() {
                shortened(&row.value, 200)
            } else {
                String::new()
            },
            empty: row.role == Role::Textbox && row.value.is_empty(),
        });
        let (screen, dialog) = (routines::fingerprint(view), routines::is_dialog(view));
        let act = Act { control, risk, screen, dialog, ..Act::new(app, gesture) };
        let prompt_lines = row.filter(|_| risk.is_some()).map(|row| risk::prompt_lines(view, row));
        Self {
            input,
            act,
            hit: row.map(name),
            prompt_lines: prompt_lines.unwrap_or_default(),
            only_edits: false,
        }
    }
}

/// The first row with a risk that a stroke may set off. Where the drawing order is unknown, each
/// control that may get the touch counts.
fn risk_of_stroke<'a>(
    view: &'a View,
    stroke: &Stroke,
    gesture: Gesture,
    named: Option<&'a Row>,
) -> Option<(&'a Row, Risk)> {
    let Stroke { from, to, .. } = *stroke;
    let receivers = view.receivers_at(from);
    let text = view.row_at(from).filter(|row| !row.role.takes_taps());
    let rows = named.into_iter().chain(receivers).chain(text);
    let (across, down) = ((to.x - from.x).abs(), (to.y - from.y).abs());
    let slop = view.height / 50;
    let tapped = rows.clone().find_map(|row| {
        // A finger that lifts inside a button clicks it, unless a list has taken the touch away.
        let mut lists = view.rows_at(from).filter(|list| list.role == Role::List);
        let scrolls = |list: &Row| if list.is_sideways { across > slop } else { down > slop };
        let clicks = row.bounds.grown(slop).contains(to) && !lists.any(scrolls);
        Some((row, risk::of_tap(view, row).filter(|_| clicks)?))
    });
    let slid = || {
        // A tap on a slider's track moves it too.
        let slides = |row: &&Row| from != to || row.role == Role::Slider;
        rows.clone().filter(slides).find_map(|row| Some((row, risk::of_swipe(view, row)?)))
    };
    let dropped_on = || {
        let row = view.row_at(to).filter(|_| gesture == Gesture::Drag)?;
        Some((row, risk::of_tap(view, row)?))
    };
    tapped.or_else(slid).or_else(dropped_on)
}

fn direction(from: Point, to: Point) -> &'static str {
    match (to.x - from.x, to.y - from.y) {
        (across, down) if across.abs() > down.abs() => {
            if across > 0 {
                "right"
            } else {
                "left"
            }
        }
        (_, down) => {
            if down > 0 {
                "down"
            } else {
                "up"
            }
        }
    }
}

fn name(row: &Row) -> String {
    match (row.label.as_str(), row.id.as_str()) {
        ("", "") => row.role.name().into(),
        ("", id) => format!("#{}", shortened(id, 60)),
        (label, _) => shortened(label, 60),
    }
}
