//! MCP on stdin and stdout. rmcp's own reader drops a request that it cannot read, and its sender
//! then waits for ever. Here every request gets a reply.

use std::io::{self, BufRead, Read};

use huahua_protocol::rpc;
use huahua_protocol::wire::MAX_CALL_BYTES;
use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::io::{StdioReader, StdioWriter, stdio_pipes};
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, spawn_blocking};
use tokio_util::io::SyncIoBridge;

pub(super) struct Stdio {
    lines: mpsc::Receiver<Received>,
    output: AsyncRwTransport<RoleServer, tokio::io::Empty, StdioWriter>,
    /// The error that is being written. It is a task since `receive` may be dropped at any point.
    refusing: Option<JoinHandle<io::Result<()>>>,
}

/// A message, or the error for one that cannot be read.
type Received = Result<ClientJsonRpcMessage, (ErrorData, Option<RequestId>)>;

impl Stdio {
    pub(super) fn open() -> Self {
        let (sender, lines) = mpsc::channel(1);
        let (stdin, stdout) = stdio_pipes();
        tokio::spawn(read_lines(BufReader::new(stdin), sender));
        let output = AsyncRwTransport::new(tokio::io::empty(), stdout);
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

/// Runs until stdin closes.
async fn read_lines(
    mut stdin: BufReader<StdioReader>,
    sender: mpsc::Sender<Received>,
) -> anyhow::Result<()> {
    loop {
        let mut line = Vec::new();
        if (&mut stdin).take(MAX_CALL_BYTES as u64).read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        let received = if line.len() < MAX_CALL_BYTES || line.ends_with(b"\n") {
            parse(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line))
        } else {
            let mut rest = RestOfLine { input: SyncIoBridge::new(stdin), ended: false };
            let skip = move || (refuse_long(&line, &mut rest), rest.input.into_inner());
            let refusal;
            (refusal, stdin) = spawn_blocking(skip).await?;
            refusal
        };
        if let Some(received) = received {
            sender.send(received).await?;
        }
    }
}

/// `None` for a line that needs no answer.
fn parse(line: &[u8]) -> Option<Received> {
    let error = match str::from_utf8(line) {
        Ok(text) if text.trim().is_empty() => return None,
        Ok(text) => match rpc::parse(text) {
            Ok(message) => return Some(Ok(message)),
            Err(error) => error,
        },
        Err(_) => ErrorData::parse_error("Nothing ran, because the request is not UTF-8.", None),
    };
    refusal(error, line)
}

/// Reads the line to its end without keeping it, since the official SDK writes the id last.
fn refuse_long(start: &[u8], mut rest: impl Read) -> Option<Received> {
    let detail = format!(
        "Nothing ran, because the request is over {} MB. Send a big file with device_push_file, or \
         in parts.",
        MAX_CALL_BYTES >> 20
    );
    let refusal = refusal(ErrorData::invalid_request(detail, None), Read::chain(start, &mut rest));
    io::copy(&mut rest, &mut io::sink()).ok()?;
    refusal
}

/// The error with the request's id. `None` for a notification or a response, which get no reply.
fn refusal(error: ErrorData, line: impl Read) -> Option<Received> {
    #[derive(Deserialize)]
    struct Head {
        id: Option<RequestId>,
        method: Option<IgnoredAny>,
    }
    match serde_json::from_reader(io::BufReader::new(line)) {
        Ok(Head { id: Some(id), method: Some(_) }) => Some(Err((error, Some(id)))),
        Ok(_) => None,
        Err(cause) => {
            let detail = format!("A line must be one JSON-RPC message: {cause}.");
            Some(Err((ErrorData::parse_error(detail, None), None)))
        }
    }
}

/// Reads up to the next line end, and no further.
struct RestOfLine<R> {
    input: R,
    ended: bool,
}

impl<R: BufRead> Read for RestOfLine<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ended {
            return Ok(0);
        }
        let available = self.input.fill_buf()?;
        let available = &available[..available.len().min(buffer.len())];
        let line_end = available.iter().position(|&byte| byte == b'\n');
        let count = line_end.map_or(available.len(), |index| index + 1);
        buffer[..count].copy_from_slice(&available[..count]);
        self.ended = line_end.is_some();
        self.input.consume(count);
        Ok(count)
    }
}
