//! Both ends prove that they know the secret, which itself never crosses the socket.

use std::io;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use huahua_protocol::secret;
use ring::hmac;
use serde::Deserialize;
use serde_json::json;
use tokio::net::TcpStream;
use tokio_util::codec::Framed;

use super::frame::{Codec, Frame};

const VERSION: u32 = 1;

pub(super) async fn accept(socket: &mut Framed<TcpStream, Codec>, secret: &str) -> io::Result<()> {
    #[derive(Deserialize)]
    struct Hello {
        hello: u32,
        nonce: String,
    }
    #[derive(Deserialize)]
    struct Proof {
        proof: String,
    }

    let port = socket.get_ref().local_addr()?.port();
    let hello: Hello = next(socket).await?.parse()?;
    if hello.hello != VERSION {
        return Err(io::Error::other("the app and the daemon are of different versions"));
    }
    let nonce = secret::token();
    let proof = |role| proof(secret, role, port, &hello.nonce, &nonce);
    let answer = json!({ "nonce": nonce, "proof": proof("daemon") });
    socket.send(Frame::new(&answer, Bytes::new())).await?;
    if !secret::equal(&next(socket).await?.parse::<Proof>()?.proof, &proof("app")) {
        return Err(io::Error::other("the peer does not know the secret"));
    }
    socket.codec_mut().trusted = true;
    Ok(())
}

/// The port is in the proof so that an app which holds another port cannot relay the exchange.
pub(super) fn proof(
    secret: &str,
    role: &str,
    port: u16,
    app_nonce: &str,
    daemon_nonce: &str,
) -> String {
    let key = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
    let message = format!("huahua bridge {role} {port} {app_nonce} {daemon_nonce}");
    BASE64_URL_SAFE_NO_PAD.encode(hmac::sign(&key, message.as_bytes()))
}

async fn next(socket: &mut Framed<TcpStream, Codec>) -> io::Result<Frame> {
    socket.next().await.unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into()))
}
