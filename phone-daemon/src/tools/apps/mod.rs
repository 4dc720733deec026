//! The `apps` pack.

mod install;
mod logs;

use std::sync::Arc;

use huahua_protocol::failure::{NOT_FOUND, UNSUPPORTED};
use huahua_protocol::tools::apps::{AppClear, AppList, AppOpen, AppStop, AppUninstall};
use huahua_protocol::{Failure, Reply, Text, say};
use serde_json::json;
use url::Url;

use super::{Call, Plan, Tool};
use crate::apps::{Installed, Outcome, app_operation, require_shell};
use crate::gate::policy::Action;
use crate::gate::{AppAct, AppAction, Feature, Intent, Operation, is_package};
use crate::screen::risk;
use crate::text::{shortened, visible};

/// Links that reach files, run code or carry a whole intent.
const REFUSED_SCHEMES: [&str; 6] =
    ["file", "content", "intent", "android-app", "javascript", "data"];
const ROOM_FOR_NOTES: usize = 300;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![
        Tool::new(list),
        Tool::new(install::install),
        Tool::new(uninstall),
        Tool::new(open),
        Tool::new(stop),
        Tool::new(clear),
        Tool::new(logs::logs),
    ]
}

/// A package name as an agent gave it.
pub(super) fn package_name(given: &str) -> Result<&str, Failure> {
    // Android's own package is the one name without a dot.
    Some(given.trim()).filter(|name| is_package(name) || *name == "android").ok_or_else(|| {
        let given = shortened(given, 100);
        Failure::invalid(format!("{given:?} is not a package name such as com.example.app."))
    })
}

async fn list(call: Call, args: AppList) -> Result<Plan, Failure> {
    let summary = say!("List the installed apps", "查看已安装的应用");
    Plan::new(Intent::new(summary, [Feature::ManageApps.into()]), async move |permit| {
        let query = args.query.unwrap_or_default().trim().to_lowercase();
        let mut apps = call.daemon(&permit).apps.list(&permit).await?;
        apps.retain(|app| {
            (args.system || !app.system || !query.is_empty())
                && [&app.package, &app.label]
                    .iter()
                    .any(|name| name.to_lowercase().contains(&query))
                && permit.action_for(&app.operation()) != Action::Deny
        });
        apps.sort_by(|a, b| a.package.cmp(&b.package));
        let mut text = format!("{} apps", apps.len());
        for (index, app) in apps.iter().enumerate().skip(args.offset.unwrap_or(0)) {
            let label = match shortened(&app.label, 80) {
                label if label.is_empty() => label,
                label => format!(" {}", json!(label)),
            };
            let kind = if app.system { " system" } else { "" };
            let row = format!("\n{}{label} {}{kind}", app.package, app.version());
            if text.len() + row.len() + ROOM_FOR_NOTES > call.max_text_bytes {
                text += &format!("\n[For more, set offset={index}]");
                break;
            }
            text += &row;
        }
        Ok(Reply::text(text))
    })
}

async fn uninstall(call: Call, args: AppUninstall) -> Result<Plan, Failure> {
    let app = match find(&call, &args.package).await? {
        Ok(app) => app,
        Err(refusal) => return Ok(refusal),
    };
    if app.system {
        let detail = "It is part of the system, and the phone may not start without it. The user \
                      can disable it in Settings.";
        return refuse(&app.package, Failure::new(UNSUPPORTED, detail));
    }
    Plan::new(intent(&app, AppAction::Uninstall), async move |permit| {
        let outcome = call.daemon(&permit).apps.uninstall(&permit, &app.package).await?;
        Ok(after_dialog(outcome, "uninstalled", json!({ "package": app.package })))
    })
}

async fn open(call: Call, args: AppOpen) -> Result<Plan, Failure> {
    let url = args.url.map(|url| url.trim().to_owned()).filter(|url| !url.is_empty());
    let is_link = |url: &String| {
        !url.contains(char::is_control)
            && Url::parse(url).is_ok_and(|url| !REFUSED_SCHEMES.contains(&url.scheme()))
    };
    if !url.iter().all(is_link) {
        let refused = REFUSED_SCHEMES.join(", ");
        let detail =
            format!("`url` must be a whole link such as myapp://page, and none of: {refused}.");
        return Err(Failure::invalid(detail));
    }
    let app = match find(&call, &args.package).await? {
        Ok(app) => app,
        Err(refusal) => return Ok(refusal),
    };
    let risk = url.as_ref().and_then(|url| risk::of_link(&Url::parse(url).ok()?));
    let mut intent = intent_of(&app, AppAct { risk, ..AppAct::new(&app.package, AppAction::Open) });
    let link = Text::verbatim(visible(url.as_deref().unwrap_or_default()));
    intent.detail = Text::lines([intent.detail, link]);
    Plan::new(intent, async move |permit| {
        let apps = &call.daemon(&permit).apps;
        Ok(Reply::json(&match apps.open(&permit, &app.package, url.as_deref()).await? {
            Outcome::Done => json!({ "outcome": "opened", "package": app.package }),
            Outcome::Requested => json!({
                "outcome": "requested",
                "package": app.package,
                "note": "Some phones drop a start from the background in silence. Check the screen.",
            }),
        }))
    })
}

async fn stop(call: Call, args: AppStop) -> Result<Plan, Failure> {
    require_shell()?;
    let app = match find(&call, &args.package).await? {
        Ok(app) => app,
        Err(refusal) => return Ok(refusal),
    };
    Plan::new(intent(&app, AppAction::Stop), async move |permit| {
        call.daemon(&permit).apps.stop(&permit, &app.package).await?;
        Ok(Reply::json(&json!({ "outcome": "stopped", "package": app.package })))
    })
}

async fn clear(call: Call, args: AppClear) -> Result<Plan, Failure> {
    require_shell()?;
    let app = match find(&call, &args.package).await? {
        Ok(app) => app,
        Err(refusal) => return Ok(refusal),
    };
    Plan::new(intent(&app, AppAction::Clear), async move |permit| {
        call.daemon(&permit).apps.clear(&permit, &app.package).await?;
        Ok(Reply::json(&json!({ "outcome": "cleared", "package": app.package })))
    })
}

/// The app, or else the plan that says it is missing.
async fn find(call: &Call, package: &str) -> Result<Result<Installed, Plan>, Failure> {
    let package = package_name(package)?;
    match call.apps().find(package).await? {
        Some(app) => Ok(Ok(app)),
        None => {
            let detail = format!("{package} is not installed. app_list finds an app's package.");
            refuse(package, Failure::new(NOT_FOUND, detail)).map(Err)
        }
    }
}

/// Fails only after the gate, since the failure tells something about the app.
fn refuse(package: &str, failure: Failure) -> Result<Plan, Failure> {
    let summary = say!("Look up the app {package}", "查找应用 {package}");
    let intent = Intent::new(summary, [Feature::ManageApps.into(), app_operation(package, "")]);
    Plan::new(intent, async move |_| Err(failure))
}

fn intent(app: &Installed, action: AppAction) -> Intent {
    intent_of(app, AppAct::new(&app.package, action))
}

fn intent_of(app: &Installed, act: AppAct) -> Intent {
    let summary = act.summary();
    let operations = [Feature::ManageApps.into(), app.operation(), Operation::AppAct(act)];
    Intent::new(summary, operations).with_detail(app.description())
}

/// `done` is the outcome's name once Android has carried the change out.
fn after_dialog(outcome: Outcome, done: &str, mut reply: serde_json::Value) -> Reply {
    match outcome {
        Outcome::Done => reply["outcome"] = json!(done),
        Outcome::Requested => {
            reply["outcome"] = json!("waiting_for_user");
            reply["note"] = json!(
                "Android's own dialog has not been answered yet. Ask the user to confirm it on the \
                 phone, then check with app_list."
            );
        }
    }
    Reply::json(&reply)
}
