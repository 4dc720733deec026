//! A frame: two big-endian `u32` lengths, a JSON object, and a blob of raw bytes.

use std::io;

use bytes::{Buf, BufMut, Bytes, BytesMut};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio_util::codec::{Decoder, Encoder};

/// Under 2²⁴, so a frame's first byte is 0, which tells it from HTTP on the same port.
const MAX_JSON_BYTES: usize = 8 * 1024 * 1024;
const MAX_BLOB_BYTES: usize = 32 * 1024 * 1024;
/// The limit on both parts until the peer has proved itself.
const MAX_STRANGER_BYTES: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Frame {
    pub(crate) json: Bytes,
    pub(crate) blob: Bytes,
}

impl Frame {
    pub(super) fn new(json: &Value, blob: Bytes) -> Self {
        Self { json: json.to_string().into(), blob }
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self) -> io::Result<T> {
        Ok(serde_json::from_slice(&self.json)?)
    }
}

#[derive(Default)]
pub(crate) struct Codec {
    pub(crate) trusted: bool,
}

impl Decoder for Codec {
    type Item = Frame;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Frame>> {
        let Some(mut lengths) = buffer.get(..8) else { return Ok(None) };
        let (json, blob) = (lengths.get_u32() as usize, lengths.get_u32() as usize);
        let too_big = if self.trusted {
            json > MAX_JSON_BYTES || blob > MAX_BLOB_BYTES
        } else {
            json.max(blob) > MAX_STRANGER_BYTES
        };
        if too_big {
            return Err(io::Error::other(format!("a frame of {json} + {blob} bytes is too big")));
        }
        if buffer.len() < 8 + json + blob {
            return Ok(None);
        }
        buffer.advance(8);
        Ok(Some(Frame {
            json: buffer.split_to(json).freeze(),
            blob: buffer.split_to(blob).freeze(),
        }))
    }
}

impl Encoder<Frame> for Codec {
    type Error = io::Error;

    fn encode(&mut self, frame: Frame, buffer: &mut BytesMut) -> io::Result<()> {
        for part in [&frame.json, &frame.blob] {
            buffer.put_u32(part.len().try_into().map_err(io::Error::other)?);
        }
        buffer.put(frame.json);
        buffer.put(frame.blob);
        Ok(())
    }
}
