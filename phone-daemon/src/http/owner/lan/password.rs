//! The password for the network's port, and the limit on guessing it.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use huahua_protocol::failure::LIMIT_EXCEEDED;
use huahua_protocol::{Failure, say, secret};
use parking_lot::Mutex;
use ring::pbkdf2::{self, PBKDF2_HMAC_SHA256};
use serde::{Deserialize, Serialize};

const MIN_CHARS: usize = 10;
const MAX_CHARS: usize = 256;
const ROUNDS: NonZeroU32 = NonZeroU32::new(600_000).unwrap();

const WINDOW: Duration = Duration::from_secs(15 * 60);
const MAX_TRIES_PER_PEER: usize = 5;
/// A peer on the same network can take many addresses.
const MAX_TRIES: usize = 20;

/// Making and checking one both block.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct PasswordHash {
    rounds: NonZeroU32,
    salt: [u8; 16],
    hash: [u8; 32],
}

impl PasswordHash {
    pub(super) fn of(password: &str) -> Result<Self, Failure> {
        if !(MIN_CHARS..=MAX_CHARS).contains(&password.chars().count()) {
            let detail = say!(
                "Choose a password of {MIN_CHARS} to {MAX_CHARS} characters.",
                "密码应为 {MIN_CHARS} 到 {MAX_CHARS} 个字符。"
            );
            return Err(Failure::invalid(detail));
        }
        let (salt, mut hash) = (secret::random(), [0; 32]);
        pbkdf2::derive(PBKDF2_HMAC_SHA256, ROUNDS, &salt, password.as_bytes(), &mut hash);
        Ok(Self { rounds: ROUNDS, salt, hash })
    }

    pub(super) fn matches(&self, password: &str) -> bool {
        let Self { rounds, salt, hash } = self;
        pbkdf2::verify(PBKDF2_HMAC_SHA256, *rounds, salt, password.as_bytes(), hash).is_ok()
    }
}

/// Recent tries that have not been shown right.
#[derive(Default)]
pub(super) struct Tries(Mutex<Vec<(IpAddr, Instant)>>);

impl Tries {
    /// Counts a try before it is judged, so that many at once gain nothing.
    pub(super) fn spend(&self, peer: IpAddr, now: Instant) -> Result<(), Failure> {
        let mut tries = self.0.lock();
        tries.retain(|(_, at)| now.duration_since(*at) < WINDOW);
        let own = tries.iter().filter(|(from, _)| *from == peer).count();
        if own >= MAX_TRIES_PER_PEER || tries.len() >= MAX_TRIES {
            let detail = say!(
                "Too many wrong passwords. Wait 15 minutes, or set a new one on the phone.",
                "密码错误次数过多。请等待 15 分钟，或在手机上设置新密码。"
            );
            return Err(Failure::new(LIMIT_EXCEEDED, detail));
        }
        tries.push((peer, now));
        Ok(())
    }

    pub(super) fn forgive(&self, peer: IpAddr) {
        self.0.lock().retain(|(from, _)| *from != peer);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_addresses_share_one_limit_until_the_window_has_passed() {
        let (tries, start) = (Tries::default(), Instant::now());
        let peer = |number: usize| IpAddr::from([192, 0, 2, number as u8]);
        let allowed = (0..100).filter(|&number| tries.spend(peer(number), start).is_ok());
        assert_eq!(allowed.count(), MAX_TRIES);
        assert!(tries.spend(peer(200), start + WINDOW / 2).is_err());
        assert!(tries.spend(peer(200), start + WINDOW).is_ok());
    }
}
