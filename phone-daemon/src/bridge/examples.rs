//! Checks this end against the example frames, as the app's `FrameTest` checks the other.

use bytes::{Bytes, BytesMut};
use serde_json::Value;
use tokio_util::codec::{Decoder, Encoder};

use super::frame::{Codec, Frame};
use super::handshake::proof;

fn examples() -> Value {
    serde_json::from_str(include_str!("../../../docs/bridge-frames.json")).unwrap()
}

fn unhex(hex: &Value) -> Bytes {
    let pairs = hex.as_str().unwrap().as_bytes().chunks(2);
    pairs.map(|pair| u8::from_str_radix(str::from_utf8(pair).unwrap(), 16).unwrap()).collect()
}

#[test]
fn frames_are_written_and_read_as_in_the_examples() {
    for (name, example) in examples()["frames"].as_object().unwrap() {
        let (bytes, frame) =
            (unhex(&example["bytes"]), Frame::new(&example["json"], unhex(&example["blob"])));
        let (mut codec, mut wire) = (Codec::default(), BytesMut::new());
        codec.encode(frame.clone(), &mut wire).unwrap();
        assert_eq!(wire, bytes, "{name}");

        let last = wire.split_off(wire.len() - 1);
        assert_eq!(codec.decode(&mut wire).unwrap(), None, "{name}");
        wire.unsplit(last);
        assert_eq!(codec.decode(&mut wire).unwrap(), Some(frame), "{name}");
    }
}

#[test]
fn proofs_are_those_of_the_examples() {
    let examples = examples();
    let field = |frame: &str, key: &str| examples["frames"][frame]["json"][key].as_str().unwrap();
    let (secret, port) = (examples["secret"].as_str().unwrap(), examples["port"].as_u64().unwrap());
    for (role, frame) in [("daemon", "challenge"), ("app", "proof")] {
        let made =
            proof(secret, role, port as u16, field("hello", "nonce"), field("challenge", "nonce"));
        assert_eq!(made, field(frame, "proof"));
    }
}
