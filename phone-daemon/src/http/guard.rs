//! Keeps web pages out: a page can reach any port on the phone or the network.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, header};
use axum::middleware::Next;
use axum::response::Response;
use huahua_protocol::Failure;
use huahua_protocol::failure::FORBIDDEN;

use super::respond::Answer;

/// Host names that the owner vouches for, beyond addresses, `localhost` and `*.local`.
pub(crate) type ExtraHosts = Arc<[String]>;

pub(super) async fn check_host_and_origin(
    State(extra): State<ExtraHosts>,
    request: Request,
    next: Next,
) -> Answer<Response> {
    let host = text(request.headers(), header::HOST).unwrap_or_default();
    if !host.parse().is_ok_and(|host| cannot_be_rebound(&host, &extra)) {
        let detail =
            "Use the phone's IP address, or start the daemon with --allow-host for this name.";
        return Err(Failure::new(FORBIDDEN, detail).into());
    }
    let foreign = |origin: &str| origin.split_once("://").is_none_or(|(_, rest)| rest != host);
    let origin = request.headers().get(header::ORIGIN);
    if origin.is_some_and(|origin| origin.to_str().map_or(true, foreign)) {
        return Err(Failure::new(FORBIDDEN, "Requests from other web pages are refused.").into());
    }
    Ok(next.run(request).await)
}

/// A name that a stranger's DNS server controls could be pointed at us after its page has loaded.
fn cannot_be_rebound(authority: &Authority, extra: &[String]) -> bool {
    let host = authority.host().trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase();
    host.parse::<IpAddr>().is_ok()
        || host == "localhost"
        || host.ends_with(".local")
        || extra.iter().any(|name| name.eq_ignore_ascii_case(&host))
}

pub(super) fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, header::AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
