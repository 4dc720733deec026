//! The console's files, which are part of the binary, and the rules that a browser runs them under.

use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use include_dir::{Dir, include_dir};

use crate::http::respond::{self, Json};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/console");

/// Trusted Types with no policy allowed: no string can become markup or script.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' blob: data:; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

/// They hold no secret, so they need no credential.
pub(in crate::http::owner) fn routes() -> Router {
    Router::new()
        .route("/", get(async || file(Path("index.html".into())).await))
        .route("/console/pages.json", get(pages))
        .route("/console/{*path}", get(file))
}

/// Keeps other pages from framing, embedding or holding on to anything that this port serves.
pub(in crate::http::owner) async fn confine(mut response: Response) -> Response {
    for (name, value) in [
        ("content-security-policy", POLICY),
        ("x-frame-options", "DENY"),
        ("x-content-type-options", "nosniff"),
        ("cross-origin-opener-policy", "same-origin"),
        ("cross-origin-resource-policy", "same-origin"),
        ("referrer-policy", "same-origin"),
        ("cache-control", "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn file(Path(path): Path<String>) -> Response {
    let Some(file) = FILES.get_file(&path) else {
        return respond::no_such_route().await.into_response();
    };
    let kind = mime_guess::from_path(&path).first_or_text_plain();
    ([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))], file.contents()).into_response()
}

/// Every script directly in `pages/` is a page.
async fn pages() -> Json<Vec<&'static str>> {
    let files = FILES.get_dir("pages").into_iter().flat_map(Dir::files);
    Json(files.filter_map(|file| file.path().file_name()?.to_str()?.strip_suffix(".js")).collect())
}
