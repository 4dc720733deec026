//! Runs the functions of `scripts/` in an isolated world, which shares the page's DOM but which
//! the page's scripts can neither see nor change.

use std::sync::LazyLock;

use huahua_protocol::Failure;
use huahua_protocol::tools::browser::LOAD_FAILED;
use regex::Regex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Page;
use crate::text::shortened;

pub(super) const PRELUDE: &str = include_str!("../scripts/prelude.js");
const MAX_ATTEMPTS: usize = 5;

/// The modules as one expression, whose value holds the functions that they export.
static LIBRARY: LazyLock<String> = LazyLock::new(|| {
    let modules = concat!(
        include_str!("../scripts/dom.js"),
        include_str!("../scripts/elements.js"),
        include_str!("../scripts/content.js"),
        include_str!("../scripts/press.js"),
        include_str!("../scripts/actions.js"),
        include_str!("../scripts/motion.js"),
        include_str!("../scripts/search.js"),
    );
    let pattern = |text| Regex::new(text).expect("a valid pattern");
    let exported = pattern(r"(?m)^export (?:async )?function (\w+)");
    let names: Vec<_> = exported.captures_iter(modules).map(|found| found[1].to_owned()).collect();
    let body = pattern(r"(?m)^import [^;]+;|^export ").replace_all(modules, "");
    format!("globalThis.huahua = (() => {{ {body}; return {{ {} }}; }})(), 0", names.join(","))
});

/// The functions of `scripts/` that the daemon calls.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Script {
    Aim,
    ChooseFiles,
    HoldsPassword,
    ListElements,
    PrepareEntry,
    PressOfEnter,
    Quiet,
    Read,
    ScrollPage,
    ScrollPosition,
    SearchResults,
    Shows,
    TakesFiles,
}

impl Page {
    /// Calls a function with a list of arguments, again if the document is replaced meanwhile.
    pub(super) async fn script<T: DeserializeOwned>(
        &self,
        function: Script,
        arguments: Value,
    ) -> Result<T, Failure> {
        for _ in 0..MAX_ATTEMPTS {
            self.loaded().await?;
            if let Some(value) = self.try_script(function, &arguments).await? {
                return serde_json::from_value(value).map_err(Failure::internal);
            }
        }
        Err(Failure::new(LOAD_FAILED, "The page keeps replacing itself. Wait, then try again."))
    }

    /// `None` if the document went away.
    pub(super) async fn try_script(
        &self,
        function: Script,
        arguments: &Value,
    ) -> Result<Option<Value>, Failure> {
        let Some(world) = self.world().await? else { return Ok(None) };
        // Context ids start again in each process, so a stale one may name a world of the page's.
        let call = json!({
            "executionContextId": world,
            "functionDeclaration": "(name, list) => huahua.attempt(() => huahua[name](...list))",
            "arguments": [{ "value": function }, { "value": arguments }],
            "awaitPromise": true,
            "returnByValue": true,
        });
        let answer = self.try_call("Runtime.callFunctionOn", call).await?.unwrap_or_default();
        let mut outcome = answer["result"]["value"].clone();
        if !outcome.is_object() || self.activity.borrow().world != Some(world) {
            self.change(|activity| activity.world.take_if(|current| *current == world));
            return Ok(None);
        }
        match serde_json::from_value::<Failure>(outcome["failure"].take()) {
            Ok(Failure { code, detail, .. }) => Err(Failure::new(code, shortened(&detail, 2000))),
            Err(_) => Ok(Some(outcome["value"].take())),
        }
    }

    async fn world(&self) -> Result<Option<i64>, Failure> {
        let (known, frame) = self.change(|activity| (activity.world, activity.frame.clone()));
        if known.is_some() {
            return Ok(known);
        }
        let params = json!({ "frameId": frame, "worldName": "huahua" });
        let made = self.try_call("Page.createIsolatedWorld", params).await?.unwrap_or_default();
        let Some(world) = made["executionContextId"].as_i64() else { return Ok(None) };
        // Noted first, so that a navigation from here on clears it.
        self.change(|activity| activity.world = Some(world));
        let install = json!({ "contextId": world, "expression": *LIBRARY });
        Ok(self.try_call("Runtime.evaluate", install).await?.ok().map(|_| world))
    }
}
