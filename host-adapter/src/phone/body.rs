//! Reads JSON answers, within a limit on their size.

use reqwest::Response;
use serde::de::DeserializeOwned;

use super::{Fault, REQUEST_TIMEOUT, unreachable};

const MAX_ANSWER_BYTES: usize = 64 * 1024 * 1024;

/// An answer that is one JSON value.
pub(super) async fn json<T: DeserializeOwned>(mut response: Response) -> Result<T, Fault> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(Fault::lost)? {
        append(&mut body, &chunk)?;
    }
    serde_json::from_slice(&body).map_err(Fault::lost)
}

/// An answer that comes as one JSON value a line.
pub(crate) struct Lines {
    response: Response,
    buffer: Vec<u8>,
}

impl Lines {
    pub(super) fn of(response: Response) -> Self {
        Self { response, buffer: Vec::new() }
    }

    /// Safe to cancel: what was read stays in the buffer.
    pub(crate) async fn next<T: DeserializeOwned>(&mut self) -> Result<T, Fault> {
        let mut searched = 0;
        loop {
            if let Some(end) = self.buffer[searched..].iter().position(|&byte| byte == b'\n') {
                let line = self.buffer.drain(..=searched + end);
                return serde_json::from_slice(line.as_slice()).map_err(Fault::lost);
            }
            searched = self.buffer.len();
            let chunk = self.response.chunk().await.map_err(Fault::lost)?;
            let closed = || Fault::Lost(unreachable("it closed the connection"));
            append(&mut self.buffer, &chunk.ok_or_else(closed)?)?;
        }
    }

    /// Reads to the end in the background, which frees the connection for another request.
    pub(super) fn finish(mut self) {
        tokio::spawn(async move {
            let rest = async { while let Ok(Some(_)) = self.response.chunk().await {} };
            tokio::time::timeout(REQUEST_TIMEOUT, rest).await
        });
    }
}

fn append(buffer: &mut Vec<u8>, chunk: &[u8]) -> Result<(), Fault> {
    if buffer.len() + chunk.len() > MAX_ANSWER_BYTES {
        return Err(Fault::Lost(unreachable("its answer is over 64 MB")));
    }
    buffer.extend_from_slice(chunk);
    Ok(())
}
