//! TLS 1.3 with a self-signed certificate for the device key. Hosts pin the key, not the certificate.

use std::sync::Arc;

use huahua_protocol::keys;
use rcgen::{CertificateParams, DnType, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio_rustls::TlsAcceptor;

use crate::access::Identity;

pub(crate) fn acceptor(identity: &Identity) -> anyhow::Result<TlsAcceptor> {
    let key = PrivatePkcs8KeyDer::from(identity.key.pkcs8().to_vec());
    let mut params = CertificateParams::new([format!("huahua-{}.local", identity.device_id)])?;
    params.distinguished_name.push(DnType::CommonName, "HuAHua");
    let certificate = params.self_signed(&KeyPair::try_from(&key)?)?;
    let config = ServerConfig::builder_with_provider(keys::tls_provider().into())
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .with_no_client_auth()
        .with_single_cert(vec![certificate.into()], key.into())?;
    Ok(Arc::new(config).into())
}
