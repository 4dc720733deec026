//! Finds the workspace's binaries, building them first so that none is out of date.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The binary of that name, in the running program's own profile. `HUAHUA_DAEMON_BIN` and
/// `HUAHUA_HOST_BIN` put another build, or a wrapper around one, in its place.
pub fn binary(name: &str) -> PathBuf {
    let variable = format!("{}_BIN", name.to_uppercase().replace('-', "_"));
    std::env::var_os(variable).map_or_else(|| BUILT.join(name), PathBuf::from)
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in a workspace")
}

static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = std::env::current_exe().expect("the running program has a path");
    let folder = program
        .ancestors()
        .skip(1)
        .find(|folder| !folder.ends_with("deps"))
        .expect("a target folder");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(repository()).args(["build", "--quiet", "--workspace", "--bins"]);
    cargo.args(folder.ends_with("release").then_some("--release"));
    // Build scripts watch the variables that Cargo set for this program, and would run again.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"]
            .iter()
            .any(|prefix| text.starts_with(prefix))
        {
            cargo.env_remove(&name);
        }
    }
    assert!(cargo.status().expect("cargo runs").success(), "the binaries do not build");
    folder.to_owned()
});
