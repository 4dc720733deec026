//! The operating system: processes, threads, and what differs on Android.

pub(crate) mod android;
pub(crate) mod process;
mod reaper;
pub(crate) mod startup_code;

use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};

use huahua_protocol::Failure;

/// The APK's package, whose windows no agent may see or touch.
pub(crate) const APP_PACKAGE: &str = "app.huahua";

/// Android has no `/bin/sh` before version 9, and then only as a link.
pub(crate) fn shell() -> &'static Path {
    Path::new(if android::is_android() { "/system/bin/sh" } else { "/bin/sh" })
}

/// A folder for files that Android's own commands write. Android has no `/tmp`.
pub(crate) fn scratch_dir() -> PathBuf {
    let android = Path::new("/data/local/tmp");
    if android.exists() { android.to_owned() } else { std::env::temp_dir() }
}

pub(crate) fn is_on_path(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

/// The addresses under which a socket bound to `bind` is reached, the likeliest first.
pub(crate) fn reachable_addresses(bind: IpAddr) -> Vec<IpAddr> {
    if !bind.is_unspecified() {
        return vec![bind];
    }
    let mut interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    interfaces.retain(|interface| interface.ip().is_ipv4() && !interface.is_loopback());
    // Wi-Fi before mobile data, which the computer cannot reach.
    interfaces.sort_by_key(|interface| !interface.name.starts_with("wlan"));
    interfaces.iter().map(if_addrs::Interface::ip).chain([Ipv4Addr::LOCALHOST.into()]).collect()
}

/// Runs work that may block, away from the threads that serve requests.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    tokio::task::spawn_blocking(work).await.map_err(Failure::internal)?
}
