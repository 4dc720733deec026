//! The arguments of `policy rule add` and `policy explain`, which are sent to the daemon as JSON.

use huahua_protocol::tools::shell::Backend;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::cli::values::one_of;
use crate::gate::Switch;
use crate::gate::policy::Action;
use crate::gate::rule::Match;
use crate::http::owner::policy::rules::RuleIdentity;

#[derive(Serialize, clap::Args)]
#[command(group(clap::ArgGroup::new("subject").required(true).args(["path", "command", "app", "site", "screen"])))]
pub(crate) struct RuleArguments {
    /// A file, or a folder with all below it. A relative path starts at the first root
    #[arg(long)]
    path: Option<String>,
    /// A command, such as "pm list packages"
    #[arg(long)]
    command: Option<String>,
    /// An app's package, or '*' for every app
    #[arg(long, value_name = "PACKAGE")]
    app: Option<String>,
    /// A site with its subdomains, or '*' for every site
    #[arg(long, value_name = "HOST")]
    site: Option<String>,
    /// The use of the screen
    #[arg(long)]
    screen: bool,
    /// Only for this client, by name or id [default: every client]
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
    #[arg(long, ignore_case = true)]
    action: Action,
    /// For a path: only fs.read, fs.write or fs.delete [default: all three]
    #[arg(long, conflicts_with_all = ["command", "app", "site", "screen"])]
    switch: Option<Switch>,
    /// For a command: how it is compared [default: prefix]
    #[arg(long = "match", value_name = "KIND", conflicts_with_all = ["path", "app", "site", "screen"])]
    #[serde(rename = "match")]
    kind: Option<Match>,
    /// For a command: as whom [default: the daemon's own to allow, any to ask or deny]
    #[arg(long, conflicts_with_all = ["path", "app", "site", "screen"])]
    identity: Option<RuleIdentity>,
    /// A reminder of why the rule is there
    #[arg(long)]
    note: Option<String>,
}

#[derive(Serialize, clap::Args)]
#[command(group(clap::ArgGroup::new("call").required(true).args(["tool", "path", "command", "app", "site"])))]
pub(crate) struct ExplainArguments {
    /// A tool's name
    tool: Option<String>,
    /// The tool's arguments, as a JSON object
    #[arg(value_parser = |text: &str| serde_json::from_str::<Map<String, Value>>(text))]
    arguments: Option<Map<String, Value>>,
    /// A file or a folder
    #[arg(long)]
    path: Option<String>,
    /// With --path: fs.read, fs.write or fs.delete [default: all three]
    #[arg(long, requires = "path")]
    switch: Option<Switch>,
    /// A command line for `run_shell`
    #[arg(long)]
    command: Option<String>,
    /// With --command: root, shizuku or app [default: the daemon's own]
    #[arg(long, alias = "identity", requires = "command")]
    #[arg(value_parser = one_of::<Backend>(&["auto", "root", "shizuku", "app"]), hide_possible_values = true)]
    backend: Option<Backend>,
    /// An app's package
    #[arg(long, value_name = "PACKAGE")]
    app: Option<String>,
    /// A site's address
    #[arg(long, value_name = "HOST")]
    site: Option<String>,
    /// Who calls, by name or id [default: a token client with every pack]
    #[arg(long)]
    client: Option<String>,
}
