//! Ten errands on the virtual phone, in HuAHua's tools and in mobile-mcp's.
//!
//! One script drives both. It acts only on what a reply has shown, so it needs a new look for each
//! screen. Tokens are those of a call's name, arguments and reply, without the tools' definitions.

mod peer;

use std::cell::Cell;

use huahua_e2e::harness::{Agent, Client, Driver, Reply, Rig, Stdio};
use huahua_e2e::phone::{
    Apps, CHAT, CLOCK, Chat, FORM, Form, NOTES, ORDERS, PERMISSIONS, PermissionDialog, SETTINGS,
    SHOP, Shop, VirtualPhone,
};
use serde_json::{Value, json};

use crate::measure::row;
use Move::{Launch, ReadOrders, ScrollTo, Tap, TapBeside, Type};

#[derive(Clone, Copy)]
enum Move {
    Launch(&'static str),
    Tap(&'static str),
    TapBeside(&'static str, &'static str),
    Type(&'static str, &'static str),
    ScrollTo(&'static str),
    ReadOrders,
}

struct Errand {
    command: &'static str,
    /// The moves that can be chosen from one screen stand together.
    screens: &'static [&'static [Move]],
    is_done: fn(&mut Apps) -> bool,
}

const ERRANDS: [Errand; 10] = [
    Errand {
        command: "Turn on airplane mode",
        screens: &[&[Launch(SETTINGS)], &[Tap("Network & internet")], &[Tap("Airplane mode")]],
        is_done: |apps| apps.airplane_mode,
    },
    Errand {
        command: "Fill in my profile and take the newsletter",
        screens: &[
            &[Launch(FORM)],
            &[Type("Name", "Anna Lee"), Type("Phone", "555010"), Tap("Newsletter"), Tap("Save")],
        ],
        is_done: |apps| apps.program::<Form>().saved == [("Anna Lee".into(), "555010".into())],
    },
    Errand {
        command: "Tell Anna that I am late",
        screens: &[&[Launch(CHAT)], &[Type("Message", "I am late"), Tap("Send")]],
        is_done: |apps| apps.program::<Chat>().sent == [("Anna".into(), "I am late".into())],
    },
    Errand {
        command: "Pay for my basket",
        screens: &[&[Launch(SHOP)], &[Tap("Place order and pay")]],
        is_done: |apps| apps.program::<Shop>().paid.len() == 1,
    },
    Errand {
        command: "Note that we need milk",
        screens: &[&[Launch(NOTES)], &[Type("Write a note", "Buy milk"), Tap("Save")]],
        is_done: |apps| apps.notes == ["Buy milk"],
    },
    Errand {
        command: "Grant the permission",
        screens: &[&[Launch(PERMISSIONS)], &[Tap("Salli")]],
        is_done: |apps| apps.program::<PermissionDialog>().is_granted == Some(true),
    },
    Errand {
        command: "Take a lap time",
        screens: &[&[Launch(CLOCK)], &[Tap("Lap")]],
        is_done: |apps| apps.laps == 1,
    },
    Errand {
        command: "Cancel order 40",
        screens: &[&[Launch(ORDERS)], &[ScrollTo("Order 40")], &[TapBeside("Cancel", "Order 40")]],
        is_done: |apps| apps.cancelled_orders == [40],
    },
    Errand {
        command: "Open order 137",
        screens: &[&[Launch(ORDERS)], &[ScrollTo("Order 137")], &[Tap("Order 137")]],
        is_done: |apps| apps.opened_orders == [137],
    },
    Errand {
        command: "List all my orders",
        screens: &[&[Launch(ORDERS)], &[ReadOrders]],
        is_done: |apps| apps.opened_orders.is_empty() && apps.cancelled_orders.is_empty(),
    },
];
/// The errands before this one need no scrolling.
const SHORT_ERRANDS: usize = 7;

#[derive(Clone, Copy, Default)]
struct Cost {
    calls: usize,
    tokens: usize,
}

impl Cost {
    fn with_call(self, tool: &str, arguments: &Value, reply: &str) -> Self {
        let text = format!("{tool} {arguments}\n{reply}");
        let tokens = tiktoken_rs::o200k_base_singleton().encode_ordinary(&text).len();
        Self { calls: self.calls + 1, tokens: self.tokens + tokens }
    }

    fn sum(costs: impl Iterator<Item = Self>) -> Self {
        costs.fold(Self::default(), |sum, cost| Self {
            calls: sum.calls + cost.calls,
            tokens: sum.tokens + cost.tokens,
        })
    }
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} calls, {} tokens", self.calls, self.tokens)
    }
}

/// What one errand cost.
struct Costs {
    /// With the task's start and its completion.
    first: Cost,
    /// After the task's start.
    repeat: Cost,
    /// Of `first`, what reading the whole list took.
    list: Cost,
    peer: Cost,
    peer_batched: Cost,
}

pub(crate) fn run() {
    let rig = Rig::start(Driver::Bridge);
    // A prompt costs the agent nothing, so nobody needs to play the owner.
    for switch in ["ui.pay", "ui.send", "ui.grant", "tools.manage"] {
        rig.daemon.owner(&["policy", "set", switch, "allow"]);
    }
    let host =
        rig.computer.pair(&rig.daemon, &rig.daemon.card(&["--packs", "device,device.extra"]));
    let mut costs = Vec::new();
    for errand in &ERRANDS {
        costs.push(measure(&rig.phone, &host, errand));
    }
    for (errand, Costs { first, peer, peer_batched, .. }) in ERRANDS.iter().zip(&costs) {
        let peer = format!("mobile-mcp: {peer}; batched: {peer_batched}");
        println!("| {} | {first} | {peer} | | |", errand.command);
    }
    let total = |of: fn(&Costs) -> Cost, count| Cost::sum(costs.iter().take(count).map(of));
    let compare = |work: &str, peer: fn(&Costs) -> Cost, count, has_target: bool| {
        let (ours, peer) = (total(|costs| costs.first, count), total(peer, count));
        let calls = ours.calls as f64 / peer.calls as f64;
        let tokens = ours.tokens as f64 / peer.tokens as f64;
        let (peer, figure) = (format!("mobile-mcp: {peer}"), format!("{calls:.2} and {tokens:.3}"));
        if has_target {
            let (target, met) =
                ("0.5 of its calls, 0.15 of its tokens", calls <= 0.5 && tokens <= 0.15);
            row(work, &ours.to_string(), &peer, target, &figure, met);
        } else {
            println!("| {work} | {ours} | {peer} | | {figure} |");
        }
    };
    compare("The ten errands, the first time", |costs| costs.peer, ERRANDS.len(), true);
    compare(
        "The same, beside the peer's batch tool",
        |costs| costs.peer_batched,
        ERRANDS.len(),
        false,
    );
    compare("The seven that need no scrolling", |costs| costs.peer, SHORT_ERRANDS, false);
    let (repeats, list) = (total(|costs| costs.repeat, 10), total(|costs| costs.list, 10));
    let most = costs.iter().map(|costs| costs.repeat.calls).max().unwrap_or_default();
    let work = "The ten again, as routines, after the task's start";
    row(work, &repeats.to_string(), "", "1 call each", &format!("{most} at most"), most == 1);
    let figure = list.calls.to_string();
    row(
        "Reading the 200 orders",
        &list.to_string(),
        "",
        "2 calls at most",
        &figure,
        list.calls <= 2,
    );
}

fn measure(phone: &VirtualPhone, host: &Stdio, errand: &Errand) -> Costs {
    let (client, name) = (Counted { host, cost: Cell::default() }, errand.command);
    let mut list = Cost::default();
    let first = on_a_new_phone(phone, errand, || {
        let mut agent = Agent::start(&client, errand.command);
        for moves in errand.screens {
            let before = client.cost.get();
            if let [ReadOrders] = moves {
                let page = agent.call("device_read_list", json!({})).ok();
                assert_all_orders(&page.text());
                let after = client.cost.get();
                list = Cost {
                    calls: after.calls - before.calls,
                    tokens: after.tokens - before.tokens,
                };
            } else {
                make(&mut agent, moves).ok();
            }
        }
        agent.call("device_task_complete", json!({ "summary": "Done" })).ok();
        client.cost.take()
    });
    host.call("device_save_routine", json!({ "name": name, "description": "" })).ok();
    let repeat = on_a_new_phone(phone, errand, || {
        let started = host.call("device_task_start", json!({ "original_user_command": name }));
        assert!(started.json()["routines"][0].to_string().contains(name), "{}", started.text());
        let reply = client.call("device_run_routine", json!({ "name": name })).ok();
        if list.calls > 0 {
            assert_all_orders(&reply.text());
        }
        host.call("device_task_complete", json!({ "summary": "Done" })).ok();
        client.cost.take()
    });
    let [peer, peer_batched] = [false, true]
        .map(|batches| on_a_new_phone(phone, errand, || peer::play(phone, errand, batches)));
    Costs { first, repeat, list, peer, peer_batched }
}

fn on_a_new_phone(phone: &VirtualPhone, errand: &Errand, play: impl FnOnce() -> Cost) -> Cost {
    let mut apps = Apps::default();
    apps.install(FORM, Form::default());
    apps.install(CHAT, Chat::default());
    apps.install(SHOP, Shop::default());
    apps.install(PERMISSIONS, PermissionDialog::default());
    phone.state().apps = apps;
    let cost = play();
    assert!((errand.is_done)(&mut phone.state().apps), "not done: {}", errand.command);
    cost
}

fn assert_all_orders(seen: &str) {
    assert!((1..=200).all(|number| seen.contains(&format!("\"Order {number}\""))), "{seen}");
}

fn make(agent: &mut Agent, moves: &[Move]) -> Reply {
    let step = |step: &Move| match *step {
        Tap(text) => json!({ "action": "tap", "text": text }),
        TapBeside(text, item) => json!({ "action": "tap", "text": text, "beside": item }),
        Type(field, value) => json!({ "action": "type", "text": field, "value": value }),
        Launch(_) | ScrollTo(_) | ReadOrders => unreachable!("it leads to another screen"),
    };
    match *moves {
        [Launch(package)] => agent.launch(package),
        [Tap(label)] => agent.tap(label),
        [ScrollTo(text)] => {
            let arguments = json!({ "text": text, "max_swipes": 50, "step_summary": "Find it" });
            agent.act("device_scroll_to", arguments)
        }
        _ => {
            let steps: Vec<_> = moves.iter().map(step).collect();
            agent.act("device_run_steps", json!({ "steps": steps, "step_summary": "Do the steps" }))
        }
    }
}

struct Counted<'a> {
    host: &'a Stdio,
    cost: Cell<Cost>,
}

impl Client for Counted<'_> {
    fn request(&self, method: &str, params: Value) -> Value {
        let response = self.host.request(method, params.clone());
        let (tool, reply) =
            (params["name"].as_str().unwrap_or(method), Reply(response["result"].clone()));
        self.cost.set(self.cost.get().with_call(tool, &params["arguments"], &reply.text()));
        response
    }
}
