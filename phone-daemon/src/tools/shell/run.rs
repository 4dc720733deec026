//! `run_shell` and `shell_info`.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use huahua_protocol::failure::{LIMIT_EXCEEDED, NOT_FOUND, TIMEOUT};
use huahua_protocol::reply::Progress;
use huahua_protocol::tools::shell::{Backend, COMMAND_FAILED, RunShell, ShellInfo};
use huahua_protocol::{Failure, Reply, say};
use serde_json::json;

use crate::files::{Access, Files, Located};
use crate::gate::command::{self, CommandStep, MAX_LINE_BYTES, ShellJob};
use crate::gate::policy::{Policy, time_limit};
use crate::gate::rule::Subject;
use crate::gate::{Feature, FileAction, Intent, Operation, RunAs, Switch, masked};
use crate::platform::{self, blocking};
use crate::shell::custom::TIMEOUT_RANGE_MS;
use crate::shell::{ENVIRONMENT, End, Finished, MAX_PRINTED_BYTES};
use crate::text::{from_root, shortened, visible, visible_lines};
use crate::tools::{Call, Plan};

/// When most clients give up on a call, and so lose what its command has printed.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(60);
/// How long before that a command is ended, so that the answer arrives.
const ANSWER_MARGIN: Duration = Duration::from_secs(5);
/// The least that a command gets, however long the owner took to approve it.
const LEAST_TIME: Duration = Duration::from_secs(10);
/// Of a reply, for its first block and the notes on cuts.
const NOTES_BYTES: usize = 1_000;
const MAX_RULES_SHOWN: usize = 50;

/// Where a command's time limit comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TimeoutSource {
    /// The call names it, and it holds as named.
    Named,
    /// The policy or a custom tool has it. It is shortened so that the reply arrives before the
    /// client gives up. One that is longer than clients wait is taken to be intended, and stays.
    Stored,
}

pub(super) async fn run_shell(call: Call, arguments: RunShell) -> Result<Plan, Failure> {
    let limit =
        if arguments.timeout_ms.is_some() { TimeoutSource::Named } else { TimeoutSource::Stored };
    blocking(move || plan(call, arguments, limit)).await
}

/// Blocking.
pub(super) fn plan(call: Call, arguments: RunShell, limit: TimeoutSource) -> Result<Plan, Failure> {
    let arrived = Instant::now();
    let RunShell { command: line, cwd, timeout_ms, backend } = arguments;
    let (files, (least, most)) = (call.files(), TIMEOUT_RANGE_MS);
    if line.len() > MAX_LINE_BYTES || line.contains('\0') {
        let detail = format!(
            "A command has {MAX_LINE_BYTES} bytes at most, and no NUL. Put a long one in a script file."
        );
        return Err(Failure::invalid(detail));
    }
    let identity = call.shell_identity(backend.unwrap_or_default())?;
    let named = cwd.filter(|cwd| !cwd.trim().is_empty());
    let named = named.map(|cwd| files.locate(&cwd, Access::Read)).transpose()?;
    let root = files.first_root().filter(|root| root.is_dir());
    let cwd = named.as_ref().map(Located::path).or(root.as_deref()).unwrap_or(Path::new("/"));
    let job = Arc::new(ShellJob {
        cwd: cwd.to_owned(),
        time_limit: time_limit(match timeout_ms {
            None => call.setting::<Policy>()?.command_timeout_ms,
            Some(0) => 0,
            Some(ms) => ms.clamp(least, most),
        }),
        line,
        identity,
    });
    let steps = command::steps(&job, |path| Some((Files::place_of(path).ok()?, path.exists())));
    if steps.is_empty() {
        return Err(Failure::invalid("The command is empty."));
    }
    let intent = intent(&job, steps, named.as_ref(), root.as_deref());
    Plan::new(intent, move |permit| async move {
        if let Some(cwd) = named {
            blocking(move || require_same_folder(&cwd)).await?;
        }
        let started = Instant::now();
        let report = |line: &str| {
            let message =
                format!("Running for {} s. {}", started.elapsed().as_secs(), visible(line));
            call.report(Progress { message: message.trim_end().into(), fraction: None });
        };
        let time = job.time_limit.map(|time| limit.fitted(time, arrived.elapsed()));
        let finished = call.daemon(&permit).shell.run(&permit, time, report).await?;
        Ok(reply(&job, &finished, started, call.max_text_bytes))
    })
}

impl TimeoutSource {
    /// `waited` has passed since the call came, most of it at a prompt.
    fn fitted(self, time: Duration, waited: Duration) -> Duration {
        if self == Self::Named || time > CLIENT_TIMEOUT || waited > CLIENT_TIMEOUT {
            return time;
        }
        time.min((CLIENT_TIMEOUT - ANSWER_MARGIN).saturating_sub(waited).max(LEAST_TIME))
    }
}

fn intent(
    job: &ShellJob,
    steps: Vec<CommandStep>,
    named_cwd: Option<&Located>,
    root: Option<&Path>,
) -> Intent {
    let opened = steps.iter().filter_map(|step| step.part.file()).filter(|(file, _)| file.fixed);
    let opened = opened.filter_map(|(file, writes)| {
        let action = if writes { FileAction::Write } else { FileAction::Read };
        // A shell is not held to the roots, but the owner's rules reach beyond them too.
        Some(Operation::Reach { action, place: Files::place_of(&job.cwd.join(&file.text)).ok()? })
    });
    let entered = named_cwd
        .map(|cwd| Operation::Reach { action: FileAction::Read, place: cwd.place().clone() });
    let reached: Vec<_> = opened.chain(entered).collect();
    let operations: Vec<_> = steps.into_iter().map(Operation::Command).chain(reached).collect();

    let (who, brief) = (job.identity.title(), shortened(&visible(&masked(&job.line)), 300));
    let summary = say!("Run as {who}: {brief}", "以{who}身份运行：{brief}", who = who);
    let limit = match job.time_limit.map(|limit| limit.as_secs_f64()) {
        Some(seconds) => say!("{seconds} s at most", "最长 {seconds} 秒"),
        None => say!("no time limit", "不限时"),
    };
    let (cwd, line) = (from_root(&job.cwd, root), visible_lines(&job.line));
    Intent::new(summary, operations).with_detail(say!(
        "As {who}, in {cwd}, {limit}:\n{line}",
        "身份：{who}，位置：{cwd}，{limit}：\n{line}",
        who = who,
        limit = limit
    ))
}

/// A prompt may have been up for minutes since the folder was judged.
fn require_same_folder(cwd: &Located) -> Result<(), Failure> {
    if cwd.path().is_dir() && cwd.path().canonicalize().is_ok_and(|real| real == cwd.path()) {
        return Ok(());
    }
    Err(Failure::new(NOT_FOUND, format!("{cwd} is not a folder, so nothing ran. Check `cwd`.")))
}

fn reply(job: &ShellJob, finished: &Finished, started: Instant, max_text_bytes: usize) -> Reply {
    let killed = "It was killed with its process group.";
    let (exit_code, failure) = match finished.end {
        End::Exited(0) | End::LeftJobs(0) => (Some(0), None),
        End::Exited(code) | End::LeftJobs(code) => {
            (Some(code), Some((COMMAND_FAILED, format!("The command exited with {code}."))))
        }
        End::Signalled(signal) => {
            (None, Some((COMMAND_FAILED, format!("Signal {signal} ended the command."))))
        }
        End::TimedOut => {
            let seconds = started.elapsed().as_secs();
            let detail = format!(
                "The command ran for {seconds} s. {killed} Give it a larger timeoutMs, or 0."
            );
            (None, Some((TIMEOUT, detail)))
        }
        End::TooMuchOutput => {
            let detail =
                format!("The command printed over {} MB. {killed}", MAX_PRINTED_BYTES >> 20);
            (None, Some((LIMIT_EXCEEDED, detail)))
        }
    };
    // Errors get a third of the room, and whatever the output leaves.
    let room = max_text_bytes - NOTES_BYTES;
    let (stdout, stdout_is_cut) =
        finished.stdout.text(room - finished.stderr.text(room / 3).0.len());
    let (stderr, stderr_is_cut) =
        finished.stderr.text(room.saturating_sub(stdout.len()).max(room / 3));

    let mut head = json!({ "outcome": if failure.is_some() { "failed" } else { "ok" } });
    if let Some((code, detail)) = &failure {
        (head["code"], head["detail"]) = (json!(code), json!(detail));
    }
    if let Some(code) = exit_code {
        head["exit_code"] = code.into();
    }
    (head["backend"], head["duration_ms"]) =
        (json!(job.identity), json!(started.elapsed().as_millis()));
    if stdout_is_cut || stderr_is_cut {
        head["cut"] =
            "For all of the output, filter it, or redirect it to a file and read that.".into();
    }
    if matches!(finished.end, End::LeftJobs(_)) {
        head["note"] =
            "Background jobs were killed. To keep one, redirect its stdout and stderr.".into();
    }
    let stderr = if stderr.is_empty() { stderr } else { format!("[stderr]\n{stderr}") };
    let blocks = [stdout, stderr].into_iter().filter(|text| !text.is_empty());
    let reply = blocks.fold(Reply::json(&head), Reply::and_text);
    match failure {
        Some((code, _)) => reply.failed(code),
        None => reply,
    }
}

pub(super) async fn shell_info(call: Call, _: ShellInfo) -> Result<Plan, Failure> {
    let intent =
        Intent::new(say!("Read the shell's settings", "读取命令设置"), [Feature::ReadFacts.into()]);
    Plan::new(intent, |permit| async move {
        let (daemon, policy) = (call.daemon(&permit), call.setting::<Policy>()?);
        let backends = [Backend::Root, Backend::Shizuku, Backend::App];
        let backends: Vec<_> = backends
            .into_iter()
            .filter_map(|backend| daemon.shell.identity(backend).ok())
            .collect();
        let rules = policy.rules.iter().filter(|rule| {
            matches!(rule.subject, Subject::Command { .. })
                && rule.applies_to(&call.caller.client.id)
        });
        let shown = rules.clone().take(MAX_RULES_SHOWN);
        let mut info = json!({
            "backends": backends,
            "auto": RunAs::own(),
            "shell": platform::shell(),
            "cwd": daemon.files.roots().first().map(|root| root.to_string_lossy()),
            "path": std::env::var("PATH").unwrap_or_default(),
            "env": ENVIRONMENT.map(|(name, value)| format!("{name}={value}")),
            "timeoutMs": policy.command_timeout_ms,
            "shell.exec": policy.switch(Switch::ShellExec),
            "rules": shown.map(|rule| format!("{} {}", rule.action, rule.brief_text(None).en)).collect::<Vec<_>>(),
        });
        if let more @ 1.. = rules.count().saturating_sub(MAX_RULES_SHOWN) {
            info["cut"] = format!("The owner can see {more} more rules.").into();
        }
        Ok(Reply::json(&info))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_limit_leaves_time_for_the_answer_and_a_named_one_holds() {
        let seconds = |limit: TimeoutSource, time, waited| {
            limit.fitted(Duration::from_secs(time), Duration::from_secs(waited)).as_secs()
        };
        assert_eq!(seconds(TimeoutSource::Stored, 60, 0), 55);
        assert_eq!(seconds(TimeoutSource::Stored, 50, 30), 25);
        assert_eq!(seconds(TimeoutSource::Stored, 2, 45), 2);
        assert_eq!(seconds(TimeoutSource::Stored, 300, 30), 300);
        assert_eq!(seconds(TimeoutSource::Named, 60, 30), 60);
    }
}
