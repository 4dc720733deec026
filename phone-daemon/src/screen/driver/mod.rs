//! Reaches the screen. Each ability comes from the best source at hand: the app's accessibility
//! service, or Android's commands where the daemon is shell or root.

mod abilities;
mod awake;
mod bridge;
pub(crate) mod commands;
mod input;
mod launch;
mod typing;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bytes::Bytes;
use huahua_protocol::failure::UNSUPPORTED;
use huahua_protocol::observation::PHONE_SETUP_REQUIRED;
use huahua_protocol::{Failure, say};

use super::apps::App;
use super::tree::Capture;
use crate::bridge::{AppMethod, Bridge, EventFamily};
use crate::changes::Watcher;
use crate::tasks::Tasks;
pub(crate) use abilities::Abilities;
use commands::Commands;
pub(crate) use input::{Input, Key, Settle, Stroke, TextInput};
pub(crate) use typing::Editor;
pub(super) use typing::PASTE_NEEDED;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Choice {
    /// The accessibility service when it is on, and the commands for all that it cannot do
    #[default]
    Auto,
    /// Only the app and its accessibility service
    Bridge,
    /// uiautomator, input, screencap and am, from PATH
    Commands,
}

pub(crate) struct Drivers {
    choice: Choice,
    bridge: Arc<Bridge>,
    commands: Option<Commands>,
    new_tasks: Option<awake::NewTasks>,
    /// The phone has dropped a launch by the app, so the shell makes the later ones.
    drops_app_launches: AtomicBool,
}

impl Drivers {
    pub(crate) fn new(choice: Choice, bridge: Arc<Bridge>) -> Self {
        let commands = Commands::find().filter(|_| choice != Choice::Bridge);
        Self { choice, bridge, commands, new_tasks: None, drops_app_launches: false.into() }
    }

    /// Keeps the screen awake for these tasks, and tells them when the owner touches it.
    pub(super) fn follow(&mut self, tasks: Arc<Tasks>, changes: Watcher) {
        self.new_tasks = Some(awake::NewTasks::of(tasks.clone()));
        if self.commands.is_some() {
            tokio::spawn(awake::keep_screen_on(tasks.clone(), self.bridge.clone(), changes));
        }
        let mut touches = self.bridge.subscribe(EventFamily::Touch);
        tokio::spawn(async move {
            while touches.recv().await.is_some() {
                tasks.note_touch();
            }
        });
    }

    /// What the owner has left to set up, in both languages.
    pub(crate) fn obstacle(&self) -> Option<Failure> {
        self.current().err()
    }

    pub(super) fn current(&self) -> Result<Driver<'_>, Failure> {
        let driver = |tree_source| Ok(Driver { drivers: self, tree_source });
        let remedy = match (self.choice, self.bridge.status().screen, &self.commands) {
            // Running `uiautomator` would unbind the accessibility service.
            (Choice::Commands, true, _) => say!(
                "Turn off HuAHua's accessibility service, or start the daemon with --screen auto.",
                "请关闭 HuAHua 的无障碍服务，或用 --screen auto 启动守护进程。"
            ),
            (_, true, _) => return driver(TreeSource::Service),
            (_, _, Some(commands)) => return driver(TreeSource::Commands(commands)),
            (Choice::Commands, _, None) => say!(
                "Start the daemon on a phone as shell or root: it cannot run uiautomator here.",
                "请在手机上以 shell 或 Root 身份启动守护进程：这里无法运行 uiautomator。"
            ),
            _ if self.bridge.is_attached() => say!(
                "Turn on HuAHua in the phone's accessibility settings.",
                "请在手机的无障碍设置中开启 HuAHua。"
            ),
            _ => say!(
                "Open the HuAHua app on the phone, or start the daemon there as shell or root.",
                "请在手机上打开 HuAHua 应用，或在手机上以 shell 或 Root 身份启动守护进程。"
            ),
        };
        let detail = say!(
            "The phone's screen is not set up. The owner can fix that: {remedy}",
            "手机屏幕尚未设置好。{remedy}",
            remedy = remedy
        );
        Err(Failure::new(PHONE_SETUP_REQUIRED, detail))
    }
}

/// The sources as they stood at the start of a turn.
#[derive(Clone, Copy)]
pub(super) struct Driver<'a> {
    drivers: &'a Drivers,
    tree_source: TreeSource<'a>,
}

/// Who reads the tree and touches the screen. Only one can: `uiautomator` unbinds the service.
#[derive(Clone, Copy)]
enum TreeSource<'a> {
    Service,
    Commands(&'a Commands),
}

impl<'a> Driver<'a> {
    pub(super) fn name(self) -> &'static str {
        match self.tree_source {
            TreeSource::Service => "bridge",
            TreeSource::Commands(_) => "commands",
        }
    }

    pub(super) async fn capture(self, settle: Settle) -> Result<Capture, Failure> {
        self.wake_for_new_task().await;
        match self.tree_source {
            TreeSource::Service => {
                self.name_rootless(bridge::capture(self.app(), settle).await?).await
            }
            // `uiautomator` itself waits for a second without events.
            TreeSource::Commands(commands) => commands.capture().await,
        }
    }

    /// Which windows there are, without their nodes.
    pub(super) async fn windows(self) -> Result<Capture, Failure> {
        self.wake_for_new_task().await;
        self.read_windows().await
    }

    /// Fails if nothing at hand can make this gesture.
    pub(super) fn check_gesture(self, strokes: &[Stroke]) -> Result<(), Failure> {
        Stroke::check_all(strokes)?;
        if strokes.len() > 1 && matches!(self.tree_source, TreeSource::Commands(_)) {
            let detail = "Without HuAHua's accessibility service the phone can make only one stroke \
                          of one finger, so nothing was touched. Ask the user to turn the service on.";
            return Err(Failure::new(UNSUPPORTED, detail));
        }
        Ok(())
    }

    pub(super) async fn perform(self, input: &Input) -> Result<(), Failure> {
        match input {
            &Input::Stroke { from, to, duration } => {
                self.touch(&[Stroke { duration, ..Stroke::between(from, to) }]).await
            }
            Input::Gesture(strokes) => self.touch(strokes).await,
            Input::Key(key) => self.press(*key).await,
            Input::Text(text) => self.type_text(text).await,
            Input::Launch(package) => self.launch(package).await,
            // A link may open in the app that is in front, so a dropped one cannot be noticed.
            Input::Open(url) if self.shell().is_some() => commands::open_link(url).await,
            Input::Open(url) => Ok(bridge::act(self.app(), &AppMethod::OpenLink { url }).await?),
        }
    }

    /// Android tells labels and declarations only to an app.
    pub(super) async fn apps(self) -> Result<Vec<App>, Failure> {
        match self.tree_source {
            TreeSource::Commands(_) if !self.app().is_attached() => commands::apps().await,
            _ => bridge::apps(self.app()).await,
        }
    }

    /// The whole screen, as PNG or JPEG, without the app's overlays.
    pub(super) async fn screenshot(self) -> Result<Bytes, Failure> {
        if matches!(self.tree_source, TreeSource::Service)
            && let Some(image) = bridge::screenshot(self.app()).await?
        {
            return Ok(image);
        }
        let detail = say!(
            "Before Android 11, a picture needs HuAHua to run as Shizuku, root or adb.",
            "在 Android 11 之前的系统上，HuAHua 需要以 Shizuku、Root 或 adb 方式运行才能截屏。"
        );
        let shell = self.shell().ok_or_else(|| Failure::new(UNSUPPORTED, detail))?;
        bridge::without_overlays(self.app(), shell.screenshot()).await
    }

    async fn read_windows(self) -> Result<Capture, Failure> {
        match self.tree_source {
            TreeSource::Service => self.name_rootless(bridge::windows(self.app()).await?).await,
            TreeSource::Commands(commands) => commands.windows().await,
        }
    }

    /// The service learns a window's app from its root. Where that is withheld, the shell can tell.
    async fn name_rootless(self, mut capture: Capture) -> Result<Capture, Failure> {
        if let Some(shell) = self.shell()
            && capture.windows.iter().any(bridge::is_rootless)
        {
            let known = shell.windows().await?.windows;
            for window in capture.windows.iter_mut().filter(|window| bridge::is_rootless(window)) {
                let same = known.iter().find(|other| {
                    if window.active { other.active } else { other.bounds == window.bounds }
                });
                window.package = same.map(|same| same.package.clone()).unwrap_or_default();
            }
        }
        Ok(capture)
    }

    async fn touch(self, strokes: &[Stroke]) -> Result<(), Failure> {
        self.check_gesture(strokes)?;
        match self.tree_source {
            TreeSource::Service => Ok(bridge::gesture(self.app(), strokes).await?),
            TreeSource::Commands(_) => commands::stroke(&strokes[0]).await,
        }
    }

    async fn press(self, key: Key) -> Result<(), Failure> {
        if matches!(self.tree_source, TreeSource::Service) {
            match bridge::act(self.app(), &AppMethod::Key { code: key.0 }).await {
                Err(error) if error.is_unable() && self.shell().is_some() => {}
                result => return Ok(result?),
            }
        }
        commands::press(key).await
    }

    fn app(self) -> &'a Bridge {
        &self.drivers.bridge
    }

    fn shell(self) -> Option<&'a Commands> {
        self.drivers.commands.as_ref()
    }
}
