//! What the gate decided about one operation, and on what ground.

use std::path::Path;

use huahua_protocol::{Text, say};
use serde_json::{Value, json};

use super::Switch;
use super::policy::Action;
use super::rule::{Origin, Rule};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ruling {
    pub(crate) action: Action,
    pub(crate) ground: Ground,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ground {
    ReadOnly,
    ProtectedApp,
    Rule(Rule),
    /// A rule that asks or denies might match the command, which cannot be fully parsed.
    MightMatch(Rule),
    /// A rule allows the command, but it names a path or an app that this rule denies.
    NamesDenied(Rule),
    /// A rule allows the command, but it names a protected app.
    NamesProtected,
    /// The owner allowed this for the running task.
    Task(Rule),
    ToolState,
    Switch(Switch),
    /// The app holds money or secrets, and no rule names it.
    SensitiveApp,
    /// It destroys much, and the switch that would allow it was never set on purpose.
    Destructive,
    /// The owner stopped this client.
    Stopped,
    /// No switch guards it, and no rule restricts it.
    NoRule,
}

impl Ruling {
    pub(super) fn new(action: Action, ground: Ground) -> Self {
        Self { action, ground }
    }

    /// The first of the strictest.
    pub(crate) fn strictest(rulings: &[Self]) -> Option<&Self> {
        rulings.iter().rev().max_by_key(|ruling| ruling.action)
    }

    /// The stored rule that decided.
    pub(crate) fn rule(&self) -> Option<&Rule> {
        match &self.ground {
            Ground::Rule(rule) | Ground::MightMatch(rule) | Ground::NamesDenied(rule) => Some(rule),
            _ => None,
        }
    }

    pub(crate) fn switch(&self) -> Option<Switch> {
        match self.ground {
            Ground::Switch(switch) => Some(switch),
            _ => None,
        }
    }

    /// For the owner. Paths are written from `root`.
    pub(crate) fn text(&self, root: Option<&Path>) -> Text {
        let says = |rule: &Rule| {
            let (id, action, subject) = (&rule.id, rule.action.title(), rule.brief_text(root));
            let source = match rule.origin {
                Origin::Owner => say!("rule {id}", "你的规则"),
                Origin::Answer => say!("rule {id}, from an answer,", "你记住的回答"),
                Origin::Pairing => say!("rule {id}, from the pairing,", "配对时添加的规则"),
            };
            say!(
                "{source} says {action} for {subject}",
                "{source}“{subject}”设为{action}",
                source = source,
                action = action,
                subject = subject
            )
        };
        let action = self.action.title();
        match &self.ground {
            Ground::ReadOnly => say!("read-only mode is on", "只读模式已开启"),
            Ground::ProtectedApp => say!("the app is protected", "该应用受保护"),
            Ground::Rule(rule) => says(rule),
            Ground::MightMatch(rule) => {
                say!(
                    "{rule}, which this might be",
                    "{rule}，而这条命令可能属于它",
                    rule = says(rule)
                )
            }
            Ground::NamesDenied(rule) => {
                say!(
                    "{rule}, which this may reach",
                    "{rule}，而这条命令可能涉及它",
                    rule = says(rule)
                )
            }
            Ground::NamesProtected => say!("it names a protected app", "命令涉及受保护的应用"),
            Ground::Task(rule) => say!(
                "the owner allowed this for the task ({subject})",
                "你已在本次任务中允许（{subject}）",
                subject = rule.brief_text(root)
            ),
            Ground::ToolState => {
                say!("the tool's own state is {action}", "该工具单独设为{action}", action = action)
            }
            Ground::Switch(switch) => say!(
                "the switch “{title}” says {action}",
                "开关“{title}”设为{action}",
                title = switch.title(),
                action = action
            ),
            Ground::SensitiveApp => {
                say!("the app holds money or secrets", "该应用涉及资金或机密信息")
            }
            Ground::Destructive => say!("it destroys what is there", "这会覆盖现有的全部内容"),
            Ground::Stopped => {
                say!("the owner stopped this client's last task", "你停止过这个客户端的上一个任务")
            }
            Ground::NoRule => say!("no rule speaks against it", "没有规则反对"),
        }
    }

    /// For an agent, which knows the switches by their ids.
    pub(super) fn for_agent(&self) -> String {
        match self.ground {
            Ground::Switch(switch) => format!("the {switch} switch says {}", self.action),
            _ => self.text(None).en,
        }
    }

    /// For the journal. It names a rule by its id, since a rule's command may hold a secret.
    pub(super) fn stored(&self) -> Value {
        let ground = match self.ground {
            Ground::ReadOnly => "read_only",
            Ground::ProtectedApp => "protected_app",
            Ground::Rule(_) => "rule",
            Ground::MightMatch(_) => "doubt",
            Ground::NamesDenied(_) => "names_denied",
            Ground::NamesProtected => "names_protected",
            Ground::Task(_) => "task",
            Ground::ToolState => "tool_state",
            Ground::Switch(_) => "switch",
            Ground::SensitiveApp => "sensitive_app",
            Ground::Destructive => "destructive",
            Ground::Stopped => "stopped",
            Ground::NoRule => "no_rule",
        };
        let mut stored = json!({ "action": self.action, "ground": ground });
        if let Some(rule) = self.rule() {
            stored["rule_id"] = json!(rule.id);
        }
        if let Some(switch) = self.switch() {
            stored["switch"] = json!(switch);
        }
        stored
    }
}
