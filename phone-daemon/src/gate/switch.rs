//! The switches: one for each kind of operation, which decides where no rule does.

use std::fmt;
use std::str::FromStr;

use huahua_protocol::{Text, say};
use serde::{Deserialize, Serialize};

/// Lists each switch once: its variant, its id, and its title for the owner.
macro_rules! switches {
    ($($variant:ident $id:literal $en:literal $zh:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub(crate) enum Switch {
            $(#[serde(rename = $id)] $variant,)+
        }

        impl Switch {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),+];

            pub(crate) fn title(self) -> Text {
                match self {
                    $(Self::$variant => say!($en, $zh),)+
                }
            }
        }
    };
}

switches! {
    FsRead "fs.read" "Read files" "读取文件",
    FsWrite "fs.write" "Write files" "写入文件",
    FsDelete "fs.delete" "Delete files" "删除文件",
    ShellExec "shell.exec" "Run commands" "运行命令",
    ToolsManage "tools.manage" "Define tools" "定义工具",
    UiControl "ui.control" "Use the screen" "操作屏幕",
    UiPay "ui.pay" "Pay or order" "付款或下单",
    UiErase "ui.erase" "Erase data" "清除数据",
    UiGrant "ui.grant" "Grant access" "授予权限",
    UiSend "ui.send" "Send, post or call" "发送、发布或拨号",
    BrowserControl "browser.control" "Use the browser" "使用浏览器",
    SystemInfo "system.info" "Read phone facts" "读取手机信息",
    Memory "memory" "Use the memory" "使用记忆",
    AppsManage "apps.manage" "Manage apps" "管理应用",
    Notifications "notifications" "Use notifications" "使用通知",
    NotificationCodes "notifications.codes" "Read one-time codes" "读取验证码",
    Clipboard "clipboard" "Use the clipboard" "使用剪贴板",
}

impl Switch {
    pub(crate) fn guards_files(self) -> bool {
        matches!(self, Self::FsRead | Self::FsWrite | Self::FsDelete)
    }
}

impl FromStr for Switch {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let names: Vec<_> = Self::ALL.iter().map(Self::to_string).collect();
        let index = names.iter().position(|known| known.eq_ignore_ascii_case(name.trim()));
        index.map(|index| Self::ALL[index]).ok_or_else(|| format!("use {}", names.join(", ")))
    }
}

impl fmt::Display for Switch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
