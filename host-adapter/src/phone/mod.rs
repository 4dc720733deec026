//! Requests to a phone at one address.

mod body;
mod endpoint;
mod fault;
mod pin;

use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::card::Card;
use huahua_protocol::keys::{Claim, Purpose};
use huahua_protocol::reply::Progress;
use huahua_protocol::wire::{self, CallLine};
use huahua_protocol::{Failure, Reply};
use reqwest::{Client, Method, RequestBuilder, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::host_name::host_name;
use crate::state::Identity;
pub(crate) use body::Lines;
pub(crate) use endpoint::Endpoint;
pub(crate) use fault::{Fault, LOCAL_NETWORK_ADVICE, unreachable};
use pin::Pin;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
/// The phone closes a connection that is idle for 30 s. Never racing that keeps an action from
/// being sent into a closing one.
const IDLE_TIMEOUT: Duration = Duration::from_secs(20);

/// Clones share their connections.
#[derive(Clone)]
pub(crate) struct Phone {
    pub(crate) endpoint: Endpoint,
    device_key: String,
    identity: Arc<Identity>,
    client: Client,
    pin: Arc<Pin>,
}

impl Phone {
    pub(crate) fn at(
        endpoint: Endpoint,
        device_key: &str,
        identity: Arc<Identity>,
    ) -> Result<Self, Failure> {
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
        Ok(Self { endpoint, device_key: device_key.into(), identity, client, pin })
    }

    /// The same phone, without the connections that were made so far.
    pub(crate) fn afresh(&self) -> Result<Self, Failure> {
        Self::at(self.endpoint.clone(), &self.device_key, self.identity.clone())
    }

    /// Costs the phone nothing, so it also serves to learn whether the phone is here.
    pub(crate) async fn challenge(&self) -> Result<String, Fault> {
        let request = wire::ChallengeRequest { host_id: self.identity.host_id.clone() };
        let wire::Challenge { challenge } = self.ask(self.post(wire::CHALLENGES, &request)).await?;
        Ok(challenge)
    }

    pub(crate) async fn pair(&self, card: &Card, at_once: bool) -> Result<wire::Pairing, Fault> {
        let request = wire::PairingRequest {
            connection_id: card.connection_id.clone(),
            token: card.token.clone(),
            host_id: self.identity.host_id.clone(),
            host_name: host_name(),
            host_key: self.identity.key.public_key(),
            signature: self.sign(Purpose::Pairing, &card.connection_id),
            at_once,
        };
        let request = self.post(wire::PAIRING, &request);
        self.json(request.timeout(wire::PAIRING_POLL + REQUEST_TIMEOUT)).await
    }

    pub(crate) async fn sign_in(&self, instance: &str) -> Result<wire::Session, Fault> {
        let challenge = self.challenge().await?;
        let request = wire::SessionRequest {
            host_id: self.identity.host_id.clone(),
            instance: instance.into(),
            signature: self.sign(Purpose::Session, &challenge),
            challenge,
        };
        self.ask(self.post(wire::SESSIONS, &request)).await
    }

    pub(crate) async fn heartbeat(&self, token: &str) -> Result<wire::Health, Fault> {
        self.ask(self.post(wire::HEARTBEAT, &()).bearer_auth(token)).await
    }

    pub(crate) async fn tools(&self, token: &str) -> Result<wire::Tools, Fault> {
        self.ask(self.request(Method::GET, wire::TOOLS).bearer_auth(token)).await
    }

    /// Once it is open the stream has no deadline: the heartbeat notices when it has died.
    pub(crate) async fn events(&self, token: &str) -> Result<Lines, Fault> {
        let opened = self.send(self.request(Method::GET, wire::EVENTS).bearer_auth(token));
        let opened = tokio::time::timeout(REQUEST_TIMEOUT, opened).await;
        Ok(Lines::of(opened.map_err(Fault::lost)??))
    }

    /// Dropping the future closes the connection, which cancels the call on the phone.
    pub(crate) async fn call(
        &self,
        token: &str,
        call: &wire::Call,
        report: impl Fn(Progress),
    ) -> Result<Reply, Fault> {
        let mut lines =
            Lines::of(self.send(self.post(wire::CALLS, call).bearer_auth(token)).await?);
        loop {
            match lines.next().await? {
                CallLine::Progress(progress) => report(progress),
                CallLine::Reply(reply) => {
                    lines.finish();
                    return Ok(reply);
                }
            }
        }
    }

    pub(crate) fn request(&self, method: Method, route: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{route}", self.endpoint))
    }

    pub(crate) async fn json<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
    ) -> Result<T, Fault> {
        body::json(self.send(request).await?).await
    }

    pub(crate) async fn send(&self, request: RequestBuilder) -> Result<Response, Fault> {
        match request.send().await {
            Ok(response) if response.status().is_success() => Ok(response),
            Ok(response) => Err(Fault::Refused(body::json(response).await?)),
            Err(error) if error.is_connect() && self.pin.met_impostor() => {
                let detail = format!(
                    "The device at {} has another key than the paired phone, so it was sent nothing. \
                     If HuAHua's data on the phone was cleared, connect with a new card.",
                    self.endpoint
                );
                Err(Fault::NotSent(Failure::new(wire::DEVICE_KEY_MISMATCH, detail)))
            }
            Err(error) if error.is_connect() || error.is_builder() => Err(Fault::not_sent(error)),
            Err(error) => Err(Fault::lost(error)),
        }
    }

    /// A request that the phone answers at once.
    async fn ask<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Fault> {
        self.json(request.timeout(REQUEST_TIMEOUT)).await
    }

    fn post(&self, route: &str, body: &impl Serialize) -> RequestBuilder {
        self.request(Method::POST, route).json(body)
    }

    fn sign(&self, purpose: Purpose, nonce: &str) -> String {
        let Identity { host_id, key } = &*self.identity;
        key.sign(&Claim { purpose, device_key: &self.device_key, host_id, nonce })
    }
}
