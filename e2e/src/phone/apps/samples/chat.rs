//! One conversation, with the user's own messages on the right.

use crate::phone::apps::{Fields, Page, Program};
use crate::phone::widget::Widget;

pub const CHAT: &str = "com.example.chat";

const FIELD: &str = "Message";
const SHOWN_MESSAGES: usize = 5;

#[derive(Clone, Debug)]
pub struct Chat {
    pub contact: String,
    pub received: Vec<String>,
    /// The contact and the text of each message.
    pub sent: Vec<(String, String)>,
}

impl Default for Chat {
    fn default() -> Self {
        let received = vec!["Did you pay for the order?".into()];
        Self { contact: "Anna".into(), received, sent: Vec::new() }
    }
}

impl Program for Chat {
    fn label(&self) -> &'static str {
        "Chat"
    }

    fn show(&self, page: &Page) -> (&'static str, Vec<Widget>) {
        let theirs = self.received.iter().map(|text| (text, 40));
        let own = self.sent.iter().map(|(_, text)| (text, page.width - 640));
        let messages: Vec<_> = theirs.chain(own).collect();
        let latest = &messages[messages.len().saturating_sub(SHOWN_MESSAGES)..];
        let bubbles = latest.iter().zip(0..).map(|(&(text, left), index)| {
            let [_, top, _, bottom] = page.slot(index);
            let bubble = Widget::label(text, [left, top + 20, left + 600, bottom - 20]);
            Widget::new("LinearLayout", page.slot(index))
                .holding([bubble.flag("long-clickable", true)])
        });
        let ([_, list_top, ..], [_, top, right, bottom]) = (page.slot(0), page.slot(5));
        let list =
            Widget::new("androidx.recyclerview.widget.RecyclerView", [0, list_top, right, top]);
        let field = Widget { bounds: [40, top, right - 240, bottom], ..page.field(5, FIELD) };
        let send = Widget::new("ImageButton", [right - 220, top, right - 20, bottom]).desc("Send");
        let list = list.flag("scrollable", true).holding(bubbles);
        ("Conversation", vec![page.toolbar(&self.contact), list, field, send.sends("send")])
    }

    fn tap(&mut self, _: &str, fields: &mut Fields) {
        self.enter(fields);
    }

    fn enter(&mut self, fields: &mut Fields) -> bool {
        self.sent.extend(fields.remove(FIELD).map(|text| (self.contact.clone(), text)));
        true
    }
}
