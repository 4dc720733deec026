//! The one queue of questions for the owner.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::failure::{LIMIT_EXCEEDED, NOT_FOUND, PROMPT_SHOWING};
use huahua_protocol::{Failure, now_ms, say, secret};
use parking_lot::Mutex;
use tokio::sync::{OwnedRwLockReadGuard, RwLock, watch};
use tokio::time::{Instant, timeout_at};

use super::prompt::{Decision, Prompt, Question};
use crate::changes::{Changes, Topic};

const MAX_PROMPTS: usize = 32;
const MAX_PROMPTS_PER_CLIENT: usize = 8;
/// How long an answer waits for its call to be repeated.
const ANSWER_KEPT: Duration = Duration::from_secs(120);

/// How a prompt ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Given(Decision),
    /// It ran out.
    Unanswered,
    /// Its task ended, or its client lost the tool.
    Withdrawn,
}

impl Answer {
    pub(crate) fn is_yes(self) -> bool {
        matches!(self, Self::Given(decision) if decision.allows())
    }
}

pub(crate) struct Approvals {
    queue: Mutex<Queue>,
    /// Input holds the read lock until it has landed, and raising a prompt takes the write lock. So
    /// no input can hit a prompt that appears under it.
    input: Arc<RwLock<()>>,
    changes: Changes,
}

#[derive(Default)]
struct Queue {
    showing: Vec<(Prompt, watch::Sender<Option<Answer>>)>,
    /// Answers that no call has collected yet, by question key.
    kept: HashMap<String, (Answer, Instant)>,
}

impl Approvals {
    pub(super) fn new(changes: Changes) -> Arc<Self> {
        Arc::new(Self { queue: Mutex::default(), input: Arc::default(), changes })
    }

    /// Raises the question, or joins it, and waits for the answer.
    ///
    /// Returns `None` at the deadline, and leaves the prompt up for a repeat of the call. If the
    /// last caller leaves before then, the prompt goes with it.
    pub(crate) async fn ask(
        self: &Arc<Self>,
        question: &Question,
        lifetime: Option<Duration>,
        deadline: Option<Instant>,
    ) -> Result<Option<Answer>, Failure> {
        let mut caller = WaitingCaller(Some((self, &question.key)));
        let answer = until(deadline, self.wait_for_answer(question, lifetime)).await;
        caller.0 = None;
        answer.transpose()
    }

    async fn wait_for_answer(
        self: &Arc<Self>,
        question: &Question,
        lifetime: Option<Duration>,
    ) -> Result<Answer, Failure> {
        loop {
            if let Some(answer) = self.collect(&question.key) {
                return Ok(answer);
            }
            let Some(mut waiting) = self.raise(question, lifetime).await? else { continue };
            let answer = waiting.wait_for(Option::is_some).await.ok().and_then(|answer| *answer);
            // One approval runs one call: of two that joined, the slower has to ask again.
            if !answer.is_some_and(Answer::is_yes) {
                self.collect(&question.key);
                return Ok(answer.unwrap_or(Answer::Unanswered));
            }
        }
    }

    pub(crate) fn showing(&self) -> Vec<Prompt> {
        self.queue.lock().showing.iter().map(|(prompt, _)| prompt.clone()).collect()
    }

    pub(super) fn find(&self, id: &str) -> Result<Prompt, Failure> {
        self.showing().into_iter().find(|prompt| prompt.id == id).ok_or_else(|| {
            let detail = say!(
                "No prompt {id:?} is waiting: it was answered or has run out.",
                "这个请求已经回答过或已过期。"
            );
            Failure::new(NOT_FOUND, detail)
        })
    }

    /// Takes down the prompts that `which` picks.
    pub(crate) fn settle(&self, answer: Answer, which: impl Fn(&Prompt) -> bool) {
        let mut queue = self.queue.lock();
        let settled: Vec<_> = queue.showing.extract_if(.., |(prompt, _)| which(prompt)).collect();
        for (prompt, waiters) in settled {
            if answer != Answer::Withdrawn {
                queue.kept.insert(prompt.question.key, (answer, Instant::now()));
            }
            waiters.send_replace(Some(answer));
            self.changes.announce(Topic::APPROVALS);
        }
    }

    /// Fails if a prompt is showing; otherwise keeps any from showing until it is dropped.
    pub(super) async fn block_prompts(&self) -> Result<OwnedRwLockReadGuard<()>, Failure> {
        let guard = self.input.clone().read_owned().await;
        if self.queue.lock().showing.is_empty() {
            return Ok(guard);
        }
        let detail = "The owner has a prompt to answer, and no input or command runs meanwhile. \
                      Nothing was done. Try again after they have answered.";
        Err(Failure::new(PROMPT_SHOWING, detail))
    }

    pub(super) async fn all_answered(&self) {
        let mut watcher = self.changes.watch();
        while !self.queue.lock().showing.is_empty() {
            watcher.changed(Topic::APPROVALS).await;
        }
    }

    pub(super) fn unused<'a>(&'a self, key: &'a str, answer: Answer) -> UnusedApproval<'a> {
        UnusedApproval(Some((self, key, answer)))
    }

    /// Drops the uncollected answer with this key. The key is computed only if there is any answer.
    pub(super) fn discard_answer(&self, key: impl FnOnce() -> String) {
        if !self.queue.lock().kept.is_empty() {
            self.collect(&key());
        }
    }

    fn collect(&self, key: &str) -> Option<Answer> {
        let mut queue = self.queue.lock();
        queue.kept.retain(|_, (_, at)| at.elapsed() < ANSWER_KEPT);
        queue.kept.remove(key).map(|(answer, _)| answer)
    }

    /// `None` if the question has been answered in the meantime.
    async fn raise(
        self: &Arc<Self>,
        question: &Question,
        lifetime: Option<Duration>,
    ) -> Result<Option<watch::Receiver<Option<Answer>>>, Failure> {
        let _no_input = self.input.write().await;
        let Queue { showing, kept } = &mut *self.queue.lock();
        if kept.contains_key(&question.key) {
            return Ok(None);
        }
        if let Some((_, waiters)) = showing.iter().find(|(up, _)| up.question.key == question.key) {
            return Ok(Some(waiters.subscribe()));
        }
        let own = showing.iter().filter(|(up, _)| up.question.client_id == question.client_id);
        if showing.len() >= MAX_PROMPTS || own.count() >= MAX_PROMPTS_PER_CLIENT {
            let detail = "Too many prompts are waiting. Let the owner answer them, then try again.";
            return Err(Failure::new(LIMIT_EXCEEDED, detail));
        }
        let prompt = Prompt {
            id: secret::id(),
            question: question.clone(),
            created_at_ms: now_ms(),
            expires_at_ms: lifetime.map(|time| now_ms().saturating_add(time.as_millis() as i64)),
        };
        let (waiters, waiting) = watch::channel(None);
        if let Some(lifetime) = lifetime {
            // The timer watches the queue. Subscribing to the answer would count it as a caller.
            let (approvals, id, mut queue) =
                (self.clone(), prompt.id.clone(), self.changes.watch());
            tokio::spawn(async move {
                let settled = async {
                    while approvals.queue.lock().showing.iter().any(|(up, _)| up.id == id) {
                        queue.changed(Topic::APPROVALS).await;
                    }
                };
                if tokio::time::timeout(lifetime, settled).await.is_err() {
                    approvals.settle(Answer::Unanswered, |prompt| prompt.id == id);
                }
            });
        }
        tracing::info!("{} waits for the owner: see `huahua-daemon approvals`", question.client);
        showing.push((prompt, waiters));
        self.changes.announce(Topic::APPROVALS);
        Ok(Some(waiting))
    }
}

/// `None` if the deadline comes first.
pub(super) async fn until<T>(
    deadline: Option<Instant>,
    work: impl Future<Output = T>,
) -> Option<T> {
    match deadline {
        Some(deadline) => timeout_at(deadline, work).await.ok(),
        None => Some(work.await),
    }
}

/// A caller that waits for the question with this key. Dropped while it is set, it withdraws the
/// prompt unless another caller waits too.
struct WaitingCaller<'a>(Option<(&'a Approvals, &'a str)>);

impl Drop for WaitingCaller<'_> {
    fn drop(&mut self) {
        if let Some((approvals, key)) = self.0 {
            let showing = &mut approvals.queue.lock().showing;
            showing.retain(|(up, callers)| up.question.key != key || callers.receiver_count() > 0);
            approvals.changes.announce(Topic::APPROVALS);
        }
    }
}

/// An approval that its call could not use yet. Unless it is spent, a repeat of the call gets it.
pub(super) struct UnusedApproval<'a>(Option<(&'a Approvals, &'a str, Answer)>);

impl UnusedApproval<'_> {
    pub(super) fn spend(mut self) {
        self.0 = None;
    }
}

impl Drop for UnusedApproval<'_> {
    fn drop(&mut self) {
        if let Some((approvals, key, answer)) = self.0 {
            // A newer answer to the same question is not overwritten.
            let kept = &mut approvals.queue.lock().kept;
            kept.entry(key.to_owned()).or_insert((answer, Instant::now()));
        }
    }
}
