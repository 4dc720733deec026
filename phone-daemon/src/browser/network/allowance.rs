//! An exception to the block: a host, on one port or on all.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::Host;

use super::HostPort;

/// Written `nas.lan`, `192.168.1.5:8080` or `[fd00::1]:80`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Allowance {
    host: Host,
    port: Option<u16>,
}

impl Allowance {
    /// A name covers whatever it resolves to; an address covers every name for it.
    pub(super) fn covers(&self, destination: &HostPort, ip: IpAddr) -> bool {
        let same_host = match self.host {
            Host::Domain(_) => self.host == destination.host,
            Host::Ipv4(allowed) => ip == allowed,
            Host::Ipv6(allowed) => ip == allowed.to_canonical(),
        };
        same_host && self.port.is_none_or(|port| port == destination.port)
    }
}

impl FromStr for Allowance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let split = text.rsplit_once(':').filter(|_| !text.ends_with(']'));
        let (host, port) = split.map_or((text, None), |(host, port)| (host, Some(port)));
        match (Host::parse(host), port.map(str::parse).transpose()) {
            (Ok(host), Ok(port)) if !text.contains('*') => Ok(Self { host, port }),
            _ => Err(format!("{text:?} is not HOST or HOST:PORT, such as 192.168.1.5:8080")),
        }
    }
}

impl fmt::Display for Allowance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

impl TryFrom<String> for Allowance {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Allowance> for String {
    fn from(allowance: Allowance) -> Self {
        allowance.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(allowance: &str, url: &str, ip: &str) -> bool {
        let destination = HostPort::of(&url.parse().unwrap()).unwrap();
        allowance.parse::<Allowance>().unwrap().covers(&destination, ip.parse().unwrap())
    }

    #[test]
    fn covers_its_host_and_port_only() {
        assert!(covers("NAS.lan", "http://nas.lan:81", "10.0.0.2"));
        assert!(covers("10.0.0.2:443", "https://nas.lan", "10.0.0.2"));
        assert!(covers("[fd00::1]", "http://[fd00::1]", "fd00::1"));
        assert!(!covers("10.0.0.2:443", "http://nas.lan", "10.0.0.2"));
        assert!(!covers("nas.lan", "http://other.nas.lan", "10.0.0.2"));
    }

    #[test]
    fn refuses_what_would_cover_nothing() {
        for text in ["", "*.lan", "http://nas.lan", "nas.lan:99999", "10.0.0.0/8"] {
            assert!(text.parse::<Allowance>().is_err(), "{text}");
        }
    }
}
