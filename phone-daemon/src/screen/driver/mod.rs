//! The two ways to reach the screen: the APK's accessibility service, or Android's commands.

mod bridge;
mod commands;
mod input;

use std::sync::Arc;

use bytes::Bytes;
use huahua_protocol::Failure;
use huahua_protocol::observation::PHONE_SETUP_REQUIRED;

use super::apps::App;
use super::tree::Capture;
use crate::bridge::Bridge;
use commands::Commands;
pub(crate) use input::{Input, Key, Settle};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Choice {
    /// The bridge when it is up, else the commands
    #[default]
    Auto,
    /// The app's accessibility service
    Bridge,
    /// uiautomator, input, screencap and am, from PATH
    Commands,
}

pub(crate) struct Drivers {
    choice: Choice,
    bridge: Arc<Bridge>,
    commands: Option<Commands>,
}

impl Drivers {
    pub(crate) fn new(choice: Choice, bridge: Arc<Bridge>) -> Self {
        Self { choice, bridge, commands: Commands::find() }
    }

    /// Only the app can tell, so the commands driver never calls this.
    pub(super) fn on_owner_touch(&self, react: impl Fn() + Send + 'static) {
        let mut touches = self.bridge.subscribe("touch");
        tokio::spawn(async move {
            while let Some(event) = touches.recv().await {
                if event.name == "touch.owner" {
                    react();
                }
            }
        });
    }

    pub(super) fn current(&self) -> Result<Driver<'_>, Failure> {
        let missing = match (self.choice, self.bridge.serves_screen(), &self.commands) {
            // Running `uiautomator` would unbind the accessibility service.
            (Choice::Commands, true, _) => {
                "Turn off HuAHua's accessibility service, or start the daemon with --screen auto."
            }
            (_, true, _) => return Ok(Driver::Bridge(&self.bridge)),
            (Choice::Auto | Choice::Commands, _, Some(commands)) => {
                return Ok(Driver::Commands(commands));
            }
            (Choice::Commands, _, None) => {
                "Start the daemon on a phone as shell or root: it cannot run uiautomator here."
            }
            _ if self.bridge.is_attached() => {
                "Turn on HuAHua in the phone's accessibility settings."
            }
            _ => "Open the HuAHua app on the phone, or start the daemon there as shell or root.",
        };
        let detail = format!("The phone's screen is not set up. The owner can fix that: {missing}");
        Err(Failure::new(PHONE_SETUP_REQUIRED, detail))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Driver<'a> {
    Bridge(&'a Bridge),
    Commands(&'a Commands),
}

impl Driver<'_> {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Bridge(_) => "bridge",
            Self::Commands(_) => "commands",
        }
    }

    pub(super) async fn capture(self, settle: Settle) -> Result<Capture, Failure> {
        match self {
            Self::Bridge(app) => bridge::capture(app, settle).await,
            // `uiautomator` itself waits for a second without events.
            Self::Commands(commands) => commands.capture().await,
        }
    }

    /// Which windows there are, perhaps without their nodes.
    pub(super) async fn windows(self) -> Result<Capture, Failure> {
        match self {
            Self::Bridge(app) => bridge::capture(app, Settle::No).await,
            Self::Commands(commands) => commands.windows().await,
        }
    }

    pub(super) fn check_typable(self, text: &str) -> Result<(), Failure> {
        match self {
            Self::Bridge(_) => Ok(()),
            Self::Commands(_) => commands::check_typable(text),
        }
    }

    /// The parts of a text between which the focus may move: `input` types a newline as Enter.
    pub(super) fn pieces(self, text: &str) -> Vec<&str> {
        match self {
            Self::Commands(_) if !text.is_empty() => text.split_inclusive('\n').collect(),
            _ => vec![text],
        }
    }

    pub(super) async fn perform(self, input: &Input) -> Result<(), Failure> {
        match self {
            Self::Bridge(app) => bridge::perform(app, input).await,
            Self::Commands(_) => commands::perform(input).await,
        }
    }

    pub(super) async fn apps(self) -> Result<Vec<App>, Failure> {
        match self {
            Self::Bridge(app) => bridge::apps(app).await,
            Self::Commands(_) => commands::apps().await,
        }
    }

    /// The whole screen, as PNG or JPEG.
    pub(super) async fn screenshot(self) -> Result<Bytes, Failure> {
        match self {
            Self::Bridge(app) => bridge::screenshot(app).await,
            Self::Commands(commands) => commands.screenshot().await,
        }
    }
}
