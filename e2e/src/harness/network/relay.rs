//! A TCP relay, as `adb forward` is one, that can break a connection at a chosen byte.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;

use parking_lot::Mutex;

pub struct Relay {
    /// For `--endpoint`.
    pub endpoint: String,
    budget: Budget,
}

/// How many more bytes pass before a cut, if one is set.
type Budget = Arc<Mutex<Option<usize>>>;

impl Relay {
    /// Listens on the calling thread's loopback.
    pub fn to(target: SocketAddr) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a port");
        let endpoint = listener.local_addr().expect("an address").to_string();
        let relay = Self { endpoint, budget: Budget::default() };
        let budget = relay.budget.clone();
        std::thread::spawn(move || {
            for near in listener.incoming().map_while(Result::ok) {
                let budget = budget.clone();
                std::thread::spawn(move || {
                    let Ok(far) = TcpStream::connect(target) else { return };
                    std::thread::scope(|scope| {
                        scope.spawn(|| carry(&near, &far, &budget));
                        carry(&far, &near, &budget);
                    });
                });
            }
        });
        relay
    }

    /// Lets this many bytes pass, both ways together, and closes the connection of the next.
    pub fn cut_after(&self, bytes: Option<usize>) {
        *self.budget.lock() = bytes;
    }
}

fn carry(mut from: &TcpStream, mut to: &TcpStream, budget: &Budget) {
    let _ = to.set_nodelay(true);
    let mut buffer = vec![0; 64 * 1024];
    while let Ok(read @ 1..) = from.read(&mut buffer) {
        let passed = {
            let mut budget = budget.lock();
            let passed = budget.map_or(read, |left| left.min(read));
            *budget = budget.and_then(|left| left.checked_sub(read));
            passed
        };
        if to.write_all(&buffer[..passed]).is_err() || passed < read {
            break;
        }
    }
    let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
}
