//! P-256 keys, what the host signs with them, and the short code that both sides show.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use ecdsa::signature::{Signer, Verifier};
use p256::NistP256;
use p256::elliptic_curve::Generate;
use p256::pkcs8::{DecodePrivateKey, DecodePublicKey, EncodePrivateKey, EncodePublicKey};
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

type Signature = ecdsa::der::Signature<NistP256>;

/// A private key.
pub struct SigningKey {
    key: ecdsa::SigningKey<NistP256>,
    pkcs8: Vec<u8>,
}

impl SigningKey {
    pub fn generate() -> Self {
        let key = ecdsa::SigningKey::<NistP256>::generate();
        let document = key.to_pkcs8_der().expect("every P-256 key has a PKCS #8 form");
        Self { key, pkcs8: document.as_bytes().to_vec() }
    }

    pub fn from_pkcs8(der: &[u8]) -> Result<Self, BadKey> {
        let key = ecdsa::SigningKey::from_pkcs8_der(der).map_err(|_| BadKey)?;
        Ok(Self { key, pkcs8: der.to_vec() })
    }

    pub fn pkcs8(&self) -> &[u8] {
        &self.pkcs8
    }

    pub fn public_key(&self) -> PublicKey {
        PublicKey(*self.key.verifying_key())
    }

    /// A DER signature in unpadded base64url.
    pub fn sign(&self, claim: &Claim) -> String {
        let signature: Signature = self.key.sign(&claim.bytes());
        BASE64_URL_SAFE_NO_PAD.encode(signature.as_bytes())
    }
}

/// A public key. On the wire it is the standard base64 of its SPKI DER.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PublicKey(ecdsa::VerifyingKey<NistP256>);

impl PublicKey {
    pub fn from_spki(der: &[u8]) -> Result<Self, BadKey> {
        ecdsa::VerifyingKey::from_public_key_der(der).map(Self).map_err(|_| BadKey)
    }

    /// The SHA-256 of the SPKI: what a card carries as `device_key`.
    pub fn fingerprint(&self) -> String {
        crate::secret::hash(self.spki())
    }

    pub fn verifies(&self, claim: &Claim, signature: &str) -> bool {
        let der = BASE64_URL_SAFE_NO_PAD.decode(signature).unwrap_or_default();
        Signature::from_bytes(&der)
            .is_ok_and(|signature| self.0.verify(&claim.bytes(), &signature).is_ok())
    }

    /// With the point uncompressed, however it came, so that a key has one fingerprint.
    fn spki(&self) -> Vec<u8> {
        self.0.to_public_key_der().expect("every P-256 key has an SPKI form").into_vec()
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
        BASE64_STANDARD.encode(key.spki())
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

#[cfg(test)]
mod tests {
    use ring::rand::SystemRandom;
    use ring::signature::{
        ECDSA_P256_SHA256_ASN1, ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, KeyPair,
        UnparsedPublicKey,
    };

    use super::*;

    /// Stored keys were made by ring, and TLS signs with ring still.
    #[test]
    fn keys_and_signatures_agree_with_ring() {
        let (algorithm, random) = (&ECDSA_P256_SHA256_ASN1_SIGNING, SystemRandom::new());
        let claim = Claim { purpose: Purpose::Session, device_key: "d", host_id: "h", nonce: "n" };
        let stored = EcdsaKeyPair::generate_pkcs8(algorithm, &random).unwrap();
        for pkcs8 in [stored.as_ref(), SigningKey::generate().pkcs8()] {
            let ours = SigningKey::from_pkcs8(pkcs8).unwrap();
            let theirs = EcdsaKeyPair::from_pkcs8(algorithm, pkcs8, &random).unwrap();
            let point = theirs.public_key().as_ref();
            assert_eq!(&ours.public_key().spki()[26..], point);

            let signature = theirs.sign(&random, &claim.bytes()).unwrap();
            assert!(ours.public_key().verifies(&claim, &BASE64_URL_SAFE_NO_PAD.encode(signature)));
            let signature = BASE64_URL_SAFE_NO_PAD.decode(ours.sign(&claim)).unwrap();
            let verifier = UnparsedPublicKey::new(&ECDSA_P256_SHA256_ASN1, point);
            assert!(verifier.verify(&claim.bytes(), &signature).is_ok());
        }
    }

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
