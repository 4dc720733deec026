//! The installed apps.

use huahua_protocol::Failure;
use huahua_protocol::observation::ACTION_FAILED;
use serde::{Deserialize, Serialize};

use super::risk::is_sensitive_app;
use super::view::quoted;
use crate::gate::Operation;
use crate::text::shortened;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct App {
    pub(crate) package: String,
    /// Empty under the commands driver: Android tells labels only to apps.
    pub(crate) label: String,
    pub(crate) system: bool,
    /// What it tells Android that it does: `payment`, `autofill`, `credentials` or `otp`.
    pub(crate) declares: Vec<String>,
}

/// It fills in passwords in other apps, and most errands on the web go through it.
const CHROME: &str = "com.android.chrome";

/// The use of an app, as the gate judges it. `listed` is `None` where the phone does not list it.
pub(crate) fn operation(package: &str, listed: Option<&App>) -> Operation {
    let declares = package != CHROME && listed.is_some_and(|app| !app.declares.is_empty());
    let label = listed.map_or("", |app| app.label.as_str());
    let sensitive = declares || is_sensitive_app(package, label);
    Operation::App { package: package.into(), sensitive }
}

/// The package of the one app that goes by this name.
pub(super) fn by_label(apps: &[App], label: &str) -> Result<String, Failure> {
    let wanted = label.to_lowercase();
    let fit = |app: &App| match app.label.to_lowercase() {
        _ if wanted.is_empty() => None,
        name if name == wanted => Some(3),
        name if name.contains(&wanted) => Some(2),
        // Without labels, "settings" still finds com.android.settings.
        _ => app.package.to_lowercase().split('.').skip(1).any(|part| part == wanted).then_some(1),
    };
    let best = apps.iter().filter_map(fit).max();
    let found: Vec<_> = apps.iter().filter(|app| best.is_some() && fit(app) == best).collect();
    let label = quoted(&shortened(label, 100));
    let detail = match found[..] {
        [app] => return Ok(app.package.clone()),
        [] => format!("No app is called {label}. Give its package name, or tap its icon."),
        _ => {
            let packages: Vec<_> = found.iter().take(8).map(|app| app.package.as_str()).collect();
            format!("Several apps fit {label}. Give one package name: {}.", packages.join(", "))
        }
    };
    Err(Failure::new(ACTION_FAILED, detail))
}
