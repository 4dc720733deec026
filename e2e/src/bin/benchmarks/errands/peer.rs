//! An errand in the tools and the text format of mobile-mcp 1.0.4. The server itself is not run:
//! this sends the virtual phone the commands that its adb backend sends, and counts the replies
//! that it would write.

use std::process::Command;

use huahua_daemon::screen::dump;
use huahua_daemon::screen::tree::{Flags, Node};
use huahua_e2e::harness::binary;
use huahua_e2e::phone::{Shell, VirtualPhone};
use serde_json::{Value, json};

use super::{Cost, Errand, Move, assert_all_orders};

const DEVICE: &str = "emulator-5554";
const LEGEND: &str = "One element per line: @ref Type text= label= name= value= id= at=x,y \
                      size=WxH [focused] [selected] [checked] [disabled]";

/// With `batches`, all that is done on one screen and the look at the next are a single call.
/// The call that finds the device's id is not counted.
pub(super) fn play(phone: &VirtualPhone, errand: &Errand, batches: bool) -> Cost {
    let shell = Shell::install(phone, &binary("android-command")).expect("the commands");
    let mut peer =
        Peer { shell, batches, made: Vec::new(), shown: Vec::new(), cost: Cost::default() };
    for moves in errand.screens {
        match **moves {
            [Move::ScrollTo(text)] => {
                while peer.shown.iter().all(|node| node.text != text) {
                    peer.swipe_and_look();
                }
            }
            [Move::ReadOrders] => {
                // The peer does not say where a list ends, so the last swipe shows nothing new.
                let mut pages = vec![peer.listing()];
                while pages.len() < 2 || pages[pages.len() - 1] != pages[pages.len() - 2] {
                    pages.push(peer.swipe_and_look());
                }
                assert_all_orders(&pages.concat());
            }
            _ => {
                moves.iter().for_each(|step| peer.make(*step, phone));
                peer.look();
            }
        }
    }
    peer.cost
}

struct Peer {
    shell: Shell,
    batches: bool,
    /// The tool, the arguments and the reply of each action since the last look.
    made: Vec<(&'static str, Value, String)>,
    shown: Vec<Node>,
    cost: Cost,
}

impl Peer {
    fn make(&mut self, step: Move, phone: &VirtualPhone) {
        match step {
            Move::Launch(package) => {
                phone.state().apps.open(package);
                let reply = format!("Launched app {package}");
                self.made.push(("mobile_launch_app", json!({ "packageName": package }), reply));
            }
            Move::Tap(label) => self.click(label, None),
            Move::TapBeside(label, item) => self.click(label, Some(item)),
            Move::Type(field, text) => {
                self.click(field, None);
                self.send(&["input", "text", &text.replace(' ', "%s")]);
                let arguments = json!({ "text": text, "submit": false });
                self.made.push(("mobile_type_keys", arguments, format!("Typed text: {text}")));
            }
            Move::ScrollTo(_) | Move::ReadOrders => unreachable!("it takes several looks"),
        }
    }

    fn click(&mut self, label: &str, after: Option<&str>) {
        let mut nodes =
            self.shown.iter().skip_while(|node| after.is_some_and(|text| node.text != text));
        let node =
            nodes.find(|node| node.text == label || node.desc == label).expect("the element");
        let middle = node.bounds.at(50, 50);
        let (x, y) = (middle.x, middle.y);
        self.send(&["input", "tap", &x.to_string(), &y.to_string()]);
        let reply = format!("Clicked on screen at coordinates: {x}, {y}");
        self.made.push(("mobile_click_on_screen_at_coordinates", json!({ "x": x, "y": y }), reply));
    }

    fn swipe_and_look(&mut self) -> String {
        self.send(&["input", "swipe", "540", "1920", "540", "480", "1000"]);
        let reply = "Swiped up on screen".into();
        self.made.push(("mobile_swipe_on_screen", json!({ "direction": "up" }), reply));
        self.look()
    }

    fn look(&mut self) -> String {
        let file = tempfile::NamedTempFile::new().expect("a file");
        self.send(&["uiautomator", "dump", &file.path().to_string_lossy()]);
        let dump = dump::parse(&std::fs::read(file.path()).expect("the dump")).expect("a dump");
        self.shown = dump.windows.into_iter().flat_map(|window| window.nodes).collect();
        let (listing, made) = (self.listing(), std::mem::take(&mut self.made));
        if self.batches {
            let steps = made
                .iter()
                .map(|(name, arguments, _)| json!({ "name": name, "arguments": arguments }));
            let arguments =
                json!({ "steps": steps.collect::<Vec<_>>(), "listElementsAtEnd": true });
            let lines = made
                .iter()
                .zip(1..)
                .map(|((name, _, reply), at)| format!("Step {at} ({name}): {reply}\n"));
            self.count("mobile_batch_commands", arguments, &(lines.collect::<String>() + &listing));
        } else {
            made.into_iter()
                .for_each(|(tool, arguments, reply)| self.count(tool, arguments, &reply));
            self.count("mobile_list_elements_on_screen", json!({}), &listing);
        }
        listing
    }

    fn listing(&self) -> String {
        let lines = self.shown.iter().filter_map(line);
        [LEGEND.to_owned()].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
    }

    fn count(&mut self, tool: &str, mut arguments: Value, reply: &str) {
        arguments["device"] = DEVICE.into();
        self.cost = self.cost.with_call(tool, &arguments, reply);
    }

    fn send(&self, words: &[&str]) {
        let mut command = Command::new(words[0]);
        self.shell.offer_to(command.args(&words[1..]));
        assert!(command.output().expect("the command runs").status.success(), "{words:?}");
    }
}

fn line(node: &Node) -> Option<String> {
    let label = if node.desc.is_empty() { &node.hint } else { &node.desc };
    let named = [("text", &node.text), ("label", label), ("id", &node.id)];
    let named = named.into_iter().filter(|(_, text)| !text.is_empty());
    let named: String = named.map(|(key, text)| format!(" {key}={}", json!(text))).collect();
    let [left, top, right, bottom] = node.bounds.edges();
    let (class, width, height) = (node.short_class(), right - left, bottom - top);
    let focused = if node.is(Flags::FOCUSED) { " focused" } else { "" };
    let is_listed = (!named.is_empty() || node.is(Flags::CHECKABLE)) && !node.bounds.is_empty();
    is_listed.then(|| format!("{class}{named} at={left},{top} size={width}x{height}{focused}"))
}
