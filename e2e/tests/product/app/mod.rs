//! What the daemon does for the app. The app itself is tested by `apk-shell/test`.

mod owner;
mod state;
