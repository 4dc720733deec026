//! The tools of the phones that are served, and which phone a call is for.

use std::sync::Arc;

use futures_util::future::join_all;
use huahua_protocol::observation::Format;
use huahua_protocol::tools::{Arguments, Listing, device};
use huahua_protocol::{Failure, Reply, wire};
use serde_json::{Map, Value, json};

use crate::link::{Link, Reporter};
use crate::transfer::Transfers;

pub(crate) struct Phones {
    /// Never empty.
    pub(crate) links: Vec<Arc<Link>>,
    /// Whether every tool takes the name of a phone.
    pub(crate) by_name: bool,
    pub(crate) observations: Format,
    pub(crate) transfers: Transfers,
}

impl Phones {
    pub(super) fn tools(&self) -> Vec<Listing> {
        let mut tools: Vec<(Listing, Vec<&str>)> = Vec::new();
        for link in &self.links {
            let listed = link.tools();
            for tool in listed.tools.iter().cloned().chain(self.transfers.listings(&listed.packs)) {
                match tools.iter_mut().find(|(known, _)| known.name == tool.name) {
                    Some((_, phones)) => phones.push(self.label(link)),
                    None => tools.push((tool, vec![self.label(link)])),
                }
            }
        }
        if self.by_name {
            tools.iter_mut().for_each(|(tool, phones)| self.add_selector(tool, phones));
        }
        tools.into_iter().map(|(tool, _)| tool).collect()
    }

    pub(super) async fn call(
        &self,
        tool: &str,
        mut arguments: Map<String, Value>,
        max_text_bytes: Option<usize>,
        progress: &Reporter,
    ) -> Reply {
        let wanted = self.by_name.then(|| arguments.shift_remove(self.selector(tool))).flatten();
        let link = match (wanted.filter(|wanted| !wanted.is_null()), &self.links[..]) {
            (None, [only]) => only,
            (None, _) if tool == device::Status::NAME => return self.overview().await,
            (wanted, _) => match self.named(tool, wanted) {
                Ok(link) => link,
                Err(failure) => return failure.into(),
            },
        };
        let observations = self.observations;
        let call = wire::Call { tool: tool.into(), arguments, observations, max_text_bytes };
        match self.transfers.call(link, &call, progress).await {
            Some(reply) => reply,
            None => link.call(&call, progress).await,
        }
    }

    fn named(&self, tool: &str, wanted: Option<Value>) -> Result<&Arc<Link>, Failure> {
        let wanted =
            wanted.map(|name| name.as_str().map_or_else(|| name.to_string(), str::to_owned));
        let link = wanted.as_deref().map(str::trim).and_then(|wanted| {
            let by_id = self.links.iter().find(|link| link.device_id == wanted);
            by_id.or_else(|| {
                self.links.iter().find(|link| self.label(link).eq_ignore_ascii_case(wanted))
            })
        });
        link.ok_or_else(|| {
            let labels: Vec<_> = self.links.iter().map(|link| self.label(link)).collect();
            Failure::invalid(format!("`{}` must be one of {}.", self.selector(tool), json!(labels)))
        })
    }

    async fn overview(&self) -> Reply {
        let reports = join_all(self.links.iter().map(|link| link.report())).await;
        let devices = self.links.iter().zip(reports).map(|(link, mut report)| {
            (report["device"], report["name"]) = (json!(self.label(link)), json!(link.name));
            report
        });
        Reply::json(&json!({ "devices": devices.collect::<Value>() }))
    }

    /// What an agent calls the phone: its name, unless that could mean another one too.
    fn label<'a>(&self, link: &'a Link) -> &'a str {
        let name = link.name.trim();
        let claims = |other: &&Arc<Link>| {
            other.name.trim().eq_ignore_ascii_case(name) || other.device_id == name
        };
        let clear = !name.is_empty() && self.links.iter().filter(claims).count() == 1;
        if clear { name } else { &link.device_id }
    }

    /// The argument that names the phone. It gives way to a custom tool's own `device`.
    fn selector(&self, tool: &str) -> &'static str {
        let has_own = |listed: &Listing| {
            listed.name == tool
                && listed.schema.get("properties").is_some_and(|all| all.get("device").is_some())
        };
        let taken = self.links.iter().any(|link| link.tools().tools.iter().any(has_own));
        if taken { "huahua_device" } else { "device" }
    }

    fn add_selector(&self, tool: &mut Listing, phones: &[&str]) {
        let (name, schema) = (self.selector(&tool.name), Arc::make_mut(&mut tool.schema));
        if let Value::Object(properties) = schema.entry("properties").or_insert(json!({})) {
            properties.insert(name.into(), json!({ "type": "string", "enum": phones }));
        }
        if self.links.len() > 1
            && tool.name != device::Status::NAME
            && let Value::Array(required) = schema.entry("required").or_insert(json!([]))
        {
            required.push(name.into());
        }
    }
}
