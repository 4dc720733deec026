//! A batch in words: the summary and the preview for the owner, and the reply for the agent.

use std::collections::BTreeMap;
use std::path::Path;

use huahua_protocol::tools::files::{ALREADY_EXISTS, BatchAction, BatchFiles};
use huahua_protocol::{Text, say};

use crate::files::batch::{Batch, BatchEntry};
use crate::files::{Located, Reader};
use crate::text::{counted, from_root, size};
use crate::tools::files::Permitted;
use crate::tools::files::page::Page;

const MAX_PROMPT_EXAMPLES: usize = 10;
const MAX_PROMPT_FOLDERS: usize = 12;
const MAX_REPLY_EXAMPLES: usize = 3;
const MAX_LISTED_LEFT: usize = 20;

pub(super) fn summary(batch: &Batch, asked: &BatchFiles, files: &Reader) -> Text {
    let ((count, bytes), root) = (totals(batch), files.first_root());
    let what = match batch.runnable().filter(|entry| entry.source.is_folder()).count() {
        0 if asked.duplicates => Text {
            en: format!("{} ({bytes})", counted(count, "duplicate file")),
            zh: format!("{count} 个重复文件（{bytes}）"),
        },
        0 => Text {
            en: format!("{} ({bytes})", counted(count, "file")),
            zh: format!("{count} 个文件（{bytes}）"),
        },
        _ if count == 1 => say!("a whole folder ({bytes})", "1 个完整的文件夹（{bytes}）"),
        folders => say!(
            "{count} entries, {folders} of them whole folders ({bytes})",
            "{count} 项（含 {folders} 个完整的文件夹，共 {bytes}）"
        ),
    };
    let from = common_folder(batch.runnable().map(|entry| &entry.source), root.as_deref());
    let to = common_folder(
        batch.runnable().filter_map(|entry| entry.destination.as_ref()),
        root.as_deref(),
    );
    match batch.action {
        _ if count == 0 => say!("a batch that takes no file", "没有选中任何文件的批量操作"),
        BatchAction::Move => {
            say!("Move {what} from {from} to {to}", "把 {from} 中的 {what}移动到 {to}", what = what)
        }
        BatchAction::Copy => {
            say!("Copy {what} from {from} to {to}", "把 {from} 中的 {what}复制到 {to}", what = what)
        }
        BatchAction::Delete if batch.purges => say!(
            "Delete {what} in {from} for good",
            "永久删除 {from} 中的 {what}（无法恢复）",
            what = what
        ),
        BatchAction::Delete => say!(
            "Move {what} in {from} to the trash",
            "把 {from} 中的 {what}移到回收站",
            what = what
        ),
    }
}

/// For the owner: examples, the folders that lose and gain files, and how many entries stay.
pub(super) fn preview(batch: &Batch, root: Option<&Path>) -> Text {
    let mut lines = vec![say!("For example:", "例如：")];
    lines.extend(
        examples(batch, MAX_PROMPT_EXAMPLES).map(|line| Text::verbatim(format!("  {line}"))),
    );
    let sources = batch.runnable().map(|entry| (&entry.source, entry.bytes));
    lines.extend(by_folder(say!("From:", "来自："), sources, root));
    let destinations =
        batch.runnable().filter_map(|entry| Some((entry.destination.as_ref()?, entry.bytes)));
    lines.extend(by_folder(say!("To:", "去往："), destinations, root));
    if let left @ 1.. = batch.entries.len() - batch.runnable().count() {
        lines.push(say!(
            "{left} more stay as they are: their new name is taken, or they are protected or missing.",
            "另有 {left} 项保持不动：目标名称已被占用，或它们受保护、不存在。"
        ));
    }
    Text::lines(lines)
}

/// For the agent: what was done, examples, and each entry that was left with its reason.
pub(super) fn reply(job: &Permitted, batch: &Batch, dry_run: bool) -> Page {
    let (count, bytes) = totals(batch);
    let verb = match (batch.action, dry_run) {
        (BatchAction::Move, false) => "Moved",
        (BatchAction::Copy, false) => "Copied",
        (BatchAction::Delete, false) if batch.purges => "Deleted for good",
        (BatchAction::Delete, false) => "Moved to the trash",
        (BatchAction::Move, true) => "Would move",
        (BatchAction::Copy, true) => "Would copy",
        (BatchAction::Delete, true) => "Would delete",
    };
    let left: Vec<_> =
        batch.entries.iter().filter_map(|entry| Some((entry, entry.obstacle.as_ref()?))).collect();
    let rest =
        if left.is_empty() { String::new() } else { format!("; {} left as they are", left.len()) };
    let mut page = job.page(format!("{verb} {}, {bytes}{rest}", counted(count, "entry")));
    let most = if dry_run { MAX_PROMPT_EXAMPLES } else { MAX_REPLY_EXAMPLES };
    page.fill(most, examples(batch, most).map(|line| format!("e.g. {line}")));
    let reasons = left.iter().map(|(entry, obstacle)| {
        let why = match &entry.destination {
            Some(to) if obstacle.code == ALREADY_EXISTS => {
                format!("{} exists, or another entry goes there", to.label().en)
            }
            _ => obstacle.detail.clone(),
        };
        format!("Left {}: {why}", entry.source.label().en)
    });
    page.list(MAX_LISTED_LEFT, reasons);
    page.note_if(batch.in_place > 0, format!("{} are in place already", batch.in_place));
    page
}

fn by_folder<'a>(
    title: Text,
    entries: impl Iterator<Item = (&'a Located, u64)>,
    root: Option<&Path>,
) -> Vec<Text> {
    let mut folders = BTreeMap::<_, (usize, u64)>::new();
    for (located, bytes) in entries {
        let sums = folders.entry(located.path().parent().unwrap_or(located.path())).or_default();
        *sums = (sums.0 + 1, sums.1 + bytes);
    }
    let rows = folders.iter().take(MAX_PROMPT_FOLDERS).map(|(folder, (count, bytes))| {
        let (folder, bytes) = (from_root(folder, root), size(*bytes));
        say!("  {folder}: {count}, {bytes}", "  {folder}：{count} 项，{bytes}")
    });
    let rest = folders.len().saturating_sub(MAX_PROMPT_FOLDERS);
    let rest = (rest > 0).then(|| say!("  … and {rest} more folders", "  ……另有 {rest} 个文件夹"));
    (!folders.is_empty()).then_some(title).into_iter().chain(rows).chain(rest).collect()
}

/// Spread over the whole batch, since its first entries are all from one folder.
fn examples(batch: &Batch, most: usize) -> impl Iterator<Item = String> {
    let stride = batch.runnable().count().div_ceil(most).max(1);
    batch.runnable().step_by(stride).map(|BatchEntry { source, destination, .. }| match destination
    {
        Some(to) => format!("{} → {}", source.label().en, to.label().en),
        None => source.label().en,
    })
}

fn totals(batch: &Batch) -> (usize, String) {
    (batch.runnable().count(), size(batch.runnable().map(|entry| entry.bytes).sum()))
}

fn common_folder<'a>(entries: impl Iterator<Item = &'a Located>, root: Option<&Path>) -> String {
    let folders = entries.filter_map(|located| located.path().parent());
    let common = folders.reduce(|common, folder| {
        common.ancestors().find(|above| folder.starts_with(above)).unwrap_or(common)
    });
    common.map(|folder| from_root(folder, root)).unwrap_or_default()
}
