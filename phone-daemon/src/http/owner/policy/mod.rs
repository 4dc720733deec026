//! The switches, the tools' own states, read-only mode and the three times.

pub(crate) mod explain;
pub(crate) mod rules;

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::routing::{delete, get, post};
use huahua_protocol::Failure;
use serde::{Deserialize, Serialize};

use crate::daemon::Daemon;
use crate::gate::policy::{Action, MAX_TIME_MS, Policy, ROUTES_AS_TOOLS};
use crate::gate::rule::Rule;
use crate::gate::{RunAs, Switch};
use crate::http::respond::{Answer, Json};
use crate::store::audit;
use crate::tools::catalog;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/policy", get(show).patch(change))
        .route("/policy/explain", post(explain::explain))
        .route("/policy/rules", post(rules::add))
        .route("/policy/rules/{id}", delete(rules::remove))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct View {
    pub(crate) preset: Preset,
    /// All nine, as they decide now.
    pub(crate) switches: BTreeMap<Switch, Action>,
    /// The tools that do not follow their switch.
    pub(crate) tools: BTreeMap<String, Action>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) read_only: bool,
    pub(crate) approval_timeout_ms: u64,
    pub(crate) command_timeout_ms: u64,
    pub(crate) pending_after_ms: u64,
    /// The daemon's own, which a command has unless its call names another.
    pub(crate) identity: RunAs,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Preset {
    Allow,
    Ask,
    Deny,
    /// Your own values, as they were before the last preset
    Custom,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ToolState {
    Allow,
    Ask,
    Deny,
    /// Go by the rules and the switch
    Follow,
}

async fn show(State(daemon): State<Arc<Daemon>>) -> Answer<Json<View>> {
    let policy = daemon.store.setting::<Policy>()?;
    Ok(Json(View {
        preset: match policy.preset {
            Some(Action::Allow) => Preset::Allow,
            Some(Action::Ask) => Preset::Ask,
            Some(Action::Deny) => Preset::Deny,
            None => Preset::Custom,
        },
        switches: Switch::ALL.map(|switch| (switch, policy.switch(switch))).into(),
        tools: policy.tools.clone(),
        rules: policy.rules.clone(),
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
pub(crate) struct Change {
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
    Json(change): Json<Change>,
) -> Answer<Json<View>> {
    for (name, state) in &change.tools {
        // A state may outlive its custom tool, and has to stay removable.
        if !matches!(state, ToolState::Follow) && !ROUTES_AS_TOOLS.contains(&name.as_str()) {
            catalog::by_name(&daemon, name).map_err(|unknown| Failure::invalid(unknown.detail))?;
        }
    }
    daemon.store.update(|policy| change.apply(policy))?;
    audit::owner_did(&daemon.store, "policy", change.summary());
    show(State(daemon)).await
}

impl Change {
    fn apply(&self, policy: &mut Policy) -> Result<(), Failure> {
        if let Some(preset) = self.preset {
            policy.set_preset(match preset {
                Preset::Allow => Some(Action::Allow),
                Preset::Ask => Some(Action::Ask),
                Preset::Deny => Some(Action::Deny),
                Preset::Custom => None,
            });
        }
        self.switches.iter().for_each(|(&switch, &action)| policy.set_switch(switch, action));
        for (name, state) in &self.tools {
            match state {
                ToolState::Allow => policy.tools.insert(name.clone(), Action::Allow),
                ToolState::Ask => policy.tools.insert(name.clone(), Action::Ask),
                ToolState::Deny => policy.tools.insert(name.clone(), Action::Deny),
                ToolState::Follow => policy.tools.remove(name),
            };
        }
        policy.read_only = self.read_only.unwrap_or(policy.read_only);
        for (wanted, time) in [
            (self.approval_timeout_ms, &mut policy.approval_timeout_ms),
            (self.command_timeout_ms, &mut policy.command_timeout_ms),
            (self.pending_after_ms, &mut policy.pending_after_ms),
        ] {
            if wanted.is_some_and(|ms| ms > MAX_TIME_MS) {
                return Err(Failure::invalid("A time is 24 hours at most. Use 0 for no limit."));
            }
            *time = wanted.unwrap_or(*time);
        }
        Ok(())
    }

    /// The fields that are set, for the audit log.
    fn summary(&self) -> String {
        let mut fields = serde_json::json!(self);
        if let Some(fields) = fields.as_object_mut() {
            fields.retain(|_, it| !it.is_null() && it.as_object().is_none_or(|it| !it.is_empty()));
        }
        fields.to_string()
    }
}
