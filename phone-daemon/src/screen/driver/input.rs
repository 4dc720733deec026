//! What the engine asks of a driver.

use std::time::Duration;

use huahua_protocol::Failure;

use crate::screen::tree::Point;

#[derive(Clone, Debug)]
pub(crate) enum Input {
    /// One finger. A tap starts and ends at the same point.
    Stroke {
        from: Point,
        to: Point,
        duration: Duration,
    },
    /// Strokes that overlap in time are several fingers.
    Gesture(Vec<Stroke>),
    Key(Key),
    Text(TextInput),
    Launch(String),
    Open(String),
}

/// Text that is added to the focused field.
#[derive(Clone, Debug)]
pub(crate) struct TextInput {
    pub(crate) text: String,
    /// Set if the text replaces what the field holds, to that many characters.
    pub(crate) erase: Option<usize>,
    /// The gate has allowed a paste that loses what is on the owner's clipboard.
    pub(crate) may_discard_clip: bool,
}

/// One finger's part in a gesture.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stroke {
    /// When the finger comes down, from the gesture's start.
    pub(crate) start: Duration,
    /// How long it rests at `from` before it moves.
    pub(crate) hold: Duration,
    pub(crate) from: Point,
    pub(crate) to: Point,
    pub(crate) duration: Duration,
}

impl Stroke {
    /// Within what Android takes in one gesture.
    const MAX_COUNT: usize = 10;
    const MAX_TIME: Duration = Duration::from_secs(60);

    /// One that starts at once and takes no time.
    pub(crate) fn between(from: Point, to: Point) -> Self {
        Self { start: Duration::ZERO, hold: Duration::ZERO, from, to, duration: Duration::ZERO }
    }

    pub(super) fn end(&self) -> Duration {
        self.start + self.hold + self.duration
    }

    pub(super) fn check_all(strokes: &[Self]) -> Result<(), Failure> {
        let fits = |stroke: &Self| {
            stroke.end() <= Self::MAX_TIME && (stroke.hold.is_zero() || strokes.len() == 1)
        };
        if (1..=Self::MAX_COUNT).contains(&strokes.len()) && strokes.iter().all(fits) {
            return Ok(());
        }
        Err(Failure::invalid(format!(
            "A gesture has 1 to {} strokes within {:?}, and only a lone stroke can hold first.",
            Self::MAX_COUNT,
            Self::MAX_TIME
        )))
    }
}

/// An Android key code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key(pub(crate) u16);

impl Key {
    pub(crate) const HOME: Self = Self(3);
    pub(crate) const BACK: Self = Self(4);
    pub(crate) const ENTER: Self = Self(66);
    pub(super) const UNKNOWN: Self = Self(0);
    pub(super) const WAKE_UP: Self = Self(224);
    pub(super) const PASTE: Self = Self(279);

    /// From a name such as `back` or `KEYCODE_BACK`, or from a number.
    pub(crate) fn named(name: &str) -> Result<Self, Failure> {
        let name = name.trim().to_lowercase();
        let name = name.trim_start_matches("keycode_").trim_start_matches("dpad_");
        let known = NAMES.iter().find(|(known, _)| *known == name).map(|(_, code)| *code);
        let code = known.or_else(|| name.parse().ok()).filter(|code| (1..1000).contains(code));
        code.map(Self).ok_or_else(|| {
            let names = NAMES.map(|(name, _)| name).join(", ");
            Failure::invalid(format!("`key` must be an Android key code, or one of: {names}."))
        })
    }

    /// The name that [`Self::named`] takes back.
    pub(crate) fn name(self) -> String {
        let known = NAMES.iter().find(|(_, code)| *code == self.0);
        known.map_or_else(|| self.0.to_string(), |(name, _)| (*name).into())
    }

    /// Whether it leaves a password field's text alone, and does not send it.
    pub(crate) fn is_harmless(self) -> bool {
        matches!(self.0, 3 | 4 | 19..=22 | 24..=26 | 61 | 83 | 111 | 164 | 187)
    }
}

#[rustfmt::skip]
const NAMES: [(&str, u16); 29] = [
    ("back", 4), ("home", 3), ("enter", 66), ("recent", 187), ("appswitch", 187), ("menu", 82),
    ("delete", 67), ("del", 67), ("tab", 61), ("escape", 111), ("space", 62), ("up", 19),
    ("down", 20), ("left", 21), ("right", 22), ("move_end", 123), ("move_home", 122),
    ("page_up", 92), ("page_down", 93), ("volume_up", 24), ("volume_down", 25), ("mute", 164),
    ("power", 26), ("wakeup", 224), ("sleep", 223), ("camera", 27), ("search", 84),
    ("play_pause", 85), ("notification", 83),
];

/// Whether a capture first waits for the screen to come to rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Settle {
    No,
    AfterInput,
}
