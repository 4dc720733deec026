//! The gate: every operation is allowed, put to the owner or denied here, and nowhere else.
//!
//! A tool first states an [`Intent`]: a list of [`Operation`]s, such as "write this path" or "tap
//! this control". [`Gate::authorize`] turns that into a [`Permit`] or a failure. The services that
//! do things take a permit, and only this module can make one.
//!
//! Read the modules in this order:
//!
//! | Module | Job |
//! |---|---|
//! | `operation`, `intent` | What a call will do |
//! | `policy`, `rule`, `switch` | What the owner has set |
//! | `decide` | Allow, ask or deny for one operation, as a pure function |
//! | `authorize` | The same for a whole call, with the prompt and the wait for its answer |
//! | `approvals`, `prompt` | The queue of prompts |
//! | `offer`, `answers` | What "always" and "for this task" store |
//! | `permit` | What a service checks before it acts |
//!
//! `rulebook` indexes the rules, and `command` splits a command line into operations.

mod act;
mod answers;
mod app_act;
mod approvals;
mod authorize;
pub(crate) mod command;
mod decide;
mod feature;
mod identity;
mod intent;
mod offer;
mod operation;
mod permit;
mod place;
pub(crate) mod policy;
mod prompt;
mod protected;
pub(crate) mod rule;
mod rulebook;
mod ruling;
mod secrets;
mod site;
mod switch;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;

use huahua_protocol::Failure;
use parking_lot::Mutex;

use crate::journal::{Journal, Record};
use crate::store::Store;
pub(crate) use act::{Act, Control, Gesture, Risk};
pub(crate) use app_act::{AppAct, AppAction};
pub(crate) use approvals::{Answer, Approvals};
use authorize::main_switch;
pub(crate) use decide::Asker;
use decide::Evaluator;
pub(crate) use feature::Feature;
pub(crate) use identity::RunAs;
pub(crate) use intent::Intent;
pub(crate) use operation::Operation;
pub(crate) use permit::{Denials, Permit};
pub(crate) use place::{FileAction, Place};
use policy::Policy;
pub(crate) use prompt::{Decision, Prompt, PromptKind, PromptView, Question};
pub(crate) use protected::{Protected, check_package, is_package};
use rulebook::Rulebook;
pub(crate) use ruling::Ruling;
pub(crate) use secrets::masked;
pub(crate) use site::SiteAction;
pub(crate) use switch::Switch;

pub(crate) struct Gate {
    store: Arc<Store>,
    journal: Journal,
    /// A cache, rebuilt when a call finds that the policy has changed.
    rulebook: Mutex<Rulebook>,
    /// What the owner has allowed for each running task.
    granted: Mutex<HashMap<i64, Rulebook>>,
    /// Held while an answer is carried out, so that of two at once only the first counts.
    answering: Mutex<()>,
    pub(crate) approvals: Arc<Approvals>,
}

impl Gate {
    pub(crate) fn new(store: Arc<Store>, journal: Journal) -> Arc<Self> {
        Arc::new(Self {
            approvals: Approvals::new(store.changes.clone()),
            rulebook: Mutex::new(Rulebook::new(Arc::default())),
            granted: Mutex::default(),
            answering: Mutex::default(),
            store,
            journal,
        })
    }

    /// Decides a call, asking the owner if need be, and notes all of that in its record. The
    /// `authorize` module lists the ways in which this can end.
    ///
    /// `fingerprint` tells a repeated call from a different one with the same intent.
    pub(crate) async fn authorize(
        self: &Arc<Self>,
        asker: Asker,
        intent: &Intent,
        fingerprint: impl FnOnce() -> String,
        record: &Record,
    ) -> Result<Permit, Failure> {
        let evaluator = self.evaluator(asker, main_switch(intent)?, intent).await?;
        let authorization =
            self.authorize_operations(evaluator, intent, fingerprint, record, true).await?;
        Ok(Permit::new(self.clone(), record.clone(), intent, authorization))
    }

    /// Takes a snapshot of all that decides this intent.
    async fn evaluator(
        &self,
        asker: Asker,
        tool_switch: Switch,
        intent: &Intent,
    ) -> Result<Evaluator, Failure> {
        let policy = self.store.setting::<Policy>()?;
        let mut book = self.rulebook.lock().clone();
        let is_outdated = !Arc::ptr_eq(&book.policy, &policy);
        let names_paths = intent.operations.iter().any(|operation| {
            operation.switch().guards_files() || matches!(operation, Operation::Command(_))
        });
        if is_outdated || (names_paths && book.should_follow_links()) {
            let renew =
                move || if is_outdated { Rulebook::new(policy) } else { book }.follow_links();
            book = crate::platform::blocking(move || Ok(renew())).await?;
            *self.rulebook.lock() = book.clone();
        }
        let granted = asker.task.and_then(|task| self.granted.lock().get(&task).cloned());
        Ok(Evaluator { book, granted, protected: self.store.setting()?, asker, tool_switch })
    }
}
