//! Carries a tool call to the phone. A read is tried again; an action never is.

use std::time::Duration;

use huahua_protocol::failure::{TIMEOUT, UNAUTHORIZED};
use huahua_protocol::observation::OUTCOME_UNKNOWN;
use huahua_protocol::reply::Progress;
use huahua_protocol::tools::device::{self, WaitReady};
use huahua_protocol::tools::{self, Arguments, Nature};
use huahua_protocol::{Failure, Reply, packs, wire};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use super::finder::ASK_AGAIN_AFTER;
use super::{Link, SHORTEST_PAUSE, Session, Status};
use crate::phone::{Fault, unreachable};

/// How long a call waits for a connection that is being made.
const GRACE: Duration = Duration::from_secs(3);
/// While a call hears nothing, the phone is checked on this often.
const CHECK_INTERVAL: Duration = Duration::from_secs(2);

/// Takes a call's progress. Only the latest is kept.
pub(crate) type Reporter = watch::Sender<Option<Progress>>;

impl Link {
    pub(crate) async fn call(&self, call: &wire::Call, progress: &Reporter) -> Reply {
        if call.tool == WaitReady::NAME {
            return self.wait_ready(call, progress).await.unwrap_or_else(Reply::from);
        }
        let send = async |session: Session| {
            let report = |now| drop(progress.send_replace(Some(now)));
            session.phone.call(&session.token, call, report).await
        };
        if call.tool == device::Status::NAME {
            return self.describe(progress, send).await;
        }
        let listed = self.tools().tools.iter().find(|tool| tool.name == call.tool).cloned();
        let nature = listed.as_ref().map_or(Nature::Alters, |tool| tool.nature);
        let on_screen = listed.is_some_and(|tool| tool.pack.starts_with(packs::DEVICE));
        match self.perform(nature, progress, send).await {
            Err(Failure { code, detail, .. }) if code == OUTCOME_UNKNOWN => {
                let mut report = json!({ "outcome": "unknown", "code": code, "detail": detail });
                if on_screen {
                    report["next_action"] = json!(device::Observe::NAME);
                }
                Reply::json(&report).failed(code)
            }
            answer => answer.unwrap_or_else(Reply::from),
        }
    }

    /// Does the work in a session, and once more in a checked one if that cannot do it twice.
    pub(crate) async fn perform<T, F: Future<Output = Result<T, Fault>>>(
        &self,
        nature: Nature,
        progress: &Reporter,
        work: impl Fn(Session) -> F,
    ) -> Result<T, Failure> {
        let mut failed_at = None;
        loop {
            let session = self.session(failed_at).await?;
            let failure = match self.attempt(session, progress, &work).await {
                Ok(done) => return Ok(done),
                Err(Fault::Lost(cause)) if nature != Nature::Reads => return Err(unknown(&cause)),
                Err(Fault::Lost(failure)) if failure.code == TIMEOUT => return Err(failure),
                Err(Fault::Refused(failure)) if failure.code != UNAUTHORIZED => {
                    return Err(failure);
                }
                Err(fault) => fault.into(),
            };
            if failed_at.replace(Instant::now()).is_some() {
                return Err(failure);
            }
        }
    }

    /// The state as this end knows it, once the first attempt is over.
    pub(crate) async fn report(&self) -> Value {
        self.first_attempt().await.report(&self.device_id)
    }

    /// Asks the phone for its state, or else says why it cannot be asked.
    async fn describe<F: Future<Output = Result<Reply, Fault>>>(
        &self,
        progress: &Reporter,
        ask: impl Fn(Session) -> F,
    ) -> Reply {
        let mut status = self.first_attempt().await;
        if let Status::Connected(..) = status {
            let asked = timeout(GRACE * 2, self.perform(Nature::Reads, progress, ask)).await;
            let failure = match asked {
                Ok(Ok(reply)) => return reply,
                Ok(Err(failure)) => failure,
                Err(_) => unreachable("it does not answer"),
            };
            status = match self.status.borrow().clone() {
                Status::Connected(..) => Status::Reconnecting(failure),
                status => status,
            };
        }
        self.hurry.notify_one();
        Reply::json(&status.report(&self.device_id))
    }

    /// Waits here for the connection, and then on the phone for what only the phone can tell.
    async fn wait_ready(&self, call: &wire::Call, progress: &Reporter) -> Result<Reply, Failure> {
        let WaitReady { timeout_seconds } =
            tools::parse(&WaitReady::listing(), call.arguments.clone())?;
        let deadline = Instant::now() + Duration::from_secs(timeout_seconds);
        let left = || deadline.saturating_duration_since(Instant::now());
        let settled = |status: &Status| match status {
            Status::Connected(session, health) => {
                !session.has_lapsed() && health.obstacle().is_none()
            }
            status => matches!(status, Status::Unpaired(_)),
        };
        let ask = async |session: Session| {
            let mut call = call.clone();
            call.arguments.insert("timeout_seconds".into(), left().as_secs().into());
            session.phone.call(&session.token, &call, drop).await
        };
        loop {
            self.hurry.notify_one();
            let status = self.until(left().min(ASK_AGAIN_AFTER), settled).await;
            let report = Reply::json(&status.report(&self.device_id));
            match status.obstacle() {
                Some(failure) if settled(&status) || left().is_zero() => {
                    return Ok(report.failed(failure.code));
                }
                Some(Failure { detail: message, .. }) => {
                    progress.send_replace(Some(Progress { message, fraction: None }));
                }
                None => match self.perform(Nature::Reads, progress, ask).await {
                    Ok(reply) => return Ok(if reply.is_error { reply } else { report }),
                    Err(failure) if left().is_zero() => return Err(failure),
                    Err(_) => sleep(SHORTEST_PAUSE).await,
                },
            }
        }
    }

    async fn attempt<T, F: Future<Output = Result<T, Fault>>>(
        &self,
        session: Session,
        progress: &Reporter,
        work: impl Fn(Session) -> F,
    ) -> Result<T, Fault> {
        let lost = session.lost.clone();
        let answer = tokio::select! {
            biased;
            answer = work(session) => answer,
            () = lost.cancelled() => Err(Fault::Lost(unreachable("it stopped answering"))),
            failure = self.silence(progress) => Err(Fault::Lost(failure)),
        };
        answer.inspect_err(|_| self.hurry.notify_one())
    }

    /// Ends when a call has made no progress for too long.
    async fn silence(&self, progress: &Reporter) -> Failure {
        let (limit, mut progress) = (self.host.call_timeout, progress.subscribe());
        let mut heard = Instant::now();
        while heard.elapsed() < limit {
            match timeout(CHECK_INTERVAL.min(limit), progress.changed()).await {
                Ok(_) => heard = Instant::now(),
                Err(_) => self.hurry.notify_one(),
            }
        }
        let detail = format!(
            "The phone was silent for {} s, so the call was cancelled. The user can allow more \
             with --call-timeout.",
            limit.as_secs()
        );
        Failure::new(TIMEOUT, detail)
    }

    /// A session that is fit for use: after a failure, one that has answered a heartbeat since.
    async fn session(&self, failed_at: Option<Instant>) -> Result<Session, Failure> {
        let usable = |status: &Status| {
            let Status::Connected(session, _) = status else { return None };
            let checked = failed_at.is_none_or(|failed_at| session.checked.steady >= failed_at);
            (checked && !session.has_lapsed()).then(|| session.clone())
        };
        if let Some(session) = usable(&self.status.borrow()) {
            return Ok(session);
        }
        self.hurry.notify_one();
        let decided = |status: &Status| {
            matches!(status, Status::AwaitingApproval { .. } | Status::Unpaired(_))
                || usable(status).is_some()
        };
        let status = self.until(GRACE, decided).await;
        let obstacle = status.obstacle().filter(|_| !matches!(status, Status::Connected(..)));
        usable(&status).ok_or_else(|| obstacle.unwrap_or_else(|| unreachable("it does not answer")))
    }

    async fn first_attempt(&self) -> Status {
        self.until(GRACE, |status| !matches!(status, Status::Starting)).await
    }

    /// The status once it passes the test, or as it is when the time is up.
    async fn until(&self, limit: Duration, test: impl Fn(&Status) -> bool) -> Status {
        let _ = timeout(limit, self.status.subscribe().wait_for(test)).await;
        self.status.borrow().clone()
    }
}

fn unknown(cause: &Failure) -> Failure {
    let cause = match cause.code == TIMEOUT {
        true => &cause.detail,
        false => "The connection broke before the answer came.",
    };
    let detail = format!(
        "{cause} The call may or may not have run, and was not sent again. Observe the result \
         before you repeat it."
    );
    Failure::new(OUTCOME_UNKNOWN, detail)
}
