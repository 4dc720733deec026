//! The device key and the clients: with them, a new phone is the old one to every agent.

use base64::prelude::{BASE64_STANDARD, Engine};
use huahua_protocol::keys::SigningKey;
use huahua_protocol::tools::memory::Mode;
use huahua_protocol::{Failure, now_ms, packs, secret};
use rusqlite::{Connection, Result, Transaction};
use serde::{Deserialize, Serialize};

use super::{Report, unfit};

/// MCPBox makes tokens of 24 characters; one that its owner cut shorter than this could be guessed.
const MIN_TOKEN_CHARS: usize = 16;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Secrets {
    device: Option<Device>,
    clients: Vec<Client>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Device {
    id: String,
    /// PKCS#8 in base64.
    private_key: String,
}

#[derive(Serialize, Deserialize)]
struct Client {
    id: String,
    name: String,
    packs: String,
    token_hash: Option<String>,
    host_id: Option<String>,
    host_key: Option<String>,
    created_at_ms: i64,
}

impl Secrets {
    pub(super) fn export(db: &Connection) -> Result<Self> {
        let mut clients = db.prepare(
            "SELECT id, name, packs, token_hash, host_id, host_key, created_at_ms FROM clients
             WHERE revoked_at_ms IS NULL ORDER BY created_at_ms, id",
        )?;
        let clients = clients.query_map([], |row| {
            let (id, name, packs, token_hash, host_id, host_key, created_at_ms) = row.try_into()?;
            Ok(Client { id, name, packs, token_hash, host_id, host_key, created_at_ms })
        })?;
        let (id, key): (_, Vec<u8>) =
            db.query_row("SELECT id, private_key FROM device", [], |row| row.try_into())?;
        let device = Some(Device { id, private_key: BASE64_STANDARD.encode(key) });
        Ok(Self { device, clients: clients.collect::<Result<_>>()? })
    }

    /// A key that the daemon could not load would keep it from starting.
    pub(super) fn checked(self) -> std::result::Result<Self, Failure> {
        match self.device.as_ref().map(|device| SigningKey::from_pkcs8(&device.key())) {
            Some(Err(error)) => Err(unfit(format!("the device key is {error}"))),
            _ => Ok(self),
        }
    }

    pub(super) fn add_mcpbox_token(&mut self, token: &str) {
        self.clients.extend((token.chars().count() >= MIN_TOKEN_CHARS).then(|| Client {
            id: secret::id(),
            name: "MCPBox token".into(),
            packs: packs::TOKEN_DEFAULT.join(","),
            token_hash: Some(secret::hash(token)),
            host_id: None,
            host_key: None,
            created_at_ms: now_ms(),
        }));
    }

    /// A client that was revoked here stays revoked.
    pub(super) fn import(
        mut self,
        db: &Transaction,
        mode: Mode,
        report: &mut Report,
    ) -> Result<()> {
        if self.device.is_none() && self.clients.is_empty() {
            return Ok(());
        }
        let ours = Self::export(db)?;
        if mode == Mode::Replace && self.device.is_some() {
            db.execute("DELETE FROM clients WHERE revoked_at_ms IS NULL", [])?;
        }
        match self.device.filter(|device| Some(device) != ours.device.as_ref()) {
            Some(_)
                if mode == Mode::Merge
                    && ours.clients.iter().any(|client| client.host_id.is_some()) =>
            {
                self.clients.retain(|client| client.host_id.is_none());
                let why =
                    "computers are paired with this phone's own key; replace instead of merging";
                report.left_out.push(format!("the device key and its paired computers: {why}"));
            }
            Some(device) => {
                db.execute(
                    "UPDATE device SET id = ?, private_key = ?",
                    (&device.id, device.key()),
                )?;
                report.restored.push("The device key. Restart the daemon to use it.".into());
            }
            None => {}
        }
        let mut insert =
            db.prepare("INSERT OR IGNORE INTO clients VALUES (?, ?, ?, ?, ?, ?, ?, NULL)")?;
        let added = self.clients.iter().map(|it| {
            insert.execute((
                &it.id,
                &it.name,
                &it.packs,
                &it.token_hash,
                &it.host_id,
                &it.host_key,
                it.created_at_ms,
            ))
        });
        report.restored.push(format!("Clients: {} added.", added.sum::<Result<usize>>()?));
        Ok(())
    }
}

impl Device {
    fn key(&self) -> Vec<u8> {
        BASE64_STANDARD.decode(&self.private_key).unwrap_or_default()
    }
}
