//! P-256 keys, what the host signs with them, and the short code that both sides show.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use ring::digest::{SHA256, digest};
use ring::rand::SystemRandom;
use ring::signature::{
    ECDSA_P256_SHA256_ASN1, ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, KeyPair,
    UnparsedPublicKey,
};
use serde::{Deserialize, Serialize};

/// A private key.
pub struct SigningKey {
    pair: EcdsaKeyPair,
    pkcs8: Vec<u8>,
}

impl SigningKey {
    pub fn generate() -> Self {
        EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_ASN1_SIGNING, &SystemRandom::new())
            .ok()
            .and_then(|document| Self::from_pkcs8(document.as_ref()).ok())
            .expect("the system has a source of randomness")
    }

    pub fn from_pkcs8(der: &[u8]) -> Result<Self, BadKey> {
        EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_ASN1_SIGNING, der, &SystemRandom::new())
            .map(|pair| Self { pair, pkcs8: der.to_vec() })
            .map_err(|_| BadKey)
    }

    pub fn pkcs8(&self) -> &[u8] {
        &self.pkcs8
    }

    pub fn public_key(&self) -> PublicKey {
        PublicKey([&SPKI_PREFIX, self.pair.public_key().as_ref()].concat())
    }

    /// A DER signature in unpadded base64url.
    pub fn sign(&self, claim: &Claim) -> String {
        let signature = self.pair.sign(&SystemRandom::new(), &claim.bytes());
        BASE64_URL_SAFE_NO_PAD.encode(signature.expect("the system has a source of randomness"))
    }
}

/// A public key. On the wire it is the standard base64 of its SPKI DER.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PublicKey(Vec<u8>);

impl PublicKey {
    pub fn from_spki(der: &[u8]) -> Result<Self, BadKey> {
        match der.strip_prefix(&SPKI_PREFIX) {
            Some(point) if point.len() == 65 => Ok(Self(der.to_vec())),
            _ => Err(BadKey),
        }
    }

    /// The SHA-256 of the SPKI: what a card carries as `device_key`.
    pub fn fingerprint(&self) -> String {
        crate::secret::hash(&self.0)
    }

    pub fn verifies(&self, claim: &Claim, signature: &str) -> bool {
        let key = UnparsedPublicKey::new(&ECDSA_P256_SHA256_ASN1, &self.0[SPKI_PREFIX.len()..]);
        let signature = BASE64_URL_SAFE_NO_PAD.decode(signature);
        signature.is_ok_and(|der| key.verify(&claim.bytes(), &der).is_ok())
    }
}

impl TryFrom<String> for PublicKey {
    type Error = BadKey;

    fn try_from(text: String) -> Result<Self, BadKey> {
        Self::from_spki(&BASE64_STANDARD.decode(text).map_err(|_| BadKey)?)
    }
}

impl From<PublicKey> for String {
    fn from(key: PublicKey) -> Self {
        BASE64_STANDARD.encode(key.0)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("not a P-256 key")]
pub struct BadKey;

/// What a host signs. The purpose and the device key keep a signature from being used for
/// anything else, or at any other phone.
#[derive(Clone, Copy, Debug)]
pub struct Claim<'a> {
    pub purpose: Purpose,
    pub device_key: &'a str,
    pub host_id: &'a str,
    /// The card's `connection_id` when pairing, the challenge when signing in.
    pub nonce: &'a str,
}

#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    Pairing,
    Session,
}

impl Claim<'_> {
    fn bytes(&self) -> Vec<u8> {
        let label = match self.purpose {
            Purpose::Pairing => "huahua pairing v2",
            Purpose::Session => "huahua session v2",
        };
        framed(&[label, self.device_key, self.host_id, self.nonce])
    }
}

/// Six digits that the phone and the computer work out apart, for the owner to compare.
pub fn short_code(device_key: &str, host_key: &PublicKey, connection_id: &str) -> String {
    let input = framed(&["huahua code v2", device_key, &host_key.fingerprint(), connection_id]);
    let hash = digest(&SHA256, &input);
    let number = hash.as_ref()[..4].iter().fold(0, |sum, &byte| sum << 8 | u32::from(byte));
    format!("{:06}", number % 1_000_000)
}

/// The cryptography of every TLS connection.
#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but is small and needs only a C compiler"
)]
pub fn tls_provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// Puts each part's length before it, so that no two lists give the same bytes.
fn framed(parts: &[&str]) -> Vec<u8> {
    parts.iter().flat_map(|part| format!("{}:{part}", part.len()).into_bytes()).collect()
}

/// The DER that stands before the point in every uncompressed P-256 SubjectPublicKeyInfo.
const SPKI_PREFIX: [u8; 26] = [
    0x30, 0x59, 0x30, 0x13, 0x06, 0x07, 0x2a, 0x86, 0x48, 0xce, 0x3d, 0x02, 0x01, 0x06, 0x08, 0x2a,
    0x86, 0x48, 0xce, 0x3d, 0x03, 0x01, 0x07, 0x03, 0x42, 0x00,
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_holds_for_its_own_claim_and_key_only() {
        let key = SigningKey::generate();
        let claim = Claim { purpose: Purpose::Session, device_key: "d", host_id: "ab", nonce: "c" };
        let signature = key.sign(&claim);
        assert!(key.public_key().verifies(&claim, &signature));
        assert!(!SigningKey::generate().public_key().verifies(&claim, &signature));
        for other in [
            Claim { purpose: Purpose::Pairing, ..claim },
            Claim { device_key: "e", ..claim },
            Claim { host_id: "a", nonce: "bc", ..claim },
        ] {
            assert!(!key.public_key().verifies(&other, &signature), "{other:?}");
        }
    }
}
