//! The `apps` pack.

use schemars::JsonSchema;
use serde::Deserialize;

/// `PUT` to this route and an APK's MD5 keeps the APK for a while. `GET` says whether it is kept.
pub const APK_ROUTE: &str = "/apk";
/// With the MD5 after it, names such an APK among the `paths` of `app_install`.
pub const UPLOAD_PREFIX: &str = "upload:";
/// A base APK and its splits.
pub const MAX_PARTS: usize = 64;

/// Ordered from the least severe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Verbose,
    Debug,
    Info,
    Warning,
    Error,
}

super::tools! {
    /// Installed apps with their versions. `query` is part of a name, and finds system apps too.
    AppList("app_list", APPS, Reads) {
        #[schemars(length(max = 255))]
        query: Option<String>,
        /// Include system apps
        system: bool = false,
        offset: Option<usize>,
    }

    /// Install or update an app from an APK on the phone.
    AppInstall("app_install", APPS, Alters) {
        /// One APK, or a base APK and its splits
        #[schemars(length(min = 1, max = 64))]
        paths: Vec<String>,
    }

    /// Uninstall an app, with its data.
    AppUninstall("app_uninstall", APPS, Alters) {
        package: String,
    }

    /// Start an app, or open one of its own links, such as myapp://page.
    AppOpen("app_open", APPS, Adds) {
        package: String,
        #[schemars(length(max = 8192))]
        url: Option<String>,
    }

    /// Force an app to stop.
    AppStop("app_stop", APPS, Alters) {
        package: String,
    }

    /// Erase all of an app's data, as if it were newly installed.
    AppClear("app_clear", APPS, Alters) {
        package: String,
    }

    /// An app's latest crash, then the end of its log.
    AppLogs("app_logs", APPS, Reads) {
        package: String,
        #[schemars(range(min = 0, max = 2000))]
        lines: usize = 20,
        level: Level = "debug",
        /// Only lines with this text
        #[schemars(length(max = 500))]
        contains: Option<String>,
        /// Every frame of the crash, and long lines whole
        full: bool = false,
    }
}
