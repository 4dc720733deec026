//! `doctor`: tries what the daemon needs from the system, and prints a report to paste into a bug.
//! The report holds no secret.

use std::collections::BTreeMap;
use std::fs;
use std::net::{IpAddr, Ipv4Addr, UdpSocket};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use huahua_protocol::Language;
use serde::Serialize;

use super::output::Output;
use super::owner::Owner;
use crate::gate::RunAs;
use crate::http::owner::activity::DaemonStatus;
use crate::platform::android::{is_android, sigsys};
use crate::platform::{self, process};

#[derive(Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    detail: String,
}

pub(super) async fn run(state_dir: &Path, out: Output) -> anyhow::Result<()> {
    let results = [
        ("system", system().await),
        ("identity", identity()),
        ("commands", commands().await),
        ("system calls", system_calls()),
        ("temporary folder", temporary_folder()),
        ("interfaces", interfaces()),
        ("multicast", multicast()),
        ("name lookup", name_lookup()),
        ("cgroup", cgroup()),
        ("mount namespace", mount_namespace()),
        ("daemon", daemon(state_dir).await),
        ("screen abilities", screen_abilities(state_dir).await),
    ];
    let checks = results.map(|(name, result)| Check {
        name,
        ok: result.is_ok(),
        detail: result.unwrap_or_else(|error| format!("{error:#}")),
    });
    out.list(&checks, "", |Check { name, ok, detail }| {
        vec![format!("{}  {name:17} {detail}", if *ok { "ok  " } else { "FAIL" })]
    })?;
    ensure!(checks.iter().all(|check| check.ok), "a check failed: paste this report into a bug");
    Ok(())
}

async fn system() -> anyhow::Result<String> {
    let mut facts =
        vec![format!("huahua-daemon {} on {}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH)];
    facts.push(format!("Linux {}", rustix::system::uname().release().to_string_lossy()));
    if is_android() {
        for (label, property) in [("model", "ro.product.model"), ("API", "ro.build.version.sdk")] {
            let value = text(&["getprop", property]).await;
            facts.push(format!("{label} {}", value.as_deref().unwrap_or("unknown")));
        }
    }
    Ok(facts.join(", "))
}

fn identity() -> anyhow::Result<String> {
    let uid = rustix::process::geteuid().as_raw();
    let offered = match RunAs::own() {
        _ if !is_android() => "commands run as this user",
        RunAs::Root => "root; commands can run as root, as the shell user or as the app",
        RunAs::Shizuku => "the shell user; commands can run as it or as the app",
        RunAs::App => "an app; commands run as the app",
    };
    let context = fs::read_to_string("/proc/self/attr/current").unwrap_or_default();
    Ok(format!("uid {uid} {}: {offered}", context.trim_matches(['\0', '\n'])))
}

async fn commands() -> anyhow::Result<String> {
    let shell = platform::shell().display();
    let echoed =
        text(&["echo", "ok"]).await.with_context(|| format!("{shell} cannot run a command"))?;
    ensure!(echoed == "ok", "{shell} printed {echoed:?}");
    let screen = if platform::is_on_path("uiautomator") { "is" } else { "is not" };
    Ok(format!("{shell} works; uiautomator {screen} on PATH"))
}

fn system_calls() -> anyhow::Result<String> {
    let status = fs::read_to_string("/proc/self/status").context("/proc cannot be read")?;
    if status.lines().any(|line| line.starts_with("Seccomp:") && line.ends_with('2')) {
        return Ok(format!("filtered; {} trapped and survived", sigsys::trapped()));
    }
    Ok("not filtered".into())
}

fn temporary_folder() -> anyhow::Result<String> {
    let folder = std::env::temp_dir();
    tempfile::NamedTempFile::new()
        .with_context(|| format!("set TMPDIR: {} is not writable", folder.display()))?;
    Ok(folder.display().to_string())
}

fn interfaces() -> anyhow::Result<String> {
    let mut listed = Vec::new();
    for interface in
        if_addrs::get_if_addrs().context("they cannot be listed, so mDNS cannot work")?
    {
        let Some(index) = interface.index else {
            bail!("{} has no index, so mDNS cannot answer", interface.name)
        };
        // An IPv6 address may be public, and has no place in a bug report.
        if interface.ip().is_ipv4() {
            listed.push(format!("{} (index {index}) {}", interface.name, interface.ip()));
        }
    }
    Ok(listed.join(", "))
}

fn multicast() -> anyhow::Result<String> {
    // The address that the app would announce on; off a phone, the default of `--bind`.
    let bind = if is_android() { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
    let Some(&IpAddr::V4(address)) = platform::reachable_addresses(bind.into()).first() else {
        bail!("there is no IPv4 address: join a Wi-Fi network");
    };
    let joined =
        UdpSocket::bind((address, 0))?.join_multicast_v4(&Ipv4Addr::new(224, 0, 0, 251), &address);
    joined.context("the mDNS group cannot be joined, so hosts need --endpoint")?;
    Ok(format!("the mDNS group can be joined on {address}"))
}

fn name_lookup() -> anyhow::Result<String> {
    let how = if Path::new("/etc/resolv.conf").exists() {
        "/etc/resolv.conf"
    } else {
        "the app, while it is attached"
    };
    Ok(format!("the browser resolves names through {how}"))
}

fn cgroup() -> anyhow::Result<String> {
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let in_app = groups.lines().any(|line| line.contains("/uid_") && !line.contains("/uid_0/"));
    ensure!(
        !(in_app && is_root_on_android()),
        "root is still in an app's, where Android may kill it"
    );
    Ok(if in_app { "an app's: Android may end the daemon with it" } else { "not an app's" }.into())
}

fn mount_namespace() -> anyhow::Result<String> {
    let [own, init] =
        ["self", "1"].map(|process| fs::read_link(format!("/proc/{process}/ns/mnt")).ok());
    let global = own.is_some() && own == init;
    ensure!(
        global || !is_root_on_android(),
        "root is not in init's, so some private folders are hidden"
    );
    Ok(if global { "init's" } else { "its own" }.into())
}

async fn daemon(state_dir: &Path) -> anyhow::Result<String> {
    let status: DaemonStatus = Owner::of(state_dir, Language::En)?.get("/status").await?;
    if status.mcp_urls.is_empty() {
        return Ok("not running; its store is sound".into());
    }
    let app = if status.app_attached { "attached" } else { "not attached" };
    Ok(format!(
        "running; the app is {app}; screen driver: {}",
        status.health.driver.as_deref().unwrap_or("none")
    ))
}

/// Each ability with its source. A missing one is no failure, since each mode lacks some.
async fn screen_abilities(state_dir: &Path) -> anyhow::Result<String> {
    let owner = Owner::of(state_dir, Language::En)?;
    if owner.get::<DaemonStatus>("/status").await?.mcp_urls.is_empty() {
        return Ok("known only while the daemon runs".into());
    }
    let sources: BTreeMap<String, Option<String>> = owner.get("/screen/abilities").await?;
    let listed = sources
        .iter()
        .map(|(ability, source)| format!("{ability}: {}", source.as_deref().unwrap_or("missing")));
    Ok(listed.collect::<Vec<_>>().join(", "))
}

fn is_root_on_android() -> bool {
    is_android() && rustix::process::geteuid().is_root()
}

async fn text(command: &[&str]) -> anyhow::Result<String> {
    let output = process::run(command, Duration::from_secs(10)).await?;
    ensure!(output.code == Some(0), "{}", output.text());
    Ok(output.text())
}
