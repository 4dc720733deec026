//! Apps in which a tap has consequences. None is on the phone until it is installed.

mod chat;
mod feed;
mod form;
mod shop;
mod system;

pub use chat::{CHAT, Chat};
pub use feed::{FEED, Feed};
pub use form::{FORM, Form};
pub use shop::{SHOP, Shop, WALLET, Wallet};
pub use system::{PERMISSIONS, PermissionDialog, RESET, ResetPage};
