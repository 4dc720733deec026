//! Fetches a file without the browser, so without its cookies, and under the same block.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use huahua_protocol::Failure;
use huahua_protocol::failure::LIMIT_EXCEEDED;
use huahua_protocol::tools::browser::LOAD_FAILED;
use reqwest::{Response, header, redirect};
use rustls::{ClientConfig, RootCertStore};
use url::Url;

use super::{CONNECT_TIMEOUT, Destination, Guard};
use crate::browser::address;

const MAX_REDIRECTS: usize = 20;
const READ_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Download {
    response: Response,
    max_bytes: u64,
    pub(crate) received: u64,
    /// The size that the server gave, if any.
    pub(crate) expected: Option<u64>,
}

impl Download {
    pub(crate) async fn start(
        guard: &Guard,
        mut url: Url,
        max_bytes: u64,
    ) -> Result<Self, Failure> {
        for _ in 0..=MAX_REDIRECTS {
            let response = get(guard, &url).await?;
            let status = response.status();
            let location = response.headers().get(header::LOCATION);
            let next =
                location.and_then(|it| url.join(&String::from_utf8_lossy(it.as_bytes())).ok());
            match next {
                Some(next) if status.is_redirection() => url = address::only_web(next)?,
                _ if status.is_success() => {
                    let expected = response.content_length();
                    let download = Self { response, max_bytes, received: 0, expected };
                    return download.admit(expected.unwrap_or(0)).map(|()| download);
                }
                _ => return Err(failed(format!("the server answered {status}"))),
            }
        }
        Err(failed(format!("it was redirected more than {MAX_REDIRECTS} times")))
    }

    pub(crate) async fn chunk(&mut self) -> Result<Option<Bytes>, Failure> {
        let chunk = self.response.chunk().await.map_err(broken)?;
        self.received += chunk.as_ref().map_or(0, Bytes::len) as u64;
        self.admit(self.received).map(|()| chunk)
    }

    fn admit(&self, bytes: u64) -> Result<(), Failure> {
        if bytes <= self.max_bytes {
            return Ok(());
        }
        let megabytes = self.max_bytes >> 20;
        let detail = format!("The file is over {megabytes} MB. Nothing was saved. Raise `max_mb`.");
        Err(Failure::new(LIMIT_EXCEEDED, detail))
    }
}

/// One request, by a client that knows only the addresses that were judged.
async fn get(guard: &Guard, url: &Url) -> Result<Response, Failure> {
    let destination = Destination::of(url).ok_or_else(|| failed("the URL has no host"))?;
    let addresses = guard.resolve(&destination).await?;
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
    client.build().map_err(Failure::internal)?.get(url.clone()).send().await.map_err(broken)
}

fn broken(error: reqwest::Error) -> Failure {
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    failed(causes.last().map(ToString::to_string).unwrap_or_default())
}

fn failed(why: impl std::fmt::Display) -> Failure {
    let detail = format!("The download failed: {why}. Nothing was saved. Check the URL.");
    Failure::new(LOAD_FAILED, detail)
}
