//! The phone's id and key, made once and kept in the store.

use huahua_protocol::keys::SigningKey;
use huahua_protocol::{Failure, secret};
use rusqlite::OptionalExtension;

use crate::store::Store;

pub(crate) struct Identity {
    pub(crate) device_id: String,
    /// The key's fingerprint, which hosts pin.
    pub(crate) device_key: String,
    pub(crate) key: SigningKey,
}

impl Identity {
    pub(crate) fn load_or_create(store: &Store) -> Result<Self, Failure> {
        let (device_id, pkcs8): (String, Vec<u8>) = store.write(|db| {
            let stored =
                db.query_row("SELECT id, private_key FROM device", [], |row| row.try_into());
            if let Some(identity) = stored.optional()? {
                return Ok(identity);
            }
            let identity = (secret::id(), SigningKey::generate().pkcs8().to_vec());
            db.execute("INSERT INTO device VALUES (?, ?)", (&identity.0, &identity.1))?;
            Ok(identity)
        })?;
        let key = SigningKey::from_pkcs8(&pkcs8).map_err(Failure::internal)?;
        Ok(Self { device_id, device_key: key.public_key().fingerprint(), key })
    }
}
