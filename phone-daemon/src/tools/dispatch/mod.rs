//! The steps of a call: find the tool, plan, join a task, pass the gate, run, record.

mod call;

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::time::Duration;

use futures_util::FutureExt;
use huahua_protocol::failure::{APPROVAL_PENDING, NEW_INSTRUCTION, UNAUTHORIZED};
use huahua_protocol::observation::{PAUSED_BY_OWNER, STOPPED_BY_OWNER};
use huahua_protocol::tools::Arguments;
use huahua_protocol::tools::device::TaskStart;
use huahua_protocol::{Failure, Reply, Text, failure, packs, say};
use serde_json::{Map, Value, json};

use super::{Plan, catalog};
use crate::access::Strangers;
use crate::daemon::Daemon;
use crate::gate::policy::{Action, Policy};
use crate::gate::{Asker, Intent, Operation, Permit, Switch};
use crate::journal::{Kind, Record};
use crate::tasks::{Member, Role};
pub(crate) use call::Call;

/// How long a change to files or the memory has to finish or roll back once it is cut off.
const WIND_DOWN: Duration = Duration::from_secs(2);

/// A call on its way through the gate. A route that streams, and so cannot be a tool, has one too.
pub(crate) struct RecordedCall {
    pub(crate) call: Call,
    tool: String,
    record: Record,
}

/// Runs a tool for an authenticated caller. A failure is a reply too.
pub(crate) async fn call(call: Call, name: &str, arguments: Map<String, Value>) -> Reply {
    let _ends = call.ended.clone().drop_guard();
    let recorded = RecordedCall::begin(call, name);
    let Call { daemon, caller, observations, .. } = &recorded.call;
    let outcome =
        caller.client.revoked.run_until_cancelled(catch_panic(recorded.run(arguments))).await;
    let reply = match outcome.unwrap_or_else(|| Err(revoked())) {
        Ok(reply) => {
            recorded.record.finish(reply.refusal.as_ref());
            reply
        }
        Err(failure) => {
            recorded.finish(Some(&failure));
            if [STOPPED_BY_OWNER, PAUSED_BY_OWNER].contains(&failure.code) {
                daemon.screen.refusal(caller, failure).reply(*observations)
            } else {
                failure.into()
            }
        }
    };
    let room = recorded.call.max_text_bytes;
    match &daemon.tasks.take_instructions(caller)[..] {
        [] => reply.within(room),
        events => {
            let events = json!({ "control_events": events }).to_string();
            reply.within(room.saturating_sub(events.len())).and_text(events)
        }
    }
}

impl RecordedCall {
    pub(crate) fn begin(call: Call, tool: &str) -> Self {
        let client = &call.caller.client;
        let record = call.daemon.journal.begin(Kind::Call, (&client.id, &client.name), tool);
        record.set_task(call.daemon.tasks.current(&call.caller));
        Self { call, tool: tool.into(), record }
    }

    /// Refuses a call that could not be recorded, or that comes from an address which the owner
    /// does not accept. Nothing is planned before this.
    pub(crate) async fn check_caller(&self) -> Result<(), Failure> {
        let Call { daemon, caller, .. } = &self.call;
        daemon.store.require_room()?;
        daemon.addresses.require_approved(caller).await
    }

    /// Puts the call in its task and takes it through the gate. A change is in the journal when
    /// this returns. `arguments` tell a repeated call from another with the same intent.
    pub(crate) async fn authorize(
        &self,
        mut intent: Intent,
        role: Role,
        arguments: Value,
    ) -> Result<(Permit, Option<Member>), Failure> {
        let Call { daemon, caller, .. } = &self.call;
        self.record.set_summary(intent.summary.clone());
        self.record.set_note(&intent.note);
        let name = match &role {
            Role::Outside => {
                self.record.set_task(None);
                return Ok((self.pass_gate(&intent, None, arguments).await?, None));
            }
            Role::Starts(name) => Some(name.as_str()),
            Role::Joins => None,
        };
        let member = daemon.tasks.admit(caller, name, || self.can_name_task())?;
        self.record.set_task(Some(member.task));
        if member.resumes {
            intent.operations.push(Operation::Resume);
            let warning = say!(
                "You stopped this client. Allowing this lets it work again.",
                "你停止过这个客户端。允许后它可以恢复工作。"
            );
            intent.detail = Text::lines([warning, intent.detail]);
        }
        let permit = tokio::select! {
            biased;
            failure = member.interruption(false) => Err(failure),
            permit = self.pass_gate(&intent, Some(member.task), arguments) => permit,
        };
        match permit.and_then(|permit| member.proceed().map(|()| permit)) {
            Ok(permit) => Ok((permit, Some(member))),
            Err(failure) => {
                if (name.is_some() || member.resumes) && failure.code != APPROVAL_PENDING {
                    member.refuse_start();
                }
                Err(failure)
            }
        }
    }

    /// Only the first outcome counts.
    pub(crate) fn finish(&self, failure: Option<&Failure>) {
        // A call that is refused before it has a plan has no summary, so the refusal stands in for
        // one. Not so for bad arguments, whose refusal may quote them.
        let stands_in = |failure: &&Failure| failure.code != failure::INVALID_ARGUMENTS;
        if let Some(failure) = failure.filter(stands_in).filter(|_| !self.record.has_summary()) {
            self.record.set_summary(failure.text());
        }
        self.record.finish(failure.map(|failure| &failure.code));
    }

    async fn run(&self, arguments: Map<String, Value>) -> Result<Reply, Failure> {
        let call = &self.call;
        self.check_caller().await?;
        let tool = catalog::by_name(&call.daemon, &self.tool)?;
        call.require_grant(&self.tool, &tool.listing.pack)?;
        call.daemon.packs.note_use(&call.caller.client, &call.profile);
        let Plan { intent, role, run } = tool.plan(call.clone(), arguments.clone()).await?;

        let has = |kind: fn(&Operation) -> bool| intent.operations.iter().any(kind);
        // The screen checks for a pause before each input, and the shell suspends its commands.
        let waits_out_a_pause =
            has(|op| matches!(op, Operation::Screen { .. } | Operation::Command(_)));
        let winds_down = intent.changes_anything()
            && !has(|op| !matches!(op, Operation::File { .. } | Operation::Use { .. }));

        let (permit, member) = self.authorize(intent, role, arguments.into()).await?;
        let mut work = pin!(run(permit));
        let Some(member) = member else { return work.await };
        let failure = tokio::select! {
            biased;
            failure = member.interruption(!waits_out_a_pause) => failure,
            reply = &mut work => return reply,
        };
        call.ended.cancel();
        // Such a change is made whole or not at all, so one that got through is reported as done.
        if winds_down && let Ok(Ok(reply)) = tokio::time::timeout(WIND_DOWN, work).await {
            return Ok(reply);
        }
        Err(failure)
    }

    async fn pass_gate(
        &self,
        intent: &Intent,
        task: Option<i64>,
        mut arguments: Value,
    ) -> Result<Permit, Failure> {
        let Call { daemon, caller, .. } = &self.call;
        self.refuse_change_before_instructions(intent)?;
        let fingerprint = move || {
            arguments.sort_all_objects();
            arguments.to_string()
        };
        Strangers::make_way(&daemon.gate.approvals, &intent.operations);
        let asker = Asker { task, ..asker(&self.call, &self.tool) };
        let permit = daemon.gate.authorize(asker, intent, fingerprint, &self.record).await;
        if permit.as_ref().map_or(true, Permit::was_approved_by_owner) {
            // The owner may have taken the pack away, or steered, while the prompt was up.
            let client = daemon.clients.by_id(&caller.client.id).map_err(|_| revoked())?;
            catalog::require_grant_by_name(daemon, &client, &self.tool)?;
        }
        let permit = permit?;
        self.refuse_change_before_instructions(intent)?;
        if intent.changes_anything() {
            self.record.enter()?;
        }
        Ok(permit)
    }

    fn refuse_change_before_instructions(&self, intent: &Intent) -> Result<(), Failure> {
        if !intent.changes_anything() {
            return Ok(());
        }
        let instructions = self.call.daemon.tasks.take_instructions(&self.call.caller);
        let texts: Vec<_> = instructions.into_iter().filter_map(|event| event.text).collect();
        if texts.is_empty() {
            return Ok(());
        }
        let detail = format!(
            "Nothing was changed, because the owner has a new instruction. Follow it: {}",
            texts.join("\n")
        );
        Err(Failure::new(NEW_INSTRUCTION, detail))
    }

    fn can_name_task(&self) -> bool {
        let policy = self.call.setting::<Policy>();
        self.call.require_grant(TaskStart::NAME, packs::DEVICE).is_ok()
            && policy.is_ok_and(|policy| policy.switch(Switch::UiControl) != Action::Deny)
    }
}

/// Who asks, in the task that the caller has now.
pub(crate) fn asker(call: &Call, tool: &str) -> Asker {
    let (Daemon { tasks, files, .. }, client) = (&*call.daemon, &call.caller.client);
    Asker {
        client_id: client.id.clone(),
        client: client.name.clone(),
        tool: tool.into(),
        task: tasks.current(&call.caller),
        root: files.first_root(),
    }
}

pub(crate) fn revoked() -> Failure {
    Failure::new(UNAUTHORIZED, "The owner has revoked this client. Tell the user.")
}

/// Turns a panic into a failure, so that the caller gets an answer and the log gets its row.
async fn catch_panic(work: impl Future<Output = Result<Reply, Failure>>) -> Result<Reply, Failure> {
    let outcome = AssertUnwindSafe(work).catch_unwind().await;
    outcome.unwrap_or_else(|_| Err(Failure::internal("the tool crashed, and may be half done")))
}

#[cfg(test)]
mod tests {
    use huahua_protocol::failure::INTERNAL;

    #[tokio::test]
    async fn a_panic_becomes_a_failure() {
        let outcome = super::catch_panic(async { panic!("a fault in a tool") }).await;
        assert_eq!(outcome.unwrap_err().code, INTERNAL);
    }
}
