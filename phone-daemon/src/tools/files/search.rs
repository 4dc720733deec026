//! `search_files`, and the notes on what a search did not look into.

use huahua_protocol::tools::files::{SearchFiles, SearchFilters};
use huahua_protocol::{Failure, say};

use super::Job;
use super::page::Page;
use crate::files::search::{Search, Skipped};
use crate::files::{Access, Reader};
use crate::gate::Intent;
use crate::text::shortened;

pub(super) fn search_files(files: &Reader, asked: SearchFiles) -> Result<Job, Failure> {
    let SearchFilters { path, name, content, .. } = &asked.filters;
    let top = files.locate(path.as_deref().unwrap_or_default(), Access::Read)?;
    let patterns: Vec<_> =
        name.iter().chain(content).map(|pattern| shortened(pattern, 100)).collect();
    let summary = match patterns.join(", ") {
        patterns if patterns.is_empty() => {
            say!("Search {top} by size or date", "在 {top} 中按大小或日期搜索", top = top.label())
        }
        patterns => {
            say!("Search {top} for {patterns}", "在 {top} 中搜索 {patterns}", top = top.label())
        }
    };
    let intent = Intent::new(summary, [top.operation()]);
    let (most, search) = (asked.max_results, Search::new(asked)?);
    Job::new(intent, move |job| {
        let found = search.run(&job.scope, &job.scope.open(&top)?, &job.monitor)?;
        let heading = if found.hits.is_empty() { "No match" } else { "Matches" };
        let mut page = job.page(format!("{heading} in {top}"));
        if !page.fill(most, found.hits.iter().map(ToString::to_string)) {
            note_skipped(&mut page, &found.skipped, job.scope.hidden());
        } else if page.lines == most {
            page.note_if(true, "There are more. Raise maxResults or narrow the search");
        } else {
            page.note_if(true, "There are more than fit in a result, so narrow the search");
        }
        page.note_withheld(&job.scope);
        Ok(page.into())
    })
}

pub(super) fn note_skipped(page: &mut Page, skipped: &Skipped, hidden: usize) {
    for (count, what) in [
        (skipped.too_large, "files over maxFileSize were not searched"),
        (skipped.binary, "binary files, documents among them, were not searched"),
        (skipped.too_deep, "folders at maxDepth were not entered"),
        (skipped.links, "links were not followed"),
        (hidden, "hidden entries were skipped; showHidden takes them"),
    ] {
        page.note_if(count > 0, format!("{count} {what}"));
    }
}
