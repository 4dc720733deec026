//! `list_dir`, `directory_tree` and `file_info`.

use std::cmp::Reverse;

use huahua_protocol::tools::files::{DirectoryTree, FileInfo, ListDir, Sort};
use huahua_protocol::{Failure, Reply, say};
use parking_lot::Mutex;

use super::Job;
use crate::files::{Access, At, Kind, Node, Reader};
use crate::gate::Intent;
use crate::text::{counted, local_time, shown, size};

/// A page holds all entries before it in memory, so pages past this offset run one at a time.
const DEEP_OFFSET: usize = 5_000;

pub(super) fn list_dir(files: &Reader, asked: ListDir) -> Result<Job, Failure> {
    let folder = files.locate(asked.path.as_deref().unwrap_or_default(), Access::Read)?;
    Job::new(
        Intent::new(
            say!("List {folder}", "列出 {folder} 的内容", folder = folder.label()),
            [folder.operation()],
        ),
        move |job| {
            static DEEP_PAGE: Mutex<()> = Mutex::new(());
            let offset = asked.offset.unwrap_or(0);
            let _guard = (offset > DEEP_OFFSET).then(|| DEEP_PAGE.lock());
            let (scope, top) = (&job.scope, &job.scope.open(&folder)?);
            let (hidden, most) = (asked.show_hidden, offset.saturating_add(asked.limit + 1));
            let facts = |node: &Node| node.facts().ok();
            let (total, entries) = match asked.sort {
                Sort::Name => scope.first_children(top, hidden, most, |node| {
                    (node.kind != Kind::Folder, node.name().to_string_lossy().to_lowercase())
                }),
                Sort::Size => scope.first_children(top, hidden, most, |node| {
                    Reverse(
                        facts(node).filter(|_| node.kind == Kind::File).map(|facts| facts.bytes),
                    )
                }),
                Sort::Time => scope.first_children(top, hidden, most, |node| {
                    Reverse(facts(node).map(|facts| facts.modified))
                }),
            }?;
            let row = |node: &Node| match facts(node).filter(|_| node.kind == Kind::File) {
                Some(facts) => {
                    format!("{}\t{}\t{}", name(node), size(facts.bytes), local_time(facts.modified))
                }
                None => name(node),
            };
            let count = counted(total, "entry");
            let mut page = job.page(format!("{folder}: {count}"));
            let more = page.fill(asked.limit, entries.iter().skip(offset).map(row));
            page.note_if(
                more,
                format!("For more, set offset={}", offset.saturating_add(page.lines)),
            );
            page.note_withheld(&job.scope);
            Ok(page.into())
        },
    )
}

pub(super) fn directory_tree(files: &Reader, asked: DirectoryTree) -> Result<Job, Failure> {
    let folder = files.locate(asked.path.as_deref().unwrap_or_default(), Access::Read)?;
    Job::new(
        Intent::new(
            say!("List all below {folder}", "列出 {folder} 下的全部内容", folder = folder.label()),
            [folder.operation()],
        ),
        move |job| {
            let walk = job.scope.walk_start(
                &job.scope.open(&folder)?,
                asked.depth,
                asked.show_hidden,
                asked.max_entries + 1,
            )?;
            let rows = walk.map(|(depth, node)| {
                let unopened =
                    if depth == asked.depth && node.kind == Kind::Folder { " …" } else { "" };
                format!("{}{}{unopened}", "  ".repeat(depth), name(&node))
            });
            let mut page = job.page(folder.to_string());
            let more = page.fill(asked.max_entries, rows);
            page.note_if(more, "There is more. Raise maxEntries, lower depth or name a subfolder");
            page.note_withheld(&job.scope);
            Ok(page.into())
        },
    )
}

pub(super) fn file_info(files: &Reader, asked: FileInfo) -> Result<Job, Failure> {
    let located = files.locate(&asked.path, Access::Read)?;
    Job::new(
        Intent::new(
            say!("Look at {located}", "查看 {located} 的属性", located = located.label()),
            [located.operation()],
        ),
        move |job| {
            let node = job.scope.open(&located)?;
            let facts = node.facts().at(node.path())?;
            let what = match node.kind {
                Kind::Folder => {
                    format!(
                        "folder\nentries: {}",
                        job.scope.first_children(&node, true, 0, |_| ())?.0
                    )
                }
                Kind::File => {
                    let mime = mime_guess::from_path(node.path()).first_or_octet_stream();
                    format!("file\nbytes: {} ({})\nmime: {mime}", facts.bytes, size(facts.bytes))
                }
                _ => "special".into(),
            };
            Ok(Reply::text(format!(
                "path: {located}\ntype: {what}\nmodified: {}\nmode: {:03o}\nowner: {}:{}",
                local_time(facts.modified),
                facts.mode,
                facts.owner.0,
                facts.owner.1
            )))
        },
    )
}

fn name(node: &Node) -> String {
    let name = shown(node.name().as_ref());
    match node.kind {
        Kind::Folder => name + "/",
        Kind::Link => format!("{name} -> {}", shown(&node.link_target().unwrap_or_default())),
        _ => name,
    }
}
