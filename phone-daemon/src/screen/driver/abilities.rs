//! Says which source gives each ability now, for `device_status` and `doctor`.

use serde::Serialize;

use super::{Drivers, TreeSource};

/// The first versions of Android whose accessibility services can do these.
const SCREENSHOT_API: u32 = 30;
const INPUT_CONNECTION_API: u32 = 33;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Source {
    Accessibility,
    Shell,
    App,
    /// The app's clipboard, with the shell's paste key.
    Paste,
}

/// `None` where nothing at hand has the ability.
#[derive(Default, Serialize)]
pub(crate) struct Abilities {
    tree: Option<Source>,
    picture: Option<Source>,
    touch: Option<Source>,
    several_fingers: Option<Source>,
    /// The accessibility service has only a few.
    all_keys: Option<Source>,
    /// The shell types only ASCII.
    any_text: Option<Source>,
    text_without_node: Option<Source>,
    launch: Option<Source>,
    wake: Option<Source>,
}

impl Drivers {
    pub(crate) fn abilities(&self) -> Abilities {
        let Ok(driver) = self.current() else { return Abilities::default() };
        let service =
            matches!(driver.tree_source, TreeSource::Service).then_some(Source::Accessibility);
        let service_from = |level| service.filter(|_| self.bridge.status().api_level >= level);
        let shell = driver.shell().map(|_| Source::Shell);
        let app = self.bridge.is_attached().then_some(Source::App);
        let paste = app.and(shell).map(|_| Source::Paste);
        Abilities {
            tree: service.or(shell),
            picture: service_from(SCREENSHOT_API).or(shell),
            touch: service.or(shell),
            several_fingers: service,
            all_keys: shell,
            any_text: service.or(paste),
            text_without_node: service_from(INPUT_CONNECTION_API).or(paste).or(shell),
            launch: if driver.launches_by_app() { app } else { shell },
            wake: shell.or(app),
        }
    }
}
