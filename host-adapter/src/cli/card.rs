//! A card from the command line or from stdin.

use std::io::Read;

use huahua_protocol::card::{Card, MAX_PASTE_BYTES};

/// A card ends with a time of 13 digits. With fewer, the line was wrapped inside it.
const SMALLEST_WHOLE_TIME: i64 = 1_000_000_000_000;

pub(super) fn read(argument: &str) -> anyhow::Result<Card> {
    if argument == "-" { from_stdin() } else { Ok(argument.parse()?) }
}

/// Reads up to the card's last line and no further, since MCP follows on the same stream.
fn from_stdin() -> anyhow::Result<Card> {
    let (mut stdin, mut text) = (unbuffered_stdin()?.take(2 * MAX_PASTE_BYTES as u64), Vec::new());
    let mut byte = [0];
    while stdin.read(&mut byte)? == 1 {
        // A card is ASCII, so without its zeros the UTF-16 that PowerShell writes reads as well.
        text.extend(byte.iter().filter(|&&byte| byte != 0));
        if byte == *b"\n"
            && let Ok(card) = String::from_utf8_lossy(&text).parse::<Card>()
            && card.expires_at_ms >= SMALLEST_WHOLE_TIME
        {
            return Ok(card);
        }
    }
    Ok(String::from_utf8_lossy(&text).parse()?)
}

fn unbuffered_stdin() -> std::io::Result<std::fs::File> {
    #[cfg(unix)]
    let stdin = std::os::fd::AsFd::as_fd(&std::io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let stdin = std::os::windows::io::AsHandle::as_handle(&std::io::stdin()).try_clone_to_owned();
    stdin.map(Into::into)
}
