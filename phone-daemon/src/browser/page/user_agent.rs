//! The user agent, which each page may have its own of.

use huahua_protocol::Failure;
use serde_json::json;

use super::Page;
use crate::browser::devtools::COMMAND_TIMEOUT;
use crate::browser::settings::{Settings, check_user_agent};

impl Page {
    pub(crate) fn user_agent(&self) -> Result<String, Failure> {
        let setting = self.context.store.setting::<Settings>()?;
        let own = self.activity.borrow().user_agent.clone();
        Ok(expand_user_agent(
            own.as_ref().unwrap_or(&setting.user_agent),
            &self.context.own_user_agent,
        ))
    }

    pub(crate) async fn set_user_agent(&self, choice: &str) -> Result<(), Failure> {
        check_user_agent(choice)?;
        self.change(|activity| activity.user_agent = Some(choice.to_owned()));
        self.apply_user_agent().await
    }

    /// Sends the page's own user agent from now on, or else the setting's.
    pub(crate) async fn apply_user_agent(&self) -> Result<(), Failure> {
        let params = json!({ "userAgent": self.user_agent()? });
        Ok(self
            .call_within(COMMAND_TIMEOUT, "Network.setUserAgentOverride", params)
            .await
            .map(drop)?)
    }
}

/// Chrome's reduced user agent, with the version of the browser that really runs.
fn expand_user_agent(choice: &str, own: &str) -> String {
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
