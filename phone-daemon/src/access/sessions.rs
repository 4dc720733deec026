//! A paired host's sign-in: a one-time challenge, and a short-lived token for its signature.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use huahua_protocol::keys::{Claim, Purpose};
use huahua_protocol::wire::{self, Challenge, Session, SessionRequest};
use huahua_protocol::{Failure, secret};
use parking_lot::Mutex;
use ring::hmac;

use super::expiry::Expiry;
use super::pairing::refusal;
use super::tickets::Tickets;
use super::{Caller, Clients, Identity};
use crate::text::shortened;

const CHALLENGE_LIFETIME: Duration = Duration::from_secs(60);
/// A host that signs in more often than this within a token's lifetime loses its oldest token.
const MAX_SESSIONS_PER_HOST: usize = 128;

pub(crate) struct Sessions {
    identity: Arc<Identity>,
    clients: Arc<Clients>,
    lifetime: Duration,
    /// Challenges are signed with this key instead of being stored, so asking for millions of them
    /// uses no memory and evicts no one else's.
    challenge_key: hmac::Key,
    started: Instant,
    spent: Mutex<HashMap<String, Instant>>,
    /// By the token's hash.
    open: Mutex<HashMap<String, OpenSession>>,
    pub(crate) tickets: Tickets,
}

struct OpenSession {
    client_id: String,
    instance: String,
    expiry: Expiry,
}

impl Sessions {
    pub(crate) fn new(identity: Arc<Identity>, clients: Arc<Clients>, lifetime: Duration) -> Self {
        Self {
            tickets: Tickets::new(clients.clone(), lifetime),
            identity,
            clients,
            lifetime,
            challenge_key: hmac::Key::new(hmac::HMAC_SHA256, &secret::random::<32>()),
            started: Instant::now(),
            spent: Mutex::default(),
            open: Mutex::default(),
        }
    }

    pub(crate) fn challenge(&self, host_id: &str) -> Challenge {
        let expires = (self.started.elapsed() + CHALLENGE_LIFETIME).as_secs();
        Challenge { challenge: self.signed(&format!("{expires}.{}", secret::token()), host_id) }
    }

    pub(crate) fn sign_in(&self, request: &SessionRequest) -> Result<Session, Failure> {
        let stale = || {
            let detail = "The challenge is spent, expired or not this phone's. Ask for a new one.";
            Failure::new(wire::CHALLENGE_INVALID, detail)
        };
        if !self.is_fresh(&request.challenge, &request.host_id) {
            return Err(stale());
        }
        let client_id = self.signer(request)?;
        let mut spent = self.spent.lock();
        spent.retain(|_, at| at.elapsed() <= CHALLENGE_LIFETIME);
        if spent.insert(request.challenge.clone(), Instant::now()).is_some() {
            return Err(stale());
        }
        Ok(self.open_session(client_id, &request.instance))
    }

    /// The host that holds this token.
    pub(crate) fn caller(&self, token: &str, endpoint: String) -> Option<Caller> {
        let open = self.open.lock();
        let session =
            open.get(&secret::hash(token)).filter(|session| !session.expiry.has_passed())?;
        Some(Caller {
            instance: session.instance.clone(),
            expires_at_ms: Some(session.expiry.at_ms),
            ..Caller::new(self.clients.by_id(&session.client_id).ok()?, endpoint)
        })
    }

    fn signed(&self, body: &str, host_id: &str) -> String {
        let tag = hmac::sign(&self.challenge_key, format!("{body:?} {host_id:?}").as_bytes());
        format!("{body}.{}", BASE64_URL_SAFE_NO_PAD.encode(tag))
    }

    fn is_fresh(&self, challenge: &str, host_id: &str) -> bool {
        let Some((body, _)) = challenge.rsplit_once('.') else { return false };
        let expires = body.split('.').next().and_then(|seconds| seconds.parse().ok());
        secret::equal(challenge, &self.signed(body, host_id))
            && expires.is_some_and(|expires: u64| self.started.elapsed().as_secs() < expires)
    }

    /// The id of the client that signed the challenge.
    fn signer(&self, request: &SessionRequest) -> Result<String, Failure> {
        let client = self.clients.by_host_id(&request.host_id)?;
        let unknown = || refusal(wire::HOST_UNKNOWN, "The phone is not paired with this computer");
        let client = client.ok_or_else(unknown)?;
        let claim = Claim {
            purpose: Purpose::Session,
            device_key: &self.identity.device_key,
            host_id: &request.host_id,
            nonce: &request.challenge,
        };
        if !client.host.is_some_and(|(_, key)| key.verifies(&claim, &request.signature)) {
            let cause = "The signature is not from the key that was paired";
            return Err(refusal(wire::SIGNATURE_INVALID, cause));
        }
        match self.clients.by_id(&client.id) {
            Ok(_) => Ok(client.id),
            Err(_) => Err(refusal(wire::HOST_REVOKED, "The owner has revoked this computer")),
        }
    }

    fn open_session(&self, client_id: String, instance: &str) -> Session {
        let mut open = self.open.lock();
        open.retain(|_, session| !session.expiry.has_passed());
        let own: Vec<_> =
            open.iter().filter(|(_, session)| session.client_id == client_id).collect();
        let oldest = own
            .iter()
            .min_by_key(|(_, session)| session.expiry.deadline)
            .map(|&(hash, _)| hash.clone());
        if let Some(oldest) = oldest.filter(|_| own.len() >= MAX_SESSIONS_PER_HOST) {
            open.remove(&oldest);
        }
        let (token, lifetime_ms) = (secret::token(), self.lifetime.as_millis() as u64);
        let session = OpenSession {
            client_id,
            instance: shortened(instance, 64),
            expiry: Expiry::after(self.lifetime),
        };
        open.insert(secret::hash(&token), session);
        Session { token, lifetime_ms }
    }
}
