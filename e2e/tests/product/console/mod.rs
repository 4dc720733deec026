//! The owner's API: who gets in, by which port, and what a restore may change.

mod lan;
mod restore;
mod sign_in;

use huahua_e2e::harness::{Daemon, http_client};
use reqwest::Method;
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

/// Calls the owner's API as the command line does. The error is a refusal's message.
fn api(daemon: &Daemon, method: Method, path: &str, body: &Value) -> Result<Value, String> {
    let published = std::fs::read(daemon.state_dir().join("owner.json")).unwrap();
    let published: Value = serde_json::from_slice(&published).unwrap();
    let url = format!("{}api/{path}", parts(&daemon.ready["console_url"]).0);
    let request =
        http_client().request(method, url).bearer_auth(published["token"].as_str().unwrap());
    let response = request.json(body).send().unwrap();
    let (is_ok, answer) = (response.status().is_success(), response.json::<Value>().unwrap());
    if is_ok { Ok(answer) } else { Err(answer["detail"].as_str().unwrap().to_owned()) }
}

/// A file with a backup's passphrase, outside the roots.
pub(crate) fn passphrase_file(daemon: &Daemon) -> String {
    let file = daemon.state_dir().with_file_name("passphrase");
    std::fs::write(&file, "正确的 horse battery").unwrap();
    file.to_str().unwrap().to_owned()
}
