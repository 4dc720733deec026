//! Whatever two screens are like, the diff of one to the other is right and is the shorter.

use huahua_daemon::screen::dump;
use huahua_daemon::screen::observation::{Observation, Part};
use huahua_daemon::screen::view::{Refs, View};
use huahua_e2e::harness::Reply;
use huahua_protocol::observation::Format;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::dumps::{line, node, screen};

/// A kind of row, and which of a few labels it has.
type Item = (u8, u8);

fn view(items: &[Item]) -> View {
    let nodes = items.iter().zip(0..).map(|(&(kind, name), index)| {
        let (text, bounds) = (format!("A label with the number {name}"), line(index));
        let label = || node("TextView", &text, "", bounds, &[]);
        match kind {
            0 | 1 => label(),
            2 => node("Button", &text, "clickable", bounds, &[]),
            3 => node("Switch", &text, "checkable", bounds, &[]),
            4 => node("Switch", &text, "checkable checked", bounds, &[]),
            5 => node("ImageView", "", "clickable", bounds, &[]),
            _ => node("ListView", "", "scrollable", bounds, &[label()]),
        }
    });
    View::of(dump::parse(screen(&nodes.collect::<Vec<_>>()).as_bytes()).unwrap().into_capture())
}

#[test]
fn a_diff_applied_to_the_rows_before_gives_the_rows_after() {
    let item = || (0..7_u8, 0..8_u8);
    let edits = prop::collection::vec((0..4_u8, any::<prop::sample::Index>(), item()), 0..6);
    let diffs = std::cell::Cell::new(0);
    let check = |(old, edits): (Vec<Item>, Vec<(u8, prop::sample::Index, Item)>)| {
        let mut new = old.clone();
        for (edit, at, item) in edits {
            let at = at.index(new.len());
            match edit {
                0 => new.insert(at, item),
                1 => drop(new.remove(at)),
                2 => new[at].0 = item.0,
                _ => new.swap(at, 0),
            }
        }
        let (mut refs, mut before, mut after) = (Refs::default(), view(&old), view(&new));
        refs.assign(&mut before, None);
        refs.assign(&mut after, Some(&before));
        let [was, is] = [&before, &after].map(|view| view.lines().join("\n"));
        let [before, after] = [before, after].map(|view| Observation::new("o1".into(), view));
        let mut header = json!({});
        let rows = after.write(&mut header, Format::Text, Part::Since(&before)).unwrap();
        diffs.set(diffs.get() + usize::from(header["diff_from"].is_string()));
        prop_assert!(rows.len() <= is.len());
        let reply = Reply(json!({ "content": [{ "text": header.to_string() }, { "text": rows }] }));
        prop_assert_eq!(reply.rows_after(&was), is);
        Ok(())
    };
    TestRunner::deterministic().run(&(prop::collection::vec(item(), 6..20), edits), check).unwrap();
    assert!(diffs.get() > 100, "most cases were diffs");
}

#[test]
fn a_json_diff_applied_to_the_previous_snapshot_gives_the_new_one() {
    let old: Vec<Item> = (0..30).map(|name| (2 + name % 3, name)).collect();
    let mut new = old.clone();
    new[4].0 = 4;
    new.remove(9);
    new.splice(0..0, [(2, 40), (0, 41)]);
    let (mut refs, mut before, mut after) = (Refs::default(), view(&old), view(&new));
    refs.assign(&mut before, None);
    refs.assign(&mut after, Some(&before));
    let [before, after] = [before, after].map(|view| Observation::new("o1".into(), view));
    let written = |observation: &Observation, part, key: &str| {
        let mut header = json!({});
        observation.write(&mut header, Format::Json, part);
        header[key].take()
    };
    let [was, is] = [&before, &after].map(|seen| written(seen, Part::Page(1), "semantic_snapshot"));
    let diff = written(&after, Part::Since(&before), "semantic_diff");
    let list = |value: &Value| value.as_array().unwrap().clone();
    let index = |value: &Value| value.as_u64().map(|index| index as usize);

    let mut rows: Vec<_> = list(&was["lines"]).into_iter().map(Some).collect();
    for row in list(&diff["removed"]) {
        rows[index(&row["source_index"]).unwrap()] = None;
    }
    for mut row in list(&diff["changed"]) {
        let moved = row.as_object_mut().unwrap().shift_remove("previous_source_index");
        let former = index(&moved.unwrap_or(row["source_index"].clone())).unwrap();
        rows[former] = Some(row);
    }
    let rows: Vec<_> = rows.into_iter().flatten().chain(list(&diff["added"])).collect();
    let placed = list(&diff["current_refs"]).into_iter().map(|place| {
        let mut row = rows.iter().find(|row| row["ref"] == place["ref"]).unwrap().clone();
        row["source_index"] = place["source_index"].clone();
        row
    });
    assert_eq!((rows.len(), placed.collect()), (new.len(), list(&is["lines"])));
    assert!(["added", "removed", "changed"].iter().all(|key| !list(&diff[key]).is_empty()));
}

#[test]
fn a_damaged_dump_is_refused_or_read_but_never_panics() {
    let xml = screen(&[node(
        "ListView",
        "",
        "scrollable",
        line(0),
        &[node("Switch", "é", "checkable", line(0), &[])],
    )]);
    let damage = prop::collection::vec(
        (0..xml.len(), prop::sample::select(&b"<>/\"&[],-9 \0\xff"[..])),
        1..4,
    );
    let check = |damage: Vec<(usize, u8)>| {
        let mut bytes = xml.clone().into_bytes();
        damage.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        if let Ok(dump) = dump::parse(&bytes) {
            prop_assert!(View::of(dump.into_capture()).lines().len() <= 3);
        }
        Ok(())
    };
    TestRunner::deterministic().run(&damage, check).unwrap();
}
