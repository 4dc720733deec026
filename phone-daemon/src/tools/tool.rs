//! What a tool is.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use huahua_protocol::tools::{self, Arguments, Listing};
use huahua_protocol::{Failure, Reply};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Call;
use crate::gate::{Intent, Permit};
use crate::tasks::Role;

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

    /// Parses the arguments and works out the operations. Nothing is changed or disclosed yet.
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
    pub(super) role: Role,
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
        Ok(Self { intent, role: Role::Joins, run: Box::new(move |permit| run(permit).boxed()) })
    }

    pub(super) fn in_role(self, role: Role) -> Self {
        Self { role, ..self }
    }
}
