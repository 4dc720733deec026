//! How the owner's commands reach the daemon: over its owner port, or, when it is not running,
//! by serving the same routes on its store in this process.

use std::io::Write;
use std::net::SocketAddr;
use std::path::Path;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use axum::body::{Body, Bytes};
use axum::http::{Method, Request, header};
use huahua_protocol::{Failure, Language, Text, say};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};
use tower::ServiceExt;

use crate::daemon::{Daemon, Options};
use crate::http;
use crate::store::{OpenError, Store};

const TIMEOUT: Duration = Duration::from_secs(300);
/// While a request is unanswered, the daemon is checked on this often.
const CHECK_INTERVAL: Duration = Duration::from_secs(2);
/// A daemon that is at work answers a check at once. One that has not after this long is frozen.
const CHECK_TIMEOUT: Duration = Duration::from_secs(12);

pub(super) struct Owner {
    daemon: DaemonHandle,
    language: Language,
}

enum DaemonHandle {
    Running(Address, reqwest::Client),
    Stopped(Arc<Daemon>),
}

/// Left in the state folder by a running daemon. Whoever can read that folder is the owner.
#[derive(Serialize, Deserialize)]
pub(super) struct Address {
    pub(super) socket: SocketAddr,
    pub(super) token: String,
}

impl Address {
    const FILE: &str = "owner.json";

    pub(super) fn publish(&self, state_dir: &Path) -> anyhow::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(state_dir)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        file.persist(state_dir.join(Self::FILE))?;
        Ok(())
    }

    pub(super) fn withdraw(state_dir: &Path) {
        let _ = std::fs::remove_file(state_dir.join(Self::FILE));
    }

    fn read(state_dir: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(state_dir.join(Self::FILE)).ok()?).ok()
    }
}

/// The store, or the address of the daemon that has it. Waits out a daemon that is starting or
/// stopping, and another command that has the store for a moment.
pub(super) fn store_or_daemon(state_dir: &Path) -> Result<Result<Store, Address>, OpenError> {
    for _ in 0..200 {
        match (Store::open(state_dir), Address::read(state_dir)) {
            (Err(OpenError::InUse(_)), Some(address)) => return Ok(Err(address)),
            (Err(OpenError::InUse(_)), None) => std::thread::sleep(Duration::from_millis(25)),
            (store, _) => return store.inspect(|_| Address::withdraw(state_dir)).map(Ok),
        }
    }
    Err(OpenError::InUse(state_dir.to_owned()))
}

impl Owner {
    pub(super) fn of(state_dir: &Path, language: Language) -> anyhow::Result<Self> {
        let daemon = match store_or_daemon(state_dir)? {
            Ok(store) => DaemonHandle::Stopped(Daemon::new(store, Options::default())?),
            Err(address) => {
                let _ = huahua_protocol::keys::tls_provider().install_default();
                let client =
                    reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(TIMEOUT);
                DaemonHandle::Running(address, client.build()?)
            }
        };
        Ok(Self { daemon, language })
    }

    pub(super) fn is_running(&self) -> bool {
        matches!(self.daemon, DaemonHandle::Running(..))
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, path: &str) -> anyhow::Result<T> {
        self.send(Method::GET, path, &()).await
    }

    pub(super) async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: &impl Serialize,
    ) -> anyhow::Result<T> {
        let answer = self.exchange(method, path, serde_json::to_vec(body)?).await?;
        serde_json::from_slice(&answer).with_context(|| {
            self.say(say!(
                "the running daemon is of another version: restart it",
                "正在运行的守护进程版本不同，请重启它"
            ))
        })
    }

    /// `path` is below `/api`.
    pub(super) async fn exchange(
        &self,
        method: Method,
        path: &str,
        body: Vec<u8>,
    ) -> anyhow::Result<Bytes> {
        let request =
            Request::builder().method(method).header(header::CONTENT_TYPE, "application/json");
        let tag = match self.language {
            Language::En => "en",
            Language::Zh => "zh",
        };
        let request = request.header(header::ACCEPT_LANGUAGE, tag);
        let (status, answer) = match &self.daemon {
            DaemonHandle::Running(Address { socket, token }, client) => {
                let request = request.uri(format!("http://{socket}/api{path}"));
                let request = request.header(header::AUTHORIZATION, format!("Bearer {token}"));
                let request: reqwest::Request = request.body(body)?.try_into()?;
                let answer = async {
                    let response = client.execute(request).await?;
                    reqwest::Result::Ok((response.status(), response.bytes().await?))
                };
                let silent = || {
                    self.say(say!(
                        "the daemon does not answer. If Android has frozen it, open the HuAHua \
                         app; or else restart it. It may still carry out this command",
                        "守护进程没有响应。如果它被系统冻结，请打开 HuAHua 应用；否则请重启它。这条命令仍有可能被执行"
                    ))
                };
                tokio::select! {
                    answer = answer => answer.with_context(silent)?,
                    () = self.frozen(client, *socket) => return Err(anyhow!(silent())),
                }
            }
            DaemonHandle::Stopped(daemon) => {
                let request = request.uri(format!("/api{path}")).body(Body::from(body))?;
                let response = http::owner::api(daemon.clone()).oneshot(request).await?;
                daemon.store.flush(TIMEOUT);
                (response.status(), axum::body::to_bytes(response.into_body(), usize::MAX).await?)
            }
        };
        match serde_json::from_slice::<Failure>(&answer) {
            _ if status.is_success() => Ok(answer),
            Ok(failure) => Err(failure.into()),
            Err(_) => {
                Err(anyhow!("the daemon answered {status}: {}", String::from_utf8_lossy(&answer)))
            }
        }
    }

    /// Ends when the daemon no longer answers even a request that takes no work. A frozen process
    /// still accepts connections, since the kernel does that for it.
    async fn frozen(&self, client: &reqwest::Client, socket: SocketAddr) {
        loop {
            sleep(CHECK_INTERVAL).await;
            let check = client.head(format!("http://{socket}/")).timeout(CHECK_TIMEOUT).send();
            let mut check = pin!(check);
            if timeout(CHECK_INTERVAL, &mut check).await.is_err() {
                let waiting = say!("Waiting for the daemon…", "正在等待守护进程……");
                eprintln!("{}", self.say(waiting));
                if check.await.is_err() {
                    return;
                }
            }
        }
    }

    fn say(&self, text: Text) -> String {
        text.get(self.language).into()
    }
}

/// Text as one part of a path or one value of a query.
pub(super) fn encoded(text: &str) -> String {
    percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC).to_string()
}
