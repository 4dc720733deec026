//! What the owner has set: the preset, the switches, the tools' states, the rules and the times.

use std::collections::BTreeMap;
use std::time::Duration;

use huahua_protocol::failure::{LIMIT_EXCEEDED, NOT_FOUND};
use huahua_protocol::{Failure, Text, say};
use serde::{Deserialize, Serialize};

use super::Switch;
pub(crate) use super::rule::Action;
use super::rule::{Origin, Rule};
use crate::store::Setting;

/// The routes that pass the gate under a tool's name, and so can have a state of their own.
pub(crate) const ROUTES_AS_TOOLS: [&str; 2] = [HTTP_UPLOAD, HTTP_DOWNLOAD];
pub(crate) const HTTP_UPLOAD: &str = "http_upload";
pub(crate) const HTTP_DOWNLOAD: &str = "http_download";
const MAX_RULES: usize = 20_000;
/// The longest that any of the three times can be set to, short of no limit: a day.
pub(crate) const MAX_TIME_MS: u64 = 24 * 60 * 60 * 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Policy {
    /// A preset stands in for every switch, and leaves the custom values under it as they are.
    pub(crate) preset: Option<Action>,
    /// Switches that were tightened on top of the preset. They go when it goes.
    pub(crate) exceptions: BTreeMap<Switch, Action>,
    /// The custom values.
    pub(crate) switches: BTreeMap<Switch, Action>,
    /// Tools that do not follow their switch.
    pub(crate) tools: BTreeMap<String, Action>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) read_only: bool,
    /// How long a prompt stays up; 0 for no limit.
    pub(crate) approval_timeout_ms: u64,
    /// How long a command runs when its call names no time; 0 for no limit.
    pub(crate) command_timeout_ms: u64,
    /// How long a call waits before it returns `APPROVAL_PENDING`, since clients give up near
    /// 60 s; 0 to wait for as long as the prompt is up.
    pub(crate) pending_after_ms: u64,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            preset: None,
            exceptions: BTreeMap::new(),
            switches: BTreeMap::new(),
            tools: BTreeMap::new(),
            rules: Vec::new(),
            read_only: false,
            approval_timeout_ms: 120_000,
            command_timeout_ms: 50_000,
            pending_after_ms: 45_000,
        }
    }
}

impl Setting for Policy {
    const KEY: &'static str = "policy";

    fn validate(&self) -> Result<(), Failure> {
        if let Some((time, _)) = self.times().into_iter().find(|(_, ms)| *ms > MAX_TIME_MS) {
            return Err(Failure::invalid(say!(
                "{time} is 24 hours at most. Use 0 for no limit.",
                "{time}最长为 24 小时；填 0 表示不限。",
                time = time
            )));
        }
        if self.rules.len() > MAX_RULES {
            let detail = say!(
                "There can be {MAX_RULES} rules. Remove some first.",
                "规则最多 {MAX_RULES} 条，请先移除一些。"
            );
            return Err(Failure::new(LIMIT_EXCEEDED, detail));
        }
        Ok(())
    }
}

impl Policy {
    pub(crate) fn switch(&self, switch: Switch) -> Action {
        match self.preset {
            Some(preset) => self.exceptions.get(&switch).copied().unwrap_or(preset),
            None => self.switches.get(&switch).copied().unwrap_or(match switch {
                Switch::FsRead | Switch::SystemInfo | Switch::Memory => Action::Allow,
                _ => Action::Ask,
            }),
        }
    }

    /// A preset locks the switches: none can be set to allow more than the preset says.
    pub(crate) fn set_switch(&mut self, switch: Switch, action: Action) -> Result<(), Failure> {
        if let Some(preset) = self.preset.filter(|preset| action < *preset) {
            return Err(Failure::invalid(say!(
                "The preset “{preset}” locks the switches. Choose the preset “custom” first.",
                "预设“{preset}”锁定了开关，请先把预设改为“自定义”。",
                preset = preset.title()
            )));
        }
        match self.preset {
            None => self.switches.insert(switch, action),
            Some(preset) if preset == action => self.exceptions.remove(&switch),
            Some(_) => self.exceptions.insert(switch, action),
        };
        Ok(())
    }

    /// `None` brings the custom values back.
    pub(crate) fn set_preset(&mut self, preset: Option<Action>) {
        self.preset = preset;
        self.exceptions.clear();
    }

    /// Whether the owner has given the switch a value, by a preset or by itself.
    pub(crate) fn has_chosen(&self, switch: Switch) -> bool {
        self.preset.is_some() || self.switches.contains_key(&switch)
    }

    /// Adds a rule in place of an older one for the same client and subject. The owner's own rule
    /// also replaces earlier answers on its subject; an answer replaces only answers.
    pub(crate) fn add_rule(&mut self, rule: Rule) -> Result<(), Failure> {
        self.rules.retain(|older| {
            let is_same = older.client_id == rule.client_id && older.subject == rule.subject;
            let is_replaced = match (rule.origin, older.origin) {
                (Origin::Owner, Origin::Owner) => is_same,
                (Origin::Owner, _) => {
                    older.client_id.as_ref().is_some_and(|id| rule.applies_to(id))
                        && rule.subject.has_target_of(&older.subject)
                }
                (_, Origin::Owner) => false,
                _ => is_same,
            };
            !is_replaced
        });
        self.rules.push(rule);
        self.validate()
    }

    pub(crate) fn remove_rule(&mut self, id: &str) -> Result<Rule, Failure> {
        let index = self.rules.iter().position(|rule| rule.id == id).ok_or_else(|| {
            let detail = say!(
                "There is no rule {id:?}. `huahua-daemon policy` lists them.",
                "这条规则不存在，可能已被移除。"
            );
            Failure::new(NOT_FOUND, detail)
        })?;
        Ok(self.rules.remove(index))
    }

    /// The three times, each with its title.
    pub(crate) fn times(&self) -> [(Text, u64); 3] {
        [
            (say!("A prompt's time", "请求的等待时间"), self.approval_timeout_ms),
            (say!("A command's time", "命令的运行时间"), self.command_timeout_ms),
            (say!("A call's wait", "调用的等待时间"), self.pending_after_ms),
        ]
    }

    pub(crate) fn approval_timeout(&self) -> Option<Duration> {
        time_limit(self.approval_timeout_ms)
    }
}

/// One of the three times, for the owner.
pub(crate) fn time_text(ms: u64) -> Text {
    let seconds = ms as f64 / 1000.0;
    if ms == 0 { say!("no limit", "不限") } else { say!("{seconds} s", "{seconds} 秒") }
}

/// A time in which 0 stands for no limit.
pub(crate) fn time_limit(ms: u64) -> Option<Duration> {
    (ms > 0).then(|| Duration::from_millis(ms.min(MAX_TIME_MS)))
}
