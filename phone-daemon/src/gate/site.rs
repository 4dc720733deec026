//! What can be done on a web site.

use huahua_protocol::{Text, say};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SiteAction {
    Visit,
    Script,
    Cookies,
}

impl SiteAction {
    pub(super) fn on(self, host: &str) -> Text {
        match self {
            Self::Visit => say!("browse {host}", "浏览 {host}"),
            Self::Script => say!("run scripts on {host}", "在 {host} 上运行脚本"),
            Self::Cookies => say!("read and set cookies for {host}", "读写 {host} 的 Cookie"),
        }
    }
}
