//! `/web`: the first root as a static site.
//!
//! A page here may have been written by anyone, and it shares its origin with the tools. So it never
//! sees the token, its cookie opens `/web` only, and the browser confines it to its own folder.

mod index;
mod reach;
mod visits;

use std::fs::File;

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use huahua_protocol::failure::FORBIDDEN;
use huahua_protocol::{Failure, say};
use percent_encoding::percent_decode_str;

use super::{DOWNLOAD, Options, Transfer, send};
use crate::daemon::Daemon;
use crate::files::{Access, At, Facts, Kind, Located, Node};
use crate::gate::Intent;
use crate::http::agent::auth;
use crate::http::guard;
use crate::http::respond::Refusal;
use crate::platform::blocking;
use crate::text::encoding::TextEncoding;
use reach::Reach;
use visits::Visits;

/// How far a text that starts as ASCII is searched for what tells its encoding.
const ENCODING_REACH_BYTES: u64 = 16_000_000;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/web", get(serve))
        .route("/web/", get(serve))
        .route("/web/{*path}", get(serve))
        .layer(Extension(Arc::<Visits>::default()))
}

enum Content {
    File(File, Facts, String, Reach),
    Index(String),
    /// A folder was named without the slash that relative links need.
    Slashless,
}

async fn serve(
    State(daemon): State<Arc<Daemon>>,
    Extension(visits): Extension<Arc<Visits>>,
    request: Parts,
) -> Response {
    let token_in_url = Options(&request.uri, &request.headers).text("token").is_some();
    let has_token = auth::token(&request).is_some();
    let known = match visits.caller(&daemon, &request.headers).filter(|_| !has_token) {
        Some(caller) => {
            auth::from_this_address(caller, &request, &daemon).map(|caller| (caller, None))
        }
        None => auth::caller(&request, &daemon)
            .map(|caller| (caller.clone(), Some(visits.begin(caller)))),
    };
    let (caller, cookie) = match known {
        Ok(known) => known,
        Err(failure) => return Refusal(failure).into_response(),
    };
    let endpoint = caller.endpoint.clone();
    let accepted = guard::text(&request.headers, header::ACCEPT).unwrap_or_default();
    let mut response = if token_in_url && accepted.contains("text/html") {
        // A page can read its own address.
        send::with_body(redirect(&request, ""), Body::empty())
    } else {
        respond(Transfer::begin(daemon, caller, DOWNLOAD), &request).await
    };
    let reach = response.extensions_mut().remove::<Reach>().unwrap_or_default();
    let headers = [
        (header::CONTENT_SECURITY_POLICY, Some(reach.policy(&endpoint))),
        (header::SET_COOKIE, cookie),
        (header::X_CONTENT_TYPE_OPTIONS, Some("nosniff".into())),
        (header::REFERRER_POLICY, Some("no-referrer".into())),
        (header::CACHE_CONTROL, Some("private, no-cache".into())),
    ];
    for (name, value) in headers.into_iter().filter_map(|(name, value)| Some((name, value?))) {
        match HeaderValue::try_from(value) {
            Ok(value) => response.headers_mut().insert(name, value),
            Err(_) => return StatusCode::BAD_REQUEST.into_response(),
        };
    }
    response
}

async fn respond(transfer: Transfer, request: &Parts) -> Response {
    let typed = |mime: &str| Response::builder().header(header::CONTENT_TYPE, mime);
    match open(&transfer, request).await {
        Ok(Content::File(file, facts, mime, reach)) => {
            let response = send::file(transfer, request, (file, facts), typed(&mime)).await;
            (Extension(reach), response).into_response()
        }
        Ok(Content::Index(page)) => {
            transfer.finish(None);
            send::with_body(typed("text/html; charset=utf-8"), page.into())
        }
        Ok(Content::Slashless) => send::bodiless(transfer, redirect(request, "/")),
        Err(failure) => transfer.refuse(failure),
    }
}

async fn open(transfer: &Transfer, request: &Parts) -> Result<Content, Failure> {
    let below = request.uri.path().strip_prefix("/web").unwrap_or_default();
    let below = percent_decode_str(below).decode_utf8_lossy().into_owned();
    // A service worker would see later visits, and the token in their address.
    // `.` and an empty name would make the root pass for a page's own folder.
    if below.contains("//")
        || below.split('/').any(|name| name == ".." || name == ".")
        || request.headers.contains_key("service-worker")
    {
        return Err(Failure::new(
            FORBIDDEN,
            "/web serves neither `.`, `..`, `//` nor service workers.",
        ));
    }
    let path = format!(".{below}");
    let site = below.trim_start_matches('/').split_once('/').map(|(top, _)| format!("./{top}"));
    let planning = transfer.authorize(move |files| {
        let located = files.locate(&path, Access::Read)?;
        let summary =
            say!("Show {path} in a browser", "在浏览器中显示 {path}", path = located.label());
        let mut intent = Intent::new(summary, [located.operation()]);
        // A page loads its other files itself, so one yes has to cover its site.
        if let Some(site) = site
            .map(|site| files.locate(&site, Access::Read))
            .transpose()?
            .filter(Located::is_folder)
        {
            intent.summary = say!(
                "{summary}, with the other files of {site}",
                "{summary}，并允许它加载 {site} 中的其他文件",
                summary = intent.summary,
                site = site.label()
            );
            intent.operations.push(site.operation());
            intent = intent.lasting_for_task();
        }
        Ok(((located, Reach::of_page(files, &path[1..])), intent))
    });
    let ((located, reach), permit) = planning.await?;
    let files = transfer.files(&permit);
    blocking(move || {
        let scope = files.scope(&permit)?;
        let node = scope.open(&located)?;
        if node.kind != Kind::Folder {
            return file(&node, reach);
        }
        if !below.ends_with('/') {
            return Ok(Content::Slashless);
        }
        let is_start = |node: &Node| {
            node.kind == Kind::File && (node.name() == "index.html" || node.name() == "index.htm")
        };
        let order = |node: &Node| (!is_start(node), node.kind != Kind::Folder);
        let (total, entries) = scope.first_children(&node, false, index::MAX_ROWS, order)?;
        let start = entries.iter().take(2).rfind(|node| is_start(node));
        match start {
            Some(start) => file(start, reach),
            None => Ok(Content::Index(index::page(&below, &entries, total))),
        }
    })
    .await
}

/// Browsers take text that names no encoding for a legacy one.
fn file(node: &Node, reach: Reach) -> Result<Content, Failure> {
    let (file, facts) = node.open().at(node.path())?;
    let mut mime = mime_guess::from_path(node.path()).first_or_octet_stream().to_string();
    if mime.starts_with("text/") {
        let encoding = TextEncoding::of_file(&file, ENCODING_REACH_BYTES).at(node.path())?;
        mime.extend(["; charset=", encoding.unwrap_or(TextEncoding::UTF_8).encoding.name()]);
    }
    Ok(Content::File(file, facts, mime, reach))
}

/// To the same address with `suffix` on its path, and without a token.
fn redirect(request: &Parts, suffix: &str) -> axum::http::response::Builder {
    let query = url::form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
    let mut kept = url::form_urlencoded::Serializer::new(String::new());
    let kept = kept.extend_pairs(query.filter(|(key, _)| key != "token")).finish();
    let location =
        format!("{}{suffix}{}{kept}", request.uri.path(), if kept.is_empty() { "" } else { "?" });
    Response::builder().status(StatusCode::FOUND).header(header::LOCATION, location)
}
