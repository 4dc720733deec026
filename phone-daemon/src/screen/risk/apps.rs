//! Apps that hold money or secrets, by name.

use super::fold;
use super::words::{self, Class};

/// Whether an app is a bank, a wallet, a password manager or an authenticator. `label` may be empty.
pub(crate) fn is_sensitive_app(package: &str, label: &str) -> bool {
    let package = package.to_ascii_lowercase();
    let is_listed =
        include_str!("apps.txt").lines().filter(|line| !line.starts_with('#')).any(|line| {
            line.split_whitespace().any(|start| {
                package
                    .strip_prefix(start)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            })
        });
    let label = fold::id_tokens(label);
    let names = || package.split(['.', '_']).chain(label.iter().map(String::as_str));
    let is_other = |name: &str| OTHER_BANKS.iter().any(|other| name.contains(other));
    let is_marked = |name: &str| {
        MARKS.iter().any(|mark| name.contains(mark))
            || name.ends_with("pay")
            || ["otp", "totp", "2fa", "mfa"].contains(&name)
    };
    let is_named = names().any(is_marked) || words::find(&label).any.has(Class::SensitiveApp);
    is_listed || is_named && !is_other(&label.concat()) && !is_other(&package)
}

/// Parts of a word, since packages and brands run words together: `com.examplebank.mobile`.
const MARKS: [&str; 11] = [
    "bank",
    "banco",
    "banque",
    "wallet",
    "password",
    "passwd",
    "keepass",
    "authenticator",
    "creditunion",
    "sparkasse",
    "freeotp",
];
const OTHER_BANKS: [&str; 8] = [
    "powerbank",
    "foodbank",
    "questionbank",
    "bloodbank",
    "wordbank",
    "datenbank",
    "softbank",
    "bankholiday",
];
