//! Finds files by name, size, date and content, on several threads, in the order of a walk.

use std::io::{self, Read};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use grep_matcher::{LineTerminator, Matcher};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, sinks};
use huahua_protocol::Failure;
use huahua_protocol::tools::files::{SearchFiles, SearchFilters};
use parking_lot::Mutex;

use super::filter::{Filter, invalid_pattern};
use super::{Facts, Kind, Monitor, Node, Scope};
use crate::gate::Place;
use crate::text::encoding::{Certainty, TextEncoding, ends_lines_with_cr, is_binary};
use crate::text::{local_time, shortened, shown, size, visible};

const MAX_THREADS: usize = 4;
/// Entries that a thread takes from the walk at once.
const BATCH: usize = 32;
const MAX_LINE_CHARS: usize = 240;
const MAX_REGEX_BYTES: usize = 10 << 20;
/// Most large files are photos, which their first bytes give away.
const FIRST_READ_BYTES: u64 = 64_000;

pub(crate) struct Search {
    filter: Filter,
    content: Option<RegexMatcher>,
    asked: SearchFiles,
    /// Whether a file is one hit, however many of its lines match.
    finds_files: bool,
}

#[derive(Default)]
pub(crate) struct Findings {
    /// One more than was asked for means that there are more.
    pub(crate) hits: Vec<Hit>,
    pub(crate) skipped: Skipped,
}

pub(crate) struct Hit {
    pub(super) place: Place,
    detail: Detail,
}

enum Detail {
    None,
    /// Where the search is by size or date.
    Facts(Facts),
    Line(u64, String),
}

/// What a search met and did not look into.
#[derive(Default)]
pub(crate) struct Skipped {
    pub(crate) too_large: usize,
    pub(crate) too_deep: usize,
    pub(crate) binary: usize,
    pub(crate) links: usize,
}

impl Search {
    pub(crate) fn new(asked: SearchFiles) -> Result<Self, Failure> {
        let search = Self { finds_files: false, ..Self::for_files(asked)? };
        if search.filter.is_empty() && search.content.is_none() {
            return Err(Failure::invalid("Give `name`, `content`, a size or a date."));
        }
        Ok(search)
    }

    /// Finds each file once, and all of them if no filter is given.
    pub(super) fn for_files(asked: SearchFiles) -> Result<Self, Failure> {
        let content =
            asked.filters.content.as_ref().filter(|pattern| !pattern.is_empty()).map(|pattern| {
                let mut builder = RegexMatcherBuilder::new();
                builder.case_insensitive(!asked.filters.case_sensitive).size_limit(MAX_REGEX_BYTES);
                builder
                    .multi_line(true)
                    .crlf(true)
                    .build(pattern)
                    .map_err(|error| invalid_pattern("content", &error))
            });
        Ok(Self {
            filter: Filter::new(&asked.filters)?,
            content: content.transpose()?,
            asked,
            finds_files: true,
        })
    }

    /// Searches below a folder, or in one file.
    pub(crate) fn run(
        &self,
        scope: &Scope,
        top: &Node,
        monitor: &Monitor,
    ) -> Result<Findings, Failure> {
        let SearchFiles { filters: SearchFilters { max_depth, show_hidden, .. }, max_results } =
            self.asked;
        let below = (top.kind == Kind::Folder).then(|| scope.walk(top, max_depth, show_hidden));
        let itself = below.is_none().then(|| (0, top.clone()));
        let walk =
            Mutex::new((0, itself.into_iter().chain(below.transpose()?.into_iter().flatten())));
        let (found, batches) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let work = || {
            let mut worker = Worker::new(self, scope, top);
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
            all.skipped.too_large += batch.skipped.too_large;
            all.skipped.too_deep += batch.skipped.too_deep;
            all.skipped.binary += batch.skipped.binary;
            all.skipped.links += batch.skipped.links;
        }
        all.hits.truncate(max_results + 1);
        Ok(all)
    }
}

/// `path`, `path:line: text`, or the path with its size and time.
impl std::fmt::Display for Hit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", shown(&self.place.path), if self.place.is_folder { "/" } else { "" })?;
        match &self.detail {
            Detail::None => Ok(()),
            Detail::Facts(facts) => {
                write!(f, "\t{}\t{}", size(facts.bytes), local_time(facts.modified))
            }
            Detail::Line(number, text) => write!(f, ":{number}: {text}"),
        }
    }
}

struct Worker<'a> {
    search: &'a Search,
    scope: &'a Scope<'a>,
    top: &'a Node,
    /// A copy of its own spares the threads from sharing one cache.
    content: Option<RegexMatcher>,
    searcher: Searcher,
    buffer: Vec<u8>,
    findings: Findings,
}

impl<'a> Worker<'a> {
    fn new(search: &'a Search, scope: &'a Scope, top: &'a Node) -> Self {
        let mut searcher = SearcherBuilder::new();
        let searcher = searcher.line_terminator(LineTerminator::crlf()).bom_sniffing(false).build();
        let (content, findings) = (search.content.clone(), Findings::default());
        Self { search, scope, top, content, searcher, buffer: Vec::new(), findings }
    }

    fn examine(&mut self, depth: usize, node: &Node) {
        let Search { filter, asked, .. } = self.search;
        let is_folder = node.kind == Kind::Folder;
        self.findings.skipped.too_deep +=
            usize::from(is_folder && depth == asked.filters.max_depth);
        self.findings.skipped.links += usize::from(node.kind == Kind::Link);
        if (is_folder && !asked.filters.include_dirs)
            || !filter.takes_name(node, self.top)
            || self.findings.hits.len() > asked.max_results
        {
            return;
        }
        let detail = match filter.needs_facts().then(|| node.facts()) {
            None => Detail::None,
            Some(Ok(facts)) if filter.takes(&facts) => Detail::Facts(facts),
            Some(_) => return,
        };
        if self.content.is_none() {
            self.findings.hits.push(Hit { place: node.place().clone(), detail });
        } else if node.kind == Kind::File && self.search_in(node).is_err() {
            self.scope.withhold();
        }
    }

    fn search_in(&mut self, node: &Node) -> io::Result<()> {
        let (Some(content), Search { asked, finds_files, .. }) = (&self.content, self.search)
        else {
            return Ok(());
        };
        let (file, facts) = node.open()?;
        if facts.bytes > asked.filters.max_file_size {
            self.findings.skipped.too_large += 1;
            return Ok(());
        }
        self.buffer.clear();
        self.buffer.reserve(facts.bytes.min(FIRST_READ_BYTES) as usize + 32);
        (&file).take(facts.bytes.min(FIRST_READ_BYTES)).read_to_end(&mut self.buffer)?;
        if !is_binary(&self.buffer) {
            (&file).take(facts.bytes - self.buffer.len() as u64).read_to_end(&mut self.buffer)?;
        }
        let Some(encoding) = TextEncoding::detect(&self.buffer) else {
            self.findings.skipped.binary += 1;
            return Ok(());
        };
        // One stray byte makes UTF-8 look like another encoding, so it is also searched as it is.
        let is_guess = encoding.certainty != Certainty::Known;
        let (earlier_hits, hits) = (self.findings.hits.len(), &mut self.findings.hits);
        for encoding in [encoding].into_iter().chain(is_guess.then_some(TextEncoding::UTF_8)) {
            let mut text = encoding.decode(&self.buffer);
            if ends_lines_with_cr(&text) {
                text = text.replace('\r', "\n").into();
            }
            let keep = sinks::Lossy(|number, line| {
                let start =
                    content.find(line.as_bytes()).ok().flatten().map_or(0, |found| found.start());
                let detail = Detail::Line(number, excerpt(line, start));
                hits.push(Hit { place: node.place().clone(), detail });
                Ok(!finds_files && hits.len() <= asked.max_results)
            });
            self.searcher.search_slice(content, text.as_bytes(), keep)?;
            if hits.len() > earlier_hits {
                break;
            }
        }
        Ok(())
    }
}

/// The line, or the part of a long one that has the match.
fn excerpt(line: &str, start: usize) -> String {
    let is_long = line.chars().nth(MAX_LINE_CHARS).is_some();
    let before =
        line.get(..start).filter(|_| is_long).and_then(|head| head.char_indices().nth_back(60));
    let (mark, rest) = before.map_or(("", line), |(from, _)| ("…", &line[from..]));
    format!("{mark}{}", visible(&shortened(rest.trim(), MAX_LINE_CHARS).replace('\t', " ")))
}
