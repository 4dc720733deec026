//! The operations that have no path, command, app or site to judge.

use huahua_protocol::{Text, say};
use serde::{Deserialize, Serialize};

use super::Switch;

/// Lists each feature once: its switch, what it does to the phone, and its title for the owner.
macro_rules! features {
    ($($variant:ident $switch:ident $effect:ident $en:literal $zh:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum Feature {
            $($variant,)+
        }

        impl Feature {
            pub(super) fn switch(self) -> Switch {
                match self {
                    $(Self::$variant => Switch::$switch,)+
                }
            }

            pub(super) fn effect(self) -> Effect {
                match self {
                    $(Self::$variant => Effect::$effect,)+
                }
            }

            pub(super) fn title(self) -> Text {
                match self {
                    $(Self::$variant => say!($en, $zh),)+
                }
            }
        }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    Reads,
    Changes,
    /// A change for which no answer is remembered.
    Destroys,
    /// The reading of a secret, for which no answer is remembered either.
    Reveals,
}

features! {
    ReadFacts SystemInfo Reads "read facts about the phone" "读取手机信息",
    Notify SystemInfo Changes "send you notifications" "给你发通知",
    GetTicket SystemInfo Reads "get a ticket for file transfers" "获取文件传输凭据",
    ArrangePacks SystemInfo Changes "arrange its own list of tools" "整理它自己的工具列表",
    DefinePacks ToolsManage Changes "define packs of tools" "定义工具包",
    DefineTools ToolsManage Changes "define custom tools" "定义自定义工具",
    ListTrash FsRead Reads "list the trash" "查看回收站",
    EmptyTrash FsDelete Destroys "empty the trash for good" "永久清空回收站",
    ScreenState UiControl Reads "check whether the screen is ready" "查看屏幕是否就绪",
    BrowserPages BrowserControl Reads "list the browser's pages" "查看浏览器的页面列表",
    CloseBrowserPages BrowserControl Changes "close the browser's pages" "关闭浏览器页面",
    ReadBrowserSettings BrowserControl Reads "read the browser's settings" "读取浏览器设置",
    ChangeBrowserSettings BrowserControl Changes "change the browser's settings" "修改浏览器设置",
    ClearBrowserCache BrowserControl Changes "empty the browser's cache" "清空浏览器缓存",
    ClearCookies BrowserControl Destroys "delete all of the browser's cookies" "删除浏览器的全部 Cookie",
    Recall Memory Reads "read the memory" "读取记忆",
    Remember Memory Changes "add to the memory" "添加记忆",
    Forget Memory Changes "forget parts of the memory" "删除部分记忆",
    ReplaceMemory Memory Destroys "replace the whole memory" "替换全部记忆",
    SaveRoutine ToolsManage Changes "save a routine" "保存例程",
    UseOthersRoutine ToolsManage Reads "read and run routines that hold text which others typed" "查看并运行含有他人所输入文字的例程",
    ManageApps AppsManage Reads "list, open and stop apps, and read their logs" "查看、打开和停止应用，并读取应用日志",
    UseNotifications Notifications Reads "read, open and dismiss notifications" "读取、打开和清除通知",
    ReadCode NotificationCodes Reveals "read a one-time code" "读取验证码",
    ReadClipboard Clipboard Reads "read the clipboard" "读取剪贴板",
    SetClipboard Clipboard Changes "put text on the clipboard" "写入剪贴板",
}
