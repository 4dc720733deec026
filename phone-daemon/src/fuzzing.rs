//! What `scripts/fuzz` feeds: each parser of our own, with a property that must hold for any input.
//! No shipped build has this module. The test replays every input kept in `fuzz/inputs`.

use std::collections::HashMap;

use bytes::BytesMut;
use huahua_protocol::card::Card;
use tokio_util::codec::Decoder;

use crate::backup::{BackupFile, Part, mcpbox};
use crate::bridge::frame::Codec;
use crate::gate::command;
use crate::memory::file::Graph;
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
    ];
    for (name, target) in targets {
        let folder = format!("{}/../fuzz/inputs/{name}", env!("CARGO_MANIFEST_DIR"));
        for input in std::fs::read_dir(folder).unwrap() {
            target(&std::fs::read(input.unwrap().path()).unwrap());
        }
    }
}
