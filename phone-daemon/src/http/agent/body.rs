//! Reads a JSON body whatever its `Content-Type` says, since `curl -d` calls everything a form.

use axum::body::{Body, Bytes};
use axum::http::StatusCode;
use huahua_protocol::Failure;
use huahua_protocol::failure::LIMIT_EXCEEDED;
use huahua_protocol::wire::MAX_CALL_BYTES;

/// The limit on a request that comes before any credential.
pub(super) const MAX_ANONYMOUS_BYTES: usize = 8 * 1024;

pub(super) async fn read(body: Body, limit: usize) -> Result<Bytes, (StatusCode, Failure)> {
    let bytes = axum::body::to_bytes(body, limit).await.map_err(|_| {
        let detail = format!(
            "The request broke off, or is over {} MB. Send big files to /upload.",
            MAX_CALL_BYTES >> 20
        );
        (StatusCode::PAYLOAD_TOO_LARGE, Failure::new(LIMIT_EXCEEDED, detail))
    })?;
    // PowerShell and Notepad start a file with one.
    let mark = "\u{feff}".as_bytes();
    Ok(if bytes.starts_with(mark) { bytes.slice(mark.len()..) } else { bytes })
}
