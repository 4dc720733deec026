//! Reads a client's JSON-RPC message where rmcp alone would refuse it, or drop it unanswered.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rmcp::ErrorData;
use rmcp::model::ClientJsonRpcMessage;
use serde_json::value::RawValue;

/// The message, or the error that its sender is to get.
pub fn parse(text: &str) -> Result<ClientJsonRpcMessage, ErrorData> {
    serde_json::from_str(&without_nulls(text)).map_err(|error| {
        if !error.is_syntax() {
            let detail = "Nothing ran, because the params do not fit the method.";
            return ErrorData::invalid_params(detail, None);
        }
        let detail = format!(
            "Nothing ran, because the request cannot be read: {error}. If a text was cut in the \
             middle of an emoji, it holds half a surrogate pair: send it whole."
        );
        ErrorData::parse_error(detail, None)
    })
}

/// The message without the nulls that some clients write for what they leave out: `"params":null`,
/// and in the params `"arguments":null` and the like.
pub fn without_nulls(text: &str) -> Cow<'_, str> {
    type Object<'a> = BTreeMap<String, &'a RawValue>;
    let rewritten = || {
        let mut message: Object = serde_json::from_str(text).ok()?;
        let params: Option<Object> = serde_json::from_str(message.remove("params")?.get()).ok()?;
        let Some(mut params) = params else { return serde_json::to_string(&message).ok() };
        params.values().find(|value| value.get() == "null")?;
        params.retain(|_, value| value.get() != "null");
        let params = serde_json::value::to_raw_value(&params).ok()?;
        let mut message: Object = message;
        message.insert("params".into(), &params);
        serde_json::to_string(&message).ok()
    };
    text.contains("null").then(rewritten).flatten().map_or(Cow::Borrowed(text), Cow::Owned)
}
