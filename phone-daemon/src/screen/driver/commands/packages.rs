//! The installed apps, through `cmd package` and `pm`.

use std::collections::BTreeSet;

use huahua_protocol::Failure;

use super::inject::LAUNCHER;
use super::state::text;
use crate::gate::is_package;
use crate::screen::apps::App;

/// The apps that can be launched.
pub(crate) async fn apps() -> Result<Vec<App>, Failure> {
    let query = [&["cmd", "package", "query-activities", "--components"], &LAUNCHER[..]].concat();
    let (components, added) =
        tokio::try_join!(text(&query), text(&["pm", "list", "packages", "-3"]))?;
    let added: BTreeSet<_> =
        added.lines().filter_map(|line| line.trim().strip_prefix("package:")).collect();
    let packages = components.lines().filter_map(|line| Some(line.trim().split_once('/')?.0));
    let packages: BTreeSet<_> = packages.filter(|name| is_package(name)).collect();
    let app = |package: &str| App {
        package: package.into(),
        system: !added.contains(package),
        ..App::default()
    };
    Ok(packages.into_iter().map(app).collect())
}
