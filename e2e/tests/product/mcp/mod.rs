//! The agent port's transports, spoken by hand, and the `core` pack.

mod calls;
mod clients;
mod core_pack;
mod plain;
mod sse;
mod streamable;
mod tokens;

use std::io::{BufRead, BufReader, Lines};

use huahua_e2e::harness::Http;
use reqwest::Method;
use reqwest::blocking::{RequestBuilder, Response};
use serde_json::{Value, json};

const BOTH: &str = "application/json, text/event-stream";
const SESSION: &str = "mcp-session-id";

fn request(id: u32, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

fn initialize(version: &str) -> Value {
    let client = json!({ "name": "by hand", "version": "0" });
    let params = json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": client });
    request(0, "initialize", params)
}

fn post(client: &Http, message: &Value) -> RequestBuilder {
    client.bare(Method::POST).header("accept", BOTH).json(message)
}

fn status(request: RequestBuilder) -> u16 {
    request.send().unwrap().status().as_u16()
}

fn body(request: RequestBuilder) -> Value {
    request.send().unwrap().json().unwrap()
}

fn open_session(client: &Http) -> String {
    let response = post(client, &initialize("2025-11-25")).send().unwrap();
    response.headers()[SESSION].to_str().unwrap().to_owned()
}

/// The data of each server-sent event.
struct Events(Lines<BufReader<Response>>);

impl Events {
    fn open(request: RequestBuilder) -> Self {
        let response = request.send().unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream", "{response:?}");
        Self(BufReader::new(response).lines())
    }

    fn message(&mut self) -> Value {
        self.next().expect("another event").parse().unwrap()
    }
}

impl Iterator for Events {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        // Keep-alive comments would put off the socket's timeout for ever.
        let started = std::time::Instant::now();
        self.0.find_map(|line| {
            assert!(started.elapsed() < huahua_e2e::harness::PATIENCE, "no event came");
            line.unwrap().strip_prefix("data: ").map(str::to_owned)
        })
    }
}
