//! Tells which controls pay, erase, grant or send.
//!
//! Every function is pure. A control is judged in this order:
//!
//! 1. Android's own dialogs, by package and id, so in any language (`system`).
//! 2. Its caption, if it is a control and not content such as a chat message (`caption`, `place`).
//! 3. For a caption such as "OK" or "Delete", the text around it (`surroundings`).
//! 4. Its id, and last its position: beside a message field, or at the end of a bill.
//!
//! Most rows end after a few table look-ups: the screen is only read for a caption that matched.

mod apps;
mod caption;
pub(super) mod fold;
mod link;
mod place;
mod prompt_lines;
mod surroundings;
mod system;
mod words;

pub(crate) use apps::is_sensitive_app;
pub(crate) use link::of_link;
pub(crate) use prompt_lines::prompt_lines;

use super::view::{Role, Row, View};
use crate::gate::Risk;
use caption::Caption;
use place::Place;
use surroundings::Surroundings;
use words::Class;

/// The risk that each row is marked with: that of a tap on it, or else of a swipe from it.
///
/// Each caption is read once, and swipes are judged only near a row that can be slid.
pub(super) fn of_rows(view: &View) -> Vec<Option<Risk>> {
    let (mut risks, mut tracks) = (Vec::with_capacity(view.rows.len()), Vec::new());
    for (index, row) in view.rows.iter().enumerate() {
        let caption = Caption::of(&row.label);
        if is_track(row, &caption) || caption::is_slider_id(&row.id) {
            tracks.push(index);
        }
        // A page's title may read like its button, and a mark on that would be noise.
        risks.push(row.role.takes_taps().then(|| of_captioned(view, row, &caption)).flatten());
    }
    let mut judged = 0;
    for track in tracks {
        let (start, end) = (track.saturating_sub(place::REACH), track + place::REACH + 1);
        for (risk, row) in risks.iter_mut().zip(&view.rows).take(end).skip(start.max(judged)) {
            *risk = risk.or_else(|| of_swipe(view, row));
        }
        judged = end;
    }
    risks
}

/// The risk of a tap or a long press.
pub(crate) fn of_tap(view: &View, row: &Row) -> Option<Risk> {
    of_captioned(view, row, &Caption::of(&row.label))
}

fn of_captioned(view: &View, row: &Row, caption: &Caption) -> Option<Risk> {
    if row.nodes.is_empty() || matches!(row.role, Role::Textbox | Role::List | Role::Progress) {
        return None;
    }
    if let Some(verdict) = system::verdict(view, row) {
        return verdict;
    }
    if row.checked.is_some() {
        let grants = row.checked == Some(false) && caption.is(Class::GrantSwitch);
        return (grants && system::is_settings(view, row)).then_some(Risk::Grant);
    }
    let by_id = caption::risk_of_id(&row.id);
    if caption.is(Class::Harmless) {
        return None;
    }
    if !caption.may_have_risk() && by_id.is_none() {
        return ends_a_bill(view, row, caption).then_some(Risk::Pay);
    }
    let place = Place::of(view, row);
    let by_caption = match place {
        Place::Navigation | Place::Content => return None,
        Place::Item if caption.is(Class::Erase) && system::is_settings(view, row) => {
            Some(Risk::Erase)
        }
        Place::Item if !caption.names_an_action() => None,
        _ if row.label.is_empty() => None,
        _ => judge(caption, place == Place::Button, || Surroundings::of_row(view, row)),
    };
    let trusts_id = place == Place::Button || row.label.is_empty() || caption.is(Class::Confirm);
    by_caption
        .or(by_id.filter(|_| trusts_id && row.role.takes_taps()))
        .or_else(|| place::is_bare_send_button(view, row).then_some(Risk::Send))
}

/// Whether a caption that no list has is on the main button of a page that states a price. Apps
/// word that button freely: "Reload $25", "Start my free week".
fn ends_a_bill(view: &View, row: &Row, caption: &Caption) -> bool {
    let leads_on = caption.mentions.has(Class::LeadsOn) || caption.mentions.has(Class::Restorable);
    if !caption.is_short_phrase || leads_on || !place::is_last_button(view, row) {
        return false;
    }
    let names_a_payment = caption.has_amount || caption.mentions.has(Class::AboutPay);
    let around = Surroundings::of_row(view, row);
    let is_bill = around.is_bill() || names_a_payment && (caption.has_amount || around.has_amount);
    match Place::of(view, row) {
        Place::Button => is_bill && !around.has(Class::Finished),
        Place::Loose => is_bill && names_a_payment && !around.has(Class::Finished),
        _ => false,
    }
}

/// The risk of a swipe that starts on this row. The words of "slide to pay" are often a text
/// behind a handle that has no label.
pub(crate) fn of_swipe(view: &View, row: &Row) -> Option<Risk> {
    if row.role == Role::List {
        return None;
    }
    let track = place::level_with(view, row).filter(|other| other.role != Role::List);
    track.chain([row]).find_map(|other| {
        let caption = Caption::of(&other.label);
        let by_id = || caption::risk_of_id(&other.id).filter(|_| caption::is_slider_id(&other.id));
        let by_caption = || judge(&caption, true, || Surroundings::of_row(view, other));
        is_track(other, &caption).then(by_caption).flatten().or_else(by_id)
    })
}

fn is_track(row: &Row, caption: &Caption) -> bool {
    row.role == Role::Slider || caption.is(Class::Slide)
}

/// The risk of Enter in a field: that of the button which it stands for. The answer does not
/// depend on the field's text, as it is asked for before the text is typed.
pub(crate) fn of_submit(view: &View, field: &Row) -> Option<Risk> {
    let name = place::field_name(view, field);
    if name.has(Class::SearchField) {
        return None;
    }
    let mut beside = place::level_with(view, field).filter(|row| row.role.takes_taps());
    let of_form = || {
        let buttons = place::near(view, field).filter(|row| row.role == Role::Button);
        buttons.filter_map(|row| of_tap(view, row)).find(|risk| *risk != Risk::Send)
    };
    let is_message = name.has(Class::MessageField) || place::is_under_conversation(view, field);
    beside.find_map(|row| of_tap(view, row)).or(is_message.then_some(Risk::Send)).or_else(of_form)
}

pub(super) fn is_search_field(view: &View, field: &Row) -> bool {
    place::field_name(view, field).has(Class::SearchField)
}

/// The risk of a button outside the screen's tree: on a web page, or in a notification.
pub(crate) fn of_label(label: &str, surrounding_text: &str) -> Option<Risk> {
    judge(&Caption::of(label), true, || Surroundings::of_text(surrounding_text))
}

/// The risk of Enter in a web page's field that has this name, apart from any button beside it.
pub(crate) fn of_enter(field_name: &str) -> Option<Risk> {
    let name = words::find(&fold::id_tokens(field_name)).any;
    (name.has(Class::MessageField) && !name.has(Class::SearchField)).then_some(Risk::Send)
}

/// `is_button` if the control is surely one. "Transfer" on any other view is often a menu's entry.
fn judge(
    caption: &Caption,
    is_button: bool,
    surroundings: impl FnOnce() -> Surroundings,
) -> Option<Risk> {
    if caption.is(Class::Harmless) || !caption.may_have_risk() {
        return None;
    }
    if caption.is(Class::Pay) || caption.is(Class::Send) && caption.has_amount {
        return Some(Risk::Pay);
    }
    if caption.is(Class::Erase) {
        return Some(Risk::Erase);
    }
    let around = surroundings();
    if caption.is(Class::Grant) {
        // "Approve" may as well approve a payment.
        let asked_for = caption.is(Class::Confirm).then(|| around.asks_for(true)).flatten();
        return asked_for.or((!around.has(Class::Cookies)).then_some(Risk::Grant));
    }
    if caption.is(Class::Send) {
        return Some(if around.is_transfer() { Risk::Pay } else { Risk::Send });
    }
    let is_priced = caption.has_amount || around.has_amount || around.has(Class::WarnsPay);
    let is_plain = is_button && caption.is_exact() && !around.has(Class::Free);
    let may_cost = !caption.is(Class::Confirm) && (is_priced || is_plain);
    if caption.is(Class::PayIfPriced) && !caption.has_number && may_cost {
        return Some(Risk::Pay);
    }
    if caption.is(Class::EraseIfFinal) && around.is_final() {
        return Some(Risk::Erase);
    }
    if caption.is(Class::SendIfWritten) && around.has_draft {
        return Some(Risk::Send);
    }
    let confirms = caption.is(Class::Confirm);
    if !confirms && !caption.is(Class::Proceed) {
        return None;
    }
    if confirms && caption.has_amount { Some(Risk::Pay) } else { around.asks_for(confirms) }
}
