//! The app's side of `package.*`, `notification.*` and `clipboard.*`, written from `docs/apps.md`.

use serde_json::{Value, json};

use super::{Packs, Session};
use crate::phone::{Attachment, Refusal, VirtualPhone};

pub fn attach(phone: &VirtualPhone, app: &Attachment) {
    for family in ["package.", "notification.", "clipboard."] {
        let phone = phone.clone();
        app.extend(family, move |_, method, (params, _)| {
            Ok((answer(&mut phone.state().packs, method, params)?, Vec::new()))
        });
    }
}

fn answer(packs: &mut Packs, method: &str, params: &Value) -> Result<Value, Refusal> {
    let name = params["package"].as_str().unwrap_or_default();
    match method {
        "package.list" => {
            let apps = packs.packages.iter().map(|(name, app)| {
                json!({
                    "package": name, "label": app.label, "system": app.system, "uid": app.uid,
                    "version_name": format!("1.{}", app.version_code), "version_code": app.version_code,
                })
            });
            Ok(json!({ "apps": apps.collect::<Value>() }))
        }
        "package.open" => {
            let opened = packs.open(name, params["url"].as_str()).then(|| json!({}));
            opened.ok_or(("not_found", format!("{name} has no browsable activity for that link.")))
        }
        "package.install" | "package.uninstall" if packs.confirms != Some(true) => {
            match packs.confirms {
                None => Ok(json!({ "outcome": "requested" })),
                _ => Err(("declined", "It was cancelled on the phone.".into())),
            }
        }
        "package.install" => {
            let mut session = Session { package: Some(name.into()), parts: Vec::new() };
            for path in params["paths"].as_array().into_iter().flatten() {
                let written = session.write(path.as_str().unwrap_or_default());
                written.ok_or(("failed", format!("cannot read {path}")))?;
            }
            packs.commit(session).map_err(|message| ("failed", message))?;
            Ok(json!({ "outcome": "done" }))
        }
        "package.uninstall" => {
            packs.packages.remove(name);
            Ok(json!({ "outcome": "done" }))
        }
        "notification.list" => Ok(json!({ "notifications": notifications(packs)? })),
        "notification.act" => {
            let active = notifications(packs)?;
            let is_it =
                |posted: &Value| ["key", "posted_ms"].iter().all(|key| posted[key] == params[key]);
            let index =
                active.iter().position(is_it).ok_or(("not_found", "It is gone.".to_owned()))?;
            let button = params["button"]
                .as_u64()
                .map(|at| active[index]["buttons"][at as usize]["label"].clone());
            if params["action"] == "dismiss" {
                active.remove(index);
            }
            let words = [&params["action"], &button.unwrap_or_default(), &params["text"]];
            packs
                .events
                .push(words.iter().filter_map(|word| word.as_str()).collect::<Vec<_>>().join(" "));
            Ok(json!({}))
        }
        "clipboard.get" => {
            Ok(Some(packs.clipboard.clone()).filter(Value::is_object).unwrap_or(json!({})))
        }
        "clipboard.set" => {
            packs.clipboard = if params["text"] == "" { Value::Null } else { params.clone() };
            Ok(json!({}))
        }
        _ => Err(("unsupported", format!("this app has no method {method}"))),
    }
}

fn notifications(packs: &mut Packs) -> Result<&mut Vec<Value>, Refusal> {
    let refusal = ("unavailable", "Ask the user to turn on \"Notification access\".".to_owned());
    packs.notifications.as_mut().ok_or(refusal)
}
