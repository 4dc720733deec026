//! Packs: the named groups in which the owner hands tools to a client.

use crate::{Text, say};

/// Stands for every pack, present and future, in a grant.
pub const ALL: &str = "all";

pub const DEVICE: &str = "device";
pub const DEVICE_EXTRA: &str = "device.extra";
pub const CORE: &str = "core";
pub const FILE_READ: &str = "file.read";
pub const FILE_WRITE: &str = "file.write";
pub const SHELL: &str = "shell";
pub const UI: &str = "ui";
pub const BROWSER: &str = "browser";
pub const MEMORY: &str = "memory";
pub const APPS: &str = "apps";
pub const NOTIFICATIONS: &str = "notifications";
pub const CLIPBOARD: &str = "clipboard";
pub const CUSTOM_TOOLS: &str = "my.tools";

/// Every built-in pack, with what it is for.
pub const BUILT_IN: [(&str, &str); 13] = [
    (DEVICE, "Observe the screen and act on it"),
    (DEVICE_EXTRA, "Screen shortcuts that save round trips"),
    (CORE, "Facts about the phone and the server"),
    (FILE_READ, "Read and search files"),
    (FILE_WRITE, "Write, move and delete files"),
    (SHELL, "Run commands and define custom tools"),
    (UI, "Drive the screen by selector and pixel"),
    (BROWSER, "Use the built-in browser"),
    (MEMORY, "Keep a knowledge graph"),
    (APPS, "List, install, open and remove apps, and read their logs"),
    (NOTIFICATIONS, "Read and answer notifications"),
    (CLIPBOARD, "Read and set the clipboard"),
    (CUSTOM_TOOLS, "The custom tools"),
];

/// What a token client gets when the owner names no packs.
pub const TOKEN_DEFAULT: [&str; 3] = [CORE, FILE_READ, MEMORY];

/// Whether a grant covers a pack.
pub fn covers(granted: &[String], pack: &str) -> bool {
    granted.iter().any(|id| id == pack || id == ALL)
}

/// Packs by the titles that the owner knows them by. A custom pack keeps its id.
pub fn titles(ids: impl IntoIterator<Item = impl AsRef<str>>) -> Text {
    Text::list(ids.into_iter().map(|id| match id.as_ref() {
        ALL => say!("Everything", "全部"),
        DEVICE => say!("Screen", "屏幕"),
        DEVICE_EXTRA => say!("Screen shortcuts", "屏幕快捷操作"),
        CORE => say!("Phone facts", "手机信息"),
        FILE_READ => say!("Read files", "读取文件"),
        FILE_WRITE => say!("Change files", "修改文件"),
        SHELL => say!("Commands", "命令"),
        UI => say!("Screen by pixel", "按坐标操作屏幕"),
        BROWSER => say!("Browser", "浏览器"),
        MEMORY => say!("Memory", "记忆"),
        APPS => say!("Apps", "应用管理"),
        NOTIFICATIONS => say!("Notifications", "通知"),
        CLIPBOARD => say!("Clipboard", "剪贴板"),
        CUSTOM_TOOLS => say!("Custom tools", "自定义工具"),
        custom => Text::verbatim(custom),
    }))
}
