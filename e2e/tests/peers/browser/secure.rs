//! The site over HTTPS, as nearly every real one is.

use std::sync::{Arc, LazyLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{CertificateParams, KeyPair, PublicKeyData};
use ring::digest::{SHA256, digest};
use rustls::ServerConfig;
use serde_json::json;

use super::bench::{Bench, assert_has};

pub(super) const CHECKS: &[fn(&Bench)] = &[a_trusted_page_loads, a_bad_certificate_is_refused];

static TRUSTED_KEY: LazyLock<KeyPair> = LazyLock::new(|| KeyPair::generate().unwrap());

/// The flag with which Chromium accepts a certificate for [`TRUSTED_KEY`].
pub(super) fn trust() -> String {
    let hash = digest(&SHA256, &TRUSTED_KEY.subject_public_key_info());
    format!("--ignore-certificate-errors-spki-list={}", BASE64_STANDARD.encode(hash))
}

/// Only TLS 1.2, which many sites still stop at and which the rest of the product never speaks.
fn article_url(bench: &Bench, key: &KeyPair) -> String {
    let certificate = CertificateParams::new(["127.0.0.1".into()]).unwrap().self_signed(key);
    let private = key.serialize_der().try_into().unwrap();
    let config = ServerConfig::builder_with_provider(huahua_protocol::keys::tls_provider().into())
        .with_protocol_versions(&[&rustls::version::TLS12])
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate.unwrap().into()], private);
    let host = bench.site.behind_tls(Arc::new(config.unwrap()).into());
    bench.daemon.owner(&["browser", "allow", &host]);
    format!("https://{host}/article")
}

fn a_trusted_page_loads(bench: &Bench) {
    bench.ok("open", json!({ "url": article_url(bench, &TRUSTED_KEY) }));
    assert_has(bench.read("text"), "fresh water");
}

fn a_bad_certificate_is_refused(bench: &Bench) {
    let url = article_url(bench, &KeyPair::generate().unwrap());
    assert_has(bench.fails("LOAD_FAILED", "open", json!({ "url": url })), "ERR_CERT");
    bench.daemon.owner(&["policy", "set", "fs.write", "allow"]);
    let download = json!({ "url": url, "path": "forged" });
    assert_has(bench.fails("LOAD_FAILED", "download", download), "UnknownIssuer");
}
