//! The apps that the owner keeps from every agent.

use std::collections::BTreeSet;

use huahua_protocol::{Failure, say};
use serde::{Deserialize, Serialize};

use crate::platform::APP_PACKAGE;
use crate::store::Setting;
use crate::text::shortened;

const MAX_PROTECTED: usize = 1_000;

/// The apps that an agent may neither see nor touch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Protected {
    pub(crate) packages: BTreeSet<String>,
}

impl Setting for Protected {
    const KEY: &'static str = "protected_apps";

    fn validate(&self) -> Result<(), Failure> {
        if self.packages.len() > MAX_PROTECTED {
            let detail = say!(
                "Protect {MAX_PROTECTED} apps at most.",
                "最多可保护 {MAX_PROTECTED} 个应用。"
            );
            return Err(Failure::invalid(detail));
        }
        self.packages.iter().try_for_each(|name| check_package(name))
    }
}

impl Protected {
    /// HuAHua itself is always protected.
    pub(crate) fn covers(&self, package: &str) -> bool {
        package == APP_PACKAGE
            || self.packages.iter().any(|protected| protected.eq_ignore_ascii_case(package))
    }
}

/// A name that is no package would protect nothing, and the owner would not notice.
pub(crate) fn check_package(name: &str) -> Result<(), Failure> {
    if is_package(name) {
        return Ok(());
    }
    let name = shortened(name, 100);
    Err(Failure::invalid(say!(
        "{name:?} is not a package name such as com.example.bank. `huahua-daemon apps` lists them.",
        "“{name}”不是应用包名。包名形如 com.example.bank。"
    )))
}

pub(crate) fn is_package(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    name.len() <= 255 && name.contains('.') && name.split('.').all(is_part)
}
