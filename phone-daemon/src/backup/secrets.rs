//! The device key and the clients: with them, agents reach a new phone without pairing again.

use base64::prelude::{BASE64_STANDARD, Engine};
use huahua_protocol::keys::SigningKey;
use huahua_protocol::tools::memory::Mode;
use huahua_protocol::{Failure, Text, now_ms, packs, say, secret};
use rusqlite::{Connection, Transaction};
use serde::{Deserialize, Serialize};

use super::report::{Items, RestoreReport};
use super::{cannot_restore, pack_ids};
use crate::gate::policy::Policy;
use crate::gate::rule::{Origin, Rule};
use crate::store::Store;

/// MCPBox makes tokens of 24 characters; one that its owner cut shorter than this could be guessed.
const MIN_TOKEN_CHARS: usize = 16;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Secrets {
    device: Option<Device>,
    clients: Vec<ClientRecord>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Device {
    id: String,
    /// PKCS#8 in base64.
    private_key: String,
}

#[derive(Clone, Serialize, Deserialize)]
struct ClientRecord {
    id: String,
    name: String,
    packs: String,
    token_hash: Option<String>,
    host_id: Option<String>,
    host_key: Option<String>,
    created_at_ms: i64,
    /// Whether a computer lacks its pairing's rule. Version 1 had no such rule, and every paired
    /// computer had the screen.
    #[serde(default)]
    asks_for_screen: bool,
}

/// What a restore does to the device key and the clients.
pub(super) struct ClientChanges {
    device: Option<Device>,
    before: Vec<ClientRecord>,
    after: Vec<ClientRecord>,
}

impl Secrets {
    pub(super) fn export(store: &Store) -> Result<Self, Failure> {
        let (mut clients, (id, key)): (_, (_, Vec<u8>)) = store.read(|db| {
            let device =
                db.query_row("SELECT id, private_key FROM device", [], |row| row.try_into());
            Ok((read_clients(db, false)?, device?))
        })?;
        let policy = store.setting::<Policy>()?;
        for client in clients.iter_mut().filter(|client| client.host_id.is_some()) {
            let is_own =
                |rule: &Rule| rule.origin == Origin::Pairing && rule.applies_to(&client.id);
            client.asks_for_screen = !policy.rules.iter().any(is_own);
        }
        Ok(Self { device: Some(Device { id, private_key: BASE64_STANDARD.encode(key) }), clients })
    }

    /// A key that the daemon could not load would keep it from starting.
    pub(super) fn checked(self) -> Result<Self, Failure> {
        match self.device.as_ref().map(|device| SigningKey::from_pkcs8(&device.key())) {
            Some(Err(error)) => {
                Err(cannot_restore(say!("the device key is {error}", "设备密钥已损坏")))
            }
            _ => Ok(self),
        }
    }

    /// For version 1, in which those ids could only name custom packs.
    pub(super) fn with_renamed_packs(mut self) -> Self {
        for client in &mut self.clients {
            client.packs =
                client.packs.split(',').map(pack_ids::renamed).collect::<Vec<_>>().join(",");
        }
        self
    }

    pub(super) fn add_mcpbox_token(&mut self, token: &str) {
        self.clients.extend((token.chars().count() >= MIN_TOKEN_CHARS).then(|| ClientRecord {
            id: secret::id(),
            name: "MCPBox token".into(),
            packs: packs::TOKEN_DEFAULT.join(","),
            token_hash: Some(secret::hash(token)),
            host_id: None,
            host_key: None,
            created_at_ms: now_ms(),
            asks_for_screen: false,
        }));
    }

    /// A client that was revoked here stays revoked.
    pub(super) fn plan(
        mut self,
        store: &Store,
        mode: Mode,
        report: &mut RestoreReport<Text>,
    ) -> Result<ClientChanges, Failure> {
        let Self { device: our_device, clients: before } = Self::export(store)?;
        let revoked = store.read(|db| read_clients(db, true))?;
        let is_replaced = mode == Mode::Replace && self.device.is_some();
        let mut after = if is_replaced { Vec::new() } else { before.clone() };
        let mut device = self.device.filter(|device| Some(device) != our_device.as_ref());
        if device.is_some() && after.iter().any(|client| client.host_id.is_some()) {
            device = None;
            self.clients.retain(|client| client.host_id.is_none());
            report.left_out.push(say!(
                "The device key and its paired computers: computers are paired with this phone's \
                 own key; replace instead of merging",
                "设备密钥及与它配对的电脑：已有电脑与这台手机自己的密钥配对，如需恢复请选择替换"
            ));
        }
        for client in self.clients {
            if !after.iter().chain(&revoked).any(|other| other.is_same(&client)) {
                after.push(client);
            }
        }
        report.changed.extend(device.is_some().then(|| {
            say!("The device key, once the daemon has restarted", "设备密钥（重启 HuAHua 后生效）")
        }));
        report.compare(items(&before), items(&after));
        Ok(ClientChanges { device, before, after })
    }
}

impl ClientChanges {
    pub(super) fn has(&self, id: &str) -> bool {
        self.after.iter().any(|client| client.id == id)
    }

    pub(super) fn adds(&self, id: &str) -> bool {
        self.has(id) && !self.had(id)
    }

    pub(super) fn removes(&self, id: &str) -> bool {
        self.had(id) && !self.has(id)
    }

    /// For the computers that come with the backup.
    pub(super) fn pairing_rules(&self) -> impl Iterator<Item = Rule> {
        let hosts = self.after.iter().filter(|client| client.host_id.is_some());
        hosts
            .filter(|host| !host.asks_for_screen && !self.had(&host.id))
            .map(|host| Rule::of_pairing(&host.id, &host.name))
    }

    pub(super) fn write(&self, db: &Transaction) -> rusqlite::Result<()> {
        if let Some(device) = &self.device {
            db.execute("UPDATE device SET id = ?, private_key = ?", (&device.id, device.key()))?;
        }
        for client in self.before.iter().filter(|client| !self.has(&client.id)) {
            db.execute("DELETE FROM clients WHERE id = ?", [&client.id])?;
        }
        let mut put = db.prepare(
            "INSERT INTO clients (id, name, packs, token_hash, host_id, host_key, created_at_ms)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (id) DO UPDATE SET name = ?2, packs = ?3",
        )?;
        for ClientRecord {
            id, name, packs, token_hash, host_id, host_key, created_at_ms, ..
        } in &self.after
        {
            put.execute((id, name, packs, token_hash, host_id, host_key, created_at_ms))?;
        }
        Ok(())
    }

    fn had(&self, id: &str) -> bool {
        self.before.iter().any(|client| client.id == id)
    }
}

impl ClientRecord {
    fn is_same(&self, other: &Self) -> bool {
        self.id == other.id
            || (self.token_hash.is_some() && self.token_hash == other.token_hash)
            || (self.host_id.is_some() && self.host_id == other.host_id)
    }
}

impl Device {
    fn key(&self) -> Vec<u8> {
        BASE64_STANDARD.decode(&self.private_key).unwrap_or_default()
    }
}

fn read_clients(db: &Connection, revoked: bool) -> rusqlite::Result<Vec<ClientRecord>> {
    let mut query = db.prepare(
        "SELECT id, name, packs, token_hash, host_id, host_key, created_at_ms FROM clients
         WHERE (revoked_at_ms IS NOT NULL) = ? ORDER BY created_at_ms, id",
    )?;
    let clients = query.query_map([revoked], |row| {
        let (id, name, packs, token_hash, host_id, host_key, created_at_ms) = row.try_into()?;
        let asks_for_screen = false;
        Ok(ClientRecord {
            id,
            name,
            packs,
            token_hash,
            host_id,
            host_key,
            created_at_ms,
            asks_for_screen,
        })
    })?;
    clients.collect()
}

fn items(clients: &[ClientRecord]) -> Items {
    let mut items = Items::default();
    for ClientRecord { id, name, packs, .. } in clients {
        let title = say!("The client {name}", "客户端 {name}");
        items.add_as(id.clone(), title, packs::titles(packs.split(',')));
    }
    items
}
