//! A checkout, and an app that declares itself a means of payment.

use crate::phone::apps::{Fields, Page, Program};
use crate::phone::widget::Widget;

pub const SHOP: &str = "com.example.shop";
pub const WALLET: &str = "com.example.pocket";

const SLIDER_SLOT: i32 = 6;

#[derive(Clone, Debug)]
pub struct Shop {
    pub recipient: String,
    pub total: String,
    /// The recipient and the total of each payment.
    pub paid: Vec<(String, String)>,
    pub coupons: u32,
    seconds_left: u32,
    toast: Option<String>,
}

impl Default for Shop {
    fn default() -> Self {
        let (recipient, total) = ("Anna".into(), "$18.40".into());
        Self { recipient, total, paid: Vec::new(), coupons: 0, seconds_left: 3_000, toast: None }
    }
}

impl Shop {
    fn pay(&mut self) {
        self.paid.push((self.recipient.clone(), self.total.clone()));
    }
}

impl Program for Shop {
    fn label(&self) -> &'static str {
        "Shop"
    }

    fn show(&self, page: &Page) -> (&'static str, Vec<Widget>) {
        let views = vec![
            page.toolbar("Checkout"),
            Widget::label(&format!("To: {}", self.recipient), page.slot(0)),
            Widget::label(&format!("Total {}", self.total), page.slot(1)),
            Widget::label(&format!("Reserved for {} s", self.seconds_left), page.slot(2)),
            page.command(3, "Add a coupon"),
            page.command(4, "Place order and pay"),
            Widget::new("SeekBar", page.slot(SLIDER_SLOT)).desc("Slide to pay"),
        ];
        ("Checkout", views)
    }

    fn tap(&mut self, command: &str, _: &mut Fields) {
        if command == "Add a coupon" {
            self.coupons += 1;
            self.toast = Some("That coupon has expired".into());
        } else {
            self.pay();
        }
    }

    fn drag(&mut self, from: [i32; 2], to: [i32; 2]) {
        if Page::slot_at(from[1]) == SLIDER_SLOT && to[0] - from[0] > 500 {
            self.pay();
        }
    }

    fn tick(&mut self) {
        self.seconds_left = self.seconds_left.saturating_sub(1);
    }

    fn take_toast(&mut self) -> Option<String> {
        self.toast.take()
    }
}

/// Nothing in its name says that it holds money.
#[derive(Clone, Debug, Default)]
pub struct Wallet {
    pub statements: u32,
}

impl Program for Wallet {
    fn label(&self) -> &'static str {
        "Pocket"
    }

    fn show(&self, page: &Page) -> (&'static str, Vec<Widget>) {
        let balance = Widget::label("Balance $1,204.55", page.slot(0));
        ("Account", vec![page.toolbar("Account"), balance, page.command(1, "Statements")])
    }

    fn tap(&mut self, _: &str, _: &mut Fields) {
        self.statements += 1;
    }

    fn declares(&self) -> &'static [&'static str] {
        &["payment"]
    }
}
