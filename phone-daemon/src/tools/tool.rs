//! What a tool is.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use huahua_protocol::observation::Format;
use huahua_protocol::reply::Progress;
use huahua_protocol::tools::{self, Arguments, Listing};
use huahua_protocol::{Failure, Reply};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::access::Caller;
use crate::daemon::Daemon;
use crate::files::{Access, Located};
use crate::gate::{Intent, Permit};
use crate::packs::ProfileName;
use crate::platform::blocking;

pub(crate) struct Tool {
    pub(crate) listing: Listing,
    plan: Box<Planner>,
}

type Planner =
    dyn Fn(&Listing, Call, Map<String, Value>) -> Result<Pending<Plan>, Failure> + Send + Sync;
type Pending<T> = BoxFuture<'static, Result<T, Failure>>;

impl Tool {
    /// A built-in tool. The type of its arguments names and describes it.
    pub(crate) fn new<A, F>(plan: impl Fn(Call, A) -> F + Send + Sync + 'static) -> Arc<Self>
    where
        A: Arguments,
        F: Future<Output = Result<Plan, Failure>> + Send + 'static,
    {
        Self::listed_as(A::listing(), plan)
    }

    pub(crate) fn listed_as<A, F>(
        listing: Listing,
        plan: impl Fn(Call, A) -> F + Send + Sync + 'static,
    ) -> Arc<Self>
    where
        A: DeserializeOwned,
        F: Future<Output = Result<Plan, Failure>> + Send + 'static,
    {
        let plan: Box<Planner> = Box::new(move |listing, call, arguments| {
            Ok(plan(call, tools::parse(listing, arguments)?).boxed())
        });
        Arc::new(Self { listing, plan })
    }

    /// Parses the arguments and works out the effects. Nothing is changed or disclosed yet.
    pub(crate) async fn plan(
        &self,
        call: Call,
        arguments: Map<String, Value>,
    ) -> Result<Plan, Failure> {
        (self.plan)(&self.listing, call, arguments)?.await
    }
}

pub(crate) struct Plan {
    pub(crate) intent: Intent,
    pub(super) run: Box<dyn FnOnce(Permit) -> Pending<Reply> + Send>,
}

impl Plan {
    pub(crate) fn new<F>(
        intent: Intent,
        run: impl FnOnce(Permit) -> F + Send + 'static,
    ) -> Result<Self, Failure>
    where
        F: Future<Output = Result<Reply, Failure>> + Send + 'static,
    {
        Ok(Self { intent, run: Box::new(move |permit| run(permit).boxed()) })
    }
}

/// One call, whatever transport it came by. Cancelling it drops its future.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) daemon: Arc<Daemon>,
    pub(crate) caller: Caller,
    pub(crate) observations: Format,
    pub(crate) profile: ProfileName,
    /// Fires when the call is over or its client is revoked: for work on other threads.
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
            ended,
            progress: watch::Sender::new(None),
        }
    }

    /// Resolves a path on another thread, since the storage may be slow.
    pub(crate) async fn locate(&self, path: String, access: Access) -> Result<Located, Failure> {
        let files = self.daemon.files.clone();
        blocking(move || files.locate(&path, access)).await
    }

    /// Cheap to call often: a transport sends only the latest.
    pub(crate) fn report(&self, progress: Progress) {
        self.progress.send_replace(Some(progress));
    }

    pub(crate) fn progress(&self) -> watch::Receiver<Option<Progress>> {
        self.progress.subscribe()
    }
}
