//! The agent's own JavaScript, run in the page's main world.

use huahua_protocol::Failure;
use huahua_protocol::tools::browser::SCRIPT_FAILED;
use serde_json::{Value, json};

use super::Page;
use super::script::Script;
use crate::text::shortened;

const SHOW: &str = include_str!("../scripts/show.js");
const GROUP: &str = "huahua-eval";

impl Page {
    /// The value of the last expression, or of a `return`, as text. A promise is awaited.
    pub(crate) async fn eval(&self, js: &str) -> Result<String, Failure> {
        if self.script(Script::HoldsPassword, json!([])).await? {
            let detail = "No script runs while a password field is filled, since it could read \
                          the password. Submit or clear the field first.";
            return Err(Failure::new(SCRIPT_FAILED, detail));
        }
        let value = self.evaluate(js).await;
        self.send("Runtime.releaseObjectGroup", json!({ "objectGroup": GROUP }));
        value
    }

    async fn evaluate(&self, js: &str) -> Result<String, Failure> {
        let run = |js: String| {
            let params = json!({ "expression": js, "replMode": true, "objectGroup": GROUP });
            self.outcome("Runtime.evaluate", params)
        };
        let mut value = match run(js.to_owned()).await {
            Err(failure) if failure.detail.contains("SyntaxError: Illegal return statement") => {
                run(format!("(async () => {{ {js}\n}})()")).await
            }
            value => value,
        }?;
        if value["objectId"].is_string() && value["type"] != "symbol" {
            let declaration =
                format!("function () {{ {}; return show(this); }}", SHOW.replace("export ", ""));
            let params = json!({
                "objectId": value["objectId"],
                "functionDeclaration": declaration,
                "awaitPromise": true,
            });
            value = self.outcome("Runtime.callFunctionOn", params).await?;
        }
        Ok(match (value.get("value"), value["description"].as_str()) {
            (Some(Value::String(text)), _) => text.clone(),
            (Some(other), _) => other.to_string(),
            (None, description) => description.unwrap_or("undefined").to_owned(),
        })
    }

    async fn outcome(&self, method: &str, params: Value) -> Result<Value, Failure> {
        let Ok(mut answer) = self.try_call(method, params).await? else {
            let detail = "The page went on to another document before the script ended. Read it.";
            return Err(Failure::new(SCRIPT_FAILED, detail));
        };
        let Some(details) = answer.get("exceptionDetails") else {
            return Ok(answer["result"].take());
        };
        let thrown = &details["exception"];
        let thrown = thrown["description"].as_str().map_or(thrown["value"].to_string(), Into::into);
        Err(Failure::new(SCRIPT_FAILED, format!("The script threw {}", shortened(&thrown, 2000))))
    }
}
