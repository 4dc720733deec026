//! URLs as agents write them.

use huahua_protocol::Failure;
use huahua_protocol::tools::browser::ADDRESS_BLOCKED;
use url::{Position, Url};

use crate::text::shortened;

const MAX_URL_BYTES: usize = 32 * 1024;

/// An `http` or `https` URL. A bare host gets `https://`.
pub(crate) fn parse(text: &str) -> Result<Url, Failure> {
    let text = text.trim();
    if text.len() > MAX_URL_BYTES {
        return Err(Failure::invalid(format!("A URL may have {MAX_URL_BYTES} bytes at most.")));
    }
    let url = match Url::parse(text) {
        // `example.com:8080` reads as a scheme and a path.
        Ok(url) if url.has_host() || !url.path().starts_with(|c: char| c.is_ascii_digit()) => {
            Ok(url)
        }
        Err(error) if text.contains("://") && error != url::ParseError::RelativeUrlWithoutBase => {
            Err(error)
        }
        _ => Url::parse(&format!("https://{text}")),
    };
    only_web(url.map_err(|error| {
        Failure::invalid(format!("{:?} is not a URL: {error}.", shortened(text, 200)))
    })?)
}

pub(super) fn only_web(url: Url) -> Result<Url, Failure> {
    if matches!(url.scheme(), "http" | "https") {
        return Ok(url);
    }
    let detail = format!("The browser opens http and https only, never {}:.", url.scheme());
    Err(Failure::new(ADDRESS_BLOCKED, detail))
}

/// The web address by whose site a document is judged. A `blob:` document belongs to the site that
/// made it. No length limit applies, since a document without an address counts as blank.
pub(crate) fn of_document(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    let url =
        if url.scheme() == "blob" { url.origin().ascii_serialization().parse().ok()? } else { url };
    only_web(url).ok()
}

/// For the log: without the password and the query, where secrets travel.
pub(crate) fn without_secrets(url: &Url) -> String {
    let place = &url[Position::BeforeHost..Position::AfterPath];
    shortened(&format!("{}://{place}", url.scheme()), 200)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_host_gets_https() {
        for (written, meant) in [
            (" example.com/a ", "https://example.com/a"),
            ("example.com:8080", "https://example.com:8080/"),
            ("example.com/?next=http://b", "https://example.com/?next=http://b"),
            ("HTTP://example.com", "http://example.com/"),
        ] {
            assert_eq!(parse(written).unwrap().as_str(), meant);
        }
    }

    #[test]
    fn other_schemes_are_blocked() {
        for url in ["file:///a", "javascript:go()", "view-source:http://a", "chrome://version"] {
            assert_eq!(parse(url).unwrap_err().code, ADDRESS_BLOCKED, "{url}");
        }
    }

    #[test]
    fn the_log_gets_no_password_or_query() {
        let url = parse("https://me:secret@example.com:8/a?token=secret#secret").unwrap();
        assert_eq!(without_secrets(&url), "https://example.com:8/a");
    }
}
