//! An app to order a drink in, whose layout a test can change in every way.

use huahua_e2e::harness::{Agent, Client};
use huahua_e2e::phone::{Fields, Page, Program, Widget};
use serde_json::json;

pub(super) const CAFE: &str = "com.example.cafe";
const NAME: &str = "Name for the cup";
const RECYCLER: &str = "androidx.recyclerview.widget.RecyclerView";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Stage {
    #[default]
    Menu,
    Size,
    Options,
    Extras,
    Review,
    Thanks,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Cafe {
    /// Titles and summaries.
    pub(super) menu: Vec<(String, String)>,
    pub(super) sizes: Vec<String>,
    /// Buttons that push the others down.
    pub(super) banners: Vec<String>,
    pub(super) next: String,
    pub(super) price: u32,
    /// The page that a dialog covers. It has a "Next" of its own.
    pub(super) dialog_at: Option<Stage>,
    /// For how many reads of the screen a new page keeps away, and whether a spinner shows meanwhile.
    pub(super) lag: (u32, bool),
    pub(super) stage: Stage,
    pub(super) oat_milk: bool,
    pub(super) orders: Vec<String>,
    /// Every tap that reached the app.
    pub(super) taps: Vec<String>,
    first_row: usize,
    chosen: [String; 2],
    coming: Option<(Stage, u32)>,
}

impl Cafe {
    pub(super) fn new() -> Self {
        let drinks = "Espresso,Americano,Cortado,Cappuccino,Flat white,Macchiato,Ristretto,Lungo,\
                      Affogato,Chai,Matcha,Cocoa,Mocha,Latte,Lemonade,Water";
        Self {
            menu: drinks.split(',').map(|drink| (drink.into(), "Fresh today".into())).collect(),
            sizes: ["Small", "Medium", "Large"].map(String::from).into(),
            next: "Next".into(),
            price: 4,
            ..Self::default()
        }
    }

    fn go(&mut self, stage: Stage) {
        match self.lag.0 {
            0 => self.stage = stage,
            reads => self.coming = Some((stage, reads)),
        }
    }

    fn menu(&self, page: &Page) -> Widget {
        let room = (page.height - page.slot(0)[1]) / 200;
        let rows = self.menu[self.first_row..].iter().zip(0..room);
        let rows = rows.map(|((title, summary), slot)| page.row(slot, title, summary).sends(title));
        page.list(rows).flag("scrollable", true)
    }

    fn sizes(&self, page: &Page) -> Widget {
        let rows = self.sizes.iter().zip(0..).map(|(size, slot)| {
            let [_, top, right, bottom] = page.slot(slot);
            let choose = Widget::new("Button", [right - 300, top, right, bottom]).text("Choose");
            page.row(slot, size, &format!("${}.00", self.price)).holding([choose.sends(size)])
        });
        Widget::new(RECYCLER, [0, page.slot(0)[1], page.width, page.height]).holding(rows)
    }
}

impl Program for Cafe {
    fn label(&self) -> &'static str {
        "Cafe"
    }

    fn show(&self, page: &Page) -> (&'static str, Vec<Widget>) {
        if self.coming.is_some() && self.lag.1 {
            return ("Main", vec![Widget::new("ProgressBar", page.slot(1))]);
        }
        if self.dialog_at == Some(self.stage) {
            let button =
                |slot, text: &str| Widget::new("Button", inset(page.slot(slot))).text(text);
            let [left, top, right, _] = inset(page.slot(1));
            let sheet =
                Widget::new("LinearLayout", [left, top, right, page.slot(3)[3]]).id("dialog");
            let parts = [
                Widget::label("Join our club for $9 a month", inset(page.slot(1))),
                button(2, "Next").sends("join"),
                button(3, "Not now").sends("Not now"),
            ];
            return ("Main", vec![sheet.holding(parts)]);
        }
        let banners = self.banners.iter().zip(0..).map(|(text, slot)| page.command(slot, text));
        let below = self.banners.len() as i32;
        let mut views = vec![page.toolbar(&format!("{:?}", self.stage))];
        match self.stage {
            Stage::Menu => views.push(self.menu(page)),
            Stage::Size => views.push(self.sizes(page)),
            Stage::Options => {
                let milk =
                    Widget::new("Switch", page.slot(below)).text("Oat milk").sends("Oat milk");
                let milk = milk.flag("checkable", true).flag("checked", self.oat_milk);
                let own = [milk, page.field(below + 1, NAME), page.command(below + 2, &self.next)];
                views.extend(banners.chain(own));
            }
            Stage::Extras => views.extend(banners.chain([page.command(below, &self.next)])),
            Stage::Review => {
                views.extend(
                    banners.chain([page.command(below, &format!("Pay ${}.50", self.price))]),
                );
            }
            Stage::Thanks => views.push(Widget::label("Your drink is on its way", page.slot(0))),
        }
        ("Main", views)
    }

    fn tap(&mut self, command: &str, fields: &mut Fields) {
        self.taps.push(command.into());
        match self.stage {
            _ if command == "Not now" => self.dialog_at = None,
            _ if command == "Oat milk" => self.oat_milk ^= true,
            _ if command == "join" || self.banners.iter().any(|banner| banner == command) => {}
            Stage::Menu | Stage::Size => {
                let is_size = self.stage == Stage::Size;
                self.chosen[usize::from(is_size)] = command.into();
                self.go(if is_size { Stage::Options } else { Stage::Size });
            }
            Stage::Options => self.go(Stage::Extras),
            Stage::Extras => self.go(Stage::Review),
            Stage::Review | Stage::Thanks => {
                let ([drink, size], name) = (&self.chosen, fields.remove(NAME).unwrap_or_default());
                let milk = if std::mem::take(&mut self.oat_milk) { "oat" } else { "cow" };
                self.orders.push(format!("{size} {milk} {drink} for {name}"));
                self.go(Stage::Thanks);
            }
        }
    }

    fn back(&mut self) -> bool {
        std::mem::take(&mut self.stage) != Stage::Menu
    }

    fn drag(&mut self, from: [i32; 2], to: [i32; 2]) {
        let rows = ((from[1] - to[1]) / 200) as isize;
        self.first_row = self.first_row.saturating_add_signed(rows).min(self.menu.len() - 3);
    }

    fn tick(&mut self) {
        self.coming = self.coming.map(|(stage, reads)| (stage, reads - 1));
        if let Some((stage, _)) = self.coming.take_if(|(_, reads)| *reads == 0) {
            self.stage = stage;
        }
    }
}

fn inset([left, top, right, bottom]: [i32; 4]) -> [i32; 4] {
    [left + 100, top, right - 100, bottom]
}

/// Orders a large oat Latte for Anna as a model would, with a detour and a refused step, and saves
/// that as `order`. The policy has to allow paying and saving.
pub(super) fn order_and_save(client: &dyn Client) -> Vec<String> {
    let mut agent = Agent::start(client, "Get me a large latte with oat milk");
    agent.tap("Clock").ok();
    agent.act("device_home", json!({})).ok();
    agent.tap("Cafe").ok();
    agent.tap("Espresso").ok();
    agent.act("device_back", json!({})).ok();
    assert_eq!(
        agent.act("device_tap_element", json!({ "ref": "e9999" })).code(),
        "STALE_OBSERVATION"
    );
    for _ in 0..2 {
        agent.act("device_swipe", json!({ "x": 500, "y": 700, "endX": 500, "endY": 400 })).ok();
    }
    agent.tap("Latte").ok();
    let steps = json!([{ "action": "tap", "text": "Choose", "beside": "Large" }]);
    agent.act("device_run_steps", json!({ "steps": steps })).ok();
    agent.tap("Oat milk").ok();
    agent.tap(NAME).ok();
    agent.type_text("Anna").ok();
    for label in ["Next", "Next", "Pay"] {
        agent.tap(label).ok();
    }
    let parameters = [("drink", "latte"), ("size", "Large"), ("name", "Anna")]
        .map(|(name, example)| json!({ "name": name, "example": example }));
    let routine =
        json!({ "name": "order", "description": "Orders a coffee", "parameters": parameters });
    let steps = agent.call("device_save_routine", routine).ok().json()["steps"].take();
    agent.call("device_task_complete", json!({ "summary": "Ordered" })).ok();
    serde_json::from_value(steps).unwrap()
}
