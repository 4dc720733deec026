//! Links that dial, pay or carry data out.

use url::Url;

use crate::gate::Risk;

/// A name in a path or a host is seldom longer, and encoded data seldom shorter.
const MAX_PLAIN_RUN: usize = 24;
const MAX_PLAIN_PATH: usize = 120;

/// Pages whose query reaches only a well-known site, which whoever wrote the link cannot read.
const LOOKUPS: [(&str, &str); 10] = [
    ("google.com", "/search"),
    ("google.com", "/maps"),
    ("play.google.com", "/store/apps/details"),
    ("youtube.com", "/watch"),
    ("youtube.com", "/results"),
    ("bing.com", "/search"),
    ("duckduckgo.com", "/"),
    ("baidu.com", "/s"),
    ("sogou.com", "/web"),
    ("search.bilibili.com", "/all"),
];

pub(crate) fn of_link(link: &Url) -> Option<Risk> {
    match link.scheme() {
        "upi" | "tez" | "phonepe" | "paytmmp" | "alipay" | "alipays" | "alipayqr" | "wxp"
        | "venmo" | "paypal" | "cashapp" | "payto" | "bitcoin" | "ethereum" | "lightning" => {
            Some(Risk::Pay)
        }
        "weixin" if link.as_str().contains("pay") => Some(Risk::Pay),
        "tel" | "callto" | "voicemail" | "sip" | "sips" | "sms" | "smsto" | "mms" | "mmsto"
        | "mailto" | "intent" => Some(Risk::Send),
        "geo" | "market" => None,
        _ => (carries_data(link) && !is_lookup(link)).then_some(Risk::Send),
    }
}

fn carries_data(link: &Url) -> bool {
    let named =
        [link.host_str(), Some(link.path()), link.fragment()].map(Option::unwrap_or_default);
    let decoded = named.map(|part| percent_encoding::percent_decode_str(part).decode_utf8_lossy());
    let is_data = |part: &str| {
        part.contains(['=', '@', ' ']) && !part.starts_with("/@")
            || part.chars().count() > MAX_PLAIN_PATH
            || part.split(['/', '.', '-', '_']).any(|run| run.chars().count() > MAX_PLAIN_RUN)
    };
    link.query().is_some_and(|query| !query.is_empty())
        || !link.username().is_empty()
        || link.password().is_some()
        || decoded.iter().any(|part| is_data(part))
}

fn is_lookup(link: &Url) -> bool {
    let host = link.host_str().unwrap_or_default();
    let host = host.strip_prefix("www.").or(host.strip_prefix("m.")).unwrap_or(host);
    // `btnI` and a `!` make a search engine go on to another site.
    let redirects =
        link.query_pairs().any(|(name, value)| name == "btnI" || value.contains(['!', '\\']));
    link.scheme() == "https" && LOOKUPS.contains(&(host, link.path())) && !redirects
}
