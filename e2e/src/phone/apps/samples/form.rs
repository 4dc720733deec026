//! A form with a masked phone number, a checkbox and a slider.

use crate::phone::apps::{Fields, Page, Program};
use crate::phone::widget::Widget;

pub const FORM: &str = "com.example.form";

/// Between the slider's edge and its track.
const TRACK_MARGIN: i32 = 90;

#[derive(Clone, Debug, Default)]
pub struct Form {
    pub wants_news: bool,
    /// In percent.
    pub volume: i32,
    /// The name and the phone number of each saved profile.
    pub saved: Vec<(String, String)>,
}

impl Program for Form {
    fn label(&self) -> &'static str {
        "Profile"
    }

    fn show(&self, page: &Page) -> (&'static str, Vec<Widget>) {
        let mut phone = page.field(1, "Phone");
        if phone.text.len() == 10 && phone.text.bytes().all(|byte| byte.is_ascii_digit()) {
            phone.text =
                format!("({}) {}-{}", &phone.text[..3], &phone.text[3..6], &phone.text[6..]);
        }
        let news = Widget::new("CheckBox", page.slot(2)).text("Newsletter").sends("news");
        let volume = Widget::new("SeekBar", page.slot(3)).desc("Volume");
        let views = vec![
            page.toolbar("Profile"),
            page.field(0, "Name"),
            phone,
            news.flag("checkable", true).flag("checked", self.wants_news),
            volume.sliding(self.volume, TRACK_MARGIN),
            page.command(4, "Save"),
        ];
        ("Profile", views)
    }

    fn tap(&mut self, command: &str, fields: &mut Fields) {
        match command.parse() {
            Ok(percent) => self.volume = percent,
            Err(_) if command == "news" => self.wants_news ^= true,
            Err(_) => _ = self.enter(fields),
        }
    }

    fn enter(&mut self, fields: &mut Fields) -> bool {
        let [name, phone] = ["Name", "Phone"].map(|hint| fields.remove(hint).unwrap_or_default());
        self.saved.push((name, phone));
        true
    }
}
