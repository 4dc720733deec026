mod drivers;
mod owner;
mod recorded;
mod staleness;
mod tasks;

use huahua_e2e::harness::{Agent, Client};

/// An agent in a new task, looking at an app.
fn in_app<'a>(client: &'a dyn Client, package: &str) -> Agent<'a> {
    let mut agent = Agent::start(client, "Test the phone");
    agent.launch(package).ok();
    agent
}
