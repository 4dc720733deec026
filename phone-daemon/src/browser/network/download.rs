//! Fetches a file beside the browser, under the same block.

use std::error::Error;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use flate2::write::MultiGzDecoder;
use huahua_protocol::Failure;
use huahua_protocol::failure::LIMIT_EXCEEDED;
use huahua_protocol::tools::browser::LOAD_FAILED;
use reqwest::header::{self, HeaderMap};
use reqwest::{Response, redirect};
use rustls::{ClientConfig, RootCertStore};
use url::Url;

use super::{AddressFilter, CONNECT_TIMEOUT, HostPort, disposition};
use crate::browser::address;

const MAX_REDIRECTS: usize = 20;
const READ_TIMEOUT: Duration = Duration::from_secs(60);
/// Gzip can grow a thousandfold, so it is decoded this much at a time.
const GZIP_SLICE_BYTES: usize = 4096;

pub(crate) struct Download {
    response: Response,
    /// With what has been received and not yet decoded.
    gzip: Option<(MultiGzDecoder<Vec<u8>>, Bytes)>,
    max_bytes: u64,
    /// Counted after decoding.
    pub(crate) received: u64,
    /// The size that the server gave, if any.
    pub(crate) expected: Option<u64>,
    /// The name that the server gave, if any. It is not yet fit for a file.
    pub(crate) name: Option<String>,
}

impl Download {
    /// `headers_for` is asked before each request, and may refuse a site that a redirect names.
    pub(crate) async fn start<F: Future<Output = Result<HeaderMap, Failure>>>(
        filter: &AddressFilter,
        mut url: Url,
        max_bytes: u64,
        headers_for: impl Fn(Url) -> F,
    ) -> Result<Self, Failure> {
        for _ in 0..=MAX_REDIRECTS {
            let response = get(filter, &url, headers_for(url.clone()).await?).await?;
            let status = response.status();
            let location = response.headers().get(header::LOCATION);
            let next = location
                .and_then(|location| url.join(&String::from_utf8_lossy(location.as_bytes())).ok());
            match next {
                Some(next) if status.is_redirection() => url = address::only_web(next)?,
                _ if status.is_success() => return Self::of(response, max_bytes),
                _ => return Err(failed(format!("the server answered {status}"))),
            }
        }
        Err(failed(format!("it was redirected more than {MAX_REDIRECTS} times")))
    }

    fn of(response: Response, max_bytes: u64) -> Result<Self, Failure> {
        let value = |name| response.headers().get(name).map_or(&[][..], |value| value.as_bytes());
        let name = disposition::file_name(value(header::CONTENT_DISPOSITION));
        // Some servers call a `.gz` file an encoding of its content. It is saved as it is named.
        let is_archive = [".gz", ".tgz"]
            .iter()
            .any(|ending| name.as_deref().unwrap_or(response.url().path()).ends_with(ending));
        let gzip = match &value(header::CONTENT_ENCODING).to_ascii_lowercase()[..] {
            b"gzip" | b"x-gzip" if !is_archive => {
                Some((MultiGzDecoder::new(Vec::new()), Bytes::new()))
            }
            b"br" | b"zstd" | b"deflate" | b"compress" => {
                return Err(failed("the server packed the file in a way that was not asked for"));
            }
            _ => None,
        };
        let length = response.content_length();
        let expected = length.filter(|_| gzip.is_none());
        let download = Self { response, gzip, max_bytes, received: 0, expected, name };
        download.check_size(length.unwrap_or(0)).map(|()| download)
    }

    pub(crate) async fn chunk(&mut self) -> Result<Option<Bytes>, Failure> {
        let chunk = self.decoded_chunk().await?;
        self.received += chunk.as_ref().map_or(0, Bytes::len) as u64;
        self.check_size(self.received).map(|()| chunk)
    }

    async fn decoded_chunk(&mut self) -> Result<Option<Bytes>, Failure> {
        while let Some((decoder, waiting)) = &mut self.gzip {
            if waiting.is_empty() {
                let Some(chunk) = self.response.chunk().await.map_err(request_failed)? else {
                    break;
                };
                *waiting = chunk;
            }
            let slice = waiting.split_to(waiting.len().min(GZIP_SLICE_BYTES));
            decoder.write_all(&slice).map_err(failed)?;
            if !decoder.get_ref().is_empty() {
                return Ok(Some(std::mem::take(decoder.get_mut()).into()));
            }
        }
        match self.gzip.take() {
            Some((decoder, _)) => Ok(Some(decoder.finish().map_err(failed)?.into())),
            None => self.response.chunk().await.map_err(request_failed),
        }
    }

    fn check_size(&self, bytes: u64) -> Result<(), Failure> {
        if bytes <= self.max_bytes {
            return Ok(());
        }
        let megabytes = self.max_bytes >> 20;
        let detail = format!("The file is over {megabytes} MB. Nothing was saved. Raise `max_mb`.");
        Err(Failure::new(LIMIT_EXCEEDED, detail))
    }
}

/// One request, by a client that knows only the addresses that were judged.
async fn get(filter: &AddressFilter, url: &Url, headers: HeaderMap) -> Result<Response, Failure> {
    let destination = HostPort::of(url).ok_or_else(|| failed("the URL has no host"))?;
    let addresses = filter.resolve(&destination).await?;
    // Android keeps its roots where no TLS library looks.
    let roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
    let tls = ClientConfig::builder_with_provider(Arc::new(huahua_protocol::keys::tls_provider()))
        .with_safe_default_protocol_versions()
        .map_err(Failure::internal)?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let client = reqwest::Client::builder()
        .no_proxy()
        .resolve_to_addrs(&destination.host.to_string(), &addresses)
        .redirect(redirect::Policy::none())
        .tls_backend_preconfigured(tls)
        .user_agent(concat!("Mozilla/5.0 (compatible) HuAHua/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(READ_TIMEOUT);
    let request = client.build().map_err(Failure::internal)?.get(url.clone()).headers(headers);
    request.header(header::ACCEPT_ENCODING, "identity").send().await.map_err(request_failed)
}

fn request_failed(error: reqwest::Error) -> Failure {
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    failed(causes.last().map(ToString::to_string).unwrap_or_default())
}

fn failed(why: impl std::fmt::Display) -> Failure {
    let detail = format!("The download failed: {why}. Nothing was saved. Check the URL.");
    Failure::new(LOAD_FAILED, detail)
}
