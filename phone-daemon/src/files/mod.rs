//! Files.

use std::sync::Arc;

use crate::bridge::Bridge;
use crate::store::Store;

pub(crate) struct Files;

impl Files {
    pub(crate) fn new(
        _: Arc<Store>,
        _: Arc<Bridge>,
        _roots: Vec<std::path::PathBuf>,
    ) -> Result<Arc<Self>, huahua_protocol::Failure> {
        Ok(Arc::new(Self))
    }
}
