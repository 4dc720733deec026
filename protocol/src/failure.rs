//! Failures that cross the wire: a stable code, and a message that names the cause and the remedy.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Text, say};

/// Why a request or a tool call did not succeed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{detail} ({code})")]
pub struct Failure {
    pub code: Code,
    /// In English, which is what agents get.
    pub detail: String,
    /// The same for an owner who reads Chinese. Unset where only an agent can meet the failure.
    #[serde(skip)]
    pub chinese: Option<String>,
}

/// A failure's message: a [`Text`] if the owner can meet it, or else plain English.
pub struct Detail(String, Option<String>);

impl From<Text> for Detail {
    fn from(text: Text) -> Self {
        Self(text.en, Some(text.zh))
    }
}

impl From<String> for Detail {
    fn from(english: String) -> Self {
        Self(english, None)
    }
}

impl From<&String> for Detail {
    fn from(english: &String) -> Self {
        Self(english.clone(), None)
    }
}

impl From<&str> for Detail {
    fn from(english: &str) -> Self {
        Self(english.into(), None)
    }
}

impl Failure {
    pub fn new(code: Code, detail: impl Into<Detail>) -> Self {
        let Detail(detail, chinese) = detail.into();
        Self { code, detail, chinese }
    }

    pub fn invalid(detail: impl Into<Detail>) -> Self {
        Self::new(INVALID_ARGUMENTS, detail)
    }

    /// A fault of ours, not of the caller.
    pub fn internal(cause: impl fmt::Display) -> Self {
        let detail = say!(
            "Internal error: {cause}. Try again, and report it if it stays.",
            "内部错误：{cause}。请重试；如果仍然出现，请反馈给我们。"
        );
        Self::new(INTERNAL, detail)
    }

    /// The message, as the owner reads it.
    pub fn text(&self) -> Text {
        let code = &self.code;
        let zh = self.chinese.clone().unwrap_or_else(|| format!("操作未能完成（{code}）。"));
        Text { en: self.detail.clone(), zh }
    }
}

/// The name of a kind of failure. An open set, since each group of tools declares its own codes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Code(Cow<'static, str>);

impl Code {
    pub const fn new(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Declares [`Code`] constants that are spelled on the wire as they are named.
#[macro_export]
macro_rules! codes {
    ($($(#[$doc:meta])* $name:ident,)+) => {
        $($(#[$doc])* pub const $name: $crate::Code = $crate::Code::new(stringify!($name));)+
    };
}

codes! {
    /// An argument is missing, of the wrong type or out of range.
    INVALID_ARGUMENTS,
    /// No tool has that name.
    UNKNOWN_TOOL,
    /// The owner has not given this client a pack that holds the tool.
    PACK_NOT_GRANTED,
    /// The owner's policy refuses the call.
    DENIED_BY_POLICY,
    /// The owner refused the prompt.
    DENIED_BY_OWNER,
    /// The owner has not answered yet. The same call again joins the same prompt.
    APPROVAL_PENDING,
    /// The prompt ran out unanswered.
    APPROVAL_TIMEOUT,
    /// Input and commands wait while the owner has a prompt to answer.
    PROMPT_SHOWING,
    /// The credential is missing, unknown or expired.
    UNAUTHORIZED,
    /// The request came from a web page or under a host name that is not ours.
    FORBIDDEN,
    /// The thing that was named does not exist.
    NOT_FOUND,
    /// A stated limit on size, count or rate was reached.
    LIMIT_EXCEEDED,
    /// This phone, or the way that the daemon was started, cannot do it.
    UNSUPPORTED,
    /// The work did not finish in time.
    TIMEOUT,
    /// The caller gave up.
    CANCELLED,
    /// The daemon ended while the call ran, so it may be partly done.
    INTERRUPTED,
    /// The owner has a new instruction, which the agent gets before it changes anything more.
    NEW_INSTRUCTION,
    /// The daemon could not read or write its state.
    STORE_FAILED,
    /// A fault in HuAHua itself.
    INTERNAL,
}
