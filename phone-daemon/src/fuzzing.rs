//! What `scripts/fuzz` feeds: each parser of our own, with a property that must hold for any input.
//! No shipped build has this module. The test replays every input kept in `fuzz/inputs`.

use std::collections::HashMap;
use std::io::{self, BufReader, Write};

use bytes::BytesMut;
use huahua_protocol::card::Card;
use tokio_util::codec::Decoder;
use url::Url;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::apps::{self, logs::Log};
use crate::backup::{BackupFile, Part, mcpbox};
use crate::bridge::frame::Codec;
use crate::browser::{address, network::disposition, page::storage};
use crate::files::{self, batch::template::Template, document::office};
use crate::gate::command;
use crate::memory::file::Graph;
use crate::notifications::codes;
use crate::screen::driver::commands::{editor, state};
use crate::screen::risk;
use crate::screen::routines::Routine;
use crate::screen::tree::Capture;
use crate::screen::view::{Refs, View};
use crate::shell::custom::{CustomTools, template};

/// A card that is read can be written and read again.
pub fn card(data: &[u8]) {
    if let Ok(card) = String::from_utf8_lossy(data).parse::<Card>() {
        assert_eq!(card.uri().parse().map(|again: Card| again.token), Ok(card.token));
    }
}

pub fn dump(data: &[u8]) {
    if let Ok(dump) = crate::screen::dump::parse(data) {
        observe(dump.into_capture());
    }
}

/// The bytes are taken as a stream of frames, and as the capture in one.
pub fn bridge_frame(data: &[u8]) {
    let (mut codec, mut buffer) = (Codec { trusted: true }, BytesMut::from(data));
    while let Ok(Some(frame)) = codec.decode(&mut buffer) {
        assert!(frame.json.len() + frame.blob.len() + buffer.len() + 8 <= data.len());
    }
    if let Ok(capture) = serde_json::from_slice(data) {
        observe(capture);
    }
}

pub fn command_line(data: &[u8]) {
    command::parts(&String::from_utf8_lossy(data));
}

/// The input is a template, a NUL, and a value. A value adds no part to the command.
pub fn template(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let (source, value) = text.split_once('\0').unwrap_or((&text, "; id"));
    let filled = |value: &str| template::render(source, &HashMap::from([("a", value.to_owned())]));
    let programs = |line: &str| {
        command::parts(line).iter().filter(|part| part.kind == command::PartKind::Program).count()
    };
    if let (Ok(line), true) =
        (filled(value), source.starts_with("echo ") && !source.contains("raw"))
    {
        // Elsewhere a value may rightly name a program, or be a script.
        if !source.contains(['\n', ';', '&', '|', '(', ')', '`']) {
            assert!(programs(&line) <= 1, "{line}");
        }
    }
}

pub fn backup(data: &[u8]) {
    for (part, text) in BackupFile::read(data).map(|archive| archive.parts).unwrap_or_default() {
        let value = text.parse().unwrap_or_default();
        match part {
            Part::Memory => drop(Graph::parse(&text)),
            Part::CustomTools => drop(CustomTools::default().import(&value, true)),
            Part::Stats => drop(mcpbox::read_totals(&text)),
            Part::Settings | Part::Secrets => {
                let values = value["values"].as_object().cloned().unwrap_or_default();
                mcpbox::import_policy(&mut Default::default(), &values, |path| Ok(path.into()));
            }
        }
    }
}

pub fn apk_manifest(data: &[u8]) {
    apps::manifest::parse(data);
}

/// What Android's commands print. Apps write part of it: their log lines and their windows' titles.
pub fn command_output(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    if let Some(crash) = Log::read(&text, &text, "com.example", Some(10_123)).crash {
        assert!(crash.brief("com.example").len() <= crash.lines().len());
    }
    state::other_windows(&text, "Window{1f u0 com.example/.Main}");
    editor::parse(&text);
}

/// A caption or a notification. No run of six ASCII digits that stands alone is left unmasked.
pub fn app_text(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let (label, surroundings) = text.split_once('\0').unwrap_or((&text, ""));
    risk::of_label(label, surroundings);
    risk::of_enter(label);
    let masked = codes::masked(&text);
    let mut words = masked.split(|c: char| !c.is_alphanumeric());
    assert!(!words.any(|word| word.len() == 6 && word.bytes().all(|byte| byte.is_ascii_digit())));
}

/// An address, a download's header, or cookies. No cookie is set for a site other than the one named.
pub fn web_text(data: &[u8]) {
    disposition::file_name(data);
    let text = String::from_utf8_lossy(data);
    if let Ok(url) = address::parse(&text) {
        assert!(matches!(url.scheme(), "http" | "https"));
        assert!(!address::without_secrets(&url).contains('?'));
    }
    Url::parse(&text).iter().for_each(|link| _ = risk::of_link(link));
    let site = Url::parse("https://shop.example.com/").expect("a valid URL");
    for cookie in storage::parse_cookies(&text).unwrap_or_default() {
        let order = storage::cookie_param(&site, &cookie).unwrap_or_default();
        assert!(
            order["domain"].as_str().is_none_or(|domain| ".shop.example.com".ends_with(domain))
        );
    }
}

/// The input is a routine as JSON, a NUL, and the value for each of its parameters.
pub fn routine(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let (json, value) = text.split_once('\0').unwrap_or((&text, "{a}"));
    let Ok(routine) = serde_json::from_str::<Routine>(json) else { return };
    if routine.validate().is_ok() {
        assert_eq!(routine.lines().len(), routine.steps.len());
        let names = routine.parameters.iter().map(|parameter| parameter.name.clone());
        let arguments: Vec<_> = names.map(|name| (name, value.to_owned())).collect();
        assert!(routine.steps_with(&arguments).iter().all(|all| all.len() == routine.steps.len()));
    }
}

pub fn batch_destination(data: &[u8]) {
    drop(Template::parse(&String::from_utf8_lossy(data)));
}

/// The bytes are taken as a zip, and as each XML part of a Word and a PowerPoint file.
pub fn document(data: &[u8]) {
    let mut file = tempfile::tempfile().expect("a temporary file");
    file.write_all(data).expect("room on the disk");
    drop(files::archive::Archive::open(file));

    let mut zip = ZipWriter::new(tempfile::tempfile().expect("a temporary file"));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for part in [
        "word/document.xml",
        "ppt/presentation.xml",
        "ppt/_rels/presentation.xml.rels",
        "ppt/slides/slide1.xml",
    ] {
        zip.start_file(part, stored).expect("room on the disk");
        zip.write_all(data).expect("room on the disk");
    }
    let file = BufReader::new(zip.finish().expect("room on the disk"));
    let mut package = ZipArchive::new(file).expect("the zip that was just written");
    drop(office::word(&mut package, &mut io::sink()));
    drop(office::slides(&mut package, &mut io::sink()));
}

/// Whatever an app shows, a row is one line.
fn observe(capture: Capture) {
    let mut view = View::of(capture);
    Refs::default().assign(&mut view, None);
    assert!(view.lines().iter().all(|line| !line.contains(['\n', '\r'])));
}

#[test]
fn every_kept_input_passes() {
    let targets = [
        ("card", card as fn(&[u8])),
        ("dump", dump),
        ("bridge_frame", bridge_frame),
        ("command_line", command_line),
        ("template", template),
        ("backup", backup),
        ("apk_manifest", apk_manifest),
        ("command_output", command_output),
        ("app_text", app_text),
        ("web_text", web_text),
        ("routine", routine),
        ("batch_destination", batch_destination),
        ("document", document),
    ];
    for (name, target) in targets {
        let folder = format!("{}/../fuzz/inputs/{name}", env!("CARGO_MANIFEST_DIR"));
        for input in std::fs::read_dir(folder).unwrap() {
            target(&std::fs::read(input.unwrap().path()).unwrap());
        }
    }
}
