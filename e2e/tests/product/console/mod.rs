//! Who gets into the console, and by which port.

mod lan;
mod sign_in;

use huahua_e2e::harness::http_client;
use reqwest::blocking::{RequestBuilder, Response};
use serde_json::Value;

/// A signed-in browser's two secrets.
struct Browser {
    cookie: String,
    key: String,
}

impl Browser {
    fn from(signed_in: Response) -> Self {
        let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().to_owned();
        assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Strict"), "{cookie}");
        let key = signed_in.json::<Value>().unwrap()["key"].as_str().unwrap().to_owned();
        Self { cookie: cookie.split(';').next().unwrap().to_owned(), key }
    }

    fn sends(&self, request: RequestBuilder) -> u16 {
        status(request.header("cookie", self.cookie.as_bytes()).header("x-console-key", &self.key))
    }
}

/// `base` ends with a slash.
fn sign_in(base: &str, proof: Value) -> Response {
    http_client().post(format!("{base}api/console/sign-in")).json(&proof).send().unwrap()
}

fn get(base: &str, path: &str) -> RequestBuilder {
    http_client().get(format!("{base}{path}"))
}

fn status(request: RequestBuilder) -> u16 {
    request.send().unwrap().status().as_u16()
}

/// The console's address, and a link's code.
fn parts(link: &Value) -> (&str, &str) {
    link.as_str().unwrap().split_once("#sign-in=").unwrap()
}
