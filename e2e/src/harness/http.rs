//! A token client on the daemon's Streamable HTTP route.

use serde_json::{Value, json};

use super::{Client, PATIENCE};

pub struct Http {
    pub id: String,
    /// The MCP route.
    pub url: String,
    pub token: String,
    client: reqwest::blocking::Client,
}

impl Http {
    pub fn new(id: String, base_url: &str, token: String) -> Self {
        Self { id, url: format!("{base_url}/mcp"), token, client: http_client() }
    }

    /// The same client on a profile's route.
    pub fn in_profile(&self, name: &str) -> Self {
        let (url, client) = (format!("{}/p/{name}", self.url), self.client.clone());
        Self { id: self.id.clone(), url, token: self.token.clone(), client }
    }

    /// A request to the MCP route that has the token and nothing else.
    pub fn bare(&self, method: reqwest::Method) -> reqwest::blocking::RequestBuilder {
        self.client.request(method, &self.url).bearer_auth(&self.token)
    }
}

impl Client for Http {
    fn request(&self, method: &str, params: Value) -> Value {
        let request = self.bare(reqwest::Method::POST);
        let request = request.header("accept", "application/json, text/event-stream");
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let body = request
            .json(&message)
            .send()
            .and_then(|response| response.text())
            .expect("the daemon answers");
        let last_event = body.lines().rev().find_map(|line| line.strip_prefix("data:"));
        serde_json::from_str(last_event.unwrap_or(&body))
            .unwrap_or_else(|_| panic!("not JSON: {body}"))
    }
}

/// A client that takes any certificate and follows no redirect. Make it after the daemon, so that
/// it is on the same private network.
pub fn http_client() -> reqwest::blocking::Client {
    let _ = huahua_protocol::keys::tls_provider().install_default();
    let builder = reqwest::blocking::Client::builder().no_proxy().timeout(PATIENCE);
    let builder =
        builder.redirect(reqwest::redirect::Policy::none()).tls_danger_accept_invalid_certs(true);
    builder.build().expect("an HTTP client")
}
