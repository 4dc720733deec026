//! The browser.

use std::sync::Arc;

use crate::bridge::Bridge;
use crate::store::Store;

pub(crate) struct Browser;

impl Browser {
    pub(crate) fn new(_: Arc<Store>, _: Arc<Bridge>) -> Arc<Self> {
        Arc::new(Self)
    }

    pub(crate) async fn shut_down(&self) {}
}
