//! Installs an APK from the computer: sends its files, then calls the phone's `app_install`.

use std::path::{Path, PathBuf};

use futures_util::TryStreamExt;
use huahua_protocol::tools::apps::{APK_ROUTE, AppInstall, MAX_PARTS, UPLOAD_PREFIX};
use huahua_protocol::tools::{Arguments, Listing, Nature};
use huahua_protocol::{Failure, Reply, packs, wire};
use reqwest::header::CONTENT_LENGTH;
use reqwest::{Body, Method};
use serde::Deserialize;
use serde_json::{Map, json};

use super::folders::local_failure;
use super::meter::Meter;
use super::push::{measure, read};
use super::{Folders, schema, text};
use crate::link::{Link, Reporter, Session};

pub(super) const NAME: &str = "app_install_local";

#[derive(Deserialize)]
pub(super) struct Install {
    local_paths: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Receipt {
    kept: bool,
}

pub(super) fn listing(folders: &Folders) -> Listing {
    let paths = json!({
        "type": "array",
        "items": text(&format!("A file in {folders}")),
        "minItems": 1,
        "maxItems": MAX_PARTS,
    });
    Listing {
        name: NAME.into(),
        description: "Install an APK from this computer, or a base APK and its splits.".into(),
        pack: packs::APPS.into(),
        nature: Nature::Alters,
        schema: schema(json!({ "local_paths": paths }), &["local_paths"]),
    }
}

pub(super) async fn install(
    link: &Link,
    folders: &Folders,
    request: Install,
    call: &wire::Call,
    progress: &Reporter,
) -> Result<Reply, Failure> {
    let mut paths = Vec::new();
    for path in &request.local_paths {
        paths
            .push(UPLOAD_PREFIX.to_owned() + &send(link, &folders.resolve(path)?, progress).await?);
    }
    let arguments = Map::from_iter([("paths".to_owned(), json!(paths))]);
    let call = wire::Call { tool: AppInstall::NAME.into(), arguments, ..call.clone() };
    Ok(link.call(&call, progress).await)
}

/// Returns the file's MD5. A call that is repeated while its prompt is up sends nothing again.
async fn send(link: &Link, source: &Path, progress: &Reporter) -> Result<String, Failure> {
    let (bytes, md5) = measure(source, progress).await.map_err(local_failure(source))?;
    let route = format!("{APK_ROUTE}/{md5}");
    let upload = async |Session { phone, token, .. }| {
        let request = |method| phone.request(method, &route).bearer_auth(&token);
        if phone.json::<Receipt>(request(Method::GET)).await?.kept {
            return Ok(());
        }
        let mut meter = Meter::new("Sending", bytes, progress);
        let chunks = read(source, bytes).await.map_err(local_failure(source))?;
        let body = Body::wrap_stream(chunks.inspect_ok(move |chunk| meter.count(chunk)));
        let upload = request(Method::PUT).header(CONTENT_LENGTH, bytes).body(body);
        phone.json::<Receipt>(upload).await.map(drop)
    };
    // It changes nothing on the phone, so it can be sent again after a break.
    link.perform(Nature::Reads, progress, upload).await?;
    Ok(md5)
}
