//! Lets a response on a plain connection send a file with `sendfile`, which spares two copies of
//! every byte.
//!
//! hyper has no way to do that, so the body goes around it. Once hyper has flushed the response's
//! head, the body writes the file to the socket itself. For each piece that it has sent, it gives
//! hyper as many filler bytes, which [`Socket`] discards. hyper thus counts the `Content-Length`
//! off as usual, and the connection can be used again.

use std::fs::File;
use std::io::{self, IoSlice};
use std::ops::Range;
use std::os::fd::{AsFd, OwnedFd};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::body::Bytes;
use futures_util::{Stream, TryFutureExt, stream};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::oneshot;
use tokio::task::block_in_place;

const PIECE_BYTES: usize = 1 << 20;

/// A plain connection, as hyper sees it.
pub(super) struct Socket {
    stream: TcpStream,
    sender: FileSender,
}

/// A request's way to its connection's socket.
#[derive(Clone, Debug, Default)]
pub(crate) struct FileSender(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    /// A body that waits for hyper's next flush, to get a second descriptor of the socket.
    waiting: Option<oneshot::Sender<io::Result<OwnedFd>>>,
    /// How many of the next bytes that hyper writes are filler.
    filler_bytes: usize,
}

impl FileSender {
    /// Sends a part of the file as it is polled, and yields filler. It must be the whole body of a
    /// response that has a `Content-Length`.
    pub(crate) fn send(
        self,
        file: File,
        part: Range<u64>,
    ) -> impl Stream<Item = io::Result<Bytes>> {
        let start = async move {
            let (waiting, flushed) = oneshot::channel();
            self.0.lock().waiting = Some(waiting);
            let socket = TcpStream::from_std(flushed.await.map_err(io::Error::other)??.into())?;
            let filler = Bytes::from(vec![0; PIECE_BYTES]);
            Ok(stream::try_unfold((self, socket, file, part, filler), |state| async move {
                let (sender, socket, file, mut part, filler) = state;
                if part.is_empty() {
                    return Ok(None);
                }
                let sent = send_piece(&socket, &file, &mut part).await?;
                sender.0.lock().filler_bytes += sent;
                Ok(Some((filler.slice(..sent), (sender, socket, file, part, filler))))
            }))
        };
        start.try_flatten_stream()
    }
}

/// Sends the start of the part, takes it off the part, and returns its length.
async fn send_piece(socket: &TcpStream, file: &File, part: &mut Range<u64>) -> io::Result<usize> {
    let most = (part.end - part.start).min(PIECE_BYTES as u64) as usize;
    // The socket does not block, but the storage may.
    let send =
        || block_in_place(|| Ok(rustix::fs::sendfile(socket, file, Some(&mut part.start), most)?));
    match socket.async_io(Interest::WRITABLE, send).await? {
        0 => Err(io::Error::other("the file has shrunk")),
        sent => Ok(sent),
    }
}

impl Socket {
    pub(super) fn new(stream: TcpStream, sender: FileSender) -> Self {
        Self { stream, sender }
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let Self { stream, sender } = self.get_mut();
        let mut state = sender.0.lock();
        if state.filler_bytes == 0 {
            return Pin::new(stream).poll_write_vectored(context, slices);
        }
        let discarded = state.filler_bytes.min(slices.iter().map(|slice| slice.len()).sum());
        state.filler_bytes -= discarded;
        Poll::Ready(Ok(discarded))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// hyper calls this only when it has written all that it holds. TCP has nothing to flush.
    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        if let Some(waiting) = self.sender.0.lock().waiting.take() {
            let _ = waiting.send(self.stream.as_fd().try_clone_to_owned());
        }
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
