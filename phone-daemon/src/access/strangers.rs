//! A caller without a credential asks the owner for one.
//!
//! Anyone on the network can do so, and no agent gives input while a prompt is up. So there is one
//! such prompt at a time, it is brief, and it is taken down when a known client wants to act. After
//! each one that is not approved, requests are refused for a longer time.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use huahua_protocol::failure::{APPROVAL_TIMEOUT, DENIED_BY_OWNER, LIMIT_EXCEEDED};
use huahua_protocol::tools::Arguments;
use huahua_protocol::tools::system::GetToken;
use huahua_protocol::{Failure, packs, say, secret};
use tokio::sync::Mutex;

use super::Clients;
use super::clients::plain_name;
use crate::gate::{Answer, Approvals, Operation, PromptKind, Question};
use crate::journal::{Journal, Kind};

/// Shorter than clients wait for a call. No later call can join the prompt, since that call could come
/// from someone else and take the token.
const PROMPT_LIFETIME: Duration = Duration::from_secs(50);
const FIRST_COOLDOWN: Duration = Duration::from_secs(60);
const LONGEST_COOLDOWN: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) struct Strangers {
    journal: Journal,
    clients: Arc<Clients>,
    approvals: Arc<Approvals>,
    /// Locked for as long as a prompt is up.
    cooldown: Mutex<Option<Cooldown>>,
}

#[derive(Clone, Copy)]
struct Cooldown {
    since: Instant,
    length: Duration,
}

impl Cooldown {
    fn after(former: Option<Self>) -> Self {
        let length =
            former.map_or(FIRST_COOLDOWN, |former| (former.length * 4).min(LONGEST_COOLDOWN));
        Self { since: Instant::now(), length }
    }

    fn left(self) -> Option<Duration> {
        self.length.checked_sub(self.since.elapsed())
    }
}

impl Strangers {
    pub(crate) fn new(journal: Journal, clients: Arc<Clients>, approvals: Arc<Approvals>) -> Self {
        Self { journal, clients, approvals, cooldown: Mutex::default() }
    }

    /// Takes down a stranger's prompt if it would hold up these operations of a real client.
    pub(crate) fn make_way(approvals: &Approvals, operations: &[Operation]) {
        if operations.iter().any(Operation::can_press_buttons) {
            approvals
                .settle(Answer::Unanswered, |prompt| prompt.question.kind == PromptKind::Token);
        }
    }

    /// Asks the owner, and returns the id and the token of a new client with these packs.
    pub(crate) async fn ask(
        &self,
        name: &str,
        peer: IpAddr,
        packs: &[String],
    ) -> Result<(String, String), Failure> {
        let mut cooldown = self.cooldown.try_lock().map_err(|_| too_often(PROMPT_LIFETIME))?;
        if let Some(left) = cooldown.and_then(Cooldown::left) {
            return Err(too_often(left));
        }
        // Set first, so that it also holds for a caller who leaves before the answer.
        let next = Cooldown::after(*cooldown);
        *cooldown = Some(next);

        let question = Question {
            kind: PromptKind::Token,
            client_id: format!("stranger {peer}"),
            client: format!("{} ({peer})", plain_name(name)),
            tool: GetToken::NAME.into(),
            summary: say!(
                "Get a token, for: {packs}",
                "获取令牌，可使用：{packs}",
                packs = packs::titles(packs)
            ),
            detail: say!(
                "Approve only if you have just asked for a token from that address. The caller \
                 chose its own name. The token lasts until you revoke it.",
                "只有你刚从这个地址申请了令牌时才允许。名字是对方自己填写的。令牌在你撤销之前一直有效。"
            ),
            key: format!("token {}", secret::token()),
            ..Question::default()
        };
        let record = self.journal.begin(Kind::Access, ("", &question.client), GetToken::NAME);
        let record = record.about(question.summary.clone());
        let created = match self.approvals.ask(&question, Some(PROMPT_LIFETIME), None).await {
            Ok(Some(answer)) if answer.is_yes() => self.clients.add(name, packs),
            Ok(Some(Answer::Given(_))) => Err(Failure::new(DENIED_BY_OWNER, "The owner said no.")),
            Ok(_) => Err(Failure::new(
                APPROVAL_TIMEOUT,
                "The owner did not answer, or the phone was in use. Ask the user to look at the \
                 phone, then call again.",
            )),
            Err(failure) => Err(failure),
        };
        *cooldown = created.is_err().then(|| Cooldown { since: Instant::now(), ..next });
        record.finish(created.as_ref().err().map(|failure| &failure.code));
        created
    }
}

fn too_often(wait: Duration) -> Failure {
    let detail = format!(
        "The owner was asked for a token a short while ago. Try again in {} s, or ask them to run \
         `huahua-daemon clients add NAME`.",
        wait.as_secs() + 1
    );
    Failure::new(LIMIT_EXCEEDED, detail)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_refusal_lengthens_the_cooldown_up_to_a_day() {
        let cooldowns = std::iter::successors(Some(Cooldown::after(None)), |&former| {
            Some(Cooldown::after(Some(former)))
        });
        let minutes: Vec<_> =
            cooldowns.take(8).map(|cooldown| cooldown.length.as_secs() / 60).collect();
        assert_eq!(minutes, [1, 4, 16, 64, 256, 1024, 1440, 1440]);
    }
}
