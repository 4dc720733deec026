//! Encrypts the secrets under a passphrase, since a backup is often saved where agents can read it.

use std::num::NonZeroU32;

use base64::prelude::{BASE64_STANDARD, Engine};
use huahua_protocol::{Failure, say, secret};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::pbkdf2::{self, PBKDF2_HMAC_SHA256};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::cannot_restore;

huahua_protocol::codes! {
    /// The secrets are sealed, and the passphrase is missing or wrong.
    PASSPHRASE_NEEDED,
}

const MIN_CHARS: usize = 10;
const MAX_CHARS: usize = 256;
const ROUNDS: NonZeroU32 = NonZeroU32::new(600_000).unwrap();
/// A file must not be able to keep the daemon busy for long.
const MAX_ROUNDS: u32 = 5_000_000;

#[derive(Serialize, Deserialize)]
pub(super) struct Sealed {
    rounds: NonZeroU32,
    salt: String,
    nonce: [u8; NONCE_LEN],
    /// In base64.
    ciphertext: String,
}

impl Sealed {
    pub(super) fn of(mut bytes: Vec<u8>, passphrase: &str) -> Result<Self, Failure> {
        if !(MIN_CHARS..=MAX_CHARS).contains(&passphrase.trim().chars().count()) {
            return Err(Failure::invalid(say!(
                "A backup with secrets needs a passphrase of {MIN_CHARS} to {MAX_CHARS} characters.",
                "含机密的备份需要设置 {MIN_CHARS} 到 {MAX_CHARS} 个字符的口令。"
            )));
        }
        let (salt, nonce) = (secret::token(), secret::random());
        key(passphrase, &salt, ROUNDS)?
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes)
            .map_err(Failure::internal)?;
        Ok(Self { rounds: ROUNDS, salt, nonce, ciphertext: BASE64_STANDARD.encode(bytes) })
    }

    pub(super) fn open(&self, passphrase: &str) -> Result<Vec<u8>, Failure> {
        if passphrase.is_empty() {
            let detail = say!(
                "The secrets are sealed. Give the backup's passphrase.",
                "机密已加密，请输入这个备份的口令。"
            );
            return Err(Failure::new(PASSPHRASE_NEEDED, detail));
        }
        let bytes = BASE64_STANDARD.decode(&self.ciphertext).ok();
        let mut bytes = bytes.filter(|_| self.rounds.get() <= MAX_ROUNDS).ok_or_else(|| {
            cannot_restore(say!("the sealed secrets are damaged", "加密的机密已损坏"))
        })?;
        let nonce = Nonce::assume_unique_for_key(self.nonce);
        let key = key(passphrase, &self.salt, self.rounds)?;
        let opened = key.open_in_place(nonce, Aad::empty(), &mut bytes).map_err(|_| {
            let detail = say!(
                "That is not the backup's passphrase. Nothing was changed.",
                "口令不正确，没有做任何改动。"
            );
            Failure::new(PASSPHRASE_NEEDED, detail)
        })?;
        Ok(opened.to_vec())
    }
}

/// Keyboards add spaces and compose accents differently, so the passphrase is normalised first.
fn key(passphrase: &str, salt: &str, rounds: NonZeroU32) -> Result<LessSafeKey, Failure> {
    let (passphrase, mut key) = (passphrase.trim().nfkc().collect::<String>(), [0; 32]);
    pbkdf2::derive(PBKDF2_HMAC_SHA256, rounds, salt.as_bytes(), passphrase.as_bytes(), &mut key);
    UnboundKey::new(&CHACHA20_POLY1305, &key).map(LessSafeKey::new).map_err(Failure::internal)
}
