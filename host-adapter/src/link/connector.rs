//! The task that pairs if need be, and keeps a session open for as long as the host runs.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::card::Card;
use huahua_protocol::keys::short_code;
use huahua_protocol::wire::{self, Event, Pairing};
use huahua_protocol::{Failure, now_ms};
use tokio::time::{sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::status::Moment;
use super::{Finder, Link, SHORTEST_PAUSE, Session, Status, Target};
use crate::phone::{Fault, Lines, Phone, unreachable};

pub(super) struct Connector {
    link: Arc<Link>,
    target: Target,
    /// The next session's [`Session::lost`].
    lost: CancellationToken,
    /// Whether this process has stored the profile.
    stored: bool,
    /// Grows while the phone answers but no session comes of it, since each try costs it work.
    pause: Duration,
}

impl Connector {
    pub(super) async fn run(link: Arc<Link>, target: Target) {
        let mut finder = Finder::new(&target, link.host.identity.clone());
        let mut connector = Self {
            link: link.clone(),
            target,
            lost: CancellationToken::new(),
            stored: false,
            pause: SHORTEST_PAUSE,
        };
        let mut phone = finder.find(&link.hurry, |failure| connector.report_absent(failure)).await;
        loop {
            if connector.lost.is_cancelled() {
                connector.lost = CancellationToken::new();
            }
            let next = tokio::select! {
                elsewhere = finder.moved(&phone, &link.hurry) => {
                    connector.report(Status::Reconnecting(unreachable("its address has changed")));
                    elsewhere
                }
                Err(fault) = connector.keep_connected(phone.clone()) => {
                    connector.back_off(fault).await;
                    finder.find(&link.hurry, |failure| connector.report_absent(failure)).await
                }
            };
            // Calls outlive a fault: each has a connection of its own, which may be sound.
            if next.endpoint != phone.endpoint {
                connector.lost.cancel();
            }
            phone = next;
        }
    }

    /// Opens one session after another at this address, until something fails.
    async fn keep_connected(&mut self, mut phone: Phone) -> Result<Infallible, Fault> {
        // The old stream stays open until the new one is, so the phone never sees this host leave.
        let mut events = None;
        loop {
            let opened = Moment::now();
            let wire::Session { token, lifetime_ms } = self.sign_in_or_pair(&phone).await?;
            let first = events.is_none();
            let events = events.insert(phone.events(&token).await?);
            self.update_tools(phone.tools(&token).await?);
            if first {
                let Link { name, device_id, .. } = &*self.link;
                tracing::info!(
                    "connected to {name:?} at {}, device id {device_id}",
                    phone.endpoint
                );
            }
            let renew_after = Duration::from_millis(lifetime_ms / 5 * 4).max(SHORTEST_PAUSE);
            let lost = self.lost.clone();
            let session = Session { phone: phone.clone(), token, checked: opened, lost };
            self.run_session(session, events, || renew_after.saturating_sub(opened.elapsed()))
                .await?;
            phone = phone.afresh()?;
        }
    }

    /// Takes in events and sends heartbeats, until it is time for a new session.
    async fn run_session(
        &mut self,
        mut session: Session,
        events: &mut Lines,
        time_left: impl Fn() -> Duration,
    ) -> Result<(), Fault> {
        loop {
            session.checked = Moment::now();
            let mut health = session.phone.heartbeat(&session.token).await?;
            self.pause = SHORTEST_PAUSE;
            let mut pause = wire::HEARTBEAT_INTERVAL.min(time_left());
            loop {
                self.link.status.send_replace(Status::Connected(session.clone(), health.clone()));
                tokio::select! {
                    () = sleep_until(session.checked.steady + pause) => break,
                    () = self.link.hurry.notified() => pause = pause.min(SHORTEST_PAUSE),
                    event = events.next() => match event? {
                        Event::Health(now) => health = now,
                        Event::Control(event) => {
                            let event = (self.link.device_id.clone(), event);
                            let _ = self.link.host.control_events.send(event);
                        }
                        Event::ToolsChanged => {
                            self.update_tools(session.phone.tools(&session.token).await?);
                        }
                        Event::Unknown => {}
                    },
                }
                if session.has_lapsed() {
                    break;
                }
            }
            if session.has_lapsed() || time_left().is_zero() {
                return Ok(());
            }
        }
    }

    /// Signs in, and pairs first if the phone does not know this computer.
    async fn sign_in_or_pair(&self, phone: &Phone) -> Result<wire::Session, Fault> {
        let instance = &self.link.host.instance;
        let (refusal, card) = match (phone.sign_in(instance).await, &self.target.card) {
            (Err(Fault::Refused(refusal)), Some(card)) if is_final(&refusal) => (refusal, card),
            (answer, _) => return answer,
        };
        match self.pair(phone, card).await {
            // The card in a client's config is long spent; that the host was revoked is the news.
            Err(Fault::Refused(_)) if refusal.code == wire::HOST_REVOKED && !self.is_asking() => {
                Err(Fault::Refused(refusal))
            }
            Err(fault) => Err(fault),
            Ok(()) => phone.sign_in(instance).await,
        }
    }

    async fn pair(&self, phone: &Phone, card: &Card) -> Result<(), Fault> {
        let host_key = self.link.host.identity.key.public_key();
        let code = short_code(&card.device_key, &host_key, &card.connection_id);
        while phone.pair(card, !self.is_asking()).await? == Pairing::Pending {
            if !self.is_asking() {
                tracing::info!("approve the pairing on the phone if it shows the code {code}");
                self.link.status.send_replace(Status::AwaitingApproval { code: code.clone() });
            }
        }
        Ok(())
    }

    fn is_asking(&self) -> bool {
        matches!(*self.link.status.borrow(), Status::AwaitingApproval { .. })
    }

    fn update_tools(&mut self, tools: wire::Tools) {
        let (host, profile) = (&self.link.host, &mut self.target.profile);
        let changed = *self.link.tools() != tools;
        if changed || !self.stored {
            profile.packs.clone_from(&tools.packs);
            let saved = host.state.save(profile).and(host.state.save_tools(profile, &tools));
            self.stored = saved.is_ok();
            saved.unwrap_or_else(|error| tracing::error!("the pairing is not stored: {error:#}"));
        }
        self.target.paired = true;
        if changed {
            self.link.tools.send_replace(tools);
            host.tools_changed.send_replace(());
        }
    }

    /// Reports a fault, and waits until it makes sense to try again.
    async fn back_off(&mut self, fault: Fault) {
        match fault {
            Fault::Refused(refusal) if is_final(&refusal) => {
                self.report(Status::Unpaired(refusal));
                self.target.card = None;
                // Another AI client on this computer may pair anew, and that lets this one in too.
                self.link.hurry.notified().await;
            }
            fault => {
                self.report(Status::Reconnecting(fault.into()));
                let _ = timeout(self.pause - SHORTEST_PAUSE, self.link.hurry.notified()).await;
                self.pause = wire::HEARTBEAT_INTERVAL.min(self.pause * 2);
            }
        }
        sleep(SHORTEST_PAUSE).await;
    }

    fn report_absent(&self, mut failure: Failure) {
        let expired = self.target.card.as_ref().is_some_and(|card| card.expires_at_ms < now_ms());
        if expired && !self.target.paired {
            failure.detail += " The card has expired too, so a first pairing needs a new one.";
        }
        self.report(Status::Reconnecting(failure));
        self.lost.cancel();
    }

    /// A refusal stands until a session opens. The log gets each kind of trouble once in a row.
    fn report(&self, status: Status) {
        let before = self.link.status.borrow().clone();
        if matches!(before, Status::Unpaired(_)) {
            return;
        }
        let repeated =
            |now: &Failure| matches!(&before, Status::Reconnecting(last) if last.code == now.code);
        if let Some(failure) = status.obstacle().filter(|failure| !repeated(failure)) {
            tracing::warn!("{failure}");
        }
        self.link.status.send_replace(status);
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
