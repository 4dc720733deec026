//! Joins a page to the owner's terminal.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Query, State, WebSocketUpgrade};
use axum::response::Response;
use axum::routing::get;
use futures_util::{SinkExt, StreamExt};
use huahua_protocol::say;
use parking_lot::Mutex;
use serde_json::json;

use super::sessions::Session;
use crate::http::respond::Json;
use crate::journal::Journal;
use crate::terminal::{Size, Terminal};

/// Output is sent at most this often, so that a flood leaves the page time for Ctrl-C.
const FRAME: Duration = Duration::from_millis(15);

/// There is one terminal, which every signed-in page shares.
struct Shared {
    journal: Journal,
    terminal: Mutex<Option<Arc<Terminal>>>,
}

pub(super) fn routes(journal: Journal) -> Router {
    let shared = Arc::new(Shared { journal, terminal: Mutex::default() });
    Router::new().route("/api/console/terminal", get(join).delete(close)).with_state(shared)
}

/// Binary messages are keys and output. A text message from the page is a new [`Size`]; one to it
/// says that the shell has `ended`, with a `detail` if it never started.
async fn join(
    State(shared): State<Arc<Shared>>,
    Query(size): Query<Size>,
    session: Session,
    upgrade: WebSocketUpgrade,
) -> Response {
    session.accept(upgrade, async move |mut socket| {
        let detail = match shared.running(size) {
            Ok(terminal) => {
                relay(&terminal, &mut socket).await;
                None
            }
            Err(error) => Some(format!("Cannot open a terminal: {error}")),
        };
        // An error means that the page has left.
        let _ = socket.send(json!({ "ended": true, "detail": detail }).to_string().into()).await;
    })
}

async fn close(State(shared): State<Arc<Shared>>) -> Json<()> {
    shared.terminal.lock().take().inspect(|terminal| terminal.close());
    Json(())
}

impl Shared {
    fn running(&self, size: Size) -> std::io::Result<Arc<Terminal>> {
        let mut slot = self.terminal.lock();
        if let Some(terminal) = slot.as_ref().filter(|terminal| !terminal.has_ended()) {
            terminal.resize(size)?;
            return Ok(terminal.clone());
        }
        let terminal = Terminal::open(size)?;
        self.journal.owner_did("terminal", say!("Started a shell", "打开了终端"));
        Ok(slot.insert(terminal).clone())
    }
}

async fn relay(terminal: &Terminal, socket: &mut WebSocket) {
    let (mut to_page, mut from_page) = socket.split();
    let show = async {
        let mut watcher = terminal.watch();
        while let Some(output) = watcher.next().await
            && to_page.send(output.into()).await.is_ok()
        {
            tokio::time::sleep(FRAME).await;
        }
    };
    let obey = async {
        while let Some(Ok(message)) = from_page.next().await {
            let done = match message {
                Message::Binary(keys) => terminal.write(&keys).await,
                Message::Text(size) => serde_json::from_str(&size)
                    .map_err(Into::into)
                    .and_then(|size| terminal.resize(size)),
                _ => Ok(()),
            };
            done.unwrap_or_else(|error| tracing::debug!("terminal: {error}"));
        }
    };
    tokio::select! {
        () = show => {}
        () = obey => {}
    }
}
