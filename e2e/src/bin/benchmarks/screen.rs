//! What the screen costs an agent, in tokens and in time.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;

use huahua_daemon::screen::dump;
use huahua_daemon::screen::observation::{Observation, Part};
use huahua_daemon::screen::view::{Refs, View};
use huahua_e2e::harness::{Agent, Client, Driver, Rig, binary, recorded_screens};
use huahua_protocol::observation::Format;
use huahua_protocol::{packs, tools};
use serde_json::{Value, json};

use crate::measure::{median_ms, row};

/// What mobile-mcp 1.0.4 lists, in 32 tools.
const PEER_TOOL_TOKENS: usize = 5_007;

pub(crate) fn run() {
    if let Some(folder) = recorded_screens() {
        let baseline = baseline(&folder);
        observations(&baseline);
        projection(&baseline);
    }
    let rig = Rig::start(Driver::Bridge);
    let host = rig.pair();
    definitions(&rig, &host);
    taps(&host);
}

fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

/// Each dump, with mobile-mcp's tokens for it.
fn baseline(folder: &Path) -> Vec<(PathBuf, usize)> {
    let table = std::fs::read_to_string(folder.join("BASELINE.tsv"))
        .expect("the folder has a BASELINE.tsv");
    let rows = table.lines().filter_map(|line| {
        let fields: Vec<_> = line.split('\t').collect();
        Some((folder.join(fields[0]), fields.get(2)?.trim().parse().ok()?))
    });
    rows.collect()
}

fn observations(baseline: &[(PathBuf, usize)]) {
    let cost = |(dump, _): &(PathBuf, usize)| {
        let output = Command::new(binary("huahua-daemon")).arg("inspect").arg(dump).output();
        let output = output.expect("the daemon runs");
        assert!(output.status.success(), "cannot inspect {dump:?}");
        tokens(String::from_utf8_lossy(&output.stdout).trim_end())
    };
    let ours: usize = baseline.iter().map(cost).sum();
    let peer: usize = baseline.iter().map(|(_, tokens)| tokens).sum();
    let ratio = ours as f64 / peer as f64;
    row(
        &format!("Observations of {} real screens, with headers", baseline.len()),
        &format!("{ours} tokens"),
        &format!("mobile-mcp: {peer} tokens"),
        "0.19 of the peer at most",
        &format!("{ratio:.3}"),
        ratio <= 0.19,
    );
}

fn projection(baseline: &[(PathBuf, usize)]) {
    let mut dumps: Vec<_> = baseline
        .iter()
        .map(|(path, _)| std::fs::read_to_string(path).unwrap_or_default())
        .collect();
    dumps.sort_by_cached_key(|xml| xml.matches("<node").count());
    let [.., previous, largest] = &dumps[..] else { panic!("the folder needs two dumps") };
    let mut refs = Refs::default();
    let mut observe = |xml: &str, before: Option<&Observation>| {
        let mut view = View::of(dump::parse(xml.as_bytes()).expect("a dump").into_capture());
        refs.assign(&mut view, before.map(|before| &before.view));
        Observation::new("o1".into(), view)
    };
    let before = observe(previous, None);
    let time = median_ms(200, || {
        black_box(observe(largest, Some(&before)).write(
            &mut json!({}),
            Format::Text,
            Part::Since(&before),
        ));
    });
    within_ms(
        &format!("Parse, project and diff {} nodes", largest.matches("<node").count()),
        time,
        2.0,
    );
}

fn definitions(rig: &Rig, host: &dyn Client) {
    let listed = |client: &dyn Client| -> Vec<Value> {
        serde_json::from_value(client.request("tools/list", json!({}))["result"]["tools"].take())
            .expect("tools")
    };
    let peer = format!("mobile-mcp: {PEER_TOOL_TOKENS} tokens for 32");
    let both = listed(host);
    let is_basic =
        |tool: &&Value| tools::device::listings().iter().any(|own| tool["name"] == own.name);
    let device: Vec<_> = both.iter().filter(is_basic).collect();
    within_tokens(
        &format!("The {} `device_*` definitions", device.len()),
        &json!(device).to_string(),
        &peer,
        1_300,
    );
    let work = format!("The {} definitions of `device` and `device.extra`", both.len());
    within_tokens(&work, &json!(both).to_string(), &peer, 2_200);

    rig.daemon.owner(&["packs", "settings", "--agent-control", "on"]);
    let mut all = listed(&rig.daemon.client("Benchmark", packs::ALL));
    let is_ours = |name: &Value| {
        let own = [tools::device::listings(), tools::shortcuts::listings()].concat();
        own.iter().any(|tool| *name == tool.name) || both.iter().any(|tool| *name == tool["name"])
    };
    all.retain(|tool| !is_ours(&tool["name"]));
    within_tokens(
        &format!("The {} definitions that follow MCPBox's", all.len()),
        &json!(all).to_string(),
        "",
        7_500,
    );
}

fn taps(host: &dyn Client) {
    let mut agent = Agent::start(host, "Flip a switch");
    agent.tap("Settings").ok();
    agent.tap("Network & internet").ok();
    // A task's first diff also explains the notation.
    agent.tap("Airplane mode").ok();
    within_tokens(
        "The receipt for flipping a switch",
        &agent.tap("Airplane mode").ok().text(),
        "",
        59,
    );
    let time = median_ms(500, || drop(agent.tap("Airplane mode").ok()));
    within_ms("A tap with its receipt, over stdio, TLS and the bridge", time, 5.0);
}

fn within_tokens(work: &str, text: &str, peer: &str, most: usize) {
    let count = tokens(text);
    let ours = format!("{count} tokens");
    row(work, &ours, peer, &format!("{most} tokens at most"), &ours, count <= most);
}

fn within_ms(work: &str, time: f64, most: f64) {
    let ours = format!("{time:.2} ms");
    row(work, &ours, "", &format!("{most} ms at most"), &ours, time <= most);
}
