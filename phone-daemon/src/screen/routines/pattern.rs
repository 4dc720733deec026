//! How a step names its control, and finds it again.
//!
//! A label is a list of parts, such as a title and a summary. A step keeps the parts up to the
//! title, since a summary changes from day to day, and likewise the title line of the control's list
//! item. Where that would not have told the control from another, it keeps everything.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use regex::Regex;

use super::step::Step;
use crate::screen::risk::fold;
use crate::screen::selector::plain;
use crate::screen::view::volatile::stable_text;
use crate::screen::view::{Role, Row, View};

/// Stands for one part of a label.
pub(super) const ANY_PART: &str = "{*}";
/// Stands for an amount, or for a count in brackets.
pub(super) const ANY_FIGURE: &str = "{#}";
pub(super) const SEPARATOR: &str = " · ";

static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"[0-9]+(?:[.,][0-9]+)*";
    let pattern = format!(r"[$€£¥￥₹₩] ?{number}|{number}\s?[€₽元円원]|[(（][0-9]+[)）]");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// Flutter joins a control's texts with line breaks.
pub(super) fn parts(label: &str) -> Vec<&str> {
    let parts = label.split(SEPARATOR).flat_map(str::lines).map(str::trim);
    parts.filter(|part| !part.is_empty()).collect()
}

/// The parts up to the first that is a name, and no time, count or avatar's initials.
pub(super) fn short_label(label: &str) -> Vec<Cow<'_, str>> {
    let parts = parts(label);
    let end = parts.iter().position(|part| is_title(part)).map_or(parts.len(), |at| at + 1);
    parts[..end].iter().map(|part| masked(part)).collect()
}

/// An item's lines, without the control's own label.
pub(super) fn item_lines<'a>(item: &'a str, label: &str) -> Vec<&'a str> {
    let own = parts(label);
    parts(item).into_iter().filter(|line| !own.contains(line)).collect()
}

/// A dialog's title may be only "Confirm", so its message counts too.
pub(super) fn short_item<'a>(item: &'a str, label: &str, in_dialog: bool) -> Vec<Cow<'a, str>> {
    let lines = item_lines(item, label);
    let end = lines.iter().position(|line| is_title(line)).map_or(lines.len(), |at| at + 1);
    lines.into_iter().take(end + usize::from(in_dialog)).map(masked).collect()
}

fn is_title(part: &str) -> bool {
    let letters = part.chars().filter(|c| c.is_alphabetic()).count();
    letters > 2 || letters == 2 && !part.chars().all(|c| c.is_uppercase())
}

/// The text without its amounts, if words are left to tell it by.
pub(super) fn masked(text: &str) -> Cow<'_, str> {
    let masked = FIGURE.replace_all(text, ANY_FIGURE);
    if is_title(&masked) { masked } else { text.into() }
}

/// Whether the short forms of a row's label and item would fit another row as well.
pub(in crate::screen) fn has_twin(view: &View, row: &Row) -> bool {
    let step = Step {
        role: row.role.name().into(),
        label: short_label(&row.label).join(SEPARATOR),
        id: row.id.clone(),
        item: short_item(&row.context, &row.label, false).join("\n"),
        ..Step::default()
    };
    view.rows.iter().filter(|other| other.window == row.window && fits(&step, other)).count() > 1
}

/// The rows that a step may mean. The step runs only if there is exactly one.
pub(super) fn candidates<'a>(view: &'a View, step: &Step) -> Vec<&'a Row> {
    // A dialog that the routine does not know may have a "Continue" too. One that is drawn inside
    // the app's window shows as text around a control that had none. A step without a role was
    // written by the owner, and does not tell what was around.
    let is_known = |row: &Row| {
        let around = item_lines(&row.context, &row.label);
        let asks = around.iter().any(|line| line.contains(['?', '？']));
        !step.item.is_empty()
            || around.is_empty()
            || !asks && (row.depth > 0 || step.role.is_empty())
    };
    if is_dialog(view) && !step.dialog {
        return Vec::new();
    }
    let in_app = |row: &&Row| view.capture.windows[row.window].package == step.app;
    let mut rows: Vec<_> = view.rows.iter().filter(in_app).collect();
    rows.retain(|row| fits(step, row) && is_known(row));
    let count = parts(&step.label).len();
    let preferences: [&dyn Fn(&Row) -> bool; 3] =
        [&|row| row.role.takes_taps(), &|row| row.id == step.id, &|row| {
            row.role == Role::Textbox || parts(&row.label).len() == count
        }];
    for is_preferred in preferences {
        if rows.iter().any(|row| is_preferred(row)) {
            rows.retain(|row| is_preferred(row));
        }
    }
    rows
}

fn fits(step: &Step, row: &Row) -> bool {
    let has_role =
        if step.role.is_empty() { row.role != Role::List } else { step.role == row.role.name() };
    if !has_role {
        return false;
    }
    let shown = if row.label.is_empty() && row.may_be_hint { &row.value } else { &row.label };
    let (wanted, shown) = (parts(&step.label), parts(shown));
    let is_named = if wanted.is_empty() {
        // An id alone says too little of a button that has a label: "Follow" becomes "Unfollow".
        row.id == step.id && (row.role != Role::Button || shown.is_empty() || !step.id.is_empty())
    } else {
        wanted.len() <= shown.len() && wanted.iter().zip(&shown).all(|(wanted, shown)| says(wanted, shown))
            // A field that holds text may no longer show its hint.
            || row.role == Role::Textbox && row.label.is_empty() && !row.id.is_empty() && row.id == step.id
    };
    is_named && {
        let lines = parts(&row.context);
        parts(&step.item).iter().all(|wanted| lines.iter().any(|line| says(wanted, line)))
    }
}

fn says(wanted: &str, shown: &str) -> bool {
    let is_same = |shown: &str| plain(wanted) == plain(shown);
    wanted == ANY_PART || is_same(shown) || wanted.contains(ANY_FIGURE) && is_same(&masked(shown))
}

/// Whether the window in front is a dialog or a menu.
pub(in crate::screen) fn is_dialog(view: &View) -> bool {
    let screen = i64::from(view.width) * i64::from(view.height);
    view.capture
        .active_window()
        .is_some_and(|window| (1..screen * 3 / 4).contains(&window.bounds.area()))
}

/// Equal for two screens that say the same. It is compared within one task only.
pub(in crate::screen) fn fingerprint(view: &View) -> String {
    let mut hasher = DefaultHasher::new();
    (&view.window.package, &view.window.title).hash(&mut hasher);
    for row in view.rows.iter().filter(|row| row.role != Role::Progress) {
        (row.role, stable_text(&row.label), &row.value, row.checked, row.selected)
            .hash(&mut hasher);
    }
    format!("{:08x}", hasher.finish() as u32)
}

/// Whether a character would make the text beside it a part of a longer word.
pub(super) fn joins_words(c: char) -> bool {
    c.is_alphanumeric() && !fold::is_unspaced(c)
}

/// Whether a label is that of a toolbar's arrow back.
pub(super) fn is_up(label: &str) -> bool {
    const NAMES: [&str; 14] = [
        "navigate up",
        "back",
        "go back",
        "返回",
        "向上导航",
        "转到上一层级",
        "向上瀏覽",
        "戻る",
        "뒤로",
        "atrás",
        "voltar",
        "zurück",
        "retour",
        "назад",
    ];
    NAMES.contains(&label.trim().to_lowercase().as_str())
}
