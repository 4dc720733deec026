//! The named agents: paired hosts and token clients, each with its own packs.

use std::collections::HashMap;
use std::sync::Arc;

use huahua_protocol::failure::{LIMIT_EXCEEDED, NOT_FOUND};
use huahua_protocol::keys::PublicKey;
use huahua_protocol::{Failure, now_ms, secret};
use parking_lot::RwLock;
use rusqlite::{Row, Transaction};
use tokio_util::sync::CancellationToken;

use crate::changes::Topic;
use crate::store::Store;
use crate::text::{shortened, visible};

const MAX_CLIENTS: usize = 1_000;
const MAX_NAME_CHARS: usize = 128;

#[derive(Debug)]
pub(crate) struct Client {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) packs: Vec<String>,
    /// Set for a paired host.
    pub(crate) host: Option<(String, PublicKey)>,
    pub(crate) created_at_ms: i64,
    /// Ends the client's running calls and streams.
    pub(crate) revoked: CancellationToken,
}

pub(crate) struct Clients {
    store: Arc<Store>,
    active: RwLock<Active>,
}

/// The clients that are not revoked, in memory because every request looks one up.
#[derive(Default)]
struct Active {
    by_id: HashMap<String, Arc<Client>>,
    by_token_hash: HashMap<String, Arc<Client>>,
}

impl Clients {
    pub(crate) fn load(store: Arc<Store>) -> Result<Self, Failure> {
        let clients = Self { store, active: RwLock::default() };
        clients.reload()?;
        Ok(clients)
    }

    /// Oldest first.
    pub(crate) fn all(&self) -> Vec<Arc<Client>> {
        let mut all: Vec<_> = self.active.read().by_id.values().cloned().collect();
        all.sort_by_key(|client| client.created_at_ms);
        all
    }

    pub(crate) fn by_id(&self, id: &str) -> Result<Arc<Client>, Failure> {
        self.active.read().by_id.get(id).cloned().ok_or_else(|| {
            Failure::new(NOT_FOUND, format!("No client has the id {id:?}. `clients` lists them."))
        })
    }

    /// The look-up is by hash, so its timing tells nothing about any token.
    pub(crate) fn by_token(&self, token: &str) -> Option<Arc<Client>> {
        self.active.read().by_token_hash.get(&secret::hash(token)).cloned()
    }

    /// A paired host, revoked or not.
    pub(super) fn by_host_id(&self, host_id: &str) -> Result<Option<Client>, Failure> {
        self.store.read(|db| {
            let mut query = db.prepare_cached("SELECT * FROM clients WHERE host_id = ?")?;
            query.query_map([host_id], read_client)?.next().transpose()
        })
    }

    /// Makes a token client. The token is returned this once, and kept only as a hash.
    pub(crate) fn add(&self, name: &str, packs: &[String]) -> Result<(String, String), Failure> {
        if name.trim().is_empty() {
            return Err(Failure::invalid("A client needs a name, such as `Cursor`."));
        }
        if self.active.read().by_id.len() >= MAX_CLIENTS {
            let detail = format!("There are {MAX_CLIENTS} clients. Revoke one first.");
            return Err(Failure::new(LIMIT_EXCEEDED, detail));
        }
        let (id, token) = (secret::id(), secret::token());
        self.change(|db| {
            db.execute(
                "INSERT INTO clients (id, name, packs, token_hash, created_at_ms)
                 VALUES (?, ?, ?, ?, ?)",
                (&id, plain_name(name), packs.join(","), secret::hash(&token), now_ms()),
            )
        })?;
        Ok((id, token))
    }

    /// Makes a paired host, in place of an earlier pairing of the same computer.
    pub(super) fn add_host(
        &self,
        name: &str,
        packs: &str,
        (host_id, key): (&str, &PublicKey),
    ) -> Result<(), Failure> {
        self.change(|db| {
            db.execute(
                "REPLACE INTO clients (id, name, packs, host_id, host_key, created_at_ms)
                 VALUES (?, ?, ?, ?, ?, ?)",
                (
                    secret::id(),
                    plain_name(name),
                    packs,
                    host_id,
                    String::from(key.clone()),
                    now_ms(),
                ),
            )
        })
    }

    pub(crate) fn set_packs(&self, id: &str, packs: &[String]) -> Result<(), Failure> {
        self.by_id(id)?;
        let packs = packs.join(",");
        self.change(|db| db.execute("UPDATE clients SET packs = ? WHERE id = ?", (packs, id)))?;
        self.store.changes.announce(Topic::TOOLS);
        Ok(())
    }

    pub(crate) fn revoke(&self, id: &str) -> Result<Arc<Client>, Failure> {
        let client = self.by_id(id)?;
        let sql = "UPDATE clients SET revoked_at_ms = ? WHERE id = ?";
        self.change(|db| db.execute(sql, (now_ms(), id)))?;
        Ok(client)
    }

    /// Reads the table again, and cuts off whoever is no longer in it.
    pub(crate) fn reload(&self) -> Result<(), Failure> {
        let mut active = self.active.write();
        let rows: Vec<(Client, Option<String>)> = self.store.read(|db| {
            let mut query =
                db.prepare_cached("SELECT * FROM clients WHERE revoked_at_ms IS NULL")?;
            query.query_map([], |row| Ok((read_client(row)?, row.get("token_hash")?)))?.collect()
        })?;
        let mut former = std::mem::take(&mut *active).by_id;
        for (mut client, token_hash) in rows {
            if let Some(same) = former.remove(&client.id) {
                client.revoked = same.revoked.clone();
            }
            let client = Arc::new(client);
            active.by_token_hash.extend(token_hash.map(|hash| (hash, client.clone())));
            active.by_id.insert(client.id.clone(), client);
        }
        former.values().for_each(|gone| gone.revoked.cancel());
        self.store.changes.announce(Topic::CLIENTS);
        Ok(())
    }

    fn change(
        &self,
        sql: impl FnOnce(&Transaction) -> rusqlite::Result<usize>,
    ) -> Result<(), Failure> {
        self.store.write(sql)?;
        self.reload()
    }
}

/// A name as prompts and logs show it.
pub(super) fn plain_name(name: &str) -> String {
    visible(&shortened(name.trim(), MAX_NAME_CHARS))
}

fn read_client(row: &Row) -> rusqlite::Result<Client> {
    let key = row.get::<_, Option<String>>("host_key")?.and_then(|key| key.try_into().ok());
    Ok(Client {
        id: row.get("id")?,
        name: row.get("name")?,
        packs: row.get::<_, String>("packs")?.split_terminator(',').map(str::to_owned).collect(),
        host: row.get::<_, Option<String>>("host_id")?.zip(key),
        created_at_ms: row.get("created_at_ms")?,
        revoked: CancellationToken::new(),
    })
}
