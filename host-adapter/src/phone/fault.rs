//! The ways in which a request fails, told apart by what may have happened on the phone.

use std::error::Error;
use std::io;

use huahua_protocol::{Failure, wire};

#[derive(Debug)]
pub(crate) enum Fault {
    /// The answer was no, and nothing was done.
    Refused(Failure),
    /// The request never left.
    NotSent(Failure),
    /// The request may have arrived, but its answer did not.
    Lost(Failure),
}

impl Fault {
    pub(crate) fn lost(error: impl Error + 'static) -> Self {
        Self::Lost(explain(&error, std::env::consts::OS))
    }

    pub(super) fn not_sent(error: impl Error + 'static) -> Self {
        Self::NotSent(explain(&error, std::env::consts::OS))
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self::Refused(failure)
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        let (Fault::Refused(failure) | Fault::NotSent(failure) | Fault::Lost(failure)) = fault;
        failure
    }
}

pub(crate) fn unreachable(cause: &str) -> Failure {
    let detail = format!(
        "The phone cannot be reached ({cause}). Check that HuAHua is running on it and that both are \
         on one network; the connection comes back by itself."
    );
    Failure::new(wire::PHONE_UNREACHABLE, detail)
}

/// macOS blocks the network without a prompt, and makes it look like a missing route.
pub(crate) const LOCAL_NETWORK_ADVICE: &str = "macOS may be blocking the local network: allow the \
    AI client under System Settings > Privacy & Security > Local Network and restart it, or run \
    `adb forward tcp:8720 tcp:8720` and add `--endpoint 127.0.0.1`.";

fn explain(error: &(dyn Error + 'static), os: &str) -> Failure {
    if let Some(source) = error.source() {
        return explain(source, os);
    }
    let kind = error.downcast_ref().map(io::Error::kind);
    let mut failure = match kind {
        Some(io::ErrorKind::UnexpectedEof) => unreachable("it closed the connection"),
        _ => unreachable(&error.to_string()),
    };
    if os == "macos" && kind == Some(io::ErrorKind::HostUnreachable) {
        failure.detail = format!("{} {LOCAL_NETWORK_ADVICE}", failure.detail);
    }
    failure
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_route_on_macos_points_at_the_local_network_switch() {
        let advises = |kind, os| explain(&io::Error::from(kind), os).detail.contains("Privacy");
        assert!(advises(io::ErrorKind::HostUnreachable, "macos"));
        assert!(!advises(io::ErrorKind::HostUnreachable, "linux"));
        assert!(!advises(io::ErrorKind::ConnectionRefused, "macos"));
    }
}
