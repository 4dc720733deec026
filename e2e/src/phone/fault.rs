//! The ways in which Android is awkward, each with a switch.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    /// The lock screen is up.
    Locked,
    /// The display is a quarter turn from natural.
    Rotated,
    /// The app has set `FLAG_SECURE`.
    SecureWindow,
    /// Android refuses injected input.
    InputDenied,
    /// Input takes effect, but its answer never comes.
    InputAnswerLost,
    /// No window has a root node.
    NullRoot,
    /// After input, the old screen stays in the tree until someone waits for it to settle.
    SlowTransition,
    /// `uiautomator` finds no idle second, says so on stderr, and exits with 0.
    NeverIdle,
    /// `uiautomator` reports success and writes nothing.
    DumpUnwritten,
    /// `uiautomator` dies by SIGKILL.
    DumpKilled,
    /// `uiautomator` never returns.
    DumpHangs,
    /// A foldable: `screencap` warns on stderr, and `dumpsys` has a display without focus.
    TwoDisplays,
    /// The commands fail and print as they do on Android 9.
    OldAndroid,
}
