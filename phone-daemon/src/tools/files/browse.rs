//! Finding one's way: listings, facts and search.

use std::cmp::Reverse;

use huahua_protocol::tools::files::{
    DirectoryTree, FileInfo, ListDir, SearchFiles, Sort, StorageInfo,
};
use huahua_protocol::{Failure, Reply, say};

use super::Job;
use super::page::Page;
use crate::files::search::Search;
use crate::files::{Access, At, Kind, Node, Reader};
use crate::gate::{Feature, Intent};
use crate::text::{local_time, shortened, shown, size};

pub(super) fn list_dir(files: &Reader, asked: ListDir) -> Result<Job, Failure> {
    let folder = files.locate(asked.path.as_deref().unwrap_or_default(), Access::Read)?;
    Job::new(
        Intent::new(
            say!("List {folder}", "列出 {folder} 的内容", folder = folder.label()),
            [folder.operation()],
        ),
        move |it| {
            let mut entries = it.scope.children(&it.scope.open(&folder)?, asked.show_hidden)?;
            let facts = |node: &Node| node.facts().ok();
            match asked.sort {
                Sort::Name => entries.sort_by_cached_key(|node| {
                    (node.kind != Kind::Folder, node.name().to_string_lossy().to_lowercase())
                }),
                Sort::Size => entries.sort_by_cached_key(|node| {
                    Reverse(facts(node).filter(|_| node.kind == Kind::File).map(|it| it.bytes))
                }),
                Sort::Time => {
                    entries.sort_by_cached_key(|node| Reverse(facts(node).map(|it| it.modified)))
                }
            }
            let row = |node: &Node| match facts(node).filter(|_| node.kind == Kind::File) {
                Some(it) => {
                    format!("{}\t{}\t{}", name(node), size(it.bytes), local_time(it.modified))
                }
                None => name(node),
            };
            let offset = asked.offset.unwrap_or(0);
            let noun = if entries.len() == 1 { "entry" } else { "entries" };
            let mut page = Page::new(format!("{folder}: {} {noun}", entries.len()));
            let more = page.fill(asked.limit, entries.iter().skip(offset).map(row));
            page.note_if(
                more,
                format!("For more, set offset={}", offset.saturating_add(page.lines)),
            );
            page.note_withheld(&it.scope);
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
        move |it| {
            let walk = it.scope.walk(&it.scope.open(&folder)?, asked.depth, asked.show_hidden)?;
            let rows = walk.map(|(depth, node)| {
                let unopened =
                    if depth == asked.depth && node.kind == Kind::Folder { " …" } else { "" };
                format!("{}{}{unopened}", "  ".repeat(depth), name(&node))
            });
            let mut page = Page::new(folder.to_string());
            let more = page.fill(asked.max_entries, rows);
            page.note_if(more, "There is more. Raise maxEntries, lower depth or name a subfolder");
            page.note_withheld(&it.scope);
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
        move |it| {
            let node = it.scope.open(&located)?;
            let facts = node.facts().at(node.path())?;
            let what = match node.kind {
                Kind::Folder => {
                    format!("folder\nentries: {}", it.scope.children(&node, true)?.len())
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

pub(super) fn search_files(files: &Reader, asked: SearchFiles) -> Result<Job, Failure> {
    let top = files.locate(asked.path.as_deref().unwrap_or_default(), Access::Read)?;
    let patterns: Vec<_> =
        asked.name.iter().chain(&asked.content).map(|it| shortened(it, 100)).collect();
    let patterns = patterns.join(", ");
    let summary =
        say!("Search {top} for {patterns}", "在 {top} 中搜索 {patterns}", top = top.label());
    let intent = Intent::new(summary, [top.operation()]);
    let (most, search) = (asked.max_results, Search::new(asked)?);
    Job::new(intent, move |it| {
        let found = search.run(&it.scope, &it.scope.open(&top)?, &it.monitor)?;
        let heading = if found.hits.is_empty() { "No match" } else { "Matches" };
        let mut page = Page::new(format!("{heading} in {top}"));
        let more = page.fill(most, found.hits);
        page.note_if(more, "There are more. Raise maxResults or narrow the search");
        let (large, deep) = (found.too_large, found.too_deep);
        page.note_if(
            large > 0 && !more,
            format!("{large} files over maxFileSize were not searched"),
        );
        page.note_if(deep > 0 && !more, format!("{deep} folders at maxDepth were not entered"));
        page.note_withheld(&it.scope);
        Ok(page.into())
    })
}

pub(super) fn storage_info(_: &Reader, _: StorageInfo) -> Result<Job, Failure> {
    Job::new(
        Intent::new(
            say!("See the roots and their space", "查看根目录及其空间"),
            [Feature::ReadFacts.into()],
        ),
        |it| {
            let rows = it.files.roots().into_iter().map(|root| match rustix::fs::statvfs(&root) {
                Ok(disk) => {
                    let [free, all] = [disk.f_bavail, disk.f_blocks]
                        .map(|it| size(it.saturating_mul(disk.f_frsize)));
                    format!("{}\t{free} free of {all}", shown(&root))
                }
                Err(error) => format!("{}\tnot available: {error}", shown(&root)),
            });
            let mut page = Page::new("Roots. Relative paths start at the first.".into());
            page.fill(usize::MAX, rows);
            let (settings, items) = (it.files.settings()?, it.files.trash()?);
            let (used, quota) =
                (size(items.iter().map(|it| it.bytes).sum()), size(settings.trash_quota()));
            page.note_if(settings.trash, format!("The trash holds {used} of {quota}"));
            page.note_if(!settings.trash, "The trash is off: what is deleted or replaced is gone");
            Ok(page.into())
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
