//! The `file.read` and `file.write` packs.

mod arrange;
mod browse;
mod page;
mod read;
mod trash;
mod write;

use std::sync::Arc;

use huahua_protocol::reply::Progress;
use huahua_protocol::tools::Arguments;
use huahua_protocol::{Failure, Reply};

use super::{Call, Plan, Tool};
use crate::files::{Files, Monitor, Reader, Scope};
use crate::gate::{Intent, Permit};
use crate::platform::blocking;
use crate::text::size;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![
        tool(browse::list_dir),
        tool(browse::directory_tree),
        tool(browse::file_info),
        tool(read::read_file),
        tool(read::read_image),
        tool(browse::search_files),
        tool(read::file_hash),
        tool(browse::storage_info),
        tool(write::write_file),
        tool(write::edit_file),
        tool(arrange::make_dir),
        tool(arrange::copy_path),
        tool(arrange::move_path),
        tool(arrange::delete_path),
        tool(trash::list_trash),
        tool(trash::restore_trash),
        tool(trash::empty_trash),
    ]
}

/// A [`Plan`] whose work blocks.
struct Job {
    intent: Intent,
    work: Box<Work>,
}

type Work = dyn FnOnce(&Permitted) -> Result<Reply, Failure> + Send;

/// What a job has once the gate has let it through.
struct Permitted<'a> {
    files: &'a Arc<Files>,
    permit: &'a Permit,
    scope: Scope<'a>,
    monitor: Monitor,
}

impl Job {
    fn new(
        intent: Intent,
        work: impl FnOnce(&Permitted) -> Result<Reply, Failure> + Send + 'static,
    ) -> Result<Self, Failure> {
        Ok(Self { intent, work: Box::new(work) })
    }
}

/// Both planning and working touch the disk, so both leave the runtime's threads.
fn tool<A: Arguments>(plan: fn(&Reader, A) -> Result<Job, Failure>) -> Arc<Tool> {
    Tool::new(move |call: Call, arguments: A| async move {
        let files = call.files();
        let Job { intent, work } = blocking(move || plan(&files, arguments)).await?;
        Plan::new(intent, move |permit| {
            blocking(move || {
                let files = &call.daemon(&permit).files.clone();
                let monitor = Monitor::new(call.ended.clone(), move |bytes| {
                    call.report(Progress {
                        message: format!("{} so far", size(bytes)),
                        fraction: None,
                    });
                });
                work(&Permitted { files, permit: &permit, scope: files.scope(&permit)?, monitor })
            })
        })
    })
}
