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
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Notify;

use super::sessions::ConsoleSession;
use crate::http::owner::language::Lang;
use crate::http::respond::Json;
use crate::journal::Journal;
use crate::terminal::{Size, Terminal};

const MIN_FRAME_GAP: Duration = Duration::from_millis(15);

/// There is one terminal, which every signed-in page shares.
struct SharedTerminal {
    journal: Journal,
    terminal: Mutex<Option<Arc<Terminal>>>,
}

pub(super) fn routes(journal: Journal) -> Router {
    let shared = Arc::new(SharedTerminal { journal, terminal: Mutex::default() });
    Router::new().route("/api/console/terminal", get(join).delete(close)).with_state(shared)
}

/// A text message from the page. Its binary messages are keys.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum FromPage {
    Resize(Size),
    /// It has drawn the last frame. None is sent before that, so a flood cannot queue up.
    Drawn,
}

/// The page gets frames, and at last that the shell has `ended`, with a `detail` if it never started.
async fn join(
    State(shared): State<Arc<SharedTerminal>>,
    Query(size): Query<Size>,
    Lang(language): Lang,
    session: ConsoleSession,
    upgrade: WebSocketUpgrade,
) -> Response {
    session.accept(upgrade, async move |mut socket| {
        let detail = match shared.running(size) {
            Ok(terminal) => {
                relay(&terminal, &mut socket).await;
                None
            }
            Err(error) => Some(
                say!("Cannot open a terminal: {error}", "无法打开终端。").get(language).to_owned(),
            ),
        };
        // An error means that the page has left.
        let _ = socket.send(json!({ "ended": true, "detail": detail }).to_string().into()).await;
    })
}

async fn close(State(shared): State<Arc<SharedTerminal>>) -> Json<()> {
    shared.terminal.lock().take().inspect(|terminal| terminal.close());
    Json(())
}

impl SharedTerminal {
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
    let drawn = Notify::new();
    let show = async {
        let mut watcher = terminal.watch();
        while let Some(frame) = watcher.next().await
            && to_page.send(json!(frame).to_string().into()).await.is_ok()
        {
            tokio::join!(tokio::time::sleep(MIN_FRAME_GAP), drawn.notified());
        }
    };
    let forward_input = async {
        while let Some(Ok(message)) = from_page.next().await {
            let done = match message {
                Message::Binary(keys) => terminal.write(&keys).await,
                Message::Text(text) => match serde_json::from_str(&text) {
                    Ok(FromPage::Resize(size)) => terminal.resize(size),
                    Ok(FromPage::Drawn) => {
                        drawn.notify_one();
                        Ok(())
                    }
                    Err(error) => Err(error.into()),
                },
                _ => Ok(()),
            };
            done.unwrap_or_else(|error| tracing::debug!("terminal: {error}"));
        }
    };
    tokio::select! {
        () = show => {}
        () = forward_input => {}
    }
}
