//! Cards, and the request that turns one into a paired host once the owner agrees.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::card::Card;
use huahua_protocol::keys::{Claim, Purpose, short_code};
use huahua_protocol::wire::{self, Pairing, PairingRequest};
use huahua_protocol::{Code, Failure, now_ms, packs, say, secret};
use parking_lot::Mutex;
use rusqlite::OptionalExtension;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::clients::plain_name;
use super::{Clients, Identity};
use crate::changes::Topic;
use crate::gate::{Answer, Approvals, PromptKind, Question};
use crate::journal::{Journal, Kind};
use crate::store::Store;

pub(crate) const CARD_LIFETIME: Duration = Duration::from_secs(15 * 60);
/// How long the owner has to answer a pairing request.
const REQUEST_LIFETIME: Duration = Duration::from_secs(5 * 60);
/// How many past cards are remembered, in order to say why they no longer work.
const CARDS_KEPT: i64 = 1_000;
const MAX_HOST_ID_BYTES: usize = 128;

/// What has become of a card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CardState {
    Open,
    /// A computer has used it, and the owner is being asked.
    Claimed,
    Approved,
    Denied,
    Unanswered,
    /// Not stored: its time ran out unused.
    Expired,
    /// Not stored: a newer card took its place.
    Replaced,
}

/// The store has the same names as JSON.
impl FromSql for CardState {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_value(value.as_str()?.into()).map_err(|_| FromSqlError::InvalidType)
    }
}

pub(crate) struct Pairings {
    store: Arc<Store>,
    journal: Journal,
    identity: Arc<Identity>,
    clients: Arc<Clients>,
    approvals: Arc<Approvals>,
    /// The cards whose prompt is up. The token fires when the answer is stored.
    asking: Mutex<HashMap<String, CancellationToken>>,
}

impl Pairings {
    pub(crate) fn new(
        store: Arc<Store>,
        journal: Journal,
        identity: Arc<Identity>,
        clients: Arc<Clients>,
        approvals: Arc<Approvals>,
    ) -> Arc<Self> {
        Arc::new(Self { store, journal, identity, clients, approvals, asking: Mutex::default() })
    }

    /// Makes a card, and voids the unused ones before it. Every card has the screen: with its
    /// shortcuts, unless `packs` names `device` and so says exactly what it wants.
    pub(crate) fn new_card(
        &self,
        name: String,
        endpoint: String,
        mut packs: Vec<String>,
        lifetime: Duration,
    ) -> Result<Card, Failure> {
        if !packs::covers(&packs, packs::DEVICE) {
            packs.retain(|id| id != packs::DEVICE_EXTRA);
            packs.splice(0..0, [packs::DEVICE, packs::DEVICE_EXTRA].map(String::from));
        }
        let card = Card {
            connection_id: secret::id(),
            endpoint,
            token: secret::token(),
            name,
            expires_at_ms: now_ms() + lifetime.min(CARD_LIFETIME).as_millis() as i64,
            device_id: self.identity.device_id.clone(),
            device_key: self.identity.device_key.clone(),
            packs,
        };
        self.store.write(|db| {
            db.execute("DELETE FROM cards WHERE state = 'open'", [])?;
            db.execute(
                "INSERT INTO cards VALUES (?, ?, ?, ?, 'open', NULL)",
                (
                    &card.connection_id,
                    secret::hash(&card.token),
                    card.packs.join(","),
                    card.expires_at_ms,
                ),
            )?;
            db.execute("DELETE FROM cards WHERE rowid <= ?", [db.last_insert_rowid() - CARDS_KEPT])
        })?;
        self.store.changes.announce(Topic::CLIENTS);
        Ok(card)
    }

    pub(crate) fn state_of(&self, connection_id: &str) -> Result<CardState, Failure> {
        let stored: Option<(CardState, i64)> = self.store.read(|db| {
            let sql = "SELECT state, expires_at_ms FROM cards WHERE id = ?";
            db.query_row(sql, [connection_id], |row| row.try_into()).optional()
        })?;
        Ok(match stored {
            Some((CardState::Open, expiry)) if expiry <= now_ms() => CardState::Expired,
            Some((state, _)) => state,
            None => CardState::Replaced,
        })
    }

    /// Claims the card and asks the owner. The same host may repeat this to learn the answer.
    pub(crate) async fn request(
        self: &Arc<Self>,
        request: PairingRequest,
    ) -> Result<Pairing, Failure> {
        let answered = self.asking.lock().get(&request.connection_id).cloned();
        match (self.advance(&request)?, answered) {
            (Pairing::Pending, Some(answered)) if !request.at_once => {
                let _ = tokio::time::timeout(wire::PAIRING_POLL, answered.cancelled()).await;
                self.advance(&request)
            }
            (status, _) => Ok(status),
        }
    }

    fn advance(self: &Arc<Self>, request: &PairingRequest) -> Result<Pairing, Failure> {
        let mut asking = self.asking.lock();
        let card = self.card_of(request)?;
        let fingerprint = request.host_key.fingerprint();
        if card.claimed_by.is_some_and(|claimant| claimant != fingerprint) {
            return Err(refusal(wire::CARD_USED, "Another computer has used this card"));
        }
        match card.state {
            CardState::Approved => return Ok(Pairing::Approved),
            CardState::Denied => {
                return Err(refusal(wire::PAIRING_DENIED, "The owner denied the pairing"));
            }
            CardState::Unanswered => {
                return Err(refusal(wire::PAIRING_TIMEOUT, "The owner did not answer in time"));
            }
            _ if asking.contains_key(&request.connection_id) => return Ok(Pairing::Pending),
            _ if card.expires_at_ms <= now_ms() => {
                return Err(refusal(wire::CARD_EXPIRED, "This card has expired"));
            }
            _ => {}
        }
        self.mark(request, CardState::Claimed)?;
        let answered = CancellationToken::new();
        asking.insert(request.connection_id.clone(), answered.clone());
        let (pairings, request) = (self.clone(), request.clone());
        tokio::spawn(async move {
            if let Err(failure) = pairings.ask_owner(&request, &card.packs).await {
                tracing::error!("pairing failed: {failure}");
            }
            pairings.asking.lock().remove(&request.connection_id);
            answered.cancel();
        });
        Ok(Pairing::Pending)
    }

    /// The card, if the request proves both the card's token and the host's key.
    fn card_of(&self, request: &PairingRequest) -> Result<StoredCard, Failure> {
        let card = self.store.read(|db| {
            let sql = "SELECT packs, expires_at_ms, state, claimed_by FROM cards
                       WHERE id = ? AND token_hash = ?";
            db.query_row(sql, (&request.connection_id, secret::hash(&request.token)), |row| {
                let (packs, expires_at_ms, state, claimed_by) = row.try_into()?;
                Ok(StoredCard { packs, expires_at_ms, state, claimed_by })
            })
            .optional()
        })?;
        let unknown = "The phone does not know this card, or a newer card has replaced it";
        let card = card.ok_or_else(|| refusal(wire::CARD_UNKNOWN, unknown))?;
        let claim = Claim {
            purpose: Purpose::Pairing,
            device_key: &self.identity.device_key,
            host_id: &request.host_id,
            nonce: &request.connection_id,
        };
        let signed = request.host_key.verifies(&claim, &request.signature);
        if !signed || request.host_id.len() > MAX_HOST_ID_BYTES {
            return Err(refusal(wire::SIGNATURE_INVALID, "The pairing request is wrongly signed"));
        }
        Ok(card)
    }

    async fn ask_owner(&self, request: &PairingRequest, packs: &str) -> Result<(), Failure> {
        let code = short_code(&self.identity.device_key, &request.host_key, &request.connection_id);
        let question = Question {
            kind: PromptKind::Pairing,
            client_id: request.host_id.clone(),
            client: plain_name(&request.host_name),
            summary: say!(
                "Pair with code {code}, for: {packs}",
                "配对码 {code}，可使用：{packs}",
                packs = packs::titles(packs.split(','))
            ),
            detail: say!(
                "Approve only if the computer shows the same code. That adds a rule which lets it \
                 see and control the screen. You can remove the rule at any time.",
                "只有电脑上显示相同的配对码时才允许。允许后会添加一条规则，让它可以查看并操作屏幕；你可以随时移除这条规则。"
            ),
            code: Some(code),
            key: format!("pairing {}", request.connection_id),
            ..Question::default()
        };
        let record = self.journal.begin(Kind::Access, ("", &question.client), "pairing");
        let record = record.about(question.summary.clone());
        let (state, code) = match self.approvals.ask(&question, Some(REQUEST_LIFETIME), None).await
        {
            Ok(Some(answer)) if answer.is_yes() => {
                let host = (request.host_id.as_str(), &request.host_key);
                self.clients.add_host(&request.host_name, packs, host)?;
                (CardState::Approved, None)
            }
            Ok(Some(Answer::Given(_))) => (CardState::Denied, Some(wire::PAIRING_DENIED)),
            _ => (CardState::Unanswered, Some(wire::PAIRING_TIMEOUT)),
        };
        record.finish(code.as_ref());
        self.mark(request, state)
    }

    fn mark(&self, request: &PairingRequest, state: CardState) -> Result<(), Failure> {
        let state = json!(state);
        let values = (state.as_str(), request.host_key.fingerprint(), &request.connection_id);
        let sql = "UPDATE cards SET state = ?, claimed_by = ? WHERE id = ?";
        self.store.write(|db| db.execute(sql, values))?;
        self.store.changes.announce(Topic::CLIENTS);
        Ok(())
    }
}

struct StoredCard {
    packs: String,
    expires_at_ms: i64,
    state: CardState,
    claimed_by: Option<String>,
}

pub(super) fn refusal(code: Code, cause: &str) -> Failure {
    Failure::new(code, format!("{cause}. Make a new card on the phone and connect with that."))
}
