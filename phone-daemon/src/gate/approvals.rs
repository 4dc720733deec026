//! The one queue of questions for the owner.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use huahua_protocol::failure::{LIMIT_EXCEEDED, NOT_FOUND, PROMPT_SHOWING};
use huahua_protocol::{Failure, now_ms, secret};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::{OwnedRwLockReadGuard, RwLock, watch};

use super::policy::Habit;
use crate::changes::{Changes, Topic};

const MAX_PROMPTS: usize = 32;
const MAX_PROMPTS_PER_CLIENT: usize = 8;
/// How long an answer waits for its call to be repeated.
const ANSWER_KEPT: Duration = Duration::from_secs(120);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Question {
    /// `pairing`, `screen`, `token` or `call`.
    pub(crate) kind: String,
    pub(crate) client_id: String,
    pub(crate) client: String,
    pub(crate) tool: String,
    pub(crate) summary: String,
    pub(crate) detail: String,
    /// A pairing's short code.
    pub(crate) code: Option<String>,
    /// Equal for a repeated call, which then joins the prompt that is already up.
    #[serde(skip)]
    pub(crate) key: String,
    #[serde(skip)]
    pub(crate) habits: Vec<Habit>,
}

/// A question that is up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Prompt {
    pub(crate) id: String,
    #[serde(flatten)]
    pub(crate) question: Question,
    /// What "always" would remember. Empty when the question can only be answered once.
    pub(crate) remembers: Vec<String>,
    pub(crate) created_at_ms: i64,
    pub(crate) expires_at_ms: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Allowed,
    Denied,
    Unanswered,
}

pub(crate) struct Approvals {
    queue: Mutex<Queue>,
    /// Read while input is on its way and written to raise a prompt, so that the two never cross.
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

    /// Raises the question, or joins it, and waits. The prompt stays up if the caller leaves.
    pub(crate) async fn ask(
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
            if answer != Some(Answer::Allowed) {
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
            let detail = format!("No prompt {id:?} is waiting: it was answered or has run out.");
            Failure::new(NOT_FOUND, detail)
        })
    }

    /// Takes down the prompts that `which` picks.
    pub(crate) fn settle(&self, answer: Answer, which: impl Fn(&Prompt) -> bool) {
        let mut queue = self.queue.lock();
        let settled: Vec<_> = queue.showing.extract_if(.., |(prompt, _)| which(prompt)).collect();
        for (prompt, waiters) in settled {
            queue.kept.insert(prompt.question.key, (answer, Instant::now()));
            waiters.send_replace(Some(answer));
            self.changes.announce(Topic::APPROVALS);
        }
    }

    /// Fails if a prompt is showing; otherwise keeps any from showing until it is dropped.
    pub(super) async fn hold_back(&self) -> Result<OwnedRwLockReadGuard<()>, Failure> {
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

    pub(super) fn unused<'a>(&'a self, key: &'a str) -> Unused<'a> {
        Unused(Some((self, key)))
    }

    /// Drops the answer that waits for a call. The key is costly, and seldom needed.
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
            remembers: question.habits.iter().map(Habit::to_string).collect(),
            created_at_ms: now_ms(),
            expires_at_ms: lifetime.map(|time| now_ms().saturating_add(time.as_millis() as i64)),
        };
        let (waiters, waiting) = watch::channel(None);
        if let Some(lifetime) = lifetime {
            let (approvals, id, mut settled) = (self.clone(), prompt.id.clone(), waiting.clone());
            tokio::spawn(async move {
                if tokio::time::timeout(lifetime, settled.changed()).await.is_err() {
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

/// An approval that its call could not use yet. Unless it is spent, a repeat of the call gets it.
pub(super) struct Unused<'a>(Option<(&'a Approvals, &'a str)>);

impl Unused<'_> {
    pub(super) fn spend(mut self) {
        self.0 = None;
    }
}

impl Drop for Unused<'_> {
    fn drop(&mut self) {
        if let Some((approvals, key)) = self.0 {
            // A later answer to the same question counts for more.
            let kept = &mut approvals.queue.lock().kept;
            kept.entry(key.to_owned()).or_insert((Answer::Allowed, Instant::now()));
        }
    }
}
