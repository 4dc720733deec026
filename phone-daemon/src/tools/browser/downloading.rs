//! Downloads, made as the browser would: with its cookies, and under the site's name for the file.

use huahua_protocol::reply::Progress;
use huahua_protocol::tools::browser::{self, BROWSER_UNAVAILABLE};
use huahua_protocol::{Failure, Reply, say};
use percent_encoding::percent_decode_str;
use reqwest::header::{COOKIE, HeaderMap, HeaderValue, USER_AGENT};
use serde_json::json;
use url::Url;

use super::output_file::{OutputFile, file_name};
use super::{host_of, plan, site};
use crate::browser::network::Download;
use crate::browser::{BrowserAccess, address};
use crate::gate::{Intent, SiteAction};
use crate::text::size;
use crate::tools::{Call, Plan};

pub(super) async fn download(call: Call, args: browser::Download) -> Result<Plan, Failure> {
    let url = address::parse(&args.url)?;
    let given = args.filename.filter(|name| !name.is_empty());
    let last = url.path_segments().and_then(Iterator::last).unwrap_or_default();
    let name = file_name(given.as_deref().unwrap_or(&percent_decode_str(last).decode_utf8_lossy()));
    let mut file = OutputFile::locate(&call, args.path, name, given.is_some()).await?;
    file.folder.take_if(|_| given.is_some());

    let address = address::without_secrets(&url);
    let action = say!("Download {address}", "下载 {address}");
    let mut intent = file.intent(&action).showing(url.as_str());
    intent.operations.insert(0, site(Some(&url), SiteAction::Visit));
    if let Some(folder) = &file.folder {
        intent.operations.push(folder.operation());
        intent.detail = say!(
            "{url}\nIf the site names the file, it gets that name, and replaces nothing.",
            "{url}\n如果网站提供了文件名，则使用该名称，且不会替换任何文件。"
        );
    }
    plan(call.clone(), intent, async move |access| {
        let headers = |url| headers_for(&access, url);
        let mut download =
            Download::start(access.filter(), url, args.max_mb << 20, headers).await?;
        if let Some(name) = &download.name {
            file = file.renamed(file_name(name)).await?;
            let renamed = file.intent(&action);
            access.permit.record().set_summary(renamed.summary.clone());
            if !renamed.operations.iter().all(|write| access.permit.admits(write)) {
                access.permit.extend(&renamed).await?;
            }
        }
        let mut writer = file.create(access.permit, download.expected.unwrap_or(0)).await?;
        while let Some(chunk) = download.chunk().await? {
            writer = writer.write(chunk).await?;
            let fraction = download.expected.map(|all| (download.received, all));
            call.report(Progress { message: size(download.received), fraction });
        }
        let path = writer.commit().await?;
        Ok(Reply::json(&json!({ "path": path, "bytes": download.received })))
    })
}

/// Takes the request's site through the gate, and returns what a page would send to it.
async fn headers_for(access: &BrowserAccess, url: Url) -> Result<HeaderMap, Failure> {
    let (operation, host) = (site(Some(&url), SiteAction::Visit), host_of(Some(&url)));
    if !access.permit.holds(&operation) {
        let summary =
            say!("Download from {host}, where the link leads", "链接指向 {host}，从那里下载");
        access.permit.extend(&Intent::new(summary, [operation])).await?;
    }
    let instance = match access.start().await {
        // Where there is no browser, there are no cookies.
        Err(failure) if failure.code == BROWSER_UNAVAILABLE => return Ok(HeaderMap::new()),
        instance => instance?,
    };
    let (cookies, user_agent) = instance
        .on_any_page(async move |page| Ok((page.cookies(&url).await?, page.user_agent()?)))
        .await?;
    let pairs: Vec<_> =
        cookies.iter().map(|cookie| format!("{}={}", cookie.name, cookie.value)).collect();
    let values = [(COOKIE, pairs.join("; ")), (USER_AGENT, user_agent)];
    let header = |(name, value): (_, String)| Some((name, HeaderValue::try_from(value).ok()?));
    Ok(values.into_iter().filter(|(_, value)| !value.is_empty()).filter_map(header).collect())
}
