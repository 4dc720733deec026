//! The sites that the tests serve, on loopback.

use std::collections::HashMap;
use std::convert::Infallible;
use std::io::Write;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{Path, Query, RawQuery, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, Redirect};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::stream;
use huahua_e2e::harness::repository;
use tokio::runtime::Runtime;
use tokio_rustls::TlsAcceptor;

pub(super) const FILE_BYTES: usize = 3 << 20;

pub(super) struct Site {
    pub port: u16,
    connections: Arc<AtomicUsize>,
    runtime: Runtime,
}

impl Site {
    pub(super) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        let connections = Arc::<AtomicUsize>::default();
        let (runtime, count) = (Runtime::new().unwrap(), connections.clone());
        runtime.spawn(async move {
            let listener = tokio::net::TcpListener::from_std(listener).unwrap();
            let listener = listener.tap_io(move |_| _ = count.fetch_add(1, Ordering::SeqCst));
            axum::serve(listener, routes()).await
        });
        Self { port, connections, runtime }
    }

    /// Serves the site on a second port too, and returns that one's host.
    pub(super) fn behind_tls(&self, acceptor: TlsAcceptor) -> String {
        let listener = self.runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (address, port) = (listener.local_addr().unwrap(), self.port);
        self.runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let handshake = acceptor.accept(stream);
                tokio::spawn(async move {
                    let mut plain = tokio::net::TcpStream::connect(("127.0.0.1", port)).await?;
                    tokio::io::copy_bidirectional(&mut handshake.await?, &mut plain).await
                });
            }
        });
        address.to_string()
    }

    pub(super) fn host(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.host())
    }

    pub(super) fn connections(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }
}

fn routes() -> Router {
    let page = async |Path(name): Path<String>| {
        let file = repository().join(format!("e2e/tests/peers/browser/site/{name}.html"));
        std::fs::read_to_string(file).map(Html).map_err(|_| (StatusCode::NOT_FOUND, "No such page"))
    };
    let echo = async |RawQuery(query): RawQuery, headers: HeaderMap| {
        let sent = |name| headers.get(name).map_or("", |value| value.to_str().unwrap());
        let (agent, cookie) = (sent(header::USER_AGENT), sent(header::COOKIE));
        let text = format!("{}\nagent [{agent}]\ncookie [{cookie}]", query.unwrap_or_default());
        ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"), (header::CACHE_CONTROL, "no-store")], text)
    };
    let late = async || {
        tokio::time::sleep(Duration::from_millis(400)).await;
        "Twelve pears"
    };
    let gbk = async || {
        let html = encoding_rs::GBK.encode("<meta charset=gbk><title>花花</title><p>你好，世界").0;
        ([(header::CONTENT_TYPE, "text/html")], html.into_owned())
    };
    let session = async |form: String| {
        let cookie = if form == "password=hunter2" { "user=ann; HttpOnly" } else { "user=nobody" };
        ([(header::SET_COOKIE, cookie)], Redirect::to("/echo"))
    };
    let redirect = async |Query(query): Query<HashMap<String, String>>| Redirect::to(&query["to"]);
    let endless =
        async || Body::from_stream(stream::repeat(Ok::<_, Infallible>(&[0u8; 65_536][..])));
    let report = async |headers: HeaderMap| {
        let cookie = headers.get(header::COOKIE).map_or("none", |value| value.to_str().unwrap());
        let name = "attachment; filename=\"__.pdf\"; filename*=UTF-8''%E6%8A%A5%E5%91%8A.pdf";
        let headers = [(header::CONTENT_DISPOSITION, name), (header::CONTENT_ENCODING, "gzip")];
        (headers, gzip(cookie.as_bytes()))
    };
    let packed = async |Path(name): Path<String>| {
        let mut body = gzip(&vec![7; FILE_BYTES]);
        body.truncate(if name == "cut" { body.len() / 2 } else { body.len() });
        ([(header::CONTENT_ENCODING, "gzip")], body)
    };
    Router::new()
        .route("/{page}", get(page))
        .route("/echo", get(echo))
        .route("/late", get(late))
        .route("/gbk", get(gbk))
        .route("/session", post(session))
        .route("/redirect", get(redirect))
        .route("/never", get(std::future::pending::<()>))
        .route("/socket", get(async |upgrade: WebSocketUpgrade| upgrade.on_upgrade(async |_| ())))
        .route("/file/{name}", get(async || vec![7u8; FILE_BYTES]))
        .route("/endless", get(endless))
        .route("/get", get(report))
        .route("/packed/{name}", get(packed))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
