//! What an agent can ask of the screen, and which function carries out each.

use std::time::Duration;

use huahua_protocol::tools::ui::Direction;
use huahua_protocol::{Failure, Text, say};
use url::Url;

use super::planned::Planned;
use super::{Run, gesture};
use crate::screen::driver::Key;
use crate::screen::selector::Selector;
use crate::screen::tree::Point;

/// An app's own scheme could start anything in it, even in a protected app.
pub(crate) const LINK_SCHEMES: [&str; 7] =
    ["http", "https", "mailto", "tel", "sms", "geo", "market"];

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Tap {
        target: Target,
        long: bool,
    },
    Swipe {
        from: Spot,
        to: Spot,
        duration: Duration,
    },
    /// The finger moves this way, by a third of the screen unless `distance` says otherwise.
    Flick {
        direction: Direction,
        x: Option<i32>,
        y: Option<i32>,
        distance: Option<i32>,
        duration: Duration,
    },
    Gesture {
        target: Target,
        motion: Motion,
    },
    /// Scrolls through this list, or the largest, and collects its rows.
    ReadList {
        list: Option<Target>,
        towards: Direction,
        page: ListPage,
    },
    /// Scrolls the largest list that runs this way until a row matches.
    ScrollTo {
        selector: Selector,
        towards: Direction,
        most: u32,
    },
    Press(Key),
    /// A package name or a label.
    Launch(String),
    Open(Url),
    Type(Typing),
    /// Waits a moment for a row to match.
    Expect(Selector),
}

#[derive(Clone, Debug)]
pub(crate) enum Motion {
    DoubleTap,
    Pinch {
        spreads: bool,
    },
    /// Holds, and then moves.
    Drag {
        to: Target,
        duration: Duration,
    },
    Swipe {
        direction: Direction,
        duration: Duration,
    },
    /// Moves a slider to this percentage.
    SetValue(i32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ListPage {
    /// From 1.
    pub(crate) number: usize,
    /// The most text that the client keeps of a reply.
    pub(crate) reply_bytes: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Typing {
    pub(crate) text: String,
    /// The field to tap first.
    pub(crate) into: Option<Target>,
    pub(crate) clear: bool,
    pub(crate) submit: bool,
}

impl Typing {
    pub(crate) fn new(
        text: String,
        into: Option<Target>,
        clear: bool,
        submit: bool,
    ) -> Result<Self, Failure> {
        if text.is_empty() && !clear && !submit {
            return Err(Failure::invalid(
                "There is nothing to type. To empty a field, set `clear`.",
            ));
        }
        Ok(Self { text, into, clear, submit })
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Target {
    Spot(Spot),
    Ref(String),
    Match(Selector),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Spot {
    /// From 0 to 1000 on both axes.
    Scaled(u32, u32),
    Pixel(Point),
}

/// The actions of one call. They run in order, and the first that fails ends them.
#[derive(Debug)]
pub(crate) struct Request {
    pub(crate) basis: Basis,
    pub(crate) actions: Vec<Action>,
}

impl Request {
    /// What is known of it before the screen is read.
    pub(crate) fn summary(&self) -> Text {
        let mut kinds: Vec<_> = self.actions.iter().map(Action::kind).collect();
        kinds.dedup();
        Text::list(kinds)
    }
}

impl Action {
    /// Whether it only leaves the app in front, which an agent may do even if it may not see that app.
    pub(super) fn leaves_the_app(&self) -> bool {
        matches!(self, Self::Press(Key::HOME) | Self::Launch(_))
    }

    fn kind(&self) -> Text {
        match self {
            Self::Tap { long: false, .. } => say!("Tap", "点按"),
            Self::Tap { long: true, .. } => say!("Long-press", "长按"),
            Self::Swipe { .. } | Self::Flick { .. } => say!("Swipe", "滑动"),
            Self::Gesture { .. } => say!("Make a gesture", "做手势"),
            Self::ReadList { .. } => say!("Read a list", "读取列表"),
            Self::ScrollTo { .. } => say!("Scroll", "滚动"),
            Self::Press(_) => say!("Press a key", "按键"),
            Self::Launch(_) => say!("Open an app", "打开应用"),
            Self::Open(_) => say!("Open a link", "打开链接"),
            Self::Type(_) => say!("Type", "输入文字"),
            Self::Expect(_) => say!("Wait", "等待"),
        }
    }
}

impl Run<'_, '_> {
    pub(super) async fn carry_out(&mut self, action: &Action) -> Result<(), Failure> {
        if action.leaves_the_app() {
            self.compare_to_leave()?;
        } else {
            self.ask_for_app(&self.live()?.window.package.clone()).await?;
        }
        let planned = match action {
            Action::Tap { target, long } => gesture::tap(&self.compare()?, target, *long)?,
            Action::Swipe { from, to, duration } => {
                gesture::swipe(&self.compare()?, *from, *to, *duration)?
            }
            Action::Flick { direction, x, y, distance, duration } => {
                gesture::flick(&self.compare()?, *direction, [*x, *y], *distance, *duration)?
            }
            Action::Gesture { target, motion } => return self.gesture(target, motion).await,
            Action::Press(key) => self.key_press(*key).await?,
            Action::Open(url) => Planned::link(self.compare()?.live, url),
            Action::Launch(name) => self.launch(name).await?,
            Action::Type(typing) => return self.type_text(typing).await,
            Action::Expect(selector) => return self.expect(selector).await,
            Action::ScrollTo { selector, towards, most } => {
                return self.scroll_to(selector, *towards, *most).await;
            }
            Action::ReadList { list, towards, page } => {
                return self.read_list(list.as_ref(), *towards, *page).await;
            }
        };
        self.send_last(planned).await
    }
}

/// What the agent chose its first action on.
#[derive(Debug)]
pub(crate) enum Basis {
    /// The observation with this id, which has to be its latest.
    Id(Option<String>),
    /// Whatever it was shown last.
    Latest,
    /// The screen as it is now.
    Live,
}
