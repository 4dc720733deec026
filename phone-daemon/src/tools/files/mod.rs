//! The `file.read` and `file.write` packs.

mod archive;
mod arrange;
mod batch;
mod browse;
mod page;
mod read;
mod search;
mod space;
mod trash;
mod undo;
mod write;

use std::sync::Arc;

use huahua_protocol::tools::Arguments;
use huahua_protocol::tools::files::ReadFile;
use huahua_protocol::{Failure, Reply};
use tokio::task::block_in_place;

use super::{Call, Plan, Tool};
use crate::files::{Files, Monitor, Reader, Scope};
use crate::gate::{Intent, Permit};
use crate::platform::blocking;
use page::Page;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![
        tool(browse::list_dir),
        tool(browse::directory_tree),
        tool(browse::file_info),
        Tool::new(read_file),
        tool(read::read_image),
        tool(search::search_files),
        tool(space::find_duplicates),
        tool(space::disk_usage),
        tool(read::file_hash),
        tool(space::storage_info),
        tool(write::write_file),
        tool(write::edit_file),
        tool(arrange::make_dir),
        tool(arrange::copy_path),
        tool(arrange::move_path),
        tool(arrange::delete_path),
        Tool::new(batch::batch_files),
        Tool::new(undo::undo_changes),
        tool(archive::pack_zip),
        tool(archive::unpack_zip),
        tool(trash::list_trash),
        tool(trash::restore_trash),
        tool(trash::empty_trash),
    ]
}

/// A [`Plan`] whose work blocks.
struct Job {
    intent: Intent,
    work: Box<Work<Reply>>,
    /// Tried before `work`, without changing threads, which would take longer than it does. It
    /// cannot be cancelled, so it returns `None` as soon as it finds more than a moment's work.
    quick: Option<Box<Work<Option<Reply>>>>,
}

type Work<T> = dyn FnOnce(&Permitted) -> Result<T, Failure> + Send;

/// What a job has once the gate has let it through.
struct Permitted<'a> {
    files: &'a Arc<Files>,
    permit: &'a Permit,
    scope: Scope<'a>,
    monitor: Monitor,
    max_text_bytes: usize,
}

impl Permitted<'_> {
    fn page(&self, heading: String) -> Page {
        Page::new(heading, self.max_text_bytes)
    }
}

impl Job {
    fn new(
        intent: Intent,
        work: impl FnOnce(&Permitted) -> Result<Reply, Failure> + Send + 'static,
    ) -> Result<Self, Failure> {
        Ok(Self { intent, work: Box::new(work), quick: None })
    }

    fn into_plan(self, call: Call) -> Result<Plan, Failure> {
        let Self { intent, work, quick } = self;
        Plan::new(intent, move |permit| async move {
            if let Some(quick) = quick
                && let Some(reply) = block_in_place(|| run(quick, &call, &permit))?
            {
                return Ok(reply);
            }
            blocking(move || run(work, &call, &permit)).await
        })
    }
}

fn run<T>(work: Box<Work<T>>, call: &Call, permit: &Permit) -> Result<T, Failure> {
    let (files, max_text_bytes) = (&call.daemon(permit).files, call.max_text_bytes);
    let (scope, monitor) = (files.scope(permit)?, monitor(call));
    work(&Permitted { files, permit, scope, monitor, max_text_bytes })
}

/// Both planning and working touch the disk, so both leave the runtime's threads.
fn tool<A: Arguments>(plan: fn(&Reader, A) -> Result<Job, Failure>) -> Arc<Tool> {
    Tool::new(move |call: Call, arguments: A| async move {
        let files = call.files();
        blocking(move || plan(&files, arguments)).await?.into_plan(call)
    })
}

/// Its plan only resolves a path, which takes less time than changing threads.
async fn read_file(call: Call, arguments: ReadFile) -> Result<Plan, Failure> {
    block_in_place(|| read::read_file(&call.files(), arguments))?.into_plan(call)
}

fn monitor(call: &Call) -> Monitor {
    let call = call.clone();
    Monitor::new(call.ended.clone(), move |progress| call.report(progress))
}
