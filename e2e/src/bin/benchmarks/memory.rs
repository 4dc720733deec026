//! The memory beside `@modelcontextprotocol/server-memory`, both from one stdio client.

use std::process::Command;

use huahua_e2e::harness::{Client, Computer, Daemon, Stdio};
use serde_json::json;

use crate::measure::{median_ms, npm_peer, row};

pub(crate) fn run() {
    let (small, large) = (measure(10_000), measure(100_000));
    for (index, work) in
        ["add an entity", "search for a rare word", "search for a Chinese word of two characters"]
            .iter()
            .enumerate()
    {
        for (size, figures, target) in [("10,000", &small, None), ("100,000", &large, Some(30.0))] {
            let (ours, theirs) = figures[index];
            let (ratio, wanted) =
                (theirs / ours, if target.is_some() { "30 times faster" } else { "faster" });
            let work = format!("Memory of {size}: {work}");
            let times = (format!("{ours:.2} ms"), format!("server-memory {theirs:.0} ms"));
            row(
                &work,
                &times.0,
                &times.1,
                wanted,
                &format!("{ratio:.0} times"),
                ratio >= target.unwrap_or(1.0),
            );
        }
    }
    let growth = large[0].0 / small[0].0;
    let peer = format!("server-memory {:.1} times", large[0].1 / small[0].1);
    row(
        "Memory: cost of an add, from 10,000 to 100,000",
        &format!("{growth:.2} times"),
        &peer,
        "flat (under 1.5)",
        &format!("{growth:.2}"),
        growth < 1.5,
    );
}

/// Our time and the peer's for an add, a search for a rare word, and one for a short word.
fn measure(size: u32) -> [(f64, f64); 3] {
    let (daemon, computer) = (Daemon::start(), Computer::default());
    let file = daemon.root().join("memory.jsonl");
    std::fs::write(&file, (0..size).map(lines).collect::<String>()).expect("a graph file");
    let ours = computer.pair(&daemon, &daemon.card(&["--packs", "memory,file.read"]));
    ours.call("memory_import", json!({ "path": file })).ok();
    let theirs =
        Stdio::start(Command::new(npm_peer("mcp-server-memory")).env("MEMORY_FILE_PATH", &file));

    let time = |work: &dyn Fn(&Stdio, u32)| {
        let [ours, theirs] = [(&ours, 101), (&theirs, 9)].map(|(server, rounds)| {
            let mut round = 0;
            median_ms(rounds, || {
                round += 1;
                work(server, round);
            })
        });
        (ours, theirs)
    };
    let search = |server: &Stdio, query: String| {
        assert!(
            server.call("search_nodes", json!({ "query": query })).ok().text().contains("Person")
        );
    };
    [
        time(&|server, round| {
            let entity = json!({ "name": format!("New {round}"), "entityType": "person", "observations": ["Likes tea"] });
            server.call("create_entities", json!({ "entities": [entity] })).ok();
        }),
        time(&|server, round| search(server, code_word(round * 37))),
        time(&|server, round| search(server, chinese_word(round * 37))),
    ]
}

/// One entity with three observations, and one relation.
pub(crate) fn lines(index: u32) -> String {
    let facts = [
        format!("Works on the project {} with a small team", code_word(index)),
        format!("最喜欢的地方是{}附近", chinese_word(index)),
        format!("Met in week {} and prefers short answers", index % 52),
    ];
    let name = |index| format!("Person {index}");
    let entity = json!({ "type": "entity", "name": name(index), "entityType": "person", "observations": facts });
    let relation = json!({ "type": "relation", "from": name(index), "to": name(index / 2), "relationType": "KNOWS" });
    format!("{entity}\n{relation}\n")
}

fn code_word(index: u32) -> String {
    let mixed = u64::from(index).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (0..8).map(|place| char::from(b'a' + (mixed >> (8 * place)) as u8 % 26)).collect()
}

fn chinese_word(index: u32) -> String {
    [index % 100, 100 + index / 100 % 100]
        .iter()
        .filter_map(|offset| char::from_u32(0x5000 + offset))
        .collect()
}
