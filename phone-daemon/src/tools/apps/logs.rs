//! `app_logs`: the latest crash, then as much of the log as was asked for and fits.

use huahua_protocol::tools::apps::AppLogs;
use huahua_protocol::{Failure, Reply, say};

use super::{ROOM_FOR_NOTES, find};
use crate::apps::logs::{Crash, Line};
use crate::apps::require_shell;
use crate::gate::{Feature, Intent};
use crate::text::{shortened, visible};
use crate::tools::{Call, Plan};

const BRIEF_LINE_CHARS: usize = 240;
/// One entry of Android's log holds about this much.
const FULL_LINE_CHARS: usize = 4_100;

pub(super) async fn logs(call: Call, args: AppLogs) -> Result<Plan, Failure> {
    require_shell()?;
    let app = match find(&call, &args.package).await? {
        Ok(app) => app,
        Err(refusal) => return Ok(refusal),
    };
    let package = &app.package;
    let summary = say!("Read the log of {package}", "读取 {package} 的日志");
    let intent = Intent::new(summary, [Feature::ManageApps.into(), app.operation()]);
    Plan::new(intent, async move |permit| {
        let log = call.daemon(&permit).apps.log(&permit, &app).await?;
        let room = call.max_text_bytes.saturating_sub(2 * ROOM_FOR_NOTES);
        let crash = match &log.crash {
            Some(crash) => crash_text(crash, &app.package, &args, room),
            None => "No crash is in the log.".into(),
        };
        let lines = match &log.lines {
            Some(lines) => log_text(lines, &args, room.saturating_sub(crash.len())),
            None => "Its other lines are left out: it shares its user with other apps.".into(),
        };
        Ok(Reply::text(format!("{} {}\n{crash}\n\n{lines}", app.package, app.version())))
    })
}

fn crash_text(crash: &Crash, package: &str, args: &AppLogs, room: usize) -> String {
    let lines = if args.full { crash.lines().to_vec() } else { crash.brief(package) };
    let mut text = format!("Latest crash, at {}:", crash.time);
    for line in lines.iter().map(|line| fitted(line, args)) {
        if text.len() + line.len() >= room {
            return text + "\n[The rest does not fit]";
        }
        text += &format!("\n{line}");
    }
    text
}

fn log_text(lines: &[Line], args: &AppLogs, mut room: usize) -> String {
    let wanted = args.contains.as_deref().unwrap_or_default().to_lowercase();
    let matches = |line: &&Line| {
        line.level() >= args.level
            && format!("{}: {}", line.tag, line.message).to_lowercase().contains(&wanted)
    };
    let lines: Vec<_> = lines.iter().filter(matches).collect();
    let runs = lines.chunk_by(|a, b| a.tag == b.tag && a.message == b.message);
    let (mut rows, mut shown) = (Vec::new(), 0);
    for run in runs.rev().take(args.lines) {
        let Line { time, priority, tag, message, .. } = run[run.len() - 1];
        let clock = time.rsplit(' ').next().unwrap_or_default();
        let repeats = if run.len() > 1 { format!(" (×{})", run.len()) } else { String::new() };
        let row =
            format!("{clock} {priority} {}{repeats}", fitted(&format!("{tag}: {message}"), args));
        let Some(left) = room.checked_sub(row.len() + 1) else { break };
        (room, shown) = (left, shown + run.len());
        rows.push(row);
    }
    rows.push(format!("Log, the last {shown} of {} lines:", lines.len()));
    rows.reverse();
    rows.join("\n")
}

fn fitted(line: &str, args: &AppLogs) -> String {
    let most = if args.full { FULL_LINE_CHARS } else { BRIEF_LINE_CHARS };
    visible(&shortened(line.replace('\t', " ").trim_end(), most))
}
