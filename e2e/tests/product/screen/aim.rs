//! No wrong tap: a tap that is sent reaches the control that was named.

use std::cell::Cell;
use std::collections::HashMap;

use huahua_daemon::screen::dump;
use huahua_daemon::screen::view::View;
use huahua_e2e::harness::{Agent, Client, Driver, Rig, Stdio};
use huahua_e2e::phone::{Bounds, FORM, Fields, Form, ORDERS, Page, Program, Widget};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::json;

use super::dumps::{WHOLE, inspect, line, node, rows, screen};
use super::{in_app, pair_for_all, replaying};

macro_rules! fault {
    ($name:literal) => {
        include_str!(concat!("faults/", $name, ".xml"))
            .replace("<node ", r#"<node enabled="true" "#)
    };
}

fn showing(dump: String) -> (Rig, Stdio) {
    let rig = replaying(&[dump]);
    let host = pair_for_all(&rig);
    (rig, host)
}

/// The numbers in each input that has reached the phone.
fn pixels(rig: &Rig) -> Vec<Vec<i32>> {
    let numbers = |input: &String| {
        input.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect()
    };
    rig.phone.state().inputs.iter().map(numbers).collect()
}

#[test]
fn a_control_that_is_drawn_over_the_target_is_not_tapped() {
    let (rig, host) = showing(fault!("covered"));
    assert_eq!(host.call("ui_tap", json!({ "text": "Details" })).ok().json()["hit"], "Details");
    assert!(pixels(&rig)[0][1] < 2060);

    for (dump, text) in [(fault!("covered-in-list"), "Add Soup"), (fault!("cart"), "Lemon cake")] {
        let (rig, host) = showing(dump);
        let refusal = host.call("ui_tap", json!({ "text": text }));
        assert_eq!(refusal.code(), "ACTION_FAILED", "{}", refusal.text());
        assert!(refusal.text().to_lowercase().contains("scroll") && pixels(&rig).is_empty());
    }
}

#[test]
fn rows_keep_what_the_user_sees_in_the_order_that_it_is_read() {
    assert!(inspect(fault!("cart")).contains("Total 9.80"));
    let sparse = inspect(fault!("sparse-clickable"));
    assert!(["First mail", "Second mail", "Debug tools"].iter().all(|text| sparse.contains(text)));
    assert!(inspect(fault!("tabs")).contains("\n\"Shipped\" selected\n"));
    let bill = inspect(fault!("bill"));
    let labels: Vec<_> = bill.lines().skip(1).filter_map(|row| row.split('"').nth(1)).collect();
    assert_eq!(labels, ["Subtotal", "12.00", "Delivery", "3.00", "To pay", "15.00"]);

    let photos = [0, 1].map(|index| node("View", "Button", "clickable", line(index), &[]));
    assert_eq!(
        rows(&photos),
        [r#"e1 button "Button" at 500,25"#, r#"e2 button "Button" at 500,75"#]
    );
}

#[test]
fn the_status_bar_and_the_keyboard_are_left_out_of_a_dump_with_several_roots() {
    let root = |package, bounds, text| {
        let inner = node("View", text, "clickable", bounds, &[]);
        node("FrameLayout", "", "", bounds, &[inner]).replace("com.example.app", package)
    };
    let roots = [
        root("com.android.systemui", [0, 0, 1000, 80], "9:41"),
        root("com.google.android.inputmethod.latin", [0, 1400, 1000, 2000], "q"),
        node("FrameLayout", "", "", WHOLE, &[node("TextView", "Inbox", "", line(2), &[])]),
    ];
    let text = inspect(format!("<hierarchy>{}</hierarchy>", roots.concat()));
    assert!(text.contains(r#""keyboard":true"#), "{text}");
    assert_eq!(text.lines().skip(1).collect::<Vec<_>>(), [r#""Inbox""#]);
}

#[test]
fn a_label_matches_as_it_is_typed() {
    let (rig, host) = showing(fault!("typography"));
    for text in ["Don't allow", "7:30 AM", "Get started", "Home and garden"] {
        host.call("ui_tap", json!({ "text": text })).ok();
    }
    assert_eq!(pixels(&rig).iter().map(|tap| tap[1]).collect::<Vec<_>>(), [970, 1170, 1370, 1570]);
    let gone = json!({ "text": "Get started", "disappear": true, "timeoutMs": 500 });
    assert_eq!(host.call("ui_wait", gone).code(), "TIMEOUT");
}

#[test]
fn a_selector_that_acts_needs_a_whole_label_and_can_name_its_list_item() {
    let rig = Rig::start(Driver::Bridge);
    let host = pair_for_all(&rig);
    let mut agent = in_app(&host, ORDERS);
    agent.act("device_scroll_to", json!({ "text": "Order 200", "max_swipes": 50 })).ok();
    for partial in [false, true] {
        let arguments = json!({ "text": "Order 20", "partial": partial });
        assert_eq!(host.call("ui_tap", arguments).code(), "NO_MATCH");
    }
    let offered = host.call("ui_tap", json!({ "text": "der 199" }));
    assert!(
        offered.code() == "NO_MATCH" && offered.json()["detail"].to_string().contains("Order 199")
    );
    let taken = host.call("ui_tap", json!({ "text": "der 199", "partial": true })).ok();
    assert_eq!(taken.json()["hit"], "Order 199");
    rig.daemon.owner(&["policy", "set", "ui.erase", "allow"]);
    host.call("ui_tap", json!({ "text": "Cancel", "beside": "Order 198" })).ok();
    let apps = rig.phone.state().apps.clone();
    assert_eq!((apps.opened_orders, apps.cancelled_orders), (vec![199], vec![198]));
}

#[test]
fn a_sideways_scroll_goes_to_the_list_that_runs_sideways() {
    let (rig, host) = showing(fault!("carousel"));
    let scroll = json!({ "text": "Frozen", "direction": "right" });
    assert_eq!(Agent::start(&host, "Go").act("device_scroll_to", scroll).code(), "NO_MATCH");
    let swipe = &pixels(&rig)[0];
    assert!((200..360).contains(&swipe[1]) && swipe[0] > swipe[2], "{swipe:?}");
}

#[test]
fn a_number_under_a_mask_counts_as_typed() {
    let rig = Rig::start(Driver::Bridge);
    let host = rig.pair();
    rig.phone.state().apps.start(FORM, Form::default());
    let mut agent = Agent::start(&host, "Go");
    let typing = json!({ "ref": agent.find("Phone"), "text": "2025550143", "submit": true });
    agent.act("device_input_text", typing).ok();
    assert_eq!(rig.phone.state().apps.program::<Form>().saved[0].1, "2025550143");
}

/// A view with its children in drawing order. One that has a name is clickable.
#[derive(Clone, Debug)]
struct Pane {
    name: Option<String>,
    bounds: Bounds,
    children: Vec<Pane>,
}

/// Whether a view is clickable, its edges in percent of its parent, and its children.
#[derive(Clone, Debug)]
struct Shape(bool, [i32; 4], Vec<Shape>);

fn layouts() -> impl Strategy<Value = Pane> {
    let edges = || {
        (0..70, 0..70, 15..70, 15..70)
            .prop_map(|(x, y, width, height)| [x, y, 100.min(x + width), 100.min(y + height)])
    };
    let leaf = edges().prop_map(|edges| Shape(true, edges, Vec::new()));
    let shape = leaf.prop_recursive(2, 12, 3, move |inner| {
        (any::<bool>(), edges(), prop::collection::vec(inner, 1..4))
            .prop_map(|(is_clickable, edges, children)| Shape(is_clickable, edges, children))
    });
    let root = prop::collection::vec(shape, 2..7)
        .prop_map(|shapes| Shape(false, [0, 0, 100, 100], shapes));
    root.prop_map(|root| Pane::of(&root, [0, 100, 1000, 2000], &mut 0))
}

impl Pane {
    fn of(Shape(is_clickable, edges, children): &Shape, parent: Bounds, count: &mut u32) -> Self {
        let bounds = [0, 1, 2, 3].map(|edge| {
            let (start, end) = (parent[edge % 2], parent[edge % 2 + 2]);
            start + (end - start) * edges[edge] / 100
        });
        *count += 1;
        let name = is_clickable.then(|| format!("Item {count}"));
        let children = children.iter().map(|child| Self::of(child, bounds, count)).collect();
        Self { name, bounds, children }
    }

    /// `ViewGroup.dispatchTouchEvent`.
    fn receiver(&self, x: i32, y: i32) -> Option<&str> {
        let [left, top, right, bottom] = self.bounds;
        if !(left..right).contains(&x) || !(top..bottom).contains(&y) {
            return None;
        }
        self.children.iter().rev().find_map(|child| child.receiver(x, y)).or(self.name.as_deref())
    }

    /// With a drawing order, the children are listed by position.
    fn xml(&self, order: Option<usize>) -> String {
        let mut children: Vec<_> = self.children.iter().zip(1..).collect();
        if order.is_some() {
            children.sort_by_key(|(child, _)| (child.bounds[1], child.bounds[0]));
        }
        let children: Vec<_> =
            children.iter().map(|(child, place)| child.xml(order.and(Some(*place)))).collect();
        let order = order.map(|order| format!(r#"drawing-order="{order}""#)).unwrap_or_default();
        match &self.name {
            Some(name) => node("View", name, &format!("clickable {order}"), self.bounds, &children),
            None => node("View", "", &order, self.bounds, &children),
        }
    }

    fn widget(&self) -> Widget {
        let widget =
            Widget::new("View", self.bounds).holding(self.children.iter().map(Self::widget));
        let widget = widget.listing_by_position();
        self.name.iter().fold(widget, |widget, name| widget.text(name).sends(name))
    }
}

fn runner(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

#[test]
fn in_any_layout_the_point_for_a_row_is_dispatched_to_that_row() {
    let (aimed, refused) = (Cell::new(0), Cell::new(0));
    let check = |(layout, has_order): (Pane, bool)| {
        let xml = screen(&[layout.xml(has_order.then_some(1))]);
        let view = View::of(dump::parse(xml.as_bytes()).unwrap().into_capture());
        for row in &view.rows {
            match view.tap_point(row) {
                Ok(point) => {
                    let receiver = layout.receiver(point.x, point.y).unwrap();
                    prop_assert!(
                        row.label.split(" · ").any(|name| name == receiver),
                        "{row:?} {point:?}"
                    );
                    aimed.set(aimed.get() + 1);
                }
                Err(_) => refused.set(refused.get() + 1),
            }
        }
        Ok(())
    };
    runner(1_000).run(&(layouts(), any::<bool>()), check).unwrap();
    let (aimed, refused) = (aimed.get(), refused.get());
    assert!(refused > 100 && aimed > refused * 2, "{aimed} aimed, {refused} refused");
}

#[derive(Clone, Debug)]
struct Board {
    layout: Pane,
    tapped: Vec<String>,
}

impl Program for Board {
    fn label(&self) -> &'static str {
        "Board"
    }

    fn show(&self, _: &Page) -> (&'static str, Vec<Widget>) {
        ("Board", vec![self.layout.widget()])
    }

    fn tap(&mut self, command: &str, _: &mut Fields) {
        self.tapped.push(command.into());
    }
}

#[test]
fn in_any_layout_a_tap_on_the_phone_reaches_the_named_control_or_none() {
    let rig = Rig::start(Driver::Bridge);
    let host = rig.pair();
    let sent = Cell::new(0);
    let check = |layout: Pane| {
        rig.phone.state().apps.start("com.example.board", Board { layout, tapped: Vec::new() });
        let mut agent = Agent::new(&host);
        let rows = agent.observe().ok().rows().to_owned();
        let controls =
            rows.lines().filter_map(|row| Some((row.split_once(' ')?.0, row.split('"').nth(1)?)));
        for (reference, label) in controls.collect::<HashMap<_, _>>() {
            let reply = agent.act("device_tap_element", json!({ "ref": reference }));
            let tapped = std::mem::take(&mut rig.phone.state().apps.program::<Board>().tapped);
            if reply.code().is_empty() {
                prop_assert!(tapped.len() == 1 && label.split(" · ").any(|name| name == tapped[0]));
                sent.set(sent.get() + 1);
            } else {
                prop_assert!(
                    tapped.is_empty() && reply.code() == "ACTION_FAILED",
                    "{}",
                    reply.text()
                );
            }
        }
        Ok(())
    };
    runner(25).run(&layouts(), check).unwrap();
    assert!(sent.get() > 75);
}
