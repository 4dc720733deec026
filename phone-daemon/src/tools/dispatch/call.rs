//! One call, and what its tool may use while it plans.

use std::sync::Arc;

use huahua_protocol::observation::Format;
use huahua_protocol::reply::{MAX_TEXT_BYTES, Progress};
use huahua_protocol::tools::shell::Backend;
use huahua_protocol::{Failure, Language, Text};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::access::Caller;
use crate::apps;
use crate::daemon::Daemon;
use crate::files::{Access, Located, Reader};
use crate::gate::policy::Action;
use crate::gate::{Intent, Operation, Permit, RunAs};
use crate::journal::tasks::{State, Task};
use crate::packs::{Pack, ProfileName};
use crate::platform::blocking;
use crate::store::Setting;
use crate::tools::catalog;

/// One call, whatever transport it came by. Cancelling it drops its future.
///
/// The daemon's services are reached through [`Self::daemon`], which takes a permit. The other
/// methods change nothing, and are all that a tool has while it plans.
#[derive(Clone)]
pub(crate) struct Call {
    pub(super) daemon: Arc<Daemon>,
    pub(crate) caller: Caller,
    pub(crate) observations: Format,
    pub(crate) profile: ProfileName,
    /// The most text that this client keeps of one reply. A tool that pages fills no more.
    pub(crate) max_text_bytes: usize,
    /// Fires when the call is over or cut off: for work on other threads.
    pub(crate) ended: CancellationToken,
    progress: watch::Sender<Option<Progress>>,
}

impl Call {
    pub(crate) fn new(daemon: Arc<Daemon>, caller: Caller) -> Self {
        let ended = caller.client.revoked.child_token();
        Self {
            daemon,
            caller,
            observations: Format::Text,
            profile: ProfileName::default(),
            max_text_bytes: MAX_TEXT_BYTES,
            ended,
            progress: watch::Sender::new(None),
        }
    }

    pub(crate) fn daemon(&self, _: &Permit) -> &Arc<Daemon> {
        &self.daemon
    }

    pub(crate) fn setting<S: Setting>(&self) -> Result<Arc<S>, Failure> {
        self.daemon.store.setting()
    }

    pub(crate) fn files(&self) -> Reader {
        self.daemon.files.reader()
    }

    pub(crate) fn apps(&self) -> apps::Reader {
        self.daemon.apps.reader()
    }

    /// Resolves a path on another thread, since the storage may be slow.
    pub(crate) async fn locate(&self, path: String, access: Access) -> Result<Located, Failure> {
        let files = self.files();
        blocking(move || files.locate(&path, access)).await
    }

    pub(crate) fn shell_identity(&self, backend: Backend) -> Result<RunAs, Failure> {
        self.daemon.shell.identity(backend)
    }

    /// The id and the address of a page of the browser. For the prompt, never for the agent.
    pub(crate) fn page(&self, name: Option<&str>) -> Option<(String, Option<Url>)> {
        let page = self.daemon.browser.running()?.find(name).ok()?;
        Some((page.id.clone(), page.url()))
    }

    pub(crate) async fn page_title(&self, name: Option<&str>) -> Option<String> {
        let ((id, _), rows) = (self.page(name)?, self.daemon.browser.pages().await.ok()?);
        rows.into_iter().find(|row| row.page == id).map(|row| row.title)
    }

    /// Which of these operations the policy denies. For a plan, never for the agent.
    pub(crate) async fn denials(
        &self,
        tool: &str,
        operations: Vec<Operation>,
    ) -> Result<Vec<bool>, Failure> {
        let intent = Intent::new(Text::default(), operations);
        let rulings = self.daemon.gate.explain(super::asker(self, tool), &intent).await?;
        Ok(rulings.iter().map(|ruling| ruling.action == Action::Deny).collect())
    }

    /// The caller's running task.
    pub(crate) fn task(&self) -> Option<i64> {
        self.daemon.tasks.current(&self.caller)
    }

    /// The caller's running task if `wanted` takes it, or else the one that its client completed last.
    pub(crate) fn own_task(&self, wanted: impl Fn(&Task) -> bool) -> Result<Option<Task>, Failure> {
        let Daemon { journal, tasks, .. } = &*self.daemon;
        let read = |id| journal.task(id, Language::En);
        if let Some(task) = tasks.current(&self.caller).map(read).transpose()?.filter(wanted) {
            return Ok(Some(task));
        }
        let is_own =
            |task: &Task| task.client_id == self.caller.client.id && task.state == State::Completed;
        journal
            .tasks(20, Language::En)?
            .into_iter()
            .find(is_own)
            .map(|task| read(task.id))
            .transpose()
    }

    /// For a tool that also does what another tool does.
    pub(crate) fn require_grant(&self, tool: &str, pack: &str) -> Result<(), Failure> {
        catalog::require_grant(&self.daemon, &self.caller.client, tool, pack)
    }

    /// The owner's packs and the caller's own, each with only the tools that the caller may call.
    pub(crate) fn packs_within_grant(&self) -> Result<Vec<Pack>, Failure> {
        let client = &self.caller.client;
        let mut packs = catalog::packs_of(&self.daemon, &catalog::granted(&self.daemon, client)?)?;
        packs.retain(|pack| pack.author.as_ref().is_none_or(|author| *author == client.id));
        Ok(packs)
    }

    /// Cheap to call often: a transport sends only the latest.
    pub(crate) fn report(&self, progress: Progress) {
        self.progress.send_replace(Some(progress));
    }

    pub(crate) fn progress(&self) -> watch::Receiver<Option<Progress>> {
        self.progress.subscribe()
    }
}
