//! Cookies and the cache, which all pages share, and the user agent, which each may have its own of.

use huahua_protocol::Failure;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::Page;
use crate::browser::devtools::PATIENCE;
use crate::browser::settings::{Settings, check_user_agent};
use crate::text::shortened;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Cookie {
    name: String,
    value: String,
    domain: String,
    path: String,
    secure: bool,
    http_only: bool,
}

impl Page {
    pub(crate) async fn cookies(&self, url: &Url) -> Result<Vec<Cookie>, Failure> {
        self.list_cookies("Network.getCookies", json!({ "urls": [url.as_str()] })).await
    }

    /// Takes `a=1; b=2`, where attributes such as `Path=/` belong to the cookie before them.
    pub(crate) async fn set_cookies(&self, url: &Url, text: &str) -> Result<usize, Failure> {
        let cookies = parse_cookies(url, text)?;
        let stored = self.try_call("Network.setCookies", json!({ "cookies": cookies })).await?;
        stored.map(|_| cookies.len()).map_err(|_| {
            Failure::invalid("The browser refused the cookie. Check its name, value and domain.")
        })
    }

    /// Deletes the cookies of the URL's host, on every path. Returns how many there were.
    pub(crate) async fn clear_site_cookies(&self, url: &Url) -> Result<usize, Failure> {
        let host = url.host_str().unwrap_or_default();
        let mut cookies = self.list_cookies("Network.getAllCookies", json!({})).await?;
        cookies.retain(|it| match it.domain.strip_prefix('.') {
            Some(parent) => host == parent || host.ends_with(&it.domain),
            None => host == it.domain,
        });
        for Cookie { name, domain, path, .. } in &cookies {
            let cookie = json!({ "name": name, "domain": domain, "path": path });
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

    pub(crate) fn user_agent(&self) -> Result<String, Failure> {
        let setting = self.shared.store.setting::<Settings>()?;
        let own = self.activity.borrow().user_agent.clone();
        Ok(spell_out(own.as_ref().unwrap_or(&setting.user_agent), &self.shared.own_user_agent))
    }

    pub(crate) async fn set_user_agent(&self, choice: &str) -> Result<(), Failure> {
        check_user_agent(choice)?;
        self.change(|it| it.user_agent = Some(choice.to_owned()));
        self.apply_user_agent().await
    }

    /// Sends the page's own user agent from now on, or else the setting's.
    pub(crate) async fn apply_user_agent(&self) -> Result<(), Failure> {
        let order = json!({ "userAgent": self.user_agent()? });
        Ok(self.call_within(PATIENCE, "Network.setUserAgentOverride", order).await.map(drop)?)
    }

    async fn list_cookies(&self, method: &str, params: Value) -> Result<Vec<Cookie>, Failure> {
        let cookies = self.call(method, params).await?["cookies"].take();
        serde_json::from_value(cookies).map_err(Failure::internal)
    }
}

/// Chrome's reduced user agent, with the version of the browser that really runs.
fn spell_out(choice: &str, own: &str) -> String {
    let (platform, mobile) = match choice.to_lowercase().as_str() {
        "mobile" | "android" => ("Linux; Android 10; K", "Mobile "),
        "desktop" | "windows" => ("Windows NT 10.0; Win64; x64", ""),
        "default" => return own.to_owned(),
        _ => return choice.to_owned(),
    };
    let version = own.split("Chrome/").nth(1).and_then(|rest| rest.split('.').next());
    format!(
        "Mozilla/5.0 ({platform}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0.0.0 \
         {mobile}Safari/537.36",
        version.unwrap_or("100")
    )
}

fn parse_cookies(url: &Url, text: &str) -> Result<Vec<Value>, Failure> {
    let mut cookies: Vec<Value> = Vec::new();
    for part in text.split([';', '\n']).map(str::trim).filter(|part| !part.is_empty()) {
        let (name, value) = part.split_once('=').unwrap_or((part, ""));
        let (name, value) = (name.trim(), value.trim());
        let bad = || {
            Failure::invalid(format!("Write cookies as a=1; b=2, not {:?}.", shortened(name, 40)))
        };
        match (name.to_lowercase().as_str(), cookies.last_mut()) {
            (key @ ("path" | "domain"), Some(cookie)) => cookie[key] = value.into(),
            ("secure", Some(cookie)) => cookie["secure"] = true.into(),
            ("httponly", Some(cookie)) => cookie["httpOnly"] = true.into(),
            ("samesite", Some(cookie)) => {
                let known =
                    ["Strict", "Lax", "None"].into_iter().find(|it| it.eq_ignore_ascii_case(value));
                cookie["sameSite"] = known.ok_or_else(bad)?.into();
            }
            ("max-age", Some(cookie)) => {
                let seconds: i64 = value.parse().map_err(|_| bad())?;
                let expiry = jiff::Timestamp::now().as_second().saturating_add(seconds);
                cookie["expires"] = expiry.max(1).into();
            }
            ("expires", Some(cookie)) => {
                let date = httpdate::parse_http_date(value).map_err(|_| bad())?;
                let expiry = jiff::Timestamp::try_from(date).map_err(|_| bad())?;
                cookie["expires"] = expiry.as_second().max(1).into();
            }
            _ if name.is_empty() || !part.contains('=') => return Err(bad()),
            _ => cookies
                .push(json!({ "name": name, "value": value, "url": url.as_str(), "path": "/" })),
        }
    }
    Ok(cookies)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attributes_belong_to_the_cookie_before_them() {
        let url = "https://example.com/a".parse().unwrap();
        let cookies = parse_cookies(&url, "a=1==; Path=/x; HttpOnly; b=2;").unwrap();
        assert_eq!(
            Value::from(cookies),
            json!([
                { "name": "a", "value": "1==", "url": url.as_str(), "path": "/x", "httpOnly": true },
                { "name": "b", "value": "2", "url": url.as_str(), "path": "/" },
            ])
        );
        assert!(parse_cookies(&url, "token").is_err());
    }
}
