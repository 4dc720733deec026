//! Requests to a phone at one address.

use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::card::Card;
use huahua_protocol::keys::{Claim, Purpose};
use huahua_protocol::{Failure, wire};
use reqwest::{Client, RequestBuilder, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::pin::Pin;
use crate::state::{Identity, host_name};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
/// The phone closes a connection that is idle for 30 s. Never racing that keeps an action from
/// being sent into a closing one.
const IDLE_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_LINE_BYTES: usize = 64 * 1024 * 1024;

#[derive(Clone)]
pub(crate) struct Phone {
    pub(crate) endpoint: String,
    device_key: String,
    client: Client,
    pin: Arc<Pin>,
}

#[derive(Debug)]
pub(crate) enum Fault {
    /// The phone answered no, and did nothing.
    Refused(Failure),
    /// The request never left.
    NotSent(Failure),
    /// The request may have arrived, but its answer did not.
    Lost(Failure),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        let (Fault::Refused(failure) | Fault::NotSent(failure) | Fault::Lost(failure)) = fault;
        failure
    }
}

impl Phone {
    pub(crate) fn at(endpoint: &str, device_key: &str) -> Result<Self, Failure> {
        let pin = Pin::new(device_key);
        let client = Client::builder()
            .tls_backend_preconfigured(pin.client_config().map_err(Failure::internal)?)
            .https_only(true)
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(IDLE_TIMEOUT)
            .build()
            .map_err(Failure::internal)?;
        Ok(Self {
            endpoint: endpoint.trim_end_matches('/').into(),
            device_key: device_key.into(),
            client,
            pin,
        })
    }

    pub(crate) async fn pair(
        &self,
        identity: &Identity,
        card: &Card,
    ) -> Result<wire::Pairing, Fault> {
        let request = wire::PairingRequest {
            connection_id: card.connection_id.clone(),
            token: card.token.clone(),
            host_id: identity.host_id.clone(),
            host_name: host_name(),
            host_key: identity.key.public_key(),
            signature: self.sign(identity, Purpose::Pairing, &card.connection_id),
        };
        let request = self.post(wire::PAIRING, &request);
        self.json(request.timeout(wire::PAIRING_POLL + REQUEST_TIMEOUT)).await
    }

    pub(crate) async fn sign_in(
        &self,
        identity: &Identity,
        instance: &str,
    ) -> Result<wire::Session, Fault> {
        let host_id = identity.host_id.clone();
        let request =
            self.post(wire::CHALLENGES, &wire::ChallengeRequest { host_id: host_id.clone() });
        let wire::Challenge { challenge } = self.json(request.timeout(REQUEST_TIMEOUT)).await?;
        let signature = self.sign(identity, Purpose::Session, &challenge);
        let request =
            wire::SessionRequest { host_id, instance: instance.into(), challenge, signature };
        self.json(self.post(wire::SESSIONS, &request).timeout(REQUEST_TIMEOUT)).await
    }

    pub(crate) async fn heartbeat(&self, token: &str) -> Result<wire::Health, Fault> {
        self.json(self.post(wire::HEARTBEAT, &()).bearer_auth(token).timeout(REQUEST_TIMEOUT)).await
    }

    pub(crate) async fn tools(&self, token: &str) -> Result<wire::Tools, Fault> {
        self.json(self.get(wire::TOOLS).bearer_auth(token).timeout(REQUEST_TIMEOUT)).await
    }

    /// The stream has no deadline: the heartbeat notices when it has died.
    pub(crate) async fn events(&self, token: &str) -> Result<Lines, Fault> {
        let opened = self.send(self.get(wire::EVENTS).bearer_auth(token));
        let opened = tokio::time::timeout(REQUEST_TIMEOUT, opened).await;
        Ok(Lines::of(opened.map_err(|_| Fault::Lost(unreachable("it did not answer")))??))
    }

    pub(crate) async fn call(&self, token: &str, call: &wire::Call) -> Result<Lines, Fault> {
        self.send(self.post(wire::CALLS, call).bearer_auth(token)).await.map(Lines::of)
    }

    fn sign(&self, identity: &Identity, purpose: Purpose, nonce: &str) -> String {
        identity.key.sign(&Claim {
            purpose,
            device_key: &self.device_key,
            host_id: &identity.host_id,
            nonce,
        })
    }

    fn get(&self, route: &str) -> RequestBuilder {
        self.client.get(format!("{}{route}", self.endpoint))
    }

    fn post(&self, route: &str, body: &impl Serialize) -> RequestBuilder {
        self.client.post(format!("{}{route}", self.endpoint)).json(body)
    }

    async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Fault> {
        self.send(request).await?.json().await.map_err(lost)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, Fault> {
        match request.send().await {
            Ok(response) if response.status().is_success() => Ok(response),
            Ok(response) => Err(Fault::Refused(response.json().await.map_err(lost)?)),
            Err(error) if error.is_connect() && self.pin.met_impostor() => {
                let detail = format!(
                    "The device at {} has another key than the paired phone, so it was sent nothing. \
                     If HuAHua's data on the phone was cleared, connect with a new card.",
                    self.endpoint
                );
                Err(Fault::NotSent(Failure::new(wire::DEVICE_KEY_MISMATCH, detail)))
            }
            Err(error) if error.is_connect() || error.is_builder() => {
                Err(Fault::NotSent(unreachable(&root_cause(&error))))
            }
            Err(error) => Err(lost(error)),
        }
    }
}

/// An answer that comes as one JSON value a line.
pub(crate) struct Lines {
    response: Response,
    buffer: Vec<u8>,
}

impl Lines {
    fn of(response: Response) -> Self {
        Self { response, buffer: Vec::new() }
    }

    /// Safe to cancel: what was read stays in the buffer.
    pub(crate) async fn next<T: DeserializeOwned>(&mut self) -> Result<T, Fault> {
        let mut searched = 0;
        while self.buffer.len() <= MAX_LINE_BYTES {
            if let Some(end) = self.buffer[searched..].iter().position(|&byte| byte == b'\n') {
                let line = self.buffer.drain(..=searched + end);
                return serde_json::from_slice(line.as_slice()).map_err(lost);
            }
            searched = self.buffer.len();
            let chunk = self.response.chunk().await.map_err(lost)?;
            self.buffer
                .extend(chunk.ok_or_else(|| Fault::Lost(unreachable("it closed the connection")))?);
        }
        Err(Fault::Lost(unreachable("its answer is over 64 MB")))
    }

    /// Reads to the end, which frees the connection for the next request.
    pub(crate) async fn finish(mut self) {
        let _ = tokio::time::timeout(REQUEST_TIMEOUT, self.response.chunk()).await;
    }
}

pub(crate) fn unreachable(cause: &str) -> Failure {
    let detail = format!(
        "The phone cannot be reached ({cause}). Check that HuAHua is running on it and that both are \
         on one network; the connection comes back by itself."
    );
    Failure::new(wire::PHONE_UNREACHABLE, detail)
}

fn lost(error: impl std::error::Error) -> Fault {
    Fault::Lost(unreachable(&root_cause(&error)))
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
