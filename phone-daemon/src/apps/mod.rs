//! Installed apps: listing, installing, opening and removing them, and reading their logs.
//!
//! With a shell, Android's own commands do the work. Without one the APK does what an ordinary app
//! may, and installing and uninstalling go through Android's dialog.

mod apk;
mod commands;
pub(crate) mod logs;
pub(crate) mod manifest;
mod uploads;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::failure::{DENIED_BY_OWNER, NOT_FOUND, UNSUPPORTED};
use huahua_protocol::observation::{ACTION_FAILED, OUTCOME_UNKNOWN, PHONE_SETUP_REQUIRED};
use huahua_protocol::{Failure, Text, say};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use crate::bridge::{Bridge, BridgeError, Method, RefusalCode};
use crate::gate::{AppAction, Feature, Operation, Permit, RunAs};
use crate::platform::{self, android};
use crate::screen::risk::is_sensitive_app;
use crate::text::{shortened, visible};
pub(crate) use apk::{Build, Part, Staged};
pub(crate) use uploads::Uploads;

const APP_TIMEOUT: Duration = Duration::from_secs(15);
/// Android compiles a large app while it installs it.
const INSTALL_TIMEOUT: Duration = Duration::from_secs(600);
const FIRST_APP_UID: u32 = 10_000;

pub(crate) struct Apps {
    bridge: Arc<Bridge>,
    pub(crate) uploads: Arc<Uploads>,
}

/// The apps as a tool may use them while it plans. What it tells is for the owner's prompt.
pub(crate) struct Reader(Arc<Apps>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub(crate) struct Installed {
    pub(crate) package: String,
    /// Empty without the APK: Android tells labels only to apps.
    pub(crate) label: String,
    pub(crate) version_name: String,
    pub(crate) version_code: u64,
    pub(crate) system: bool,
    pub(crate) uid: u32,
}

/// How far a change has got when the call returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub(crate) enum Outcome {
    Done,
    /// Android was asked, and has not said what came of it.
    Requested,
}

#[derive(Serialize)]
#[serde(tag = "method", content = "params")]
enum Request<'a> {
    #[serde(rename = "package.list")]
    List {},
    #[serde(rename = "package.install")]
    Install { package: &'a str, paths: &'a [PathBuf] },
    #[serde(rename = "package.uninstall")]
    Uninstall { package: &'a str },
    #[serde(rename = "package.open")]
    Open { package: &'a str, url: Option<&'a str> },
}

impl Method for Request<'_> {}

impl Apps {
    pub(crate) fn new(bridge: Arc<Bridge>) -> Arc<Self> {
        Arc::new(Self { bridge, uploads: Arc::default() })
    }

    pub(crate) fn reader(self: &Arc<Self>) -> Reader {
        Reader(self.clone())
    }

    pub(crate) async fn list(&self, permit: &Permit) -> Result<Vec<Installed>, Failure> {
        permit.require(Feature::ManageApps)?;
        self.installed().await
    }

    pub(crate) async fn install(
        &self,
        permit: &Permit,
        staged: &Staged,
    ) -> Result<Outcome, Failure> {
        let (package, paths) = (staged.package.as_str(), &staged.paths[..]);
        require_act(permit, package, AppAction::Install)?;
        if has_shell() {
            return commands::install(package, paths).await.map(|()| Outcome::Done);
        }
        call_app(&self.bridge, &Request::Install { package, paths }, INSTALL_TIMEOUT).await
    }

    pub(crate) async fn uninstall(
        &self,
        permit: &Permit,
        package: &str,
    ) -> Result<Outcome, Failure> {
        require_act(permit, package, AppAction::Uninstall)?;
        if has_shell() {
            return commands::uninstall(package).await.map(|()| Outcome::Done);
        }
        call_app(&self.bridge, &Request::Uninstall { package }, INSTALL_TIMEOUT).await
    }

    pub(crate) async fn open(
        &self,
        permit: &Permit,
        package: &str,
        url: Option<&str>,
    ) -> Result<Outcome, Failure> {
        require_act(permit, package, AppAction::Open)?;
        if has_shell() {
            return commands::open(package, url).await.map(|()| Outcome::Done);
        }
        let request = Request::Open { package, url };
        call_app::<IgnoredAny>(&self.bridge, &request, APP_TIMEOUT).await?;
        Ok(Outcome::Requested)
    }

    pub(crate) async fn stop(&self, permit: &Permit, package: &str) -> Result<(), Failure> {
        require_act(permit, package, AppAction::Stop)?;
        commands::stop(package).await
    }

    pub(crate) async fn clear(&self, permit: &Permit, package: &str) -> Result<(), Failure> {
        require_act(permit, package, AppAction::Clear)?;
        commands::clear(package).await
    }

    pub(crate) async fn log(&self, permit: &Permit, app: &Installed) -> Result<logs::Log, Failure> {
        permit.require(app.operation())?;
        let (all, (crashes, recent)) = tokio::try_join!(self.list(permit), commands::logs())?;
        // The log names a line's user and not its app, so a shared user's lines may be another's.
        let sharers = all.iter().filter(|other| other.uid == app.uid).count();
        let uid = (app.uid >= FIRST_APP_UID && sharers == 1).then_some(app.uid);
        let package = app.package.clone();
        platform::blocking(move || Ok(logs::Log::read(&crashes, &recent, &package, uid))).await
    }

    async fn installed(&self) -> Result<Vec<Installed>, Failure> {
        #[derive(Deserialize)]
        struct Listed {
            apps: Vec<Installed>,
        }
        if has_shell() && !self.bridge.is_attached() {
            return commands::installed().await;
        }
        Ok(call_app::<Listed>(&self.bridge, &Request::List {}, APP_TIMEOUT).await?.apps)
    }
}

impl Reader {
    /// In any letter case, though an app of exactly that name comes first.
    pub(crate) async fn find(&self, package: &str) -> Result<Option<Installed>, Failure> {
        let apps = self.0.installed().await?.into_iter();
        let alike = apps.filter(|app| app.package.eq_ignore_ascii_case(package));
        Ok(alike.max_by_key(|app| app.package == package))
    }

    pub(crate) fn upload(&self, client_id: &str, md5: &str) -> Option<Arc<TempPath>> {
        self.0.uploads.find(client_id, md5)
    }
}

impl Installed {
    pub(crate) fn operation(&self) -> Operation {
        app_operation(&self.package, &self.label)
    }

    pub(crate) fn version(&self) -> String {
        version(&self.version_name, self.version_code)
    }

    /// For a prompt. An app picks its own label, so that never stands without the package.
    pub(crate) fn description(&self) -> Text {
        let (label, version) = (visible(&shortened(&self.label, 80)), self.version());
        let name = format!("{label} {}", self.package);
        let name = name.trim();
        say!("{name}, version {version}", "{name}，版本 {version}")
    }
}

/// The operation that holds a call to the app rules. `label` is empty where it is not known.
pub(crate) fn app_operation(package: &str, label: &str) -> Operation {
    Operation::App { package: package.into(), sensitive: is_sensitive_app(package, label) }
}

/// Like [`Permit::require`], for an act of whatever risk.
pub(crate) fn require_act(
    permit: &Permit,
    package: &str,
    action: AppAction,
) -> Result<(), Failure> {
    let is_wanted = |held: &Operation| matches!(held, Operation::AppAct(act) if act.package == package && act.action == action);
    if permit.holds_any(is_wanted) {
        return Ok(());
    }
    Err(Failure::internal(format!("the permit is not one for {action:?} in {package}")))
}

/// Refuses what Android lets no ordinary app do to another.
pub(crate) fn require_shell() -> Result<(), Failure> {
    if has_shell() {
        return Ok(());
    }
    let detail = say!(
        "Android lets only the shell user or root do this. The owner can start HuAHua with \
         Shizuku, adb or root; the app's page in Settings can also stop it and clear its data.",
        "Android 只允许 shell 用户或 Root 这样做。请改用 Shizuku、adb 或 Root 方式启动 HuAHua。"
    );
    Err(Failure::new(UNSUPPORTED, detail))
}

/// Sends a request to the APK, and turns its errors into the agent's.
pub(crate) async fn call_app<T: DeserializeOwned>(
    bridge: &Bridge,
    request: &impl Method,
    limit: Duration,
) -> Result<T, Failure> {
    bridge.call(request, limit).await.map(|(answer, _)| answer).map_err(|error| match error {
        BridgeError::Detached => Failure::new(
            PHONE_SETUP_REQUIRED,
            say!(
                "This needs the HuAHua app. Ask the owner to start HuAHua from the app.",
                "这需要 HuAHua 应用。请从应用中启动 HuAHua。"
            ),
        ),
        BridgeError::Refused { code, message } => {
            let code = match code {
                RefusalCode::NotFound => NOT_FOUND,
                RefusalCode::Unavailable => PHONE_SETUP_REQUIRED,
                RefusalCode::Unsupported => UNSUPPORTED,
                RefusalCode::Declined => DENIED_BY_OWNER,
                _ => ACTION_FAILED,
            };
            Failure::new(code, shortened(&message, 600))
        }
        error => Failure::new(
            OUTCOME_UNKNOWN,
            format!("There is no result: {error}. Check what happened before repeating it."),
        ),
    })
}

/// An app's user finds `pm` on a phone too, but may do nothing with it.
fn has_shell() -> bool {
    platform::is_on_path("pm") && !(android::is_android() && RunAs::own() == RunAs::App)
}

fn version(name: &str, code: u64) -> String {
    format!("{} ({code})", visible(&shortened(name, 60))).trim().to_owned()
}
