//! The switches, the tools' own states, read-only mode and the three times.

pub(crate) mod explain;
pub(crate) mod rules;

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::routing::{delete, get, post};
use huahua_protocol::{Failure, Text, say};
use serde::{Deserialize, Serialize};

use self::rules::RuleView;
use super::language::Lang;
use crate::daemon::Daemon;
use crate::gate::policy::{Action, Policy, ROUTES_AS_TOOLS, time_text};
use crate::gate::{RunAs, Switch};
use crate::http::respond::{Answer, Json};
use crate::text::on_or_off;
use crate::tools::catalog;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/policy", get(show).patch(change))
        .route("/policy/explain", post(explain::explain))
        .route("/policy/rules", post(rules::add))
        .route("/policy/rule-set", post(rules::add_all))
        .route("/policy/rules/{id}", delete(rules::remove))
        .route("/policy/removed-rule", post(rules::put_back))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PolicyView {
    pub(crate) preset: Preset,
    /// Each, as they decide now.
    pub(crate) switches: BTreeMap<Switch, Action>,
    /// The tools that do not follow their switch.
    pub(crate) tools: BTreeMap<String, Action>,
    pub(crate) rules: Vec<RuleView>,
    pub(crate) read_only: bool,
    pub(crate) approval_timeout_ms: u64,
    pub(crate) command_timeout_ms: u64,
    pub(crate) pending_after_ms: u64,
    /// The daemon's own, which a command has unless its call names another.
    pub(crate) identity: RunAs,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Preset {
    Allow,
    Ask,
    Deny,
    /// The owner's own values, as they were before the last preset.
    Custom,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ToolState {
    Allow,
    Ask,
    Deny,
    /// Goes by the rules and the switch.
    Follow,
}

async fn show(State(daemon): State<Arc<Daemon>>, Lang(language): Lang) -> Answer<Json<PolicyView>> {
    let (policy, root) = (daemon.store.setting::<Policy>()?, daemon.files.first_root());
    Ok(Json(PolicyView {
        preset: match policy.preset {
            Some(Action::Allow) => Preset::Allow,
            Some(Action::Ask) => Preset::Ask,
            Some(Action::Deny) => Preset::Deny,
            None => Preset::Custom,
        },
        switches: Switch::ALL.iter().map(|&switch| (switch, policy.switch(switch))).collect(),
        tools: policy.tools.clone(),
        rules: policy
            .rules
            .iter()
            .map(|rule| RuleView::new(rule.clone(), root.as_deref(), language))
            .collect(),
        read_only: policy.read_only,
        approval_timeout_ms: policy.approval_timeout_ms,
        command_timeout_ms: policy.command_timeout_ms,
        pending_after_ms: policy.pending_after_ms,
        identity: RunAs::own(),
    }))
}

/// What is left out stays as it is.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PolicyChange {
    pub(crate) preset: Option<Preset>,
    pub(crate) switches: BTreeMap<Switch, Action>,
    pub(crate) tools: BTreeMap<String, ToolState>,
    pub(crate) read_only: Option<bool>,
    pub(crate) approval_timeout_ms: Option<u64>,
    pub(crate) command_timeout_ms: Option<u64>,
    pub(crate) pending_after_ms: Option<u64>,
}

async fn change(
    State(daemon): State<Arc<Daemon>>,
    language: Lang,
    Json(change): Json<PolicyChange>,
) -> Answer<Json<PolicyView>> {
    for (name, state) in &change.tools {
        // A state may outlive its custom tool, and has to stay removable.
        if !matches!(state, ToolState::Follow) && !ROUTES_AS_TOOLS.contains(&name.as_str()) {
            catalog::by_name(&daemon, name).map_err(|unknown| Failure::invalid(unknown.text()))?;
        }
    }
    daemon.store.update(|policy| change.apply(policy))?;
    daemon.journal.owner_did("policy", change.summary());
    show(State(daemon), language).await
}

impl PolicyChange {
    fn apply(&self, policy: &mut Policy) -> Result<(), Failure> {
        if let Some(preset) = self.preset {
            policy.set_preset(preset.action());
        }
        self.switches
            .iter()
            .try_for_each(|(&switch, &action)| policy.set_switch(switch, action))?;
        for (name, state) in &self.tools {
            match state.action() {
                Some(action) => policy.tools.insert(name.clone(), action),
                None => policy.tools.remove(name),
            };
        }
        policy.read_only = self.read_only.unwrap_or(policy.read_only);
        policy.approval_timeout_ms = self.approval_timeout_ms.unwrap_or(policy.approval_timeout_ms);
        policy.command_timeout_ms = self.command_timeout_ms.unwrap_or(policy.command_timeout_ms);
        policy.pending_after_ms = self.pending_after_ms.unwrap_or(policy.pending_after_ms);
        Ok(())
    }

    /// What is set, for the log.
    fn summary(&self) -> Text {
        let set = |what: Text, value: Text| {
            say!("{what}: {value}", "{what}：{value}", what = what, value = value)
        };
        let preset = self.preset.map(|preset| {
            set(
                say!("Preset", "预设"),
                preset.action().map_or(say!("custom", "自定义"), Action::title),
            )
        });
        let switches =
            self.switches.iter().map(|(switch, action)| set(switch.title(), action.title()));
        let tools = self.tools.iter().map(|(name, state)| {
            set(
                Text::verbatim(name),
                state.action().map_or(say!("follow", "跟随开关"), Action::title),
            )
        });
        let read_only =
            self.read_only.map(|on| set(say!("Read-only mode", "只读模式"), on_or_off(on)));
        let given = [self.approval_timeout_ms, self.command_timeout_ms, self.pending_after_ms];
        let times = Policy::default().times().into_iter().zip(given);
        let times = times.filter_map(|((what, _), ms)| Some(set(what, time_text(ms?))));
        Text::list(preset.into_iter().chain(switches).chain(tools).chain(read_only).chain(times))
    }
}

impl Preset {
    fn action(self) -> Option<Action> {
        match self {
            Self::Allow => Some(Action::Allow),
            Self::Ask => Some(Action::Ask),
            Self::Deny => Some(Action::Deny),
            Self::Custom => None,
        }
    }
}

impl ToolState {
    fn action(self) -> Option<Action> {
        match self {
            Self::Allow => Some(Action::Allow),
            Self::Ask => Some(Action::Ask),
            Self::Deny => Some(Action::Deny),
            Self::Follow => None,
        }
    }
}
