//! A child process that ends with its handle, and whose stderr is kept.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process};

pub struct Process {
    pub child: Child,
    stderr: Arc<Mutex<String>>,
}

impl Process {
    /// Starts the command with all three streams piped.
    pub fn spawn(command: &mut Command) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            piped.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let (stderr, pipe) = (Arc::<Mutex<String>>::default(), child.stderr.take().expect("piped"));
        let kept = stderr.clone();
        std::thread::spawn(move || {
            for line in BufReader::new(pipe).lines().map_while(Result::ok) {
                kept.lock().extend([&line, "\n"]);
            }
        });
        Self { child, stderr }
    }

    pub fn stderr(&self) -> String {
        self.stderr.lock().clone()
    }

    /// Sends the signal, unless the process has ended, and waits for its end.
    pub fn end(&mut self, signal: Signal) {
        if let Ok(None) = self.child.try_wait() {
            let _ = kill_process(Pid::from_child(&self.child), signal);
            let _ = self.child.wait();
        }
    }

    /// A figure of `/proc/PID/status` in kB, such as `VmRSS` or `VmHWM`.
    pub fn memory_kb(&self, field: &str) -> u64 {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).expect("procfs");
        let line = status.lines().find_map(|line| line.strip_prefix(field)).expect("the field");
        line.trim_matches(|c: char| !c.is_ascii_digit()).parse().expect("a number")
    }

    /// The sum of the first number after `label` in this file of each thread in `/proc`.
    pub fn sum_over_threads(&self, file: &str, label: &str) -> u64 {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.id()));
        let figure = |thread: std::fs::DirEntry| {
            let text = std::fs::read_to_string(thread.path().join(file)).ok()?;
            let line = text.lines().find_map(|line| line.strip_prefix(label))?;
            line.split_whitespace().next()?.parse::<u64>().ok()
        };
        threads.expect("procfs").flatten().filter_map(figure).sum()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end(Signal::KILL);
        if std::thread::panicking() {
            eprintln!("stderr of process {}:\n{}", self.child.id(), self.stderr());
        }
    }
}
