//! The installed apps, and those among them that the owner keeps from agents.

use std::collections::BTreeSet;

use huahua_protocol::Failure;
use huahua_protocol::observation::ACTION_FAILED;
use serde::{Deserialize, Serialize};

use super::view::quoted;
use crate::platform::APP_PACKAGE;
use crate::store::Setting;
use crate::text::shortened;

const MAX_PROTECTED: usize = 1_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct App {
    pub(crate) package: String,
    /// Empty under the commands driver: Android tells labels only to apps.
    pub(crate) label: String,
    pub(crate) system: bool,
}

/// The apps that an agent may neither see nor touch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Protected {
    pub(crate) packages: BTreeSet<String>,
}

impl Setting for Protected {
    const KEY: &'static str = "protected_apps";
}

impl Protected {
    /// HuAHua itself is always protected.
    pub(crate) fn covers(&self, package: &str) -> bool {
        package == APP_PACKAGE || self.packages.iter().any(|it| it.eq_ignore_ascii_case(package))
    }

    pub(super) fn is_chosen(&self) -> bool {
        !self.packages.is_empty()
    }

    /// A name that is no package would protect nothing, and the owner would not notice.
    pub(crate) fn check(&self) -> Result<(), Failure> {
        if self.packages.len() > MAX_PROTECTED {
            return Err(Failure::invalid(format!("Protect {MAX_PROTECTED} apps at most.")));
        }
        match self.packages.iter().find(|name| !is_package(name)) {
            Some(name) => Err(Failure::invalid(format!(
                "{:?} is not a package name such as com.example.bank. \
                 `huahua-daemon apps` lists them.",
                shortened(name, 100)
            ))),
            None => Ok(()),
        }
    }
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

pub(super) fn is_package(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    name.len() <= 255 && name.contains('.') && name.split('.').all(is_part)
}
