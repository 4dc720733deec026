//! Which apps an agent may see and use, and what is removed from a capture for those it may not.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use huahua_protocol::{Failure, say};

use super::apps::{self, App};
use super::selector::plain;
use super::tree::{Capture, Window, WindowKind};
use super::turn::{Turn, off_limits};
use super::view::cards::{self, Owners};
use crate::gate::policy::{Action, Policy};
use crate::gate::rule::Subject;
use crate::gate::{Intent, Operation, Protected};
use crate::platform::APP_PACKAGE;
use crate::text::{shortened, visible};

const SYSTEM_UI: &str = "com.android.systemui";
/// They draw the system's own dialogs over any app.
const SYSTEM_PARTS: [&str; 4] = [
    "android",
    SYSTEM_UI,
    "com.android.permissioncontroller",
    "com.google.android.permissioncontroller",
];
const APPS_KEPT: Duration = Duration::from_secs(300);
/// A notification can be the first sign of a new app.
const APPS_KEPT_FOR_CARDS: Duration = Duration::from_secs(5);

/// The installed apps as they were last listed.
#[derive(Default)]
pub(super) struct AppCache {
    apps: Vec<App>,
    /// Packages that had a window and were not in the list, which has only apps with an icon.
    unlisted: HashSet<String>,
    listed_at: Option<Instant>,
}

impl AppCache {
    fn find(&self, package: &str) -> Option<&App> {
        self.apps.iter().find(|app| app.package == package)
    }

    /// A home screen has no icon of its own, which tells it from a game's "launcher".
    fn is_home_screen(&self, package: &str) -> bool {
        is_named_as_launcher(package) && self.find(package).is_none()
    }
}

impl Turn<'_> {
    /// Lists the apps again if one of these is new or the list is old.
    pub(super) async fn learn_apps(&mut self, packages: impl IntoIterator<Item = &str>) {
        let packages: Vec<_> = packages.into_iter().filter(|name| !name.is_empty()).collect();
        self.learn_apps_within(&packages, APPS_KEPT).await;
    }

    async fn learn_apps_within(&mut self, packages: &[&str], kept: Duration) {
        self.installed = self.screen.installed.lock().clone();
        let known = &self.installed;
        let is_known = |name: &&str| known.find(name).is_some() || known.unlisted.contains(*name);
        let is_recent = known.listed_at.is_some_and(|at| at.elapsed() < kept);
        if is_recent && packages.iter().all(is_known) {
            return;
        }
        // Without a list, an app is still judged by its package name.
        let Ok(apps) = self.driver.apps().await else { return };
        let mut unlisted = if is_recent { known.unlisted.clone() } else { HashSet::new() };
        unlisted.extend(packages.iter().map(|&name| name.to_owned()));
        self.installed = Arc::new(AppCache { apps, unlisted, listed_at: Some(Instant::now()) });
        *self.screen.installed.lock() = self.installed.clone();
    }

    pub(super) fn protected(&self) -> Result<Arc<Protected>, Failure> {
        self.screen.store.setting()
    }

    pub(super) fn is_denied(&self, package: &str) -> bool {
        self.action_for(package) == Action::Deny
    }

    /// What to ask the owner before this app is seen, if it is one that asks.
    pub(super) fn question_about(&self, package: &str) -> Option<Intent> {
        (!package.is_empty() && self.action_for(package) == Action::Ask).then(|| {
            let app = visible(&self.app_name(package));
            let summary = say!("See and use the app {app}", "查看并使用应用 {app}");
            Intent::new(summary, [self.operation(package)])
        })
    }

    /// For the owner. Any app can take any label, so the package is always there.
    pub(super) fn app_name(&self, package: &str) -> String {
        match self.installed.find(package).filter(|app| !app.label.is_empty()) {
            Some(app) => format!("{} ({package})", shortened(&app.label, 40)),
            None => package.to_owned(),
        }
    }

    /// Empties the windows and cards that are not for this agent, before anything else reads them.
    pub(super) async fn withhold(&mut self, mut capture: Capture) -> Result<Capture, Failure> {
        let apps = capture.windows.iter().filter(|window| window.kind == WindowKind::Application);
        let packages: Vec<_> =
            apps.map(|window| window.package.as_str()).filter(|name| !name.is_empty()).collect();
        let shows_shade = capture.active_window().is_some_and(|window| window.package == SYSTEM_UI);
        let kept = if shows_shade { APPS_KEPT_FOR_CARDS } else { APPS_KEPT };
        self.learn_apps_within(&packages, kept).await;

        let protected = self.protected()?;
        let is_withheld = |package: &str| self.is_withheld(&protected, package);
        for window in &mut capture.windows {
            // No row of a keyboard is ever shown, and no touch goes to it.
            window.withheld =
                window.kind != WindowKind::InputMethod && is_withheld(&window.package);
        }
        self.note_toasts(&capture.toasts);
        capture.toasts.retain(|toast| !is_withheld(&toast.package));
        let all = off_limits(&capture).is_some();
        for window in capture.windows.iter_mut().filter(|window| all || window.withheld) {
            window.nodes = Vec::new();
        }
        if capture.windows.iter().any(may_show_cards) {
            let owners = self.owners(&protected)?;
            for window in capture.windows.iter_mut().filter(|window| may_show_cards(window)) {
                cards::withhold(window, &owners, window.package != SYSTEM_UI);
            }
        }
        Ok(capture)
    }

    pub(super) fn is_withheld(&self, protected: &Protected, package: &str) -> bool {
        protected.covers(package) || self.action_for(package) != Action::Allow
    }

    /// Whether the owner keeps any app from this agent by name or by a rule.
    pub(super) fn has_restricted_apps(&self) -> Result<bool, Failure> {
        Ok(!self.owners(&*self.protected()?)?.withheld_packages.is_empty())
    }

    fn owners(&self, protected: &Protected) -> Result<Owners, Failure> {
        let policy = self.screen.store.setting::<Policy>()?;
        let ruled = policy.rules.iter().filter_map(|rule| match &rule.subject {
            Subject::App { package } => Some(package),
            _ => None,
        });
        let listed = self.installed.apps.iter().map(|app| &app.package);
        let packages: HashSet<_> = listed.chain(&protected.packages).chain(ruled).collect();
        let withheld_labels = vec![plain("HuAHua")];
        let mut owners = Owners { withheld_labels, knows_all_labels: true, ..Owners::default() };
        for package in packages.into_iter().filter(|package| *package != APP_PACKAGE) {
            let label = self.installed.find(package).map(|app| plain(&app.label));
            let label = label.filter(|label| !label.is_empty());
            if self.is_withheld(protected, package) {
                owners.knows_all_labels &= label.is_some();
                owners.withheld_labels.extend(label);
                owners.withheld_packages.push(package.clone());
            } else {
                owners.shown_labels.extend(label);
            }
        }
        Ok(owners)
    }

    /// "Only these apps" would be of no use without the home screen and the system's dialogs, so
    /// only a rule that names one of those applies to it.
    fn action_for(&self, package: &str) -> Action {
        let action = self.permit.action_for(&self.operation(package));
        let is_system =
            || SYSTEM_PARTS.contains(&package) || self.installed.is_home_screen(package);
        if action != Action::Allow && is_system() && !self.is_named_by_owner(package) {
            return Action::Allow;
        }
        action
    }

    fn is_named_by_owner(&self, package: &str) -> bool {
        let (Ok(policy), Ok(protected)) = (self.screen.store.setting::<Policy>(), self.protected())
        else {
            return true;
        };
        let mut rules = policy.rules.iter().filter(|rule| rule.applies_to(&self.caller.client.id));
        protected.covers(package)
            || rules.any(|rule| {
                matches!(&rule.subject, Subject::App { package: named } if named.eq_ignore_ascii_case(package))
            })
    }

    fn operation(&self, package: &str) -> Operation {
        apps::operation(package, self.installed.find(package))
    }
}

fn may_show_cards(window: &Window) -> bool {
    !window.nodes.is_empty()
        && (window.package == SYSTEM_UI || is_named_as_launcher(&window.package))
}

fn is_named_as_launcher(package: &str) -> bool {
    package.contains("launcher") || package.ends_with(".home")
}
