//! The owner's commands for watching agents and stepping in.

use axum::http::Method;
use huahua_protocol::say;

use super::output::{Output, local_time};
use super::owner::{Owner, encoded};
use crate::http::owner::activity::{ControlRequest, DaemonStatus};
use crate::journal::log::Entry;
use crate::journal::tasks::{Step, Task};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show whether the daemon is running and the screen is ready
    Status,
    /// Show the log, oldest row first
    Log(LogArguments),
    /// Show the latest tasks and their steps
    Tasks {
        /// Only this task, with all of its steps
        id: Option<i64>,
        /// How many tasks
        #[arg(long, default_value_t = 10)]
        limit: u32,
    },
    /// End every task and cut off its calls; those clients have to ask before they go on
    Stop,
    /// Hold every agent, in every pack, until `resume`
    Pause,
    /// Let agents go on
    Resume,
    /// Send the running task a new instruction
    Steer {
        text: String,
        /// Which task [default: the only one, or the one that has the screen]
        #[arg(long, value_name = "ID")]
        task: Option<i64>,
    },
}

#[derive(clap::Args, serde::Serialize)]
pub(super) struct LogArguments {
    /// Only this client, by its id or a part of its name
    #[arg(long)]
    client: Option<String>,
    /// Only tools or events whose name holds this text
    #[arg(long)]
    name: Option<String>,
    /// Only rows whose summary or outcome holds this text
    #[arg(long)]
    search: Option<String>,
    /// Only what was refused or failed
    #[arg(long)]
    failed: bool,
    /// Only rows older than the one with this id
    #[arg(long, value_name = "ID")]
    before: Option<i64>,
    /// How many rows [default: 100, at most 10000]
    #[arg(long)]
    limit: Option<u32>,
}

impl Command {
    pub(super) async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        let request = match self {
            Self::Status => return out.show(&owner.get("/status").await?, status_lines),
            Self::Log(filter) => {
                let mut entries: Vec<Entry> =
                    owner.get(&format!("/log?{}", query(&filter)?)).await?;
                entries.reverse();
                return out.list(&entries, "The log has no such rows.", entry_lines);
            }
            Self::Tasks { id: Some(id), .. } => {
                return out.show(&owner.get(&format!("/tasks/{id}")).await?, |task| {
                    task_lines(task, out)
                });
            }
            Self::Tasks { limit, .. } => {
                let tasks: Vec<Task> = owner.get(&format!("/tasks?limit={limit}")).await?;
                return out.list(&tasks, "There are no tasks yet.", |task| task_lines(task, out));
            }
            Self::Stop => ControlRequest::Stop,
            Self::Pause => ControlRequest::Pause,
            Self::Resume => ControlRequest::Resume,
            Self::Steer { text, task } => ControlRequest::Steer { text, task },
        };
        let done: String = owner.send(Method::POST, "/control", &request).await?;
        out.show(&done, |done| vec![done.clone()])
    }
}

fn query(filter: &LogArguments) -> anyhow::Result<String> {
    let fields: serde_json::Map<_, _> = serde_json::from_value(serde_json::to_value(filter)?)?;
    let pairs = fields.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| {
        format!("{key}={}", value.as_str().map_or_else(|| value.to_string(), encoded))
    });
    Ok(pairs.collect::<Vec<_>>().join("&"))
}

fn status_lines(status: &DaemonStatus) -> Vec<String> {
    let mut lines = vec![format!("{}, device id {}", status.name, status.device_id)];
    lines.extend(status.mcp_urls.iter().map(|url| format!("MCP at {url}")));
    lines.push(match (&status.health.driver, &status.health.detail) {
        _ if status.mcp_urls.is_empty() => "The daemon is not running.".into(),
        _ if status.health.paused => "All agents are paused.".into(),
        (Some(driver), _) => format!("The screen is ready, through the {driver}."),
        (None, detail) => detail.clone().unwrap_or_default(),
    });
    lines
}

fn entry_lines(entry: &Entry) -> Vec<String> {
    let Entry { id, at_ms, client, name, outcome, summary, .. } = entry;
    vec![format!("{id}  {}  {client}  {name}  {outcome}  {summary}", local_time(*at_ms))]
}

fn task_lines(task: &Task, out: Output) -> Vec<String> {
    let Task { id, client, state, command, summary, .. } = task;
    let mut lines =
        vec![format!("{id}  {}  {client}  {state}  {command}", local_time(task.started_at_ms))];
    if let earlier @ 1.. = (task.step_count as usize).saturating_sub(task.steps.len()) {
        lines.push(out.say(say!(
            "    {earlier} earlier steps: see `tasks {id}`",
            "    更早的 {earlier} 步：见 `tasks {id}`"
        )));
    }
    lines.extend(task.steps.iter().flat_map(|step| step_lines(step, out)));
    lines.extend((!summary.is_empty()).then(|| format!("    {}", agent_says(summary, out))));
    lines
}

fn step_lines(step: &Step, out: Output) -> Vec<String> {
    let Entry { name, outcome, summary, note, .. } = &step.entry;
    let typed =
        step.operations.iter().filter(|row| row.operation["gesture"] == "type").map(|row| {
            let text = &row.operation["text"];
            out.say(say!("Typed: {text}", "输入的文字：{text}"))
        });
    let details = typed.chain((!note.is_empty()).then(|| agent_says(note, out)));
    let details = details.map(|line| format!("        {line}"));
    [format!("    {name}  {outcome}  {summary}")].into_iter().chain(details).collect()
}

fn agent_says(words: &str, out: Output) -> String {
    out.say(say!("The agent says: {words}", "智能体自述：{words}"))
}
