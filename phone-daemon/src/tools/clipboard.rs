//! The `clipboard` pack. Only an app can reach the clipboard, so both tools go through the APK.

use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::failure::DENIED_BY_POLICY;
use huahua_protocol::tools::clipboard::{ClipboardGet, ClipboardSet};
use huahua_protocol::{Failure, Reply, say};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Call, Plan, Tool};
use crate::access::Clients;
use crate::apps::call_app;
use crate::bridge::Method;
use crate::gate::{Feature, Intent};
use crate::text::{shortened, visible_lines};

const TIMEOUT: Duration = Duration::from_secs(10);
const CARD_SCHEME: &str = "huahua://";
const MIN_TOKEN_CHARS: usize = 16;
const MAX_SHOWN_CHARS: usize = 4_000;

#[derive(Serialize)]
#[serde(tag = "method", content = "params")]
enum Request<'a> {
    #[serde(rename = "clipboard.get")]
    Get {},
    #[serde(rename = "clipboard.set")]
    Set { text: &'a str },
}

impl Method for Request<'_> {}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Clip {
    /// Unset when the clipboard is empty, or holds something else.
    text: Option<String>,
    sensitive: bool,
}

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![Tool::new(get), Tool::new(set)]
}

async fn get(call: Call, args: ClipboardGet) -> Result<Plan, Failure> {
    let summary = say!("Read the clipboard", "读取剪贴板");
    Plan::new(Intent::new(summary, [Feature::ReadClipboard.into()]), async move |permit| {
        let daemon = call.daemon(&permit);
        let clip: Clip = call_app(&daemon.bridge, &Request::Get {}, TIMEOUT).await?;
        if clip.sensitive
            || clip.text.as_ref().is_some_and(|text| has_credential(text, &daemon.clients))
        {
            let detail = "What is on the clipboard is marked sensitive, and is never given to an \
                          agent. Ask the user to paste it themselves.";
            return Err(Failure::new(DENIED_BY_POLICY, detail));
        }
        let Some(text) = clip.text else {
            return Ok(Reply::json(
                &json!({ "text": null, "note": "The clipboard holds no text." }),
            ));
        };
        let (offset, mut room) =
            (args.offset.unwrap_or(0), call.max_text_bytes.saturating_sub(100));
        let fits = |c: &char| {
            // As long as JSON may make it.
            let bytes = if c.is_control() || "\"\\".contains(*c) { 6 } else { c.len_utf8() };
            room = room.saturating_sub(bytes);
            room > 0
        };
        let page: String = text.chars().skip(offset).take_while(fits).collect();
        let next = offset.saturating_add(page.chars().count());
        let mut reply = json!({ "text": page });
        if next < text.chars().count() {
            reply["next_offset"] = json!(next);
        }
        Ok(Reply::json(&reply))
    })
}

async fn set(call: Call, args: ClipboardSet) -> Result<Plan, Failure> {
    let count = args.text.chars().count();
    let summary = match count {
        0 => say!("Clear the clipboard", "清空剪贴板"),
        _ => say!("Put {count} characters on the clipboard", "把 {count} 个字符写入剪贴板"),
    };
    let intent = Intent::new(summary, [Feature::SetClipboard.into()])
        .showing(visible_lines(&shortened(&args.text, MAX_SHOWN_CHARS)));
    Plan::new(intent, async move |permit| {
        let request = Request::Set { text: &args.text };
        call_app::<IgnoredAny>(&call.daemon(&permit).bridge, &request, TIMEOUT).await?;
        Ok(Reply::json(&json!({ "outcome": "set", "characters": count })))
    })
}

/// The owner copies pairing cards and tokens from the console, which cannot mark them sensitive.
fn has_credential(text: &str, clients: &Clients) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
    text.contains(CARD_SCHEME)
        || words.any(|word| word.len() >= MIN_TOKEN_CHARS && clients.by_token(word).is_some())
}
