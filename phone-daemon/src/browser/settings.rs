//! What the owner decides about the browser.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use huahua_protocol::{Failure, Text, say};
use serde::{Deserialize, Serialize};

use super::engines::Engines;
use super::network::Allowance;
use crate::changes::Topic;
use crate::journal::Journal;
use crate::store::{Setting, Store};

const MAX_ALLOWANCES: usize = 200;
const MAX_USER_AGENT_BYTES: usize = 1000;

#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    /// Lets pages reach every private address but the daemon's own ports.
    pub(crate) allow_lan: bool,
    pub(crate) allowed: Vec<Allowance>,
    pub(crate) max_pages: usize,
    /// How long a load or a script may take.
    pub(crate) timeout_seconds: u64,
    /// `mobile`, `desktop`, `default` or a literal.
    pub(crate) user_agent: String,
    pub(crate) default_engine: String,
    /// Unset, it is looked for on the PATH.
    pub(crate) chromium: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            allow_lan: false,
            allowed: Vec::new(),
            max_pages: 5,
            timeout_seconds: 20,
            user_agent: "mobile".into(),
            default_engine: Engines::DEFAULT.into(),
            chromium: None,
        }
    }
}

impl Setting for Settings {
    const KEY: &'static str = "browser";

    fn validate(&self) -> Result<(), Failure> {
        within(say!("The most open pages", "页面数上限"), self.max_pages as u64, 1..=12)?;
        within(say!("The time limit in seconds", "时限的秒数"), self.timeout_seconds, 1..=300)?;
        within(
            say!("The number of allowed hosts", "允许的主机数"),
            self.allowed.len() as u64,
            0..=MAX_ALLOWANCES as u64,
        )?;
        check_user_agent(&self.user_agent)
    }
}

impl Settings {
    pub(super) const TOPIC: Topic = Topic(Self::KEY);

    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds)
    }
}

pub(crate) fn check_user_agent(text: &str) -> Result<(), Failure> {
    let printable = text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    if printable && (1..=MAX_USER_AGENT_BYTES).contains(&text.len()) {
        return Ok(());
    }
    Err(Failure::invalid(say!(
        "A user agent is mobile, desktop, default, or up to {MAX_USER_AGENT_BYTES} printable \
         ASCII characters.",
        "用户代理应为 mobile、desktop、default，或不超过 {MAX_USER_AGENT_BYTES} 个可打印的英文字符。"
    )))
}

fn within(name: Text, value: u64, range: RangeInclusive<u64>) -> Result<(), Failure> {
    if range.contains(&value) {
        return Ok(());
    }
    let (low, high) = range.into_inner();
    Err(Failure::invalid(say!(
        "{name} must be from {low} to {high}, not {value}.",
        "{name}应为 {low} 到 {high}，不能是 {value}。",
        name = name
    )))
}

/// Stored, so that a restart does not hand the browser back to the agent.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Paused(pub(crate) bool);

impl Setting for Paused {
    const KEY: &'static str = "browser_paused";
}

impl Paused {
    pub(super) const TOPIC: Topic = Topic(Self::KEY);

    pub(crate) fn set(store: &Store, journal: &Journal, paused: bool) -> Result<(), Failure> {
        store.update(|setting: &mut Self| {
            setting.0 = paused;
            Ok(())
        })?;
        if paused {
            journal.owner_did("pause_browser", say!("Paused the browser", "暂停了浏览器"));
        } else {
            journal.owner_did("resume_browser", say!("Resumed the browser", "恢复了浏览器"));
        }
        Ok(())
    }
}
