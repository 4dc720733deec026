//! Cookies and the cache, which all pages share.

use cookie::Cookie as ParsedCookie;
use huahua_protocol::Failure;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::Page;
use crate::text::shortened;

const MAX_COOKIES: usize = 200;
const ATTRIBUTES: [&str; 5] = ["domain", "path", "expires", "max-age", "samesite"];

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Cookie {
    pub(crate) name: String,
    pub(crate) value: String,
    domain: String,
    path: String,
    secure: bool,
    http_only: bool,
    /// In seconds since 1970. It is -1 for a cookie that ends with the browser.
    expires: f64,
    /// Set for a `Partitioned` cookie, which is sent only under one top-level site. It is a string
    /// or an object, by the browser's version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    partition_key: Option<Value>,
}

impl Cookie {
    /// Whether this is a partitioned cookie that a page at this URL sends for itself.
    fn is_partitioned_for(&self, url: &Url) -> bool {
        let Some(key) = &self.partition_key else { return false };
        let site = key.as_str().or(key["topLevelSite"].as_str());
        let host = url.host_str().unwrap_or_default();
        let is_own_site = |site: Url| {
            site.scheme() == url.scheme()
                && is_within(host, &format!(".{}", site.host_str().unwrap_or_default()))
        };
        let is_on_path =
            |rest: &str| rest.is_empty() || rest.starts_with('/') || self.path.ends_with('/');
        site.and_then(|site| site.parse().ok()).is_some_and(is_own_site)
            && key["hasCrossSiteAncestor"] != true
            && is_within(host, &self.domain)
            && url.path().strip_prefix(&self.path).is_some_and(is_on_path)
    }
}

/// What the browser holds after cookies were set.
#[derive(Default)]
pub(crate) struct Stored {
    pub(crate) cookies: Vec<Cookie>,
    /// The names of those that the browser refused, or that have expired.
    pub(crate) missing: Vec<String>,
}

impl Page {
    /// The cookies that loading this URL as a page would send.
    pub(crate) async fn cookies(&self, url: &Url) -> Result<Vec<Cookie>, Failure> {
        let mut cookies =
            self.list_cookies("Network.getCookies", json!({ "urls": [url.as_str()] })).await?;
        // The browser picks the partition of the site that this page is on, which may be another.
        cookies.retain(|cookie| cookie.partition_key.is_none());
        let all = self.list_cookies("Network.getAllCookies", json!({})).await?;
        cookies.extend(all.into_iter().filter(|cookie| cookie.is_partitioned_for(url)));
        Ok(cookies)
    }

    /// Takes `a=1; b=2`, where attributes such as `Path=/` belong to the cookie before them.
    pub(crate) async fn set_cookies(&self, url: &Url, text: &str) -> Result<Stored, Failure> {
        let parsed = parse_cookies(text)?;
        let params: Vec<_> =
            parsed.iter().map(|cookie| cookie_param(url, cookie)).collect::<Result<_, _>>()?;
        for param in &params {
            // One at a time, since one refusal fails them all. Reading back tells which it was.
            let _ = self.try_call("Network.setCookies", json!({ "cookies": [param] })).await?;
        }
        let host = url.host_str().unwrap_or_default();
        let is_from = |cookie: &Cookie, param: &Value| {
            param["name"] == cookie.name
                && param["value"] == cookie.value
                && param["path"] == cookie.path
                && param.get("partitionKey").is_some() == cookie.partition_key.is_some()
                && param["domain"].as_str().unwrap_or(host) == cookie.domain
        };
        let mut cookies = self.list_cookies("Network.getAllCookies", json!({})).await?;
        cookies.retain(|cookie| params.iter().any(|param| is_from(cookie, param)));
        let names = parsed.iter().map(|cookie| shortened(cookie.name(), 100));
        let missing = names.filter(|name| cookies.iter().all(|cookie| cookie.name != *name));
        Ok(Stored { missing: missing.collect(), cookies })
    }

    /// Deletes the cookies of the URL's host, on every path and in every partition. Returns how many there were.
    pub(crate) async fn clear_site_cookies(&self, url: &Url) -> Result<usize, Failure> {
        let host = url.host_str().unwrap_or_default();
        let mut cookies = self.list_cookies("Network.getAllCookies", json!({})).await?;
        cookies.retain(|cookie| is_within(host, &cookie.domain));
        for Cookie { name, domain, path, partition_key, .. } in &cookies {
            let mut cookie = json!({ "name": name, "domain": domain, "path": path });
            if let Some(key) = partition_key {
                cookie["partitionKey"] = key.clone();
            }
            self.call("Network.deleteCookies", cookie).await?;
        }
        Ok(cookies.len())
    }

    pub(crate) async fn clear_cookies(&self) -> Result<(), Failure> {
        self.call("Network.clearBrowserCookies", json!({})).await.map(drop)
    }

    pub(crate) async fn clear_cache(&self) -> Result<(), Failure> {
        self.call("Network.clearBrowserCache", json!({})).await.map(drop)
    }

    async fn list_cookies(&self, method: &str, params: Value) -> Result<Vec<Cookie>, Failure> {
        let cookies = self.call(method, params).await?["cookies"].take();
        serde_json::from_value(cookies).map_err(Failure::internal)
    }
}

/// Whether a cookie with this domain is sent to the host. A leading dot takes in subdomains.
fn is_within(host: &str, domain: &str) -> bool {
    match domain.strip_prefix('.') {
        Some(parent) => host == parent || host.ends_with(domain),
        None => host == domain,
    }
}

/// Splits a `Cookie` header, or lines of `Set-Cookie` headers, into single cookies.
pub(crate) fn parse_cookies(text: &str) -> Result<Vec<ParsedCookie<'static>>, Failure> {
    let mut cookies: Vec<String> = Vec::new();
    for line in text.trim_start_matches('\u{feff}').lines() {
        let is_header =
            |name: &str| ["cookie", "set-cookie"].contains(&&*name.trim().to_lowercase());
        let line =
            line.split_once(':').filter(|(name, _)| is_header(name)).map_or(line, |(_, rest)| rest);
        let parts = line.split(';').map(str::trim).filter(|part| !part.is_empty());
        for (position, part) in parts.enumerate() {
            match cookies.last_mut() {
                Some(cookie) if position > 0 && is_attribute(part) => {
                    *cookie += &format!("; {part}")
                }
                _ => cookies.push(part.to_owned()),
            }
        }
    }
    if cookies.len() > MAX_COOKIES {
        return Err(Failure::invalid(format!("Set at most {MAX_COOKIES} cookies at a time.")));
    }
    let parse = |cookie: String| {
        let start = shortened(&cookie, 40);
        ParsedCookie::parse(cookie)
            .map_err(|_| Failure::invalid(format!("Write cookies as a=1; b=2, not {start:?}.")))
    };
    cookies.into_iter().map(parse).collect()
}

fn is_attribute(part: &str) -> bool {
    let part = part.to_lowercase();
    match part.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
        None | Some(("priority", "low" | "medium" | "high")) => true,
        Some((name, _)) => ATTRIBUTES.contains(&name),
    }
}

/// The cookie as DevTools takes it. A `Partitioned` one goes into the partition of the URL's site.
pub(crate) fn cookie_param(url: &Url, cookie: &ParsedCookie) -> Result<Value, Failure> {
    let (name, value) = cookie.name_value();
    let mut param = json!({
        "url": url.as_str(),
        "name": name,
        "value": value,
        "path": cookie.path().filter(|path| path.starts_with('/')).unwrap_or("/"),
        "httpOnly": cookie.http_only() == Some(true),
    });
    if cookie.secure() == Some(true) {
        param["secure"] = true.into();
    }
    if cookie.partitioned() == Some(true) {
        let site = url.origin().ascii_serialization();
        param["partitionKey"] = json!({ "topLevelSite": site, "hasCrossSiteAncestor": false });
    }
    if let Some(same_site) = cookie.same_site() {
        param["sameSite"] = same_site.to_string().into();
    }
    let now = jiff::Timestamp::now().as_second();
    let by_age = cookie.max_age().map(|age| now.saturating_add(age.whole_seconds()));
    if let Some(expiry) = by_age.or(cookie.expires_datetime().map(|date| date.unix_timestamp())) {
        param["expires"] = if expiry > now { expiry } else { 1 }.into();
    }
    if let Some(domain) = cookie.domain() {
        let (host, domain) =
            (url.host_str().unwrap_or_default(), format!(".{domain}").to_lowercase());
        // The owner was asked about the URL's site, and about no other.
        if !is_within(host, &domain) {
            return Err(Failure::invalid(format!(
                "The cookie {:?} is for another site than {host}. Give that site's `url`.",
                shortened(name, 100)
            )));
        }
        if url.domain().is_some_and(|name| name.contains('.')) {
            param["domain"] = domain.into();
        }
    }
    Ok(param)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn params(text: &str) -> Result<Vec<Value>, Failure> {
        let url = "https://www.example.com/a".parse().unwrap();
        parse_cookies(text)?.iter().map(|cookie| cookie_param(&url, cookie)).collect()
    }

    #[test]
    fn attributes_belong_to_the_cookie_before_them() {
        let cookies = params("a=1==; Path=/x; HttpOnly; b=2;").unwrap();
        let facts =
            cookies.iter().map(|c| json!([c["name"], c["value"], c["path"], c["httpOnly"]]));
        assert_eq!(
            Value::from_iter(facts),
            json!([["a", "1==", "/x", true], ["b", "2", "/", false]])
        );
        assert!(params("token").is_err());
    }

    #[test]
    fn takes_headers_as_they_are_copied() {
        let line = "Set-Cookie: id=a:b; expires=Wed, 21-Oct-2037 07:28:00 GMT; Domain=Example.com; \
                    Secure; Partitioned; Priority=High\r\nCookie: path=7; priority=1";
        let cookies = params(line).unwrap();
        let names: Vec<_> = cookies.iter().map(|cookie| &cookie["name"]).collect();
        assert_eq!(names, ["id", "path", "priority"]);
        assert_eq!(cookies[0]["expires"], 2_139_722_880_u64);
        assert_eq!(cookies[0]["domain"], ".example.com");
    }

    #[test]
    fn refuses_a_cookie_for_another_site() {
        for domain in ["bank.example", "ample.com", "a.www.example.com"] {
            assert!(params(&format!("a=1; Domain={domain}")).is_err(), "{domain}");
        }
    }
}
