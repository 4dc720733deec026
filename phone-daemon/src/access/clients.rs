//! The named agents: paired hosts and token clients, each with its own packs.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use huahua_protocol::failure::{LIMIT_EXCEEDED, NOT_FOUND};
use huahua_protocol::keys::PublicKey;
use huahua_protocol::{Failure, now_ms, say, secret};
use parking_lot::RwLock;
use rusqlite::{Row, Transaction};
use tokio_util::sync::CancellationToken;

use crate::changes::Topic;
use crate::gate::policy::Policy;
use crate::gate::rule::{Origin, Rule};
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
    /// Revoked in this run. They stay cut off even if that could not be stored.
    revoked: HashSet<String>,
    /// Kept in order to tell their holders what happened.
    revoked_token_hashes: HashSet<String>,
}

impl Clients {
    pub(crate) fn load(store: Arc<Store>) -> Result<Self, Failure> {
        let revoked_token_hashes: HashSet<String> = store.read(|db| {
            let mut query = db.prepare(
                "SELECT token_hash FROM clients
                 WHERE revoked_at_ms IS NOT NULL AND token_hash IS NOT NULL",
            )?;
            query.query_map([], |row| row.get(0))?.collect()
        })?;
        let active = RwLock::new(Active { revoked_token_hashes, ..Active::default() });
        let clients = Self { store, active };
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
            Failure::new(
                NOT_FOUND,
                say!(
                    "No client has the id {id:?}. `clients` lists them.",
                    "这个客户端不存在，可能已被撤销。"
                ),
            )
        })
    }

    /// By its id or, if no other has the same, by its name.
    pub(crate) fn named(&self, key: &str) -> Result<Arc<Client>, Failure> {
        let (key, mut named) = (key.trim(), self.all());
        // A client chooses its own name, which could be another's id.
        if let Ok(client) = self.by_id(key) {
            return Ok(client);
        }
        named.retain(|client| client.name.to_lowercase() == key.to_lowercase());
        match &named[..] {
            [client] => Ok(client.clone()),
            [] => {
                let detail = say!(
                    "No client is called {key:?}. `clients` lists them.",
                    "没有名为“{key}”的客户端。"
                );
                Err(Failure::new(NOT_FOUND, detail))
            }
            several => {
                let ids = several.iter().map(|client| &*client.id).collect::<Vec<_>>().join(", ");
                Err(Failure::invalid(say!(
                    "Several clients are called {key:?}. Name one by its id: {ids}.",
                    "有多个客户端名为“{key}”，请改用编号：{ids}。"
                )))
            }
        }
    }

    /// The look-up is by hash, so its timing tells nothing about any token.
    pub(crate) fn by_token(&self, token: &str) -> Option<Arc<Client>> {
        self.active.read().by_token_hash.get(&secret::hash(token)).cloned()
    }

    pub(crate) fn has_revoked(&self, token: &str) -> bool {
        let (active, hash) = (self.active.read(), secret::hash(token));
        // Restoring a backup can bring a token back.
        active.revoked_token_hashes.contains(&hash) && !active.by_token_hash.contains_key(&hash)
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
            return Err(Failure::invalid(say!(
                "A client needs a name, such as `Cursor`.",
                "请给客户端起个名字，例如 Cursor。"
            )));
        }
        if self.active.read().by_id.len() >= MAX_CLIENTS {
            let detail = say!(
                "There are {MAX_CLIENTS} clients. Revoke one first.",
                "客户端已达 {MAX_CLIENTS} 个，请先撤销一个。"
            );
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

    /// Makes a paired host, with the rule that lets it use the screen. It takes the place of an
    /// earlier pairing of the same computer, and keeps the rules that the owner wrote for that.
    pub(super) fn add_host(
        &self,
        name: &str,
        packs: &str,
        (host_id, key): (&str, &PublicKey),
    ) -> Result<(), Failure> {
        let (id, name) = (secret::id(), plain_name(name));
        let former = self.by_host_id(host_id)?.map(|client| client.id);
        // The rules come first, so that the new client never exists without them.
        self.store.update(|policy: &mut Policy| {
            let theirs =
                policy.rules.iter().filter(|rule| former.is_some() && rule.client_id == former);
            let kept = theirs
                .filter(|rule| rule.origin == Origin::Owner)
                .map(|rule| Rule { id: secret::id(), ..rule.clone() }.for_client(&id, &name));
            let rules: Vec<_> = kept.chain([Rule::of_pairing(&id, &name)]).collect();
            rules.into_iter().try_for_each(|rule| policy.add_rule(rule))
        })?;
        self.change(|db| {
            db.execute(
                "REPLACE INTO clients (id, name, packs, host_id, host_key, created_at_ms)
                 VALUES (?, ?, ?, ?, ?, ?)",
                (&id, &name, packs, host_id, String::from(key.clone()), now_ms()),
            )
        })?;
        former.map_or(Ok(()), |former| self.remove_rules_of(&former))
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
        // It is cut off first, since the store may be busy or the disk full.
        let mut active = self.active.write();
        active.by_id.remove(id);
        let hashes: Vec<_> = active.by_token_hash.extract_if(|_, client| client.id == id).collect();
        active.revoked_token_hashes.extend(hashes.into_iter().map(|(hash, _)| hash));
        active.revoked.insert(id.into());
        drop(active);
        client.revoked.cancel();
        let sql = "UPDATE clients SET revoked_at_ms = ? WHERE id = ?";
        let store = || self.change(|db| db.execute(sql, (now_ms(), id)));
        // A write that finds the disk full frees the reserve, so a second try can succeed.
        store().or_else(|_| store())?;
        self.remove_rules_of(id).map(|()| client)
    }

    /// Reads the table again, and cuts off whoever is no longer in it.
    pub(crate) fn reload(&self) -> Result<(), Failure> {
        let mut active = self.active.write();
        let rows: Vec<(Client, Option<String>)> = self.store.read(|db| {
            let mut query =
                db.prepare_cached("SELECT * FROM clients WHERE revoked_at_ms IS NULL")?;
            query.query_map([], |row| Ok((read_client(row)?, row.get("token_hash")?)))?.collect()
        })?;
        let mut former = std::mem::take(&mut active.by_id);
        active.by_token_hash.clear();
        for (mut client, token_hash) in rows {
            if active.revoked.contains(&client.id) {
                continue;
            }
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

    fn remove_rules_of(&self, id: &str) -> Result<(), Failure> {
        self.store.update(|policy: &mut Policy| {
            policy.rules.retain(|rule| rule.client_id.as_deref() != Some(id));
            Ok(())
        })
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
