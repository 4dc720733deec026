//! One app's part of Android's log, and its latest crash.

use std::sync::LazyLock;

use huahua_protocol::tools::apps::Level;
use regex::Regex;

/// The frames kept under each exception, besides those in the app's own code.
const TOP_FRAMES: usize = 6;
const OWN_FRAMES: usize = 6;
/// Of a longer chain of causes, the first and the last ones are kept.
const MAX_CAUSES: usize = 4;

/// A line of `logcat -v threadtime -v year -v uid`.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(\S+ \S+) +(\S+) +([0-9]+) +[0-9]+ ([VDIWEF]) (.*?) *:(?: (.*))?$")
        .expect("the pattern is valid")
});

pub(crate) struct Log {
    pub(crate) crash: Option<Crash>,
    /// Oldest first. `None` where the app's lines cannot be told from those of other apps.
    pub(crate) lines: Option<Vec<Line>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub(crate) time: String,
    pub(crate) priority: char,
    pub(crate) tag: String,
    pub(crate) message: String,
    user: String,
    pid: String,
}

pub(crate) struct Crash {
    pub(crate) time: String,
    kind: Kind,
    lines: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Java,
    Native,
    NotResponding,
}

impl Log {
    pub(crate) fn read(crashes: &str, recent: &str, package: &str, uid: Option<u32>) -> Self {
        // Android prints a user's name in place of its number where that has five letters or fewer.
        let names = uid.map(|uid| [uid.to_string(), format!("u0_a{}", uid % 10_000)]);
        let is_own = |line: &Line| names.as_ref().is_some_and(|names| names.contains(&line.user));
        let is_relevant = |text: &&str| {
            text.contains("ActivityManager")
                || names.iter().flatten().any(|name| text.contains(name.as_str()))
        };
        let crashes: Vec<_> = crashes.lines().filter_map(Line::parse).collect();
        let mut recent: Vec<_> =
            recent.lines().filter(is_relevant).filter_map(Line::parse).collect();
        let all = crashes_in(&crashes).chain(crashes_in(&recent));
        let crash = all.filter(|crash| crash.is_of(package)).max_by(|a, b| a.time.cmp(&b.time));
        recent.retain(is_own);
        Self { crash, lines: names.is_some().then_some(recent) }
    }
}

impl Line {
    fn parse(text: &str) -> Option<Self> {
        let fields = LINE.captures(text)?;
        let field = |index| fields.get(index).map_or("", |field| field.as_str()).to_owned();
        Some(Self {
            time: field(1),
            user: field(2),
            pid: field(3),
            priority: field(4).chars().next()?,
            tag: field(5),
            message: field(6),
        })
    }

    pub(crate) fn level(&self) -> Level {
        match self.priority {
            'V' => Level::Verbose,
            'D' => Level::Debug,
            'I' => Level::Info,
            'W' => Level::Warning,
            _ => Level::Error,
        }
    }

    fn starts(&self) -> Option<Kind> {
        let starts = |tag: &str, text: &str| self.tag == tag && self.message.starts_with(text);
        let kinds = [
            (starts("AndroidRuntime", "FATAL EXCEPTION"), Kind::Java),
            (starts("DEBUG", "*** *** ***"), Kind::Native),
            (starts("ActivityManager", "ANR in "), Kind::NotResponding),
        ];
        kinds.into_iter().find(|(starts, _)| *starts).map(|(_, kind)| kind)
    }
}

impl Crash {
    pub(crate) fn lines(&self) -> &[String] {
        &self.lines
    }

    /// Without registers, and without most frames that are not in the app's own code.
    pub(crate) fn brief(&self, package: &str) -> Vec<String> {
        const NATIVE_FACTS: [&str; 5] = ["pid:", "signal", "Abort message", "Cause", "#"];
        let lines = self.lines.iter().map(|line| line.trim()).filter(|line| {
            self.kind != Kind::Native || NATIVE_FACTS.iter().any(|fact| line.starts_with(fact))
        });
        let lines: Vec<_> = lines.collect();
        let causes: Vec<_> = lines.chunk_by(|_, next| !next.starts_with("Caused by")).collect();
        let skipped = 1..causes.len().saturating_sub(MAX_CAUSES - 1);
        let mut brief = Vec::new();
        for (index, cause) in causes.into_iter().enumerate() {
            if !skipped.contains(&index) {
                brief.extend(without_most_frames(cause, package));
            } else if index == skipped.start {
                brief.push(format!("… {} more causes", skipped.len()));
            }
        }
        brief
    }

    fn is_of(&self, package: &str) -> bool {
        let marker = match self.kind {
            Kind::Java => "Process: ",
            Kind::Native => ">>> ",
            Kind::NotResponding => "ANR in ",
        };
        let process = self.lines.iter().find_map(|line| Some(line.split_once(marker)?.1));
        process.and_then(|name| name.split([',', ' ', ':']).next()) == Some(package)
    }
}

fn crashes_in(log: &[Line]) -> impl Iterator<Item = Crash> {
    log.iter().enumerate().filter_map(|(index, first)| {
        let kind = first.starts()?;
        let same =
            log[index + 1..].iter().filter(|line| line.pid == first.pid && line.tag == first.tag);
        // The rest of a report on an app that does not respond is about all the other processes.
        let belongs = |line: &&Line| match kind {
            Kind::NotResponding => {
                ["PID: ", "Reason: "].iter().any(|key| line.message.starts_with(key))
            }
            _ => line.starts().is_none(),
        };
        let lines = [first].into_iter().chain(same.take_while(belongs));
        let lines = lines.map(|line| line.message.clone()).collect();
        Some(Crash { time: first.time.clone(), kind, lines })
    })
}

fn without_most_frames(lines: &[&str], package: &str) -> Vec<String> {
    // A debug build's package often has a suffix that its classes lack.
    let own: Vec<_> = package.split('.').take(2).collect();
    let own = own.join(".");
    let (mut kept, mut frames, mut own_frames, mut left_out) = (Vec::new(), 0, 0, 0);
    for line in lines {
        let is_frame = line.starts_with("at ") || line.starts_with('#');
        let is_own = is_frame && frames >= TOP_FRAMES && line.contains(&own);
        frames += usize::from(is_frame);
        own_frames += usize::from(is_own);
        if is_frame && frames > TOP_FRAMES && !(is_own && own_frames <= OWN_FRAMES) {
            left_out += 1;
            continue;
        }
        kept.extend((left_out > 0).then(|| format!("… {left_out} frames")));
        kept.push((*line).to_owned());
        left_out = 0;
    }
    kept.extend((left_out > 0).then(|| format!("… {left_out} frames")));
    kept
}
