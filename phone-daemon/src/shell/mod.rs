//! Commands.

use std::sync::Arc;

use crate::bridge::Bridge;
use crate::store::Store;

pub(crate) struct Shell;

impl Shell {
    pub(crate) fn new(_: Arc<Store>, _: Arc<Bridge>) -> Self {
        Self
    }
}
