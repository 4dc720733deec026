//! The owner's commands for watching agents and stepping in.

use axum::http::Method;

use super::output::{Output, local_time};
use super::owner::{Owner, encoded};
use crate::http::owner::activity::{Order, Status};
use crate::screen::history::Task;
use crate::store::audit::{Entry, Filter};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show whether the daemon is running and the screen is ready
    Status,
    /// Show the audit log, oldest row first
    Log(Filter),
    /// Show the latest screen tasks and their steps
    Tasks {
        /// How many tasks
        #[arg(long, default_value_t = 10)]
        limit: u32,
    },
    /// End every screen task; the next one needs your approval
    Stop,
    /// Keep agents off the screen until `resume`
    Pause,
    /// Let agents use the screen again
    Resume,
    /// Send the running task a new instruction
    Steer { text: String },
}

impl Command {
    pub(super) async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        let order = match self {
            Self::Status => return out.show(&owner.get("/status").await?, status_lines),
            Self::Log(filter) => {
                let mut entries: Vec<Entry> =
                    owner.get(&format!("/log?{}", query(&filter)?)).await?;
                entries.reverse();
                return out.list(&entries, "The log has no such rows.", entry_lines);
            }
            Self::Tasks { limit } => {
                let tasks: Vec<Task> = owner.get(&format!("/tasks?limit={limit}")).await?;
                return out.list(&tasks, "There are no tasks yet.", task_lines);
            }
            Self::Stop => Order::Stop,
            Self::Pause => Order::Pause,
            Self::Resume => Order::Resume,
            Self::Steer { text } => Order::Steer { text },
        };
        let done: String = owner.send(Method::POST, "/control", &order).await?;
        out.show(&done, |done| vec![done.clone()])
    }
}

fn query(filter: &Filter) -> anyhow::Result<String> {
    let fields: serde_json::Map<_, _> = serde_json::from_value(serde_json::to_value(filter)?)?;
    let pairs = fields.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| {
        format!("{key}={}", value.as_str().map_or_else(|| value.to_string(), encoded))
    });
    Ok(pairs.collect::<Vec<_>>().join("&"))
}

fn status_lines(status: &Status) -> Vec<String> {
    let mut lines = vec![format!("{}, device id {}", status.name, status.device_id)];
    lines.extend(status.mcp_urls.iter().map(|url| format!("MCP at {url}")));
    lines.push(match (&status.health.driver, &status.health.detail) {
        _ if status.mcp_urls.is_empty() => "The daemon is not running.".into(),
        _ if status.health.paused => "Screen control is paused.".into(),
        (Some(driver), _) => format!("The screen is ready, through the {driver}."),
        (None, detail) => detail.clone().unwrap_or_default(),
    });
    lines
}

fn entry_lines(entry: &Entry) -> Vec<String> {
    let Entry { at_ms, client, name, outcome, summary, .. } = entry;
    vec![format!("{}  {client}  {name}  {outcome}  {summary}", local_time(*at_ms))]
}

fn task_lines(task: &Task) -> Vec<String> {
    let head = format!(
        "{}  {}  {}  {}",
        local_time(task.started_at_ms),
        task.client,
        task.state,
        task.command
    );
    let steps =
        task.steps.iter().map(|it| format!("    {}  {}  {}", it.action, it.outcome, it.summary));
    let summary = (!task.summary.is_empty()).then(|| format!("    {}", task.summary));
    [head].into_iter().chain(steps).chain(summary).collect()
}
