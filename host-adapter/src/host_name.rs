//! What the phone's owner sees this computer called.

use std::process::{Command, Stdio};

pub(crate) fn host_name() -> String {
    let sources: [fn() -> Option<String>; 4] = [
        || std::env::var("HUAHUA_HOST_NAME").ok(),
        || std::env::var("COMPUTERNAME").ok(),
        || std::fs::read_to_string("/proc/sys/kernel/hostname").ok(),
        name_on_macos,
    ];
    let mut names = sources.iter().filter_map(|source| Some(source()?.trim().to_owned()));
    names.find(|name| !name.is_empty()).unwrap_or_else(|| "A computer".into())
}

/// The name in System Settings. An app's children have no `HOSTNAME`, and there is no file of it.
fn name_on_macos() -> Option<String> {
    let mut scutil = Command::new("/usr/sbin/scutil");
    let output = scutil.args(["--get", "ComputerName"]).stdin(Stdio::null()).output().ok()?;
    String::from_utf8(output.stdout).ok()
}
