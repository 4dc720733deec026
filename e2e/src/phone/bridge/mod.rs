//! The app's side of the bridge, written from `docs/bridge.md` and sharing no code with the daemon.

mod screen;

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::thread;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use parking_lot::Mutex;
use ring::hmac;
use serde_json::{Value, json};

use super::{Fault, VirtualPhone};

/// A JSON object and a blob.
pub type Frame = (Value, Vec<u8>);
/// An error's code and message.
pub type Refusal = (&'static str, String);

/// Plays the methods and events whose names start with a prefix. For an event the result is unused.
type Extension = Arc<dyn Fn(&Attachment, &str, &Frame) -> Result<Frame, Refusal> + Send + Sync>;

/// The app, attached to a daemon. Clones share the connection.
#[derive(Clone)]
pub struct Attachment {
    socket: Arc<Mutex<TcpStream>>,
    extensions: Arc<Mutex<Vec<(&'static str, Extension)>>>,
}

impl Attachment {
    /// Fails unless the daemon proves the same secret.
    pub fn open(phone: &VirtualPhone, port: u16, secret: &str) -> io::Result<Self> {
        let mut socket = TcpStream::connect(("127.0.0.1", port))?;
        socket.set_nodelay(true)?;
        let app =
            Self { socket: Arc::new(Mutex::new(socket.try_clone()?)), extensions: Arc::default() };
        let nonce = huahua_protocol::secret::token();
        app.send(&json!({ "hello": 1, "nonce": nonce }), &[])?;
        let (answer, _) = receive(&mut socket)?;
        let proof = |role: &str| {
            let message = format!(
                "huahua bridge {role} {port} {nonce} {}",
                answer["nonce"].as_str().unwrap_or_default()
            );
            BASE64_URL_SAFE_NO_PAD.encode(hmac::sign(
                &hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()),
                message.as_bytes(),
            ))
        };
        if answer["proof"] != proof("daemon") {
            return Err(io::Error::other("the daemon does not know the secret"));
        }
        app.send(&json!({ "proof": proof("app") }), &[])?;
        app.report_service(phone, true);
        let (served, phone) = (app.clone(), phone.clone());
        thread::spawn(move || served.serve(&phone, socket));
        Ok(app)
    }

    /// Lets a test or another module play more of the app. The handler gets the name, and the
    /// params with the blob.
    pub fn extend(
        &self,
        prefix: &'static str,
        handler: impl Fn(&Self, &str, &Frame) -> Result<Frame, Refusal> + Send + Sync + 'static,
    ) {
        self.extensions.lock().insert(0, (prefix, Arc::new(handler)));
    }

    pub fn event(&self, name: &str, params: Value, blob: &[u8]) {
        let _ = self.send(&json!({ "event": name, "params": params }), blob);
    }

    /// Tells the daemon whether the accessibility service is bound, and what phone this is.
    pub fn report_service(&self, phone: &VirtualPhone, is_bound: bool) {
        let state = phone.state();
        let status = json!({
            "screen": is_bound,
            "api_level": if state.has(Fault::OldAndroid) { 28 } else { 34 },
            "manufacturer": if state.has(Fault::LaunchDropped) { "Xiaomi" } else { "Google" },
        });
        drop(state);
        self.event("status", status, &[]);
    }

    /// As when Android kills the app.
    pub fn kill(&self) {
        let _ = self.socket.lock().shutdown(Shutdown::Both);
    }

    fn serve(&self, phone: &VirtualPhone, mut socket: TcpStream) -> io::Result<()> {
        loop {
            let (mut message, blob) = receive(&mut socket)?;
            let frame = (message["params"].take(), blob);
            let name = message["method"].as_str().or(message["event"].as_str()).unwrap_or_default();
            let extension =
                self.extensions.lock().iter().find(|(prefix, _)| name.starts_with(prefix)).cloned();
            let inputs = phone.state().inputs.len();
            let answer = match extension {
                Some((_, handler)) => handler(self, name, &frame),
                None => screen::answer(&mut phone.state(), name, &frame.0),
            };
            let touched = phone.state().inputs.len() > inputs;
            match (message.get("id"), answer) {
                _ if touched && phone.state().has(Fault::InputAnswerLost) => self.kill(),
                (None, _) => {}
                (Some(id), Ok((result, blob))) => {
                    self.send(&json!({ "id": id, "result": result }), &blob)?
                }
                (Some(id), Err((code, message))) => {
                    self.send(
                        &json!({ "id": id, "error": { "code": code, "message": message } }),
                        &[],
                    )?;
                }
            }
        }
    }

    fn send(&self, json: &Value, blob: &[u8]) -> io::Result<()> {
        let json = json.to_string();
        let lengths = [json.len(), blob.len()].map(|length| (length as u32).to_be_bytes());
        self.socket.lock().write_all(&[lengths.as_flattened(), json.as_bytes(), blob].concat())
    }
}

fn receive(socket: &mut TcpStream) -> io::Result<Frame> {
    let mut lengths = [[0; 4]; 2];
    socket.read_exact(lengths.as_flattened_mut())?;
    let [mut json, mut blob] = lengths.map(|length| vec![0; u32::from_be_bytes(length) as usize]);
    socket.read_exact(&mut json)?;
    socket.read_exact(&mut blob)?;
    Ok((serde_json::from_slice(&json)?, blob))
}
