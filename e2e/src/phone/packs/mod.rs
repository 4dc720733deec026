//! Installed packages, the log, notifications and the clipboard.

mod apk;
mod bridge;
mod commands;
mod log;

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

pub use apk::Apk;
pub use bridge::attach;
pub(super) use commands::command;
pub use log::Log;

const FIRST_ADDED_UID: u32 = 10_230;

#[derive(Default)]
pub struct Packs {
    pub packages: BTreeMap<String, Package>,
    pub log: Log,
    /// As `notification.list` gives them. `None` until the owner gives the app access.
    pub notifications: Option<Vec<Value>>,
    /// As `clipboard.get` gives it.
    pub clipboard: Value,
    /// What the user says to the installer's dialog. `None` leaves it up.
    pub confirms: Option<bool>,
    /// The storage is full, so no APK can be written to a session.
    pub is_full: bool,
    /// All that was done to an app or a notification.
    pub events: Vec<String>,
    /// The install sessions that are open.
    pub sessions: BTreeMap<u32, Session>,
}

#[derive(Clone, Debug, Default)]
pub struct Package {
    pub label: String,
    pub version_code: u32,
    pub system: bool,
    pub uid: u32,
    pub signer: String,
    pub splits: Vec<String>,
    /// The scheme of its own links.
    pub scheme: String,
}

#[derive(Default)]
pub struct Session {
    package: Option<String>,
    parts: Vec<Apk>,
}

impl Packs {
    /// Puts version 1 of an app on the phone. Its links have the last part of its name as scheme.
    pub fn add(&mut self, name: &str, label: &str) -> &mut Package {
        let uid = FIRST_ADDED_UID + self.packages.len() as u32;
        let scheme = name.rsplit('.').next().unwrap_or_default().into();
        let new =
            Package { label: label.into(), version_code: 1, uid, scheme, ..Package::default() };
        self.packages.entry(name.into()).or_insert(new)
    }

    /// Fails with Android's status message.
    fn commit(&mut self, Session { package, parts }: Session) -> Result<(), String> {
        let base = parts.iter().find(|part| part.split.is_none());
        let base =
            base.ok_or("INSTALL_FAILED_INVALID_APK: Full install must include a base package")?;
        let name = &base.package;
        if let Some(named) = package.filter(|named| named != name) {
            return Err(format!(
                "INSTALL_FAILED_INVALID_APK: part0.apk specified package {named} inconsistent with {name}"
            ));
        }
        if self.packages.get(name).is_some_and(|old| old.signer != base.signer) {
            return Err(format!(
                "INSTALL_FAILED_UPDATE_INCOMPATIBLE: Existing package {name} signatures do not match newer version; ignoring!"
            ));
        }
        let installed = self.add(name, "");
        (installed.version_code, installed.signer) = (base.version_code, base.signer.clone());
        installed.splits = parts.iter().filter_map(|part| part.split.clone()).collect();
        self.events.push(format!("install {name}"));
        Ok(())
    }

    /// Returns whether the app has an activity for it.
    fn open(&mut self, name: &str, url: Option<&str>) -> bool {
        let takes =
            |app: &Package| url.is_none_or(|url| url.starts_with(&format!("{}:", app.scheme)));
        let resolves = self.packages.get(name).is_some_and(takes);
        if resolves {
            self.events.push(format!("open {}", url.unwrap_or(name)));
        }
        resolves
    }
}

impl Session {
    fn write(&mut self, path: &str) -> Option<()> {
        self.parts.push(Apk::read(Path::new(path))?);
        Some(())
    }
}
