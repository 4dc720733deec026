//! What `dumpsys` prints of the window manager and the keyboard.

use super::apps::LAUNCHER;
use super::{Fault, State};

const SYSTEM_UI: &str = "com.android.systemui";

/// The windows' frames come only with `-a`.
pub(super) fn window(state: &State, with_frames: bool) -> String {
    let screen = state.screen();
    let (width, height) = (screen.width, screen.height);
    let typed_entry = |name: &str,
                       package: &str,
                       kind: &str,
                       bounds: [i32; 4],
                       is_visible: bool| {
        let [left, top, right, bottom] = bounds;
        let frame = format!("[{left},{top}][{right},{bottom}]");
        let frames = match (with_frames, state.has(Fault::OldAndroid)) {
            (false, _) => String::new(),
            (true, true) => format!("    mFrame={frame} last={frame}\n"),
            (true, false) => {
                format!("    Frames: parent=[0,0][{width},{height}] frame={frame} last={frame}\n")
            }
        };
        format!(
            "  Window #0 Window{{{name}}}:\n    mDisplayId=0 rootTaskId=1\n    \
             mOwnerUid=10123 package={package} appop=NONE\n    \
             mAttrs={{(0,0)(fillxfill) ty={kind} fmt=TRANSLUCENT\n{frames}    isVisible={is_visible}\n"
        )
    };
    let entry = |name: &str, package: &str, bounds| {
        typed_entry(name, package, "BASE_APPLICATION", bounds, true)
    };
    let focus = |title: &str, package: &str| {
        format!(
            "  mCurrentFocus=Window{{5d1c9e2 u0 {title}}}\n  \
             mFocusedApp=ActivityRecord{{8b0f3a1 u0 {package}/.Main t12}}\n"
        )
    };

    let mut dump = String::from("WINDOW MANAGER LAST ANR (dumpsys window lastanr)\n");
    if state.has(Fault::RecentFreeze) {
        let title = format!("{LAUNCHER}/.Main");
        dump += &entry(&format!("5d1c9e2 u0 {title}"), LAUNCHER, [0, 0, width, height]);
        dump += &focus(&title, LAUNCHER);
    }
    let keyguard =
        if state.has(Fault::OldAndroid) { "isStatusBarKeyguard" } else { "isKeyguardShowing" };
    dump += &format!(
        "WINDOW MANAGER POLICY STATE (dumpsys window policy)\n    KeyguardServiceDelegate\n      \
         secure={}\n    mDreamingLockscreen=false {keyguard}={}\nWINDOW MANAGER DISPLAY CONTENTS\n",
        state.has(Fault::Locked),
        state.is_locked(),
    );
    if state.has(Fault::TwoDisplays) {
        dump += "  mCurrentFocus=null\n  mFocusedApp=null\n";
    }
    dump += &focus(&screen.title, &screen.package);
    dump += &format!(
        "      InsetsSource id=3 type=ime frame=[0,{}][{width},{height}] visible={} flags=\n\
         WINDOW MANAGER WINDOWS\n",
        state.keyboard.unwrap_or(height),
        state.keyboard.is_some()
    );
    let (whole, has_heads_up) = ([0, 0, width, height], state.heads_up.is_some());
    let mut bar = [0, 0, width, 80];
    if !state.has(Fault::OldAndroid) {
        let name = "3c01f7e u0 NotificationShade";
        dump += &typed_entry(name, SYSTEM_UI, "2040", whole, has_heads_up);
    } else if has_heads_up {
        bar = whole;
    }
    dump += &typed_entry("9e4b210 u0 StatusBar", SYSTEM_UI, "STATUS_BAR", bar, true);
    if !state.toasts.is_empty() {
        let bounds = [200, height - 400, width - 200, height - 250];
        dump += &typed_entry("41d07aa u0 Toast", SYSTEM_UI, "TOAST", bounds, true);
    }
    if let Some(package) = &state.bubble {
        let name = format!("6f2e813 u0 {package}");
        dump += &typed_entry(&name, package, "APPLICATION_OVERLAY", [0, 300, 400, 500], true);
    }
    if let Some((package, bounds)) = &state.floating {
        // An overlay has no activity to be named after.
        let activity = if package == "app.huahua" { "" } else { "/.Floating" };
        dump += &entry(&format!("77aa001 u0 {package}{activity}"), package, *bounds);
    }
    dump + &entry(&format!("5d1c9e2 u0 {}", screen.title), &screen.package, screen.root.bounds)
}

/// A window without a focused field has an editor of type 0.
pub(super) fn input_method(state: &State) -> String {
    let input_type = match state.editor() {
        None => 0,
        Some((_, true)) => 0x80081,
        Some((_, false)) => 0x24001,
    };
    format!(
        "Input method service state for com.example.keyboard:\n  mInputStarted=true\n  \
         mInputEditorInfo:\n    inputType=0x{input_type:x} imeOptions=0x6 privateImeOptions=null\n    \
         hintText=null label=null\n    packageName={} autofillId=null fieldId=-1 fieldName=null\n",
        state.screen().package
    )
}
