use huahua_e2e::harness::Daemon;

use super::{installed, stdout_of};

const SUITE: &str = "node_modules/@modelcontextprotocol/conformance/dist/index.js";

/// Every other server scenario calls a tool, prompt or resource that exists only for the suite.
const WITHOUT_FIXTURES: [&str; 9] = [
    "server-initialize",
    "ping",
    "logging-set-level",
    "completion-complete",
    "tools-list",
    "resources-list",
    "prompts-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
];

#[test]
fn every_scenario_without_fixtures_passes() {
    let daemon = Daemon::start();
    let client = daemon.client("Conformance", "all");
    let url = format!("{}?token={}", client.url, client.token);
    for scenario in WITHOUT_FIXTURES {
        let arguments = [SUITE, "server", "--url", &url, "--scenario", scenario];
        let report = stdout_of(installed("node22/bin/node").args(arguments));
        let passed = report.contains(" 0 failed, 0 warnings") && !report.contains("Passed: 0/");
        assert!(passed, "{scenario}: {report}");
    }
}
