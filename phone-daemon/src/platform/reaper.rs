//! A helper process that kills running commands if the daemon dies.
//!
//! It reads `+GROUP` and `-GROUP` lines from a pipe that only the daemon holds, and kills the groups
//! that are left when the pipe closes. One serves all commands, since Android limits an app's
//! processes. A parent-death signal would reach a command's shell but not the shell's children.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use parking_lot::Mutex;
use rustix::process::Pid;

const SCRIPT: &str = r#"
groups=' '
while read -r line; do
    group=${line#?}
    case $line$groups in
        +*) groups="$groups$group " ;;
        *" $group "*) groups="${groups%% $group *} ${groups#* $group }" ;;
    esac
done
for group in $groups; do kill -s KILL -- "-$group"; done
"#;

static REAPER: Mutex<Option<Child>> = Mutex::new(None);

pub(super) fn watch(group: Pid) {
    let mut reaper = REAPER.lock();
    reaper.take_if(|child| !matches!(child.try_wait(), Ok(None)));
    if reaper.is_none() {
        let warn = |error: &io::Error| tracing::warn!("commands may outlive the daemon: {error}");
        *reaper = start().inspect_err(warn).ok();
    }
    tell(&mut reaper, '+', group);
}

pub(super) fn forget(group: Pid) {
    tell(&mut REAPER.lock(), '-', group);
}

fn start() -> io::Result<Child> {
    let mut command = Command::new(super::shell());
    command.args(["-c", SCRIPT]).current_dir("/").process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

fn tell(reaper: &mut Option<Child>, sign: char, group: Pid) {
    if let Some(pipe) = reaper.as_mut().and_then(|child| child.stdin.as_mut()) {
        // An error means that it was killed, and the next command starts another.
        let _ = pipe.write_all(format!("{sign}{}\n", group.as_raw_nonzero()).as_bytes());
    }
}
