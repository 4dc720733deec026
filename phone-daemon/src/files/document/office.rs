//! The text of docx, pptx and xlsx files. A table's row is one line, with tabs between its cells.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Write};

use anyhow::Context;
use calamine::{Data, Reader as _, Xlsx};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use zip::ZipArchive;

type Package = ZipArchive<BufReader<File>>;

pub(crate) fn word(package: &mut Package, out: &mut impl Write) -> anyhow::Result<()> {
    paragraphs(package, "word/document.xml", out)?;
    for (part, title) in [("word/footnotes.xml", "Footnotes"), ("word/endnotes.xml", "Endnotes")] {
        section(package, part, title, out)?;
    }
    Ok(())
}

/// The order of the slides is that of the presentation's list, not that of their parts' names.
pub(crate) fn slides(package: &mut Package, out: &mut impl Write) -> anyhow::Result<()> {
    let targets = relationships(package, "ppt/_rels/presentation.xml.rels")?;
    let mut ids = Vec::new();
    read_xml(package, "ppt/presentation.xml", |event| {
        if let Event::Start(tag) = event
            && tag.local_name().as_ref() == "sldId"
        {
            ids.extend(attribute(&tag, |name| name.ends_with(":id")));
        }
        Ok(())
    })?;
    for (index, id) in ids.iter().enumerate() {
        let part = targets.get(id).context("it is damaged: a slide is missing")?;
        writeln!(out, "[Slide {} of {}]", index + 1, ids.len())?;
        paragraphs(package, part, out)?;
        let (folder, name) = part.rsplit_once('/').unwrap_or_default();
        let related =
            relationships(package, &format!("{folder}/_rels/{name}.rels")).unwrap_or_default();
        if let Some(notes) = related.values().find(|part| part.contains("/notesSlides/")) {
            section(package, notes, "Notes", out)?;
        }
    }
    Ok(())
}

pub(super) fn sheets(file: File, out: &mut impl Write) -> anyhow::Result<()> {
    let mut workbook = Xlsx::new(BufReader::new(file)).context("it is damaged")?;
    for name in workbook.sheet_names() {
        let cells = workbook.worksheet_range(&name).with_context(|| format!("the sheet {name}"))?;
        let (row, column) = cells.start().unwrap_or_default();
        writeln!(
            out,
            "[Sheet {name}: {} rows, from row {} and column {}]",
            cells.height(),
            row + 1,
            column + 1
        )?;
        for row in cells.rows() {
            let texts: Vec<_> = row.iter().map(cell_text).collect();
            writeln!(out, "{}", texts.join("\t").trim_end_matches('\t'))?;
        }
    }
    Ok(())
}

fn cell_text(cell: &Data) -> String {
    let Data::DateTime(time) = cell else {
        return cell.to_string().replace(['\t', '\r', '\n'], " ");
    };
    if time.is_duration() || time.as_f64() < 1.0 {
        let seconds = (time.as_f64() * 86_400.0).round() as i64;
        return format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    let text = format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
    text.trim_end_matches(" 00:00:00").into()
}

/// A part under a title, if it is there and has any text.
fn section(
    package: &mut Package,
    part: &str,
    title: &str,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let mut text = Vec::new();
    if package.index_for_name(part).is_some() {
        paragraphs(package, part, &mut text)?;
    }
    if !text.is_empty() {
        writeln!(out, "[{title}]")?;
    }
    Ok(out.write_all(&text)?)
}

/// Word and PowerPoint name their elements alike: text is in `t`, within paragraphs `p`, which may
/// be in the cells `tc` of a row `tr`.
fn paragraphs(package: &mut Package, part: &str, out: &mut impl Write) -> anyhow::Result<()> {
    let (mut line, mut is_text, mut open_cells, mut ignored) =
        (String::new(), false, 0_usize, 0_usize);
    // A fallback repeats its sibling, `tabs` defines tab stops, and moved text is at its new place too.
    let is_ignored = |name: &str| matches!(name, "Fallback" | "tabs" | "tabLst" | "moveFrom");
    read_xml(package, part, |event| {
        match event {
            Event::Start(tag) if is_ignored(tag.local_name().as_ref()) => ignored += 1,
            Event::End(tag) if is_ignored(tag.local_name().as_ref()) => {
                ignored = ignored.saturating_sub(1)
            }
            _ if ignored > 0 => {}
            Event::Start(tag) => match tag.local_name().as_ref() {
                "t" => is_text = true,
                "tc" => open_cells += 1,
                "tab" | "br" | "cr" if open_cells > 0 => line.push(' '),
                "tab" => line.push('\t'),
                "br" | "cr" => line.push('\n'),
                _ => {}
            },
            Event::End(tag) => match tag.local_name().as_ref() {
                "t" => is_text = false,
                "tc" => {
                    open_cells = open_cells.saturating_sub(1);
                    line.truncate(line.trim_end_matches(' ').len());
                    line.push('\t');
                }
                "p" | "tr" if open_cells > 0 => line.push(' '),
                "p" | "tr" => {
                    if !line.trim().is_empty() {
                        writeln!(out, "{}", line.trim_end())?;
                    }
                    line.clear();
                }
                _ => {}
            },
            Event::Text(text) if is_text => line.push_str(&text),
            Event::CData(text) if is_text => line.push_str(&text),
            Event::GeneralRef(name) if is_text => {
                line.push_str(&quick_xml::escape::unescape(&format!("&{};", &*name))?);
            }
            _ => {}
        }
        Ok(())
    })
}

/// The parts that a `.rels` part names, by their ids.
fn relationships(package: &mut Package, part: &str) -> anyhow::Result<HashMap<String, String>> {
    let (base, mut targets) =
        (url::Url::parse(&format!("part:///{part}"))?.join("..")?, HashMap::new());
    read_xml(package, part, |event| {
        if let Event::Start(tag) = event
            && let Some(id) = attribute(&tag, |name| name == "Id")
            && let Some(target) = attribute(&tag, |name| name == "Target")
            && let Ok(resolved) = base.join(&target)
        {
            targets.insert(id, resolved.path().trim_start_matches('/').to_owned());
        }
        Ok(())
    })?;
    Ok(targets)
}

fn attribute(tag: &BytesStart, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
    let found = tag.attributes().flatten().find(|attribute| is_wanted(attribute.key.0))?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

/// An empty element comes as a start and an end.
fn read_xml(
    package: &mut Package,
    part: &str,
    mut take: impl FnMut(Event) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let content = package.by_name(part).with_context(|| format!("it is damaged: {part}"))?;
    let (mut reader, mut buffer) = (Reader::from_reader(BufReader::new(content)), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader
            .read_event_into(&mut buffer)
            .with_context(|| format!("it is damaged: {part}"))?
        {
            Event::Eof => return Ok(()),
            event => take(event)?,
        }
        buffer.clear();
    }
}
