//! The sign-in, spoken by hand.

use huahua_e2e::harness::{Daemon, http_client, isolate_network, wait_until};
use huahua_protocol::card::Card;
use huahua_protocol::keys::{Claim, Purpose, SigningKey};
use huahua_protocol::wire;
use serde_json::{Value, json};

struct Host {
    card: Card,
    key: SigningKey,
}

impl Host {
    fn paired(daemon: &Daemon) -> Self {
        let host = Self { card: daemon.card(&[]).parse().unwrap(), key: SigningKey::generate() };
        let request = |key: &SigningKey| {
            json!({
                "connection_id": host.card.connection_id, "token": host.card.token, "host_id": "h",
                "host_name": "By hand", "host_key": host.key.public_key(),
                "signature": host.sign(key, Purpose::Pairing, &host.card.connection_id),
            })
        };
        assert_eq!(host.post(wire::PAIRING, &request(&host.key), "")["status"], "pending");
        daemon.answer(&["approve"]);
        assert_eq!(
            host.post(wire::PAIRING, &request(&SigningKey::generate()), "")["code"],
            "SIGNATURE_INVALID"
        );
        assert_eq!(host.post(wire::PAIRING, &request(&host.key), "")["status"], "approved");
        host
    }

    fn sign(&self, key: &SigningKey, purpose: Purpose, nonce: &str) -> String {
        key.sign(&Claim { purpose, device_key: &self.card.device_key, host_id: "h", nonce })
    }

    fn sign_in_request(&self, key: &SigningKey, purpose: Purpose) -> Value {
        let challenge = &self.post(wire::CHALLENGES, &json!({ "host_id": "h" }), "")["challenge"];
        let signature = self.sign(key, purpose, challenge.as_str().unwrap());
        json!({ "host_id": "h", "instance": "i", "challenge": challenge, "signature": signature })
    }

    fn post(&self, route: &str, body: &Value, token: &str) -> Value {
        let request = http_client().post(format!("{}{route}", self.card.endpoint));
        request.bearer_auth(token).json(body).send().unwrap().json().unwrap()
    }
}

#[test]
fn a_challenge_works_once_and_only_with_the_right_signature() {
    let daemon = Daemon::start();
    let host = Host::paired(&daemon);
    let code = |request: &Value| host.post(wire::SESSIONS, request, "")["code"].clone();
    assert_eq!(
        code(&host.sign_in_request(&SigningKey::generate(), Purpose::Session)),
        "SIGNATURE_INVALID"
    );
    assert_eq!(code(&host.sign_in_request(&host.key, Purpose::Pairing)), "SIGNATURE_INVALID");

    let mut request = host.sign_in_request(&host.key, Purpose::Session);
    assert_eq!(host.post(wire::SESSIONS, &request, "")["lifetime_ms"], 600_000);
    assert_eq!(code(&request), "CHALLENGE_INVALID");

    request["challenge"] = json!("99999.made.up");
    request["signature"] = json!(host.sign(&host.key, Purpose::Session, "99999.made.up"));
    assert_eq!(code(&request), "CHALLENGE_INVALID");
}

#[test]
fn a_session_token_runs_out_and_never_works_without_tls() {
    isolate_network();
    let daemon = Daemon::start_with(&["--no-mdns", "--session-lifetime", "5"], None);
    let host = Host::paired(&daemon);
    let session = host.post(wire::SESSIONS, &host.sign_in_request(&host.key, Purpose::Session), "");
    let token = session["token"].as_str().unwrap();
    assert_eq!(host.post(wire::HEARTBEAT, &json!({}), token)["phone_control_ready"], false);
    let plain =
        http_client().post(format!("{}/mcp", daemon.url())).bearer_auth(token).send().unwrap();
    assert_eq!(plain.status(), 401);
    wait_until("the expiry", || {
        host.post(wire::HEARTBEAT, &json!({}), token)["code"] == "UNAUTHORIZED"
    });
}
