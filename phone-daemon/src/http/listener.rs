//! Accepts connections, within limits, and tells by the first byte what each one speaks.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::Extensions;
use axum::{Router, middleware};
use futures_util::{StreamExt, stream};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use rustix::net::sockopt;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tower::ServiceExt;

use super::connections::{Authenticated, Connections};
use super::guard::{self, ExtraHosts};
use super::respond;
use super::sendfile::{FileSender, Socket};
use crate::bridge::Bridge;

/// For the first byte and the TLS handshake.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// For a request's headers, which also bounds an idle connection, and for each piece of its body.
const STALL_TIMEOUT: Duration = Duration::from_secs(30);
/// A peer that has vanished is dropped after this long, and its streams end.
const DEAD_PEER_TIMEOUT: Duration = Duration::from_secs(60);

/// What a port speaks besides plain HTTP.
#[derive(Clone)]
pub(crate) enum OtherProtocol {
    Tls(TlsAcceptor),
    Bridge(Arc<Bridge>),
}

/// How a request arrived. Every request carries one as an extension.
#[derive(Clone, Debug)]
pub(crate) struct ConnectionInfo {
    pub(crate) peer: SocketAddr,
    pub(crate) tls: bool,
    /// Only a plain connection has one.
    pub(crate) file_sender: Option<FileSender>,
    authenticated: Authenticated,
}

/// Notes that a request had a valid credential, so that its connection gives way to no other.
pub(crate) fn mark_authenticated(request: &Extensions) {
    if let Some(connection) = request.get::<ConnectionInfo>() {
        connection.authenticated.set();
    }
}

pub(crate) async fn serve(
    listener: TcpListener,
    routes: Router,
    other: OtherProtocol,
    hosts: ExtraHosts,
) {
    let routes = routes
        .fallback(respond::no_such_route)
        .layer(middleware::from_fn_with_state(hosts, guard::check_host_and_origin));
    let mut connections = Connections::default();
    loop {
        let (stream, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                // Out of descriptors, most likely: give the open connections time to end.
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(200)).await;
                continue;
            }
        };
        let (routes, other) = (routes.clone(), other.clone());
        connections.offer(peer.ip(), |authenticated| async move {
            let connection = ConnectionInfo { peer, tls: false, file_sender: None, authenticated };
            if let Err(error) = serve_connection(stream, connection, routes, other).await {
                tracing::debug!("connection from {peer}: {error}");
            }
        });
    }
}

async fn serve_connection(
    stream: TcpStream,
    connection: ConnectionInfo,
    routes: Router,
    other: OtherProtocol,
) -> anyhow::Result<()> {
    stream.set_nodelay(true)?;
    sockopt::set_socket_keepalive(&stream, true)?;
    sockopt::set_tcp_keepidle(&stream, DEAD_PEER_TIMEOUT / 2)?;
    sockopt::set_tcp_keepintvl(&stream, DEAD_PEER_TIMEOUT / 6)?;
    sockopt::set_tcp_keepcnt(&stream, 3)?;
    let mut first = [0xff];
    timeout(HANDSHAKE_TIMEOUT, stream.peek(&mut first)).await??;
    match (first, other) {
        ([0x16], OtherProtocol::Tls(acceptor)) => {
            let stream = timeout(HANDSHAKE_TIMEOUT, acceptor.accept(stream)).await??;
            serve_http(stream, routes, ConnectionInfo { tls: true, ..connection }).await
        }
        ([0], OtherProtocol::Bridge(bridge)) if connection.peer.ip().is_loopback() => {
            Ok(bridge.attach(stream, || connection.authenticated.set()).await?)
        }
        _ => {
            let sender = FileSender::default();
            let socket = Socket::new(stream, sender.clone());
            serve_http(socket, routes, ConnectionInfo { file_sender: Some(sender), ..connection })
                .await
        }
    }
}

async fn serve_http(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    routes: Router,
    connection: ConnectionInfo,
) -> anyhow::Result<()> {
    let service = service_fn(move |mut request: hyper::Request<_>| {
        request.extensions_mut().insert(connection.clone());
        routes.clone().oneshot(request.map(with_stall_timeout))
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(STALL_TIMEOUT);
    Ok(builder.serve_connection(TokioIo::new(stream), service).with_upgrades().await?)
}

/// A body that fails when its sender stalls. Time in which nobody reads it does not count.
fn with_stall_timeout(body: Incoming) -> Body {
    if body.is_end_stream() {
        return Body::empty();
    }
    Body::from_stream(
        stream::unfold(Body::new(body).into_data_stream(), async |mut chunks| {
            let chunk = timeout(STALL_TIMEOUT, chunks.next()).await;
            Some((chunk.unwrap_or_else(|stalled| Some(Err(axum::Error::new(stalled))))?, chunks))
        })
        .fuse(),
    )
}
