//! MCP on stdin and stdout. rmcp's own reader drops a request that it cannot read, and its sender
//! then waits for ever. Here every request gets a reply.

use std::io::{self, BufRead, Read};

use huahua_protocol::rpc;
use huahua_protocol::wire::MAX_CALL_BYTES;
use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::io::{StdioWriter, stdio_pipes};
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

pub(super) struct Stdio {
    lines: mpsc::Receiver<Line>,
    output: AsyncRwTransport<RoleServer, tokio::io::Empty, StdioWriter>,
    /// The error that is being written. It is a task since `receive` may be dropped at any point.
    refusing: Option<JoinHandle<io::Result<()>>>,
}

/// A message, or the error for one that cannot be read.
type Line = Result<ClientJsonRpcMessage, (ErrorData, Option<RequestId>)>;

impl Stdio {
    pub(super) fn open() -> Self {
        let (sender, lines) = mpsc::channel(1);
        std::thread::spawn(move || {
            let mut stdin = io::stdin().lock();
            while stdin.fill_buf().is_ok_and(|bytes| !bytes.is_empty()) {
                let line = read_line(OneLine { input: &mut stdin, ended: false });
                if line.is_some_and(|line| sender.blocking_send(line).is_err()) {
                    return;
                }
            }
        });
        let output = AsyncRwTransport::new(tokio::io::empty(), stdio_pipes().1);
        Self { lines, output, refusing: None }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(refusing) = &mut self.refusing {
                let _ = refusing.await;
                self.refusing = None;
            }
            match self.lines.recv().await? {
                Ok(message) => return Some(message),
                Err((error, id)) => {
                    let sent = self.output.send(ServerJsonRpcMessage::error(error, id));
                    self.refusing = Some(tokio::spawn(sent));
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
    }
}

/// `None` for a line that needs no answer: an empty one, or an unreadable notification or response.
fn read_line(mut line: impl Read) -> Option<Line> {
    #[derive(Deserialize)]
    struct Head {
        id: Option<RequestId>,
        method: Option<IgnoredAny>,
    }
    let mut start = Vec::new();
    (&mut line).take(MAX_CALL_BYTES as u64 + 1).read_to_end(&mut start).ok()?;
    let bytes = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start);
    let error = match str::from_utf8(bytes) {
        _ if start.len() > MAX_CALL_BYTES => {
            let detail = format!(
                "Nothing ran, because the request is over {} MB. Send a big file with \
                 device_push_file, or in parts.",
                MAX_CALL_BYTES >> 20
            );
            ErrorData::invalid_request(detail, None)
        }
        Ok(text) if text.trim().is_empty() => return None,
        Ok(text) => match rpc::parse(text) {
            Ok(message) => return Some(Ok(message)),
            Err(error) => error,
        },
        Err(_) => ErrorData::parse_error("Nothing ran, because the request is not UTF-8.", None),
    };
    // The official SDK writes the id last. What comes before it is skipped, and not kept.
    let head = serde_json::from_reader(io::BufReader::new(bytes.chain(&mut line)));
    io::copy(&mut line, &mut io::sink()).ok()?;
    match head {
        Ok(Head { id: Some(id), method: Some(_) }) => Some(Err((error, Some(id)))),
        Ok(_) => None,
        Err(cause) => {
            let detail = format!("A line must be one JSON-RPC message: {cause}.");
            Some(Err((ErrorData::parse_error(detail, None), None)))
        }
    }
}

/// Reads up to the next line end, and no further.
struct OneLine<R> {
    input: R,
    ended: bool,
}

impl<R: BufRead> Read for OneLine<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ended {
            return Ok(0);
        }
        let available = self.input.fill_buf()?;
        let mut available = &available[..available.len().min(buffer.len())];
        let whole = available;
        let count = available.skip_until(b'\n')?;
        buffer[..count].copy_from_slice(&whole[..count]);
        self.ended = buffer[..count].ends_with(b"\n");
        self.input.consume(count);
        Ok(count)
    }
}
