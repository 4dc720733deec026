//! What the device is: from the app, else from Android's commands, else from desktop Linux.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::APP_TIMEOUT;
use crate::bridge::AppMethod;
use crate::daemon::Daemon;
use crate::platform::{self, process};

type DeviceFacts = Map<String, Value>;

/// A fact that cannot be had is left out.
pub(super) async fn gather(daemon: &Daemon) -> DeviceFacts {
    let mut facts = match daemon.bridge.call(&AppMethod::DeviceInfo, APP_TIMEOUT).await {
        Ok((facts, _)) => facts,
        Err(_) if platform::is_on_path("getprop") => {
            let (properties, battery) =
                tokio::join!(output(&["getprop"]), output(&["dumpsys", "battery"]));
            of_android(&properties, &battery)
        }
        Err(_) => of_desktop(),
    };
    let system = rustix::system::uname();
    facts.insert("kernel".into(), system.release().to_string_lossy().into());
    facts.insert("architecture".into(), system.machine().to_string_lossy().into());
    let storage = daemon.files.roots().iter().filter_map(|root| storage(root)).collect();
    facts.insert("storage".into(), storage);
    facts.retain(|_, fact| !fact.is_null());
    facts
}

async fn output(words: &[&str]) -> String {
    process::run(words, APP_TIMEOUT).await.map(|output| output.text()).unwrap_or_default()
}

fn of_android(properties: &str, battery: &str) -> DeviceFacts {
    let property =
        |name| after(properties, &format!("[{name}]: [")).and_then(|rest| rest.strip_suffix(']'));
    let figure =
        |name| after(battery, name).and_then(|text| text.parse::<u32>().ok().map(u64::from));
    let percent = figure("level:").and_then(|level| (level * 100).checked_div(figure("scale:")?));
    // BatteryManager's BATTERY_STATUS_CHARGING and BATTERY_STATUS_FULL.
    let charging = figure("status:").map(|status| status == 2 || status == 5);
    object(json!({
        "model": property("ro.product.model"),
        "manufacturer": property("ro.product.manufacturer"),
        "android_version": property("ro.build.version.release"),
        "api_level": property("ro.build.version.sdk").and_then(|text| text.parse::<u32>().ok()),
        "battery_percent": percent,
        "charging": charging,
    }))
}

fn of_desktop() -> DeviceFacts {
    let read = |path| std::fs::read_to_string(path).ok().map(|text| text.trim().to_owned());
    let release = read("/etc/os-release").unwrap_or_default();
    let percent = read("/sys/class/power_supply/BAT0/capacity");
    object(json!({
        "model": read("/sys/class/dmi/id/product_name"),
        "manufacturer": read("/sys/class/dmi/id/sys_vendor"),
        "system": after(&release, "PRETTY_NAME=").map_or("Linux", |name| name.trim_matches('"')),
        "battery_percent": percent.and_then(|text| text.parse::<u32>().ok()),
        "charging": read("/sys/class/power_supply/BAT0/status").map(|status| status != "Discharging"),
    }))
}

fn storage(root: &Path) -> Option<Value> {
    let volume = rustix::fs::statvfs(root).ok()?;
    Some(json!({
        "root": root.to_string_lossy(),
        "total_bytes": volume.f_blocks.saturating_mul(volume.f_frsize),
        "free_bytes": volume.f_bavail.saturating_mul(volume.f_frsize),
    }))
}

/// The rest of the first line that starts with `prefix`.
fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.trim().strip_prefix(prefix)).map(str::trim)
}

fn object(value: Value) -> DeviceFacts {
    serde_json::from_value(value).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_getprop_and_dumpsys() {
        let properties = "[ro.build.version.release_or_codename]: [UpsideDownCake]\n\
                          [ro.build.version.release]: [14]\n[ro.build.version.sdk]: [34]\n\
                          [ro.product.manufacturer]: [Google]\n[ro.product.model]: [Pixel 8]\n";
        let battery = "Current Battery Service state:\n  AC powered: false\n  status: 3\n  \
                       level: 102\n  scale: 255\n";
        assert_eq!(
            Value::from(of_android(properties, battery)),
            json!({
                "model": "Pixel 8", "manufacturer": "Google", "android_version": "14",
                "api_level": 34, "battery_percent": 40, "charging": false,
            })
        );
        assert!(of_android(properties, "Can't find service: battery")["charging"].is_null());
    }
}
