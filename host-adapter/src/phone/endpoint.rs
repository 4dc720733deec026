//! An address at which a phone may be.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use huahua_protocol::wire::DEFAULT_PORT;
use url::Url;

/// A host and a port. It is always spoken to over TLS, whatever scheme it was written with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Endpoint(String);

impl FromStr for Endpoint {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("https", text.trim()));
        // Under a scheme that it knows, the parser would drop a port such as 443.
        let url = Url::parse(&format!("endpoint://{rest}")).ok();
        let url = url.filter(|url| matches!(scheme, "http" | "https") && url.username().is_empty());
        url.and_then(|url| {
            Some(Self(format!("{}:{}", url.host_str()?, url.port().unwrap_or(DEFAULT_PORT))))
        })
        .ok_or("write it as ADDRESS, ADDRESS:PORT or https://ADDRESS:PORT")
    }
}

impl From<SocketAddr> for Endpoint {
    fn from(address: SocketAddr) -> Self {
        Self(address.to_string())
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "https://{}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_an_address_as_people_write_it() {
        for (written, meant) in [
            ("10.0.0.2", "https://10.0.0.2:8720"),
            (" localhost:9 ", "https://localhost:9"),
            ("http://10.0.0.2:8720/mcp?token=t", "https://10.0.0.2:8720"),
            ("https://[fd00::2]:443/", "https://[fd00::2]:443"),
        ] {
            assert_eq!(written.parse::<Endpoint>().unwrap().to_string(), meant);
        }
        for wrong in ["", "ftp://phone", "phone:port", "me@phone", "two words"] {
            assert!(wrong.parse::<Endpoint>().is_err(), "{wrong}");
        }
    }
}
