//! The methods of the accessibility service.

use serde_json::{Value, json};

use super::{Frame, Refusal};
use crate::phone::apps::INSTALLED;
use crate::phone::widget::Widget;
use crate::phone::{Fault, State};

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
    let point = |key: &str| [0, 1].map(|axis| params[key][axis].as_i64().unwrap_or(0) as i32);
    match method {
        "screen.capture" => return Ok((capture(state, params["settle"].is_object()), Vec::new())),
        "screen.screenshot" if state.has(Fault::SecureWindow) => {
            return Err(("secure_window", "the app forbids screenshots".into()));
        }
        "screen.screenshot" => return Ok((json!({}), state.screenshot())),
        "app.list" => {
            let apps = INSTALLED.map(
                |(package, label)| json!({ "package": package, "label": label, "system": false }),
            );
            return Ok((json!({ "apps": apps }), Vec::new()));
        }
        "screen.gesture" if state.has(Fault::InputDenied) => {
            return Err(("cancelled", "Android cancelled the gesture".into()));
        }
        "screen.gesture" => {
            let millis = params["duration_ms"].as_i64().unwrap_or(0) as i32;
            state.stroke(point("from"), point("to"), millis);
        }
        "app.open_link" => state.open_link(text("url")),
        "screen.key" => match params["code"].as_u64() {
            Some(code @ (3 | 4 | 19..=23 | 66 | 83 | 187)) => state.key(code),
            _ => {
                return Err((
                    "unsupported",
                    "an accessibility service cannot press that key".into(),
                ));
            }
        },
        "screen.type" => {
            if !state.type_text(text("text"), params["replace"] == true) {
                return Err(("no_field", "no text field has the focus".into()));
            }
        }
        "app.launch" => {
            if !state.launch(text("package")) {
                return Err((
                    "not_found",
                    format!("no app has the package name {:?}", text("package")),
                ));
            }
        }
        _ => return Err(("unsupported", format!("the app has no method {method}"))),
    }
    Ok((json!({}), Vec::new()))
}

fn capture(state: &mut State, settled: bool) -> Value {
    let screen = state.read(settled);
    let clock = json!({ "depth": 0, "class": "android.widget.TextView", "text": "9:41", "bounds": [0, 0, 200, 80] });
    let mut windows = vec![json!({
        "kind": "system", "package": "com.android.systemui", "bounds": [0, 0, screen.width, 80], "nodes": [clock],
    })];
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
    if !state.has(Fault::NullRoot) {
        let nodes: Vec<_> = screen.root.walk().into_iter().map(node).collect();
        windows.push(json!({
            "kind": "application", "package": screen.package, "title": screen.title, "active": true,
            "bounds": screen.root.bounds, "nodes": nodes,
        }));
    }
    json!({ "width": screen.width, "height": screen.height, "locked": state.has(Fault::Locked), "windows": windows })
}

fn node((depth, widget): (usize, &Widget)) -> Value {
    let is = |flag: &str| if flag == "disabled" { !widget.is("enabled") } else { widget.is(flag) };
    let flags: u32 = FLAGS.iter().enumerate().map(|(bit, flag)| u32::from(is(flag)) << bit).sum();
    json!({
        "depth": depth, "class": widget.class, "id": widget.id, "text": widget.text, "desc": widget.desc,
        "hint": widget.hint, "bounds": widget.bounds, "flags": flags,
    })
}
