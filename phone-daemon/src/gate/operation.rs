//! Operations: typed values that say what will happen to what.
//!
//! The daemon makes them from what it has resolved, never from the agent's words. The gate judges
//! them, a permit carries them, and the journal has a row for each.

use std::path::Path;

use huahua_protocol::{Text, say};
use serde::Serialize;

use super::command::CommandStep;
use super::feature::Effect;
use super::{Act, AppAct, Feature, FileAction, Place, Risk, SiteAction, Switch};
use crate::text::{from_root, visible};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Operation {
    Use {
        feature: Feature,
    },
    File {
        action: FileAction,
        #[serde(flatten)]
        place: Place,
    },
    /// A place that a command enters or redirects. Only read-only mode and path rules judge it.
    Reach {
        action: FileAction,
        #[serde(flatten)]
        place: Place,
    },
    /// One part of a command line.
    Command(CommandStep),
    /// Sees the screen, and gives it input if `touches`.
    Screen {
        touches: bool,
    },
    /// Sees or uses one app. A sensitive one holds money or secrets, and asks unless a rule covers it.
    App {
        package: String,
        sensitive: bool,
    },
    Act(Act),
    AppAct(AppAct),
    Site {
        host: String,
        action: SiteAction,
    },
    /// A client that the owner stopped goes back to work.
    Resume,
}

impl From<Feature> for Operation {
    fn from(feature: Feature) -> Self {
        Self::Use { feature }
    }
}

impl Operation {
    pub(crate) fn switch(&self) -> Switch {
        match self {
            Self::Use { feature } => feature.switch(),
            Self::File { action, .. } | Self::Reach { action, .. } => action.switch(),
            Self::Command(_) => Switch::ShellExec,
            Self::Act(Act { risk: Some(risk), .. }) => risk.switch(),
            Self::Screen { .. } | Self::App { .. } | Self::Act(_) | Self::Resume => {
                Switch::UiControl
            }
            Self::AppAct(act) => act.switch(),
            Self::Site { .. } => Switch::BrowserControl,
        }
    }

    /// Whether it has to be in the journal before it runs.
    pub(crate) fn is_change(&self) -> bool {
        match self {
            Self::Use { feature } => feature.effect() != Effect::Reads,
            Self::File { action, .. } | Self::Reach { action, .. } => *action != FileAction::Read,
            Self::Command(_) | Self::Act(_) | Self::AppAct(_) | Self::Site { .. } => true,
            Self::Screen { .. } | Self::App { .. } | Self::Resume => false,
        }
    }

    /// Whether it could press the buttons of a prompt on the phone's screen.
    pub(crate) fn can_press_buttons(&self) -> bool {
        matches!(self, Self::Screen { touches: true } | Self::Act(_) | Self::Command(_))
    }

    /// Whether the owner answers for it each time. No remembered answer covers it.
    pub(super) fn is_answered_once(&self) -> bool {
        match self {
            Self::Use { feature } => matches!(feature.effect(), Effect::Destroys | Effect::Reveals),
            Self::File { action, .. } => *action == FileAction::Purge,
            Self::Act(act) => act.risk != Some(Risk::Send),
            Self::AppAct(act) => act.risk.is_some_and(|risk| risk != Risk::Send),
            Self::Resume => true,
            _ => false,
        }
    }

    /// Whether any yes holds until the task ends, because every task needs it many times.
    pub(super) fn is_allowed_for_a_task(&self) -> bool {
        matches!(
            self,
            Self::Screen { .. }
                | Self::App { .. }
                | Self::Site { action: SiteAction::Visit, .. }
                | Self::Use { feature: Feature::ManageApps | Feature::UseNotifications }
        )
    }

    pub(super) fn changes_files(&self) -> bool {
        match self {
            Self::Command(step) => step.part.file().is_some_and(|(_, writes)| writes),
            _ => matches!(self.switch(), Switch::FsWrite | Switch::FsDelete),
        }
    }

    /// Whether a permit for this operation is also one for `other`.
    pub(super) fn contains(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File { action, place }, Self::File { action: wanted, place: inner }) => {
                let is_entry = (*action, *wanted) == (FileAction::TrashInside, FileAction::Trash)
                    && inner.path != place.path;
                (action == wanted || is_entry) && inner.path.starts_with(&place.path)
            }
            (Self::Screen { touches }, Self::Screen { touches: wanted }) => touches >= wanted,
            _ => self == other,
        }
    }

    /// For the owner. Paths are written from `root`.
    pub(crate) fn text(&self, root: Option<&Path>) -> Text {
        match self {
            Self::Use { feature } => feature.title(),
            Self::File { action, place } | Self::Reach { action, place } => {
                let path = from_root(&place.path, root);
                match action {
                    FileAction::Read => say!("read {path}", "读取 {path}"),
                    FileAction::Write => say!("write {path}", "写入 {path}"),
                    FileAction::Trash => say!("move {path} to the trash", "把 {path} 移到回收站"),
                    FileAction::TrashInside => {
                        say!("move files in {path} to the trash", "把 {path} 中的文件移到回收站")
                    }
                    FileAction::Purge => say!("delete {path} for good", "永久删除 {path}"),
                }
            }
            Self::Command(step) => step.text(),
            Self::Screen { touches: true } => say!("touch the screen", "操作屏幕"),
            Self::Screen { touches: false } => say!("see the screen", "查看屏幕"),
            Self::App { package, .. } => {
                let package = visible(package);
                say!("use the app {package}", "使用应用 {package}")
            }
            Self::Act(act) => act.summary(),
            Self::AppAct(act) => act.summary(),
            Self::Site { host, action } => action.on(host),
            Self::Resume => say!("go back to work", "恢复工作"),
        }
    }
}
