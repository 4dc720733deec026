//! What is done to an app, through its notification or on a web page, without the screen.

use huahua_protocol::{Text, say};
use serde::Serialize;

use super::{Risk, Switch};
use crate::text::visible;

/// Without a risk it only fills the journal: the pack's feature and the app's rules decide.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct AppAct {
    /// For a web page, its host.
    pub(crate) package: String,
    pub(crate) action: AppAction,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) risk: Option<Risk>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum AppAction {
    Install,
    Uninstall,
    Clear,
    Stop,
    Open,
    OpenNotification,
    DismissNotification,
    ReplyToNotification,
    PressNotificationButton,
    PressOnPage,
}

impl AppAct {
    /// With the risk that the action always has. A button's risk depends on its label.
    pub(crate) fn new(package: impl Into<String>, action: AppAction) -> Self {
        let risk = match action {
            AppAction::Install => Some(Risk::Grant),
            AppAction::Uninstall | AppAction::Clear => Some(Risk::Erase),
            AppAction::ReplyToNotification => Some(Risk::Send),
            _ => None,
        };
        Self { package: package.into(), action, risk }
    }

    pub(super) fn switch(&self) -> Switch {
        match (self.risk, self.action) {
            (Some(risk), _) => risk.switch(),
            (None, AppAction::Stop | AppAction::Open) => Switch::AppsManage,
            (None, AppAction::PressOnPage) => Switch::BrowserControl,
            (None, _) => Switch::Notifications,
        }
    }

    pub(crate) fn summary(&self) -> Text {
        let app = visible(&self.package);
        match self.action {
            AppAction::Install => say!("Install {app}", "安装 {app}"),
            AppAction::Uninstall => {
                say!("Uninstall {app} and delete its data", "卸载 {app} 并删除其数据")
            }
            AppAction::Clear => say!("Erase all data of {app}", "清除 {app} 的全部数据"),
            AppAction::PressOnPage => say!("Press a control on {app}", "点击 {app} 上的控件"),
            AppAction::Stop => say!("Force {app} to stop", "强行停止 {app}"),
            AppAction::Open => say!("Open {app}", "打开 {app}"),
            AppAction::OpenNotification => {
                say!("Open a notification of {app}", "打开 {app} 的一条通知")
            }
            AppAction::DismissNotification => {
                say!("Dismiss a notification of {app}", "清除 {app} 的一条通知")
            }
            AppAction::ReplyToNotification => {
                say!("Reply to a notification of {app}", "回复 {app} 的一条通知")
            }
            AppAction::PressNotificationButton => {
                say!("Press a button on a notification of {app}", "点按 {app} 通知上的按钮")
            }
        }
    }
}
