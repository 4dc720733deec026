//! Android's log, printed as liblog's `logprint.cpp` does for `-v threadtime -v year -v uid`.

/// Each line, and whether it is in the crash buffer.
#[derive(Default)]
pub struct Log(Vec<(bool, String)>);

impl Log {
    pub fn write(&mut self, uid: u32, priority: char, tag: &str, message: &str) {
        self.add(false, uid, priority, tag, message);
    }

    /// As `RuntimeInit.logUncaught` writes it.
    pub fn java_crash(&mut self, uid: u32, process: &str, trace: &str) {
        let message = format!("FATAL EXCEPTION: main\nProcess: {process}, PID: {uid}\n{trace}");
        self.add(true, uid, 'E', "AndroidRuntime", &message);
    }

    /// The head of a tombstone.
    pub fn native_crash(&mut self, uid: u32, process: &str, rest: &str) {
        let stars = ["***"; 16].join(" ");
        let message = format!(
            "{stars}\nABI: 'arm64'\npid: {uid}, tid: {uid}, name: main  >>> {process} <<<\n{rest}"
        );
        self.add(true, uid, 'F', "DEBUG", &message);
    }

    pub(super) fn print(&self, crashes: bool) -> String {
        let buffer = if crashes { "crash" } else { "main" };
        let lines = self.0.iter().filter(|(is_crash, _)| *is_crash == crashes);
        let lines: String = lines.map(|(_, line)| line.as_str()).collect();
        format!("--------- beginning of {buffer}\n{lines}")
    }

    fn add(&mut self, is_crash: bool, uid: u32, priority: char, tag: &str, message: &str) {
        let user = match uid {
            0 => "root".to_owned(),
            10_000..10_010 => format!("u0_a{}", uid - 10_000),
            _ => uid.to_string(),
        };
        let (seconds, millis) = (self.0.len() / 1000, self.0.len() % 1000);
        for line in message.lines() {
            let time = format!("2026-03-01 09:00:{seconds:02}.{millis:03}");
            let line = format!("{time} {user:>5} {uid:5} {uid:5} {priority} {tag:<8}: {line}\n");
            self.0.push((is_crash, line));
        }
    }
}
