//! `device_wait`: for a text, or for the owner to do a step that the agent may not.

use std::time::Duration;

use huahua_protocol::tools::Arguments;
use huahua_protocol::tools::shortcuts;
use huahua_protocol::{Failure, say};

use crate::gate::{PromptKind, Question};
use crate::screen::{Condition, Selector, Wait};
use crate::text::shortened;
use crate::tools::device::{looking, reply, waiting};
use crate::tools::{Call, Plan};

const INTERVAL: Duration = Duration::from_millis(400);
const MAX_REQUEST_CHARS: usize = 300;

pub(super) async fn wait(call: Call, args: shortcuts::Wait) -> Result<Plan, Failure> {
    let selector = Selector::new([args.text, None, None], None).ok();
    let disappear = args.gone.unwrap_or_default();
    let condition = selector.map(|selector| Condition { selector, disappear });
    let timeout = Duration::from_secs(args.timeout_seconds);
    match (args.ask_owner.filter(|request| !request.trim().is_empty()), condition) {
        (Some(request), condition) => hand_off(call, &request, condition, timeout),
        (None, Some(condition)) => waiting(call, Wait { condition, timeout, interval: INTERVAL }),
        (None, None) => {
            Err(Failure::invalid("Give `text`, or `ask_owner` with what the owner is to do."))
        }
    }
}

fn hand_off(
    call: Call,
    request: &str,
    condition: Option<Condition>,
    timeout: Duration,
) -> Result<Plan, Failure> {
    let summary = say!("Waits for you to do a step on the phone", "正在等你在手机上完成一步操作");
    let note = shortened(request, MAX_REQUEST_CHARS);
    Plan::new(looking(summary.clone()).with_note(&note), async move |permit| {
        let (daemon, client) = (call.daemon(&permit), &call.caller.client);
        let task = daemon.tasks.current(&call.caller);
        let question = Question {
            kind: PromptKind::Handoff,
            client_id: client.id.clone(),
            client: client.name.clone(),
            tool: shortcuts::Wait::NAME.into(),
            reason: say!(
                "Do it in the app itself. Never tell the agent a password.",
                "请直接在应用里操作，不要把密码告诉智能体。"
            ),
            key: format!("handoff {task:?} {note}"),
            task,
            summary,
            note,
            ..Question::default()
        };
        let done = daemon.gate.ask(&question);
        let report = daemon.screen.wait_for_owner(&call.caller, &permit, condition, timeout, done);
        Ok(reply(&call, report.await))
    })
}
