//! `doctor`: checks each step of connecting to a phone, up to the first that fails. It never pairs.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use huahua_protocol::{Failure, now_ms, secret, wire};
use serde::Serialize;
use tokio::sync::Notify;

use super::output::{print, print_json};
use super::targets::PhoneSelection;
use crate::link::{Finder, Target};
use crate::phone::{Endpoint, LOCAL_NETWORK_ADVICE, unreachable};
use crate::state::{Identity, StateDir};

const SEARCH_TIME: Duration = Duration::from_secs(6);

#[derive(clap::Args)]
pub(super) struct Doctor {
    /// The set-up text of a phone, which stays unspent [default: the phones that are paired]
    #[arg(conflicts_with = "device")]
    card: Option<String>,
    /// One paired phone
    #[arg(long, value_name = "ID")]
    device: Option<String>,
    /// Reach the phone here and not by mDNS
    #[arg(long, value_name = "URL")]
    endpoint: Vec<Endpoint>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(into = "&str")]
enum Step {
    Key,
    Phone,
    Address,
    Connect,
    Network,
    SignIn,
    Screen,
}

impl From<Step> for &'static str {
    fn from(step: Step) -> Self {
        match step {
            Step::Key => "key",
            Step::Phone => "phone",
            Step::Address => "address",
            Step::Connect => "connect",
            Step::Network => "network",
            Step::SignIn => "sign-in",
            Step::Screen => "screen",
        }
    }
}

#[derive(Serialize)]
struct Finding {
    #[serde(skip_serializing_if = "Option::is_none")]
    device_id: Option<String>,
    step: Step,
    ok: bool,
    detail: String,
}

#[derive(Default)]
struct Findings {
    device_id: Option<String>,
    list: Vec<Finding>,
}

impl Doctor {
    pub(super) fn run(self, json: bool) -> anyhow::Result<ExitCode> {
        let mut findings = Findings::default();
        if let Some((identity, targets)) = self.check_computer(&mut findings) {
            let checks = targets.into_iter().map(async |target| {
                let device_id = Some(target.profile.device_id.clone());
                let mut findings = Findings { device_id, list: Vec::new() };
                check_phone(&target, identity.clone(), &mut findings).await;
                findings.list
            });
            let lists = super::block_on(async { Ok(join_all(checks).await) })?;
            findings.list.extend(lists.into_iter().flatten());
        }
        if json {
            print_json(&findings.list)?;
        } else {
            for Finding { step, ok, detail, .. } in &findings.list {
                let step: &str = (*step).into();
                print(format!("{:6} {step:8} {detail}", if *ok { "ok" } else { "FAILED" }));
            }
        }
        Ok(ExitCode::from(u8::from(findings.list.iter().any(|finding| !finding.ok))))
    }

    fn check_computer(self, findings: &mut Findings) -> Option<(Arc<Identity>, Vec<Target>)> {
        let opened = StateDir::open().and_then(|state| Ok((state.identity()?, state)));
        let (identity, state) = findings.require(Step::Key, opened)?;
        findings.pass(Step::Key, format!("in {}", state.path().display()));
        let selection = PhoneSelection::of(self.card.as_deref(), self.device);
        let targets = selection.and_then(|selection| selection.targets(&state, &self.endpoint));
        Some((Arc::new(identity), findings.require(Step::Phone, targets)?))
    }
}

async fn check_phone(
    target: &Target,
    identity: Arc<Identity>,
    findings: &mut Findings,
) -> Option<()> {
    findings.pass(
        Step::Phone,
        format!("{:?}, id {}", target.profile.display_name, target.profile.device_id),
    );
    let mut finder = Finder::new(target, identity);
    let found = tokio::time::timeout(SEARCH_TIME, finder.find(&Notify::new(), drop)).await;
    let candidates: Vec<_> = finder.candidates().iter().map(Endpoint::to_string).collect();
    if candidates.is_empty() {
        let mut advice = "The phone does not answer over mDNS. Check that HuAHua is running on it \
                          and that both are on one network. If that network or a firewall blocks \
                          multicast (UDP 5353), pass the phone's address with --endpoint."
            .to_owned();
        if cfg!(target_os = "macos") {
            advice = format!("{advice} {LOCAL_NETWORK_ADVICE}");
        }
        return findings.require(Step::Address, Err(advice));
    }
    findings.pass(Step::Address, candidates.join(", "));

    let no_answer = |_| finder.failure().unwrap_or_else(|| unreachable("it does not answer"));
    let phone = findings.require(Step::Connect, found.map_err(no_answer))?;
    findings.pass(Step::Connect, format!("{} has the phone's key", phone.endpoint));
    if cfg!(target_os = "macos") && !target.profile.loopback {
        // The permission is per app, so what works in a terminal can fail under the client.
        findings
            .pass(Step::Network, format!("If only the AI client fails: {LOCAL_NETWORK_ADVICE}"));
    }

    let session = phone.sign_in(&secret::id()).await.map_err(Failure::from);
    let fresh_card = target.card.as_ref().is_some_and(|card| card.expires_at_ms > now_ms());
    if fresh_card && session.as_ref().is_err_and(|failure| failure.code == wire::HOST_UNKNOWN) {
        findings
            .pass(Step::SignIn, "not paired yet: `connect` with this card asks the owner".into());
        return Some(());
    }
    let session = findings.require(Step::SignIn, session)?;
    findings.pass(Step::SignIn, "the phone trusts this computer".into());

    let health = phone.heartbeat(&session.token).await.map_err(Failure::from);
    let ready = health.and_then(|health| health.obstacle().map_or(Ok(health.driver), Err));
    let driver = findings.require(Step::Screen, ready)?;
    findings.pass(Step::Screen, format!("ready, with the {} driver", driver.unwrap_or_default()));
    Some(())
}

impl Findings {
    fn pass(&mut self, step: Step, detail: String) {
        self.list.push(Finding { device_id: self.device_id.clone(), step, ok: true, detail });
    }

    /// Notes the step as failed unless it gave a value.
    fn require<T>(&mut self, step: Step, result: Result<T, impl std::fmt::Display>) -> Option<T> {
        let note = |error| {
            let (device_id, detail) = (self.device_id.clone(), format!("{error:#}"));
            self.list.push(Finding { device_id, step, ok: false, detail });
        };
        result.map_err(note).ok()
    }
}
