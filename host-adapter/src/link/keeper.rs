//! The task that finds the phone, pairs if need be, and keeps a session open.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::card::Card;
use huahua_protocol::keys::short_code;
use huahua_protocol::wire::{self, Event, Pairing};
use huahua_protocol::{Failure, now_ms, secret};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::{Link, Session, Status, Target};
use crate::discovery::Search;
use crate::phone::{Fault, Phone, unreachable};
use crate::state::{Identity, StateDir};

const FIRST_RETRY: Duration = Duration::from_millis(250);
const MAX_ENDPOINTS: usize = 8;

pub(super) struct Keeper {
    link: Arc<Link>,
    state: StateDir,
    identity: Identity,
    target: Target,
    instance: String,
}

impl Keeper {
    pub(super) fn new(
        link: Arc<Link>,
        state: StateDir,
        identity: Identity,
        target: Target,
    ) -> Self {
        Self { link, state, identity, target, instance: secret::id() }
    }

    pub(super) async fn run(mut self) {
        let mut endpoints: Vec<_> =
            self.target.card.iter().map(|card| card.endpoint.clone()).collect();
        loop {
            let (phone, grant) = match self.find(&mut endpoints).await {
                Ok(found) => found,
                Err(failure) => {
                    tracing::error!("{failure}");
                    self.link.status.send_replace(Status::Unpaired(failure));
                    return;
                }
            };
            tracing::info!(
                "connected to {:?}, device id {}",
                self.target.profile.display_name,
                self.link.device_id
            );
            let lost = CancellationToken::new();
            let Err(fault) = self.stay(&phone, grant, &lost).await;
            self.reconnecting(fault.into());
            lost.cancel();
            endpoints.retain(|endpoint| *endpoint != phone.endpoint);
            endpoints.insert(0, phone.endpoint);
            sleep(FIRST_RETRY).await;
        }
    }

    /// Tries the known addresses and those that mDNS suggests, until one lets us in or refuses.
    async fn find(
        &mut self,
        endpoints: &mut Vec<String>,
    ) -> Result<(Phone, wire::Session), Failure> {
        let (mut search, mut delay) = (None, FIRST_RETRY);
        loop {
            let mut failures = Vec::new();
            for endpoint in endpoints.clone() {
                let phone = Phone::at(&endpoint, &self.target.profile.device_key)?;
                match self.enter(&phone).await {
                    Ok(grant) => return Ok((phone, grant)),
                    Err(Fault::Refused(failure)) if is_final(&failure) => return Err(failure),
                    Err(fault) => failures.push(Failure::from(fault)),
                }
            }
            if self.target.card.as_ref().is_some_and(|card| card.expires_at_ms < now_ms())
                && !self.target.paired
            {
                let detail =
                    "This card has expired. Make a new card on the phone and connect with that.";
                return Err(Failure::new(wire::CARD_EXPIRED, detail));
            }
            if search.is_some() || !failures.is_empty() {
                let telling = failures
                    .into_iter()
                    .min_by_key(|failure| failure.code == wire::PHONE_UNREACHABLE);
                self.reconnecting(
                    telling.unwrap_or_else(|| unreachable("it does not answer over mDNS")),
                );
            }
            let announced = async {
                match search.get_or_insert_with(|| Search::start(&self.target.profile)) {
                    Ok(search) => search.next().await,
                    Err(_) => std::future::pending().await,
                }
            };
            if let Ok(found) = tokio::time::timeout(delay, announced).await {
                endpoints.retain(|endpoint| !found.contains(endpoint));
                endpoints.splice(..0, found);
                endpoints.truncate(MAX_ENDPOINTS);
            }
            delay = (delay * 2).min(wire::HEARTBEAT_INTERVAL);
        }
    }

    /// Signs in, and pairs first if the phone does not know this computer.
    async fn enter(&mut self, phone: &Phone) -> Result<wire::Session, Fault> {
        let grant = match (phone.sign_in(&self.identity, &self.instance).await, &self.target.card) {
            (Err(Fault::Refused(refusal)), Some(card)) if is_final(&refusal) => {
                match self.pair(phone, card).await {
                    // The card in a client's config is spent; that it was revoked is the news.
                    Err(Fault::Refused(_))
                        if refusal.code == wire::HOST_REVOKED && self.was_spent() =>
                    {
                        return Err(Fault::Refused(refusal));
                    }
                    paired => paired?,
                }
                phone.sign_in(&self.identity, &self.instance).await?
            }
            (grant, _) => grant?,
        };
        self.target.paired = true;
        Ok(grant)
    }

    /// Whether the card was refused before it raised a prompt.
    fn was_spent(&self) -> bool {
        !matches!(*self.link.status.borrow(), Status::AwaitingApproval { .. })
    }

    async fn pair(&self, phone: &Phone, card: &Card) -> Result<(), Fault> {
        let code =
            short_code(&card.device_key, &self.identity.key.public_key(), &card.connection_id);
        while phone.pair(&self.identity, card).await? == Pairing::Pending {
            let before =
                self.link.status.send_replace(Status::AwaitingApproval { code: code.clone() });
            if !matches!(before, Status::AwaitingApproval { .. }) {
                tracing::info!("approve the pairing on the phone if it shows the code {code}");
            }
        }
        Ok(())
    }

    /// Follows the phone's events, sends heartbeats and renews the token, until one of them fails.
    async fn stay(
        &mut self,
        phone: &Phone,
        mut grant: wire::Session,
        lost: &CancellationToken,
    ) -> Result<Infallible, Fault> {
        let renewal = |grant: &wire::Session| {
            Instant::now() + Duration::from_millis(grant.lifetime_ms / 5 * 4)
        };
        let (mut renew_at, mut beat_at) =
            (renewal(&grant), Instant::now() + wire::HEARTBEAT_INTERVAL);
        let mut events = phone.events(&grant.token).await?;
        self.take_tools(phone.tools(&grant.token).await?);
        let mut health = phone.heartbeat(&grant.token).await?;
        loop {
            let session =
                Session { phone: phone.clone(), token: grant.token.clone(), lost: lost.clone() };
            self.link.status.send_replace(Status::Connected(session, health.clone()));
            tokio::select! {
                event = events.next() => match event? {
                    Event::Health(now) => health = now,
                    Event::Control(event) => drop(self.link.events.send(event)),
                    Event::ToolsChanged => self.take_tools(phone.tools(&grant.token).await?),
                    Event::Unknown => {}
                },
                () = sleep_until(beat_at) => {
                    health = phone.heartbeat(&grant.token).await?;
                    beat_at = Instant::now() + wire::HEARTBEAT_INTERVAL;
                }
                () = sleep_until(renew_at) => {
                    grant = phone.sign_in(&self.identity, &self.instance).await?;
                    renew_at = renewal(&grant);
                }
                () = self.link.doubt.notified() => health = phone.heartbeat(&grant.token).await?,
            }
        }
    }

    fn take_tools(&mut self, wire::Tools { packs, tools }: wire::Tools) {
        self.target.profile.packs = packs;
        if let Err(error) = self.state.save(&self.target.profile) {
            tracing::error!("the pairing could not be stored: {error:#}");
        }
        self.link.tools.send_if_modified(|listed| std::mem::replace(listed, tools) != *listed);
    }

    fn reconnecting(&self, failure: Failure) {
        let before = self.link.status.send_replace(Status::Reconnecting(failure.clone()));
        if !matches!(before, Status::Reconnecting(same) if same.code == failure.code) {
            tracing::warn!("{failure}");
        }
    }
}

/// Whether asking the same again can only get the same refusal.
fn is_final(failure: &Failure) -> bool {
    [
        wire::CARD_UNKNOWN,
        wire::CARD_USED,
        wire::CARD_EXPIRED,
        wire::PAIRING_DENIED,
        wire::PAIRING_TIMEOUT,
        wire::SIGNATURE_INVALID,
        wire::HOST_UNKNOWN,
        wire::HOST_REVOKED,
    ]
    .contains(&failure.code)
}
