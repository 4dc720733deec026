//! The way of a call: find the tool, parse the arguments, state the effects, decide, run, record.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use huahua_protocol::failure::{INVALID_ARGUMENTS, UNAUTHORIZED};
use huahua_protocol::{Failure, Reply};
use serde_json::{Map, Value};

use super::{Call, Plan, catalog};
use crate::access::Strangers;
use crate::gate::{Asker, Intent, Permit};
use crate::store::audit::Record;

/// Runs a tool for an authenticated caller. A failure is a reply too.
pub(crate) async fn call(call: Call, name: &str, arguments: Map<String, Value>) -> Reply {
    let _ends = call.ended.clone().drop_guard();
    let mut record = begin_record(&call, name);
    let work = async {
        let tool = catalog::by_name(&call.daemon, name)?;
        catalog::require_grant(&call.daemon, &call.caller, name, &tool.listing.pack)?;
        call.daemon.packs.note_use(&call.caller.client, &call.profile);
        let Plan { intent, run } = tool.plan(call.clone(), arguments.clone()).await?;
        run(authorize(&call, &intent, arguments.into(), &mut record).await?).await
    };
    let reply = call.ended.run_until_cancelled(contained(work)).await;
    let reply = reply.unwrap_or_else(|| Err(revoked()));
    let reply = reply.inspect_err(|it| explain(&mut record, it)).unwrap_or_else(Reply::from);
    record.finish(reply.refusal.as_ref());
    reply.bounded()
}

/// A call that is refused before it has a plan has no summary, so the refusal stands in for one.
/// Not so for bad arguments, whose refusal may quote them.
pub(crate) fn explain(record: &mut Record, failure: &Failure) {
    if record.entry.summary.is_empty() && failure.code != INVALID_ARGUMENTS {
        record.entry.summary.clone_from(&failure.detail);
    }
}

pub(crate) fn revoked() -> Failure {
    Failure::new(UNAUTHORIZED, "The owner has revoked this client. Tell the user.")
}

/// Turns a panic into a failure, so that the caller gets an answer and the log gets its row.
async fn contained(work: impl Future<Output = Result<Reply, Failure>>) -> Result<Reply, Failure> {
    let outcome = AssertUnwindSafe(work).catch_unwind().await;
    outcome.unwrap_or_else(|_| Err(Failure::internal("the tool crashed, and may be half done")))
}

/// The audit row of a call. A route that streams, and so cannot be a tool, starts here too.
pub(crate) fn begin_record(call: &Call, name: &str) -> Record {
    let client = &call.caller.client;
    Record::begin(&call.daemon.store, "call", (&client.id, &client.name), name)
}

/// Takes a call through the gate, and notes in its record what it was and what decided it.
pub(crate) async fn authorize(
    call: &Call,
    intent: &Intent,
    arguments: Value,
    record: &mut Record,
) -> Result<Permit, Failure> {
    let entry = &mut record.entry;
    entry.summary.clone_from(&intent.summary);
    let asker = Asker {
        client_id: entry.client_id.clone(),
        client: entry.client.clone(),
        tool: entry.name.clone(),
    };
    let fingerprint = move || {
        let mut arguments = arguments;
        arguments.sort_all_objects();
        arguments.to_string()
    };
    Strangers::make_way(&call.daemon.gate.approvals, &intent.effects);
    call.daemon.gate.authorize(asker, intent, fingerprint, &mut entry.decision).await
}

#[cfg(test)]
mod tests {
    use huahua_protocol::failure::INTERNAL;

    #[tokio::test]
    async fn a_panic_becomes_a_failure() {
        let outcome = super::contained(async { panic!("a fault in a tool") }).await;
        assert_eq!(outcome.unwrap_err().code, INTERNAL);
    }
}
