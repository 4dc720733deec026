//! What the engine asks of a driver.

use std::time::Duration;

use crate::screen::tree::Point;

#[derive(Clone, Debug)]
pub(crate) enum Input {
    /// One finger. A tap starts and ends at the same point.
    Stroke {
        from: Point,
        to: Point,
        duration: Duration,
    },
    Key(Key),
    /// Added to the focused field.
    Text(String),
    Launch(String),
}

/// An Android key code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key(pub(crate) u16);

impl Key {
    pub(crate) const HOME: Self = Self(3);
    pub(crate) const BACK: Self = Self(4);
}

/// Whether a capture first waits for the screen to come to rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Settle {
    No,
    AfterInput,
}
