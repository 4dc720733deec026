//! A list that scrolls by pixels, so that its edges cut rows, under a heading that stays.

use crate::phone::apps::{Fields, Page, Program};
use crate::phone::widget::Widget;

pub const FEED: &str = "com.example.feed";

const TOP: i32 = 280;
const BOTTOM: i32 = 2_200;
/// A list moves a little less than the finger does.
const TOUCH_SLOP: i32 = 21;

#[derive(Clone, Debug, Default)]
pub struct Feed {
    /// Each row's title, subtitle and height.
    pub rows: Vec<(String, String, i32)>,
    pub heading: Option<String>,
    /// How far it is scrolled, in pixels.
    pub offset: i32,
    /// How far it goes on after the finger has lifted.
    pub coasting: i32,
    /// It does not say where it goes on, as in a dump.
    pub hides_its_ends: bool,
}

impl Feed {
    fn last_offset(&self) -> i32 {
        (self.rows.iter().map(|(.., height)| height).sum::<i32>() - (BOTTOM - TOP)).max(0)
    }
}

impl Program for Feed {
    fn label(&self) -> &'static str {
        "Feed"
    }

    fn show(&self, page: &Page) -> (&'static str, Vec<Widget>) {
        // Android clips a view's bounds to its parent's, and leaves out one that is wholly outside.
        let clipped = |left, top: i32, bottom: i32| {
            (top < BOTTOM && bottom > TOP)
                .then(|| [left, top.max(TOP), page.width, bottom.min(BOTTOM)])
        };
        let heading = self.heading.iter().map(|text| Widget::label(text, [10, TOP, 300, TOP + 40]));
        let (mut items, mut top): (Vec<_>, _) = (heading.collect(), TOP - self.offset);
        for (title, subtitle, height) in &self.rows {
            let (middle, bottom) = (top + height / 2, top + height);
            let texts = [(title, top, middle), (subtitle, middle, bottom)].into_iter();
            let texts = texts.filter_map(|(text, top, bottom)| {
                Some(Widget::label(text, clipped(40, top, bottom)?))
            });
            let item = clipped(0, top, bottom).map(|bounds| Widget::new("LinearLayout", bounds));
            items.extend(item.map(|item| item.sends(title).holding(texts)));
            top = bottom;
        }
        let list =
            Widget::new("androidx.recyclerview.widget.RecyclerView", [0, TOP, page.width, BOTTOM])
                .flag("scrollable", true)
                .flag("more-before", !self.hides_its_ends && self.offset > 0)
                .flag("more-after", !self.hides_its_ends && self.offset < self.last_offset());
        ("Feed", vec![page.toolbar("Feed"), list.holding(items)])
    }

    fn tap(&mut self, _: &str, _: &mut Fields) {}

    fn drag(&mut self, from: [i32; 2], to: [i32; 2]) {
        let moved = from[1] - to[1];
        self.offset = (self.offset + moved + (self.coasting - TOUCH_SLOP) * moved.signum())
            .clamp(0, self.last_offset());
    }
}
