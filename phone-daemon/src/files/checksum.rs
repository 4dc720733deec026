//! Checksums of files of any size.

use std::io::{self, BufReader, Read, Write};

use fast_md5::Md5;
use huahua_protocol::tools::files::Algorithm;
use ring::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY, SHA256};

use super::Monitor;

/// In lower-case hex.
pub(crate) fn checksum(
    algorithm: Algorithm,
    file: impl Read,
    monitor: &Monitor,
) -> io::Result<String> {
    let mut hasher = Hasher::new(algorithm);
    monitor.copy(&mut BufReader::with_capacity(256_000, file), &mut hasher)?;
    Ok(hasher.finish())
}

pub(crate) enum Hasher {
    Md5(Md5),
    Sha(Box<Context>),
}

impl Hasher {
    pub(crate) fn new(algorithm: Algorithm) -> Self {
        match algorithm {
            Algorithm::Md5 => Self::Md5(Md5::new()),
            Algorithm::Sha1 => Self::Sha(Context::new(&SHA1_FOR_LEGACY_USE_ONLY).into()),
            Algorithm::Sha256 => Self::Sha(Context::new(&SHA256).into()),
        }
    }

    pub(crate) fn finish(self) -> String {
        let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        match self {
            Self::Md5(state) => hex(&state.finalize()),
            Self::Sha(state) => hex(state.finish().as_ref()),
        }
    }
}

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Md5(state) => state.update(bytes),
            Self::Sha(state) => state.update(bytes),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
