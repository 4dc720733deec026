//! The ways in which Android is awkward, each with a switch.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    /// A lock screen that asks for a credential is up.
    Locked,
    /// The screen is off, behind a lock screen that asks for nothing.
    Asleep,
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
    /// Android 14 withholds the app's window from the service, which sees only its bounds.
    WindowWithheld,
    /// The app's root has no children, as in WeChat.
    EmptyTree,
    /// The field has a node, but refuses `ACTION_SET_TEXT`.
    SetTextRefused,
    /// A gesture is reported as completed, and the app never gets it.
    TouchDropped,
    /// The phone drops the app's launches without an error, as MIUI does.
    LaunchDropped,
    /// Each app has two icons in the launcher.
    TwoIcons,
    /// The launcher froze less than two hours ago, so `dumpsys window` opens with an old copy.
    RecentFreeze,
    /// After input, the old screen stays and sends no event for half a second.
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
    /// Android 9: the commands fail and print as they do there, and the service can do less.
    OldAndroid,
}
