//! Carries a tool call to the phone. A read is tried again; an action never is.

use std::time::Duration;

use huahua_protocol::failure::UNAUTHORIZED;
use huahua_protocol::observation::{OUTCOME_UNKNOWN, State};
use huahua_protocol::tools::device::{self, WaitReady};
use huahua_protocol::tools::{self, Arguments, Nature};
use huahua_protocol::wire::{self, CallLine};
use huahua_protocol::{Failure, Reply, failure};
use serde_json::json;
use tokio::time::timeout;

use super::{Link, Session, Status};
use crate::phone::{Fault, unreachable};

/// How long a call waits for a connection that is being made.
const GRACE: Duration = Duration::from_secs(3);

impl Link {
    pub(crate) async fn call(&self, call: wire::Call) -> Reply {
        let result = match call.tool.as_str() {
            device::Status::NAME => Ok(self.status(&call).await),
            WaitReady::NAME => self.wait_ready(&call).await,
            _ => self.forward(&call).await,
        };
        result.unwrap_or_else(Reply::from)
    }

    async fn status(&self, call: &wire::Call) -> Reply {
        let status = self.until(GRACE, |status| !matches!(status, Status::Starting)).await;
        let Status::Connected(session, _) = &status else { return self.describe(&status) };
        let answer = self.send(session, call).await;
        answer.unwrap_or_else(|fault| self.describe(&Status::Reconnecting(fault.into())))
    }

    async fn wait_ready(&self, call: &wire::Call) -> Result<Reply, Failure> {
        let WaitReady { timeout_seconds } =
            tools::parse(&WaitReady::listing(), call.arguments.clone())?;
        let settled =
            |status: &Status| status.obstacle().is_none() || matches!(status, Status::Unpaired(_));
        let status = self.until(Duration::from_secs(timeout_seconds), settled).await;
        let reply = self.describe(&status);
        Ok(match status.obstacle() {
            Some(failure) => reply.failed(failure.code),
            None => reply,
        })
    }

    async fn forward(&self, call: &wire::Call) -> Result<Reply, Failure> {
        let reads =
            self.tools.borrow().iter().any(|it| it.name == call.tool && it.nature == Nature::Reads);
        let first = self.session(None).await?;
        let second = match self.send(&first, call).await {
            Ok(reply) => return Ok(reply),
            Err(Fault::Refused(failure)) if failure.code != UNAUTHORIZED => return Err(failure),
            Err(Fault::Lost(_)) if !reads => return Ok(outcome_unknown()),
            Err(_) => self.session(Some(&first)).await?,
        };
        match self.send(&second, call).await {
            Err(Fault::Lost(_)) if !reads => Ok(outcome_unknown()),
            answer => Ok(answer?),
        }
    }

    async fn send(&self, session: &Session, call: &wire::Call) -> Result<Reply, Fault> {
        let exchange = async {
            let mut lines = session.phone.call(&session.token, call).await?;
            loop {
                if let CallLine::Reply(reply) = lines.next().await? {
                    lines.finish().await;
                    return Ok(reply);
                }
            }
        };
        let answer = session.lost.run_until_cancelled(exchange).await;
        let answer =
            answer.unwrap_or_else(|| Err(Fault::Lost(unreachable("it stopped answering"))));
        answer.inspect_err(|_| self.doubt.notify_one())
    }

    /// The open session, or after a failure a newer one if that comes in time.
    async fn session(&self, failed: Option<&Session>) -> Result<Session, Failure> {
        let decided = |status: &Status| match status {
            Status::Connected(session, _) => {
                failed.is_none_or(|failed| failed.token != session.token)
            }
            Status::Starting | Status::Reconnecting(_) => false,
            Status::AwaitingApproval { .. } | Status::Unpaired(_) => true,
        };
        match self.until(GRACE, decided).await {
            Status::Connected(session, _) => Ok(session),
            status => Err(status.obstacle().unwrap_or_else(|| unreachable("not connected"))),
        }
    }

    /// The status once it passes the test, or as it is when the time is up.
    async fn until(&self, limit: Duration, test: impl Fn(&Status) -> bool) -> Status {
        let _ = timeout(limit, self.status.subscribe().wait_for(test)).await;
        self.status.borrow().clone()
    }

    fn describe(&self, status: &Status) -> Reply {
        let mut report = json!({ "state": status.state(), "device_id": self.device_id });
        if let Status::AwaitingApproval { code } = status {
            report["pairing_code"] = json!(code);
        }
        if let Some(Failure { code, detail }) = status.obstacle() {
            (report["code"], report["detail"]) = (json!(code), json!(detail));
        }
        Reply::json(&report)
    }
}

impl Status {
    fn state(&self) -> State {
        match self {
            Self::Starting | Self::Reconnecting(_) => State::Reconnecting,
            Self::AwaitingApproval { .. } => State::AwaitingApproval,
            Self::Connected(_, health) => health.state(),
            Self::Unpaired(_) => State::Unpaired,
        }
    }

    /// What keeps the screen from being used.
    fn obstacle(&self) -> Option<Failure> {
        match self {
            Self::Starting => Some(unreachable("still looking for it")),
            Self::Reconnecting(failure) | Self::Unpaired(failure) => Some(failure.clone()),
            Self::AwaitingApproval { code } => Some(Failure::new(
                failure::APPROVAL_PENDING,
                format!(
                    "Ask the user to approve the pairing on the phone if it shows the code {code}, then call device_wait_ready."
                ),
            )),
            Self::Connected(_, health) => health.obstacle(),
        }
    }
}

fn outcome_unknown() -> Reply {
    let detail = "The connection broke before the answer came, so the call may or may not have run. \
                  It was not sent again. Look at the result before you repeat it.";
    let report = json!({ "outcome": "unknown", "code": OUTCOME_UNKNOWN, "detail": detail, "next_action": "device_observe" });
    Reply::json(&report).failed(OUTCOME_UNKNOWN)
}
