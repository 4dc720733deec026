//! Dumps that were recorded on real phones.

use huahua_daemon::screen::dump;
use huahua_daemon::screen::view::View;
use huahua_e2e::harness::{Agent, Driver, Rig, recorded_screens};
use huahua_e2e::phone::Replay;
use quick_xml::events::Event;
use quick_xml::{Reader, XmlVersion};

use super::dumps::inspect_files;

huahua_e2e::on_both_drivers!(the_airplane_sequence_can_be_played);

/// Screens whose screenshots show a list over the page, with all that lies under it.
const COVERED: [(&str, [i32; 4]); 3] = [
    ("appagent-chrome-03.xml", [0, 220, 1080, 1398]),
    ("appagent-chrome-04.xml", [0, 220, 1080, 1398]),
    ("appagent-chrome-05.xml", [0, 220, 1080, 1398]),
];

#[test]
fn every_visible_label_and_control_of_every_dump_is_kept() {
    let Some(folder) = recorded_screens() else { return };
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let dumps: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|it| it == "xml")).collect();
    assert!(!dumps.is_empty());
    let mut missing = Vec::new();
    for dump in dumps {
        let observation: serde_json::Value =
            inspect_files(&["--observations", "json"], &[&dump]).parse().unwrap();
        let rows = observation["semantic_snapshot"]["lines"].as_array().unwrap();
        let texts =
            rows.iter().flat_map(|row| ["label", "value", "shows"].map(|key| row[key].as_str()));
        let shown = texts.flatten().collect::<Vec<_>>().join("\n");
        let cover = COVERED.iter().find(|(name, _)| dump.ends_with(name)).map(|(_, area)| *area);
        let mut nodes = visible_nodes(&std::fs::read_to_string(&dump).unwrap());
        nodes.retain(|node| !cover.is_some_and(|area| holds(area, node.bounds)));
        let lost = nodes.iter().flat_map(|node| &node.labels).filter(|it| !shown.contains(*it));
        missing.extend(lost.map(|label| format!("{dump:?}: {label:?}")));

        // Controls in one place count once, and so does a row with the toggle in it.
        let mut places: Vec<_> =
            nodes.iter().filter(|it| it.is_control).map(|it| it.bounds).collect();
        places.sort();
        places.dedup();
        let in_a_row = |it: &&Node| {
            it.toggles && places.iter().any(|&row| row != it.bounds && holds(row, it.bounds))
        };
        let least = places.len() - nodes.iter().filter(in_a_row).count();
        let controls =
            rows.iter().filter(|row| row["role"] != "text" && row["role"] != "list").count();
        if controls < least {
            missing.push(format!("{dump:?}: {controls} of {least} controls"));
        }
    }
    assert!(missing.is_empty(), "{missing:#?}");
}

#[test]
fn nearly_every_control_of_every_dump_can_be_aimed_at() {
    let Some(folder) = recorded_screens() else { return };
    let (mut controls, mut refused) = (0, Vec::new());
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(dump) = dump::parse(&std::fs::read(&path).unwrap()) else { continue };
        let view = View::of(dump.into_capture());
        for row in view.rows.iter().filter(|row| row.role.takes_taps() && !row.label.is_empty()) {
            controls += 1;
            refused.extend(
                view.tap_point(row).err().map(|why| format!("{path:?} {:?} {why:?}", row.label)),
            );
        }
    }
    assert!(controls > 300 && refused.len() * 100 <= controls, "of {controls}: {refused:#?}");
}

#[test]
fn the_page_under_chromes_suggestions_is_left_out() {
    let Some(folder) = recorded_screens() else { return };
    let text = inspect_files(&[], &[&folder.join(COVERED[1].0)]);
    assert!(text.contains(r#"button "weather tomorrow""#) && !text.contains("Facebook"), "{text}");
}

struct Node {
    labels: Vec<String>,
    bounds: [i32; 4],
    is_control: bool,
    toggles: bool,
}

/// A reading of the XML that shares nothing with the daemon's.
fn visible_nodes(xml: &str) -> Vec<Node> {
    let (mut reader, mut nodes) = (Reader::from_str(xml), Vec::new());
    loop {
        let tag = match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return nodes,
            _ => continue,
        };
        let get = |name: &str| {
            let attribute = tag.try_get_attribute(name).unwrap();
            attribute
                .map(|it| it.normalized_value(XmlVersion::Implicit1_0).unwrap().into_owned())
                .unwrap_or_default()
        };
        let is = |name| get(name) == "true";
        let edges: Vec<i32> =
            get("bounds").split(['[', ',', ']']).filter_map(|it| it.parse().ok()).collect();
        let bounds: [i32; 4] = edges.try_into().unwrap_or_default();
        let text = if is("password") { String::new() } else { get("text") };
        let is_blank =
            |c: char| c.is_whitespace() || matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..);
        let labels = [text, get("content-desc")].map(|it| it.trim_matches(is_blank).to_owned());
        let is_control = (is("clickable") || is("long-clickable")) && !is("scrollable");
        let is_status_bar = get("package") == "com.android.systemui";
        if !is_status_bar && bounds[0] < bounds[2] && bounds[1] < bounds[3] {
            nodes.push(Node {
                labels: labels.into(),
                bounds,
                is_control,
                toggles: is_control && is("checkable"),
            });
        }
    }
}

fn holds(outer: [i32; 4], inner: [i32; 4]) -> bool {
    outer[0] <= inner[0] && outer[1] <= inner[1] && outer[2] >= inner[2] && outer[3] >= inner[3]
}

fn the_airplane_sequence_can_be_played(driver: Driver) {
    let Some(folder) = recorded_screens() else { return };
    let rig = Rig::start(driver);
    rig.phone.state().replay = Some(Replay::load(&folder, "appagent-airplane").unwrap());
    let host = rig.pair();
    let mut agent = Agent::start(&host, "Turn on airplane mode");
    agent.tap("Settings").ok();
    assert!(agent.tap("Network & internet").ok().rows().contains(r#"switch "Airplane mode" off"#));
    assert!(agent.tap("Airplane mode").ok().rows().contains(r#"switch "Airplane mode" on"#));
    assert_eq!(rig.phone.state().inputs[2], "tap 540 1284", "the middle of the recorded row");
}
