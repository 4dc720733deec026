//! The methods of the accessibility service.

use serde_json::{Value, json};

use super::{Frame, Refusal};
use crate::phone::widget::{Screen, Widget};
use crate::phone::{Fault, State};

/// How long a slow transition sends no event.
const TRANSITION_MS: u64 = 500;

/// In the order of their bits.
const FLAGS: [&str; 14] = [
    "checkable",
    "checked",
    "clickable",
    "disabled",
    "focusable",
    "focused",
    "scrollable",
    "long-clickable",
    "password",
    "selected",
    "editable",
    "showing-hint",
    "more-before",
    "more-after",
];

pub(super) fn answer(state: &mut State, method: &str, params: &Value) -> Result<Frame, Refusal> {
    let text = |key: &str| params[key].as_str().unwrap_or_default();
    let result = |value: Value| Ok((value, Vec::new()));
    let is_old = state.has(Fault::OldAndroid);
    match method {
        "screen.capture" => return result(capture(state, &params["settle"])),
        "screen.windows" => {
            let mut listed = windows(state, &state.screen());
            for window in listed["windows"].as_array_mut().into_iter().flatten() {
                window["nodes"] = json!([]);
            }
            return result(listed);
        }
        "screen.screenshot" | "screen.editor" if is_old => {
            return Err(("unsupported", "this needs a later Android".into()));
        }
        "screen.screenshot" if state.has(Fault::SecureWindow) => {
            return Err(("secure_window", "the app forbids screenshots".into()));
        }
        "screen.screenshot" => return Ok((json!({}), state.screenshot())),
        "screen.hide_overlays" => state.overlays_hidden = true,
        "screen.show_overlays" => state.overlays_hidden = false,
        "screen.editor" => {
            let (text, is_password) = state.editor().ok_or_else(no_field)?;
            let (package, text) = (state.screen().package, (!is_password).then_some(text));
            return result(json!({ "package": package, "is_password": is_password, "text": text }));
        }
        "screen.gesture" => gesture(state, &params["strokes"])?,
        "screen.key" => key(state, params["code"].as_u64().unwrap_or_default())?,
        "screen.type" => {
            if state.editor().is_some_and(|(_, is_password)| is_password) {
                return Err(("denied", "a password field has the focus".into()));
            }
            // Before Android 13 the service types only through a node.
            if is_old && state.has(Fault::EmptyTree)
                || state.has(Fault::SetTextRefused)
                || !state.type_text(text("text"), params["replace"] == true)
            {
                return Err(no_field());
            }
        }
        "app.list" => {
            let apps = state.apps.installed().into_iter().map(|(package, label)| {
                json!({ "package": package, "label": label, "system": false, "declares": state.apps.declares(package) })
            });
            return result(json!({ "apps": apps.collect::<Vec<_>>() }));
        }
        "app.launch" | "app.open_link" if state.has(Fault::LaunchDropped) => {}
        "app.launch" => {
            if !state.launch(text("package")) {
                return Err((
                    "not_found",
                    format!("no app has the package name {:?}", text("package")),
                ));
            }
        }
        "app.open_link" => state.open_link(text("url")),
        // From Android 10 the app cannot read the owner's clip, and so cannot put it back.
        "device.set_paste_text" if !is_old && params["may_discard_clip"] == false => {
            return Err(("unavailable", "pasting would lose what is on the clipboard".into()));
        }
        "device.set_paste_text" => {
            state.paste_text = Some(text("text").into());
            if !is_old {
                state.packs.clipboard = Value::Null;
            }
        }
        "device.clear_paste_text" => state.paste_text = None,
        "device.wake" if state.has(Fault::Locked) => {
            return Err(("denied", "the phone has a secure lock".into()));
        }
        "device.wake" => state.wake(),
        _ => return Err(("unsupported", format!("the app has no method {method}"))),
    }
    result(json!({}))
}

fn no_field() -> Refusal {
    ("no_field", "no text field has the focus".into())
}

fn gesture(state: &mut State, strokes: &Value) -> Result<(), Refusal> {
    if state.has(Fault::InputDenied) {
        return Err(("cancelled", "Android cancelled the gesture".into()));
    }
    let number = |value: &Value| value.as_i64().unwrap_or(0) as i32;
    let ends =
        |stroke: &Value| ["from", "to"].map(|end| [0, 1].map(|axis| number(&stroke[end][axis])));
    let paths: Vec<_> = strokes.as_array().into_iter().flatten().map(ends).collect();
    let [hold, duration] = ["hold_ms", "duration_ms"].map(|key| number(&strokes[0][key]));
    match paths[..] {
        [[from, to]] if hold > 0 && from != to => state.drag(from, to),
        [[from, to]] => state.stroke(from, to, hold + duration),
        _ => state.strokes(&paths),
    }
    Ok(())
}

fn key(state: &mut State, code: u64) -> Result<(), Refusal> {
    match (code, state.has(Fault::OldAndroid)) {
        (67, false) if state.editor().is_none() => return Err(no_field()),
        (3 | 4 | 83 | 187, _) | (19..=23 | 66 | 67, false) => state.key(code),
        _ => return Err(("unsupported", "an accessibility service cannot press that key".into())),
    }
    Ok(())
}

fn capture(state: &mut State, settle: &Value) -> Value {
    let screen = state.read(settle["first_ms"].as_u64() >= Some(TRANSITION_MS));
    let in_front = state.apps.toasts.drain(..).map(|text| (screen.package.clone(), text));
    let toasts = state.toasts.drain(..).chain(in_front);
    let toasts =
        toasts.map(|(package, text)| json!({ "package": package, "text": text })).collect();
    let mut capture = windows(state, &screen);
    capture["toasts"] = toasts;
    capture
}

fn windows(state: &State, screen: &Screen) -> Value {
    let clock = json!({ "depth": 0, "class": "android.widget.TextView", "text": "9:41", "bounds": [0, 0, 200, 80] });
    let mut windows = vec![json!({
        "kind": "system", "package": "com.android.systemui", "bounds": [0, 0, screen.width, 80], "nodes": [clock],
    })];
    windows.extend(state.heads_up.as_ref().map(|app| {
        let bounds = [0, 0, screen.width, 230];
        let row = json!({ "depth": 0, "id": "com.android.systemui:id/expandableNotificationRow", "bounds": bounds });
        let name = json!({ "depth": 1, "id": "android:id/app_name_text", "text": app, "bounds": [40, 90, 400, 150] });
        json!({ "kind": "system", "package": "com.android.systemui", "bounds": bounds, "nodes": [row, name] })
    }));
    windows.extend(state.keyboard.map(|top| {
        json!({ "kind": "input_method", "package": "com.example.keyboard", "bounds": [0, top, screen.width, screen.height] })
    }));
    windows.extend(state.floating.as_ref().map(|(package, bounds)| match package.as_str() {
        "app.huahua" => json!({ "kind": "overlay", "package": package, "bounds": bounds }),
        _ => {
            let label = Widget::label(&format!("Floating {package}"), *bounds);
            json!({ "kind": "application", "package": package, "bounds": bounds, "nodes": [node((0, &label))] })
        }
    }));
    if state.has(Fault::WindowWithheld) {
        windows
            .push(json!({ "kind": "application", "active": true, "bounds": screen.root.bounds }));
    } else if !state.has(Fault::NullRoot) {
        let nodes: Vec<_> = screen.root.walk().into_iter().map(node).collect();
        windows.push(json!({
            "kind": "application", "package": screen.package, "title": screen.title, "active": true,
            "bounds": screen.root.bounds, "nodes": nodes,
        }));
    }
    json!({ "width": screen.width, "height": screen.height, "locked": state.is_locked(), "windows": windows })
}

fn node((depth, widget): (usize, &Widget)) -> Value {
    let is = |flag: &str| if flag == "disabled" { !widget.is("enabled") } else { widget.is(flag) };
    let flags: u32 = FLAGS.iter().enumerate().map(|(bit, flag)| u32::from(is(flag)) << bit).sum();
    json!({
        "depth": depth, "class": widget.class, "id": widget.id, "text": widget.text, "desc": widget.desc,
        "hint": widget.hint, "bounds": widget.bounds, "flags": flags, "order": widget.order,
        "range": widget.range,
    })
}
