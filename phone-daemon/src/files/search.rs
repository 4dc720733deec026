//! Finds files by name and by content, on several threads, in the order of a walk.

use std::io::Read;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use grep_matcher::{LineTerminator, Matcher};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, sinks};
use huahua_protocol::Failure;
use huahua_protocol::tools::files::SearchFiles;
use parking_lot::Mutex;
use regex::{Regex, RegexBuilder};

use super::{Kind, Monitor, Node, Scope};
use crate::text::encoding::{TextEncoding, ends_lines_with_cr};
use crate::text::{shortened, shown, visible};

const MAX_THREADS: usize = 4;
/// Entries that a thread takes from the walk at once.
const BATCH: usize = 32;
const MAX_LINE_CHARS: usize = 240;
const MAX_REGEX_BYTES: usize = 10 << 20;

pub(crate) struct Search {
    name: Option<Regex>,
    content: Option<RegexMatcher>,
    asked: SearchFiles,
}

#[derive(Default)]
pub(crate) struct Findings {
    /// `path`, or `path:line: text`. One more than was asked for means that there are more.
    pub(crate) hits: Vec<String>,
    pub(crate) too_large: usize,
    pub(crate) too_deep: usize,
}

impl Search {
    pub(crate) fn new(asked: SearchFiles) -> Result<Self, Failure> {
        let bad = |what: &str, error: &dyn std::fmt::Display| {
            Failure::invalid(format!(
                "`{what}` is no valid pattern: {}",
                shortened(&error.to_string(), 600)
            ))
        };
        let given = |pattern: &Option<String>| pattern.clone().filter(|it| !it.is_empty());
        let name = given(&asked.name).map(|name| {
            let pattern = name.strip_prefix("re:").map_or_else(|| glob(&name), str::to_owned);
            let regex = RegexBuilder::new(&pattern).case_insensitive(!asked.case_sensitive).build();
            regex.map_err(|error| bad("name", &error))
        });
        let content = given(&asked.content).map(|pattern| {
            let mut builder = RegexMatcherBuilder::new();
            builder.case_insensitive(!asked.case_sensitive).size_limit(MAX_REGEX_BYTES);
            builder
                .multi_line(true)
                .crlf(true)
                .build(&pattern)
                .map_err(|error| bad("content", &error))
        });
        if name.is_none() && content.is_none() {
            return Err(Failure::invalid("Give `name`, `content` or both."));
        }
        Ok(Self { name: name.transpose()?, content: content.transpose()?, asked })
    }

    /// Searches below a folder, or in one file.
    pub(crate) fn run(
        &self,
        scope: &Scope,
        top: &Node,
        monitor: &Monitor,
    ) -> Result<Findings, Failure> {
        let SearchFiles { max_depth, max_results, show_hidden, .. } = self.asked;
        let below = (top.kind == Kind::Folder).then(|| scope.walk(top, max_depth, show_hidden));
        let itself = below.is_none().then(|| (0, top.clone()));
        let walk =
            Mutex::new((0, itself.into_iter().chain(below.transpose()?.into_iter().flatten())));
        let (found, batches) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let work = || {
            let mut worker = Worker::new(self, scope);
            // A batch that was taken is finished, so the first hits are the same in every run.
            while found.load(Relaxed) <= max_results && monitor.check().is_ok() {
                let (number, nodes) = {
                    let (taken, entries) = &mut *walk.lock();
                    *taken += 1;
                    (*taken, entries.take(BATCH).collect::<Vec<_>>())
                };
                if nodes.is_empty() {
                    break;
                }
                nodes.iter().for_each(|(depth, node)| worker.examine(*depth, node));
                let findings = std::mem::take(&mut worker.findings);
                found.fetch_add(findings.hits.len(), Relaxed);
                batches.lock().push((number, findings));
            }
        };
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        std::thread::scope(|scope| {
            for _ in 1..threads {
                // Without another thread the search is only slower.
                let _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        monitor.check()?;
        let (mut batches, mut all) = (batches.into_inner(), Findings::default());
        batches.sort_unstable_by_key(|(number, _)| *number);
        for (_, batch) in batches {
            all.hits.extend(batch.hits);
            all.too_large += batch.too_large;
            all.too_deep += batch.too_deep;
        }
        all.hits.truncate(max_results + 1);
        Ok(all)
    }
}

struct Worker<'a> {
    search: &'a Search,
    scope: &'a Scope<'a>,
    /// A copy of its own spares the threads from sharing one cache.
    content: Option<RegexMatcher>,
    searcher: Searcher,
    buffer: Vec<u8>,
    findings: Findings,
}

impl<'a> Worker<'a> {
    fn new(search: &'a Search, scope: &'a Scope) -> Self {
        let mut searcher = SearcherBuilder::new();
        let searcher = searcher.line_terminator(LineTerminator::crlf()).bom_sniffing(false).build();
        let (content, findings) = (search.content.clone(), Findings::default());
        Self { search, scope, content, searcher, buffer: Vec::new(), findings }
    }

    fn examine(&mut self, depth: usize, node: &Node) {
        let Search { name, asked, .. } = self.search;
        let is_folder = node.kind == Kind::Folder;
        self.findings.too_deep += usize::from(is_folder && depth == asked.max_depth);
        let is_named = name.as_ref().is_none_or(|it| it.is_match(&node.name().to_string_lossy()));
        if !is_named || self.findings.hits.len() > asked.max_results {
            return;
        }
        if self.content.is_none() && (!is_folder || asked.include_dirs) {
            self.findings.hits.push(shown(node.path()) + if is_folder { "/" } else { "" });
        } else if node.kind == Kind::File && self.search_in(node).is_err() {
            self.scope.withhold();
        }
    }

    fn search_in(&mut self, node: &Node) -> std::io::Result<()> {
        let (Some(content), asked) = (&self.content, &self.search.asked) else { return Ok(()) };
        let (file, facts) = node.open()?;
        if facts.bytes > asked.max_file_size {
            self.findings.too_large += 1;
            return Ok(());
        }
        // Most large files are photos, which their first bytes give away.
        self.buffer.clear();
        (&file).take(facts.bytes.min(64_000)).read_to_end(&mut self.buffer)?;
        let rest = facts.bytes - self.buffer.len() as u64;
        if rest > 0 && TextEncoding::detect(&self.buffer).is_some() {
            (&file).take(rest).read_to_end(&mut self.buffer)?;
        }
        let Some(spelling) = TextEncoding::detect(&self.buffer) else { return Ok(()) };
        let hits = &mut self.findings.hits;
        let keep = sinks::Lossy(|number, line| {
            let start = content.find(line.as_bytes()).ok().flatten().map_or(0, |it| it.start());
            hits.push(format!("{}:{number}: {}", shown(node.path()), excerpt(line, start)));
            Ok(hits.len() <= asked.max_results)
        });
        let mut text = spelling.decode(&self.buffer);
        if ends_lines_with_cr(&text) {
            text = text.replace('\r', "\n").into();
        }
        self.searcher.search_slice(content, text.as_bytes(), keep)
    }
}

/// A pattern may fit any part of a name, but an extension after a wildcard ends it: `*.js` does not
/// find `a.json`.
fn glob(pattern: &str) -> String {
    let pattern = pattern.strip_prefix("**/").unwrap_or(pattern);
    let regex = regex::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
    let ends_name = pattern.rsplit_once('.').is_some_and(|(stem, _)| stem.contains(['*', '?']));
    format!("(?s){regex}{}", if ends_name { "$" } else { "" })
}

/// The line, or the part of a long one that has the match.
fn excerpt(line: &str, start: usize) -> String {
    let is_long = line.chars().nth(MAX_LINE_CHARS).is_some();
    let before =
        line.get(..start).filter(|_| is_long).and_then(|it| it.char_indices().nth_back(60));
    let (mark, rest) = before.map_or(("", line), |(from, _)| ("…", &line[from..]));
    format!("{mark}{}", visible(&shortened(rest.trim(), MAX_LINE_CHARS).replace('\t', " ")))
}
