//! A headless Chromium with a profile of its own. DevTools runs over a pair of pipes, so there is
//! no port that another user or a page could reach, and Chromium ends when the daemon does.

use std::ffi::OsString;
use std::fs::File;
use std::future::ready;
use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use futures_util::StreamExt;
use huahua_protocol::Failure;
use serde_json::json;
use tokio::process::{Child, Command};
use tokio_util::codec::{AnyDelimiterCodec, FramedRead, FramedWrite};

use crate::browser::devtools::{DevTools, MAX_MESSAGE_BYTES};
use crate::browser::unavailable;
use crate::platform::{self, process::Group};
use crate::text::shortened;

const NAMES: [&str; 5] =
    ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"];

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    // A page that agents never see. Chromium forgets its session cookies when its last window closes.
    "about:blank",
    "--no-first-run",
    "--window-size=1280,900",
    "--mute-audio",
    "--password-store=basic",
    "--disable-gpu",
    "--disable-auto-reload",
    "--disable-back-forward-cache",
    "--disable-background-timer-throttling",
    // No traffic but the pages' own.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--component-updater=url-source=about:blank",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-sync",
    "--disable-features=AutofillServerCommunication,HttpsUpgrades,MediaRouter,\
     NetworkTimeServiceQuerying,OptimizationHints,Translate",
    // Nothing may bypass the proxy: neither loopback, DNS nor UDP.
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];

/// Killed when dropped.
pub(in crate::browser) struct Chromium {
    _group: Group,
    _child: Child,
}

impl Chromium {
    pub(super) async fn start(
        program: Option<PathBuf>,
        state_dir: &Path,
        proxy: SocketAddr,
    ) -> Result<(Self, DevTools), Failure> {
        let found = || NAMES.into_iter().find(|name| platform::is_on_path(name)).map(PathBuf::from);
        let program = program.or_else(found).ok_or_else(|| {
            unavailable(
                "There is no browser. On a phone, start the daemon from the HuAHua app. On a \
                 desktop, install Chromium (`apt install chromium`), or name it with \
                 `huahua-daemon browser set --chromium PATH`.",
            )
        })?;
        let (home, log) = (state_dir.join("browser"), state_dir.join("browser/chromium.log"));
        let failed = |why: &str| {
            unavailable(format!(
                "{} did not start: {why}. Install Chromium, or name it with `huahua-daemon \
                 browser set --chromium PATH`.",
                program.display()
            ))
        };
        let (chromium, devtools) = Self::spawn(&program, &home, &log, proxy)
            .map_err(|error| failed(&error.to_string()))?;
        // Files are written only by tools that the gate has judged.
        let no_downloads = json!({ "behavior": "deny" });
        if devtools.call("Browser.setDownloadBehavior", no_downloads).await.is_err() {
            let output = std::fs::read_to_string(&log).unwrap_or_default();
            return Err(failed(&shortened(output.lines().last().unwrap_or("no answer"), 300)));
        }
        Ok((chromium, devtools))
    }

    fn spawn(
        program: &Path,
        home: &Path,
        log: &Path,
        proxy: SocketAddr,
    ) -> io::Result<(Self, DevTools)> {
        std::fs::create_dir_all(home)?;
        let mut profile = OsString::from("--user-data-dir=");
        profile.push(home.join("profile"));
        let mut child = Command::new(platform::shell())
            // Chromium wants the pipes as descriptors 3 and 4.
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#])
            .arg(program)
            .args(FLAGS)
            .arg(profile)
            .arg(format!("--proxy-server=socks5://{proxy}"))
            // Chromium refuses to run as root with its sandbox.
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::create(log)?)
            .process_group(0)
            .spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (commands, answers) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let codec = AnyDelimiterCodec::new_with_max_length(vec![0], vec![0], MAX_MESSAGE_BYTES);
        let answers = FramedRead::new(answers, codec.clone()).filter_map(|frame| ready(frame.ok()));
        let devtools = DevTools::over(FramedWrite::new(commands, codec), answers);
        Ok((Self { _group: Group::of(&child), _child: child }, devtools))
    }
}
