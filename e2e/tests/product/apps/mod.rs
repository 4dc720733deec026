//! The packs for apps, notifications and the clipboard, and the check of a phone through adb.

mod clipboard;
mod installing;
mod logs;
mod managing;
mod notifications;

use huahua_e2e::harness::{Client, Daemon, Driver, Http, Reply, Rig, wait_until};
use huahua_e2e::phone::packs::{self, Packs};
use huahua_e2e::phone::{Attachment, VirtualPhone};
use parking_lot::{MappedMutexGuard, MutexGuard};
use serde_json::{Value, json};

const APP: &str = "com.example.build";

/// A phone, its daemon, and a client that has the three packs.
struct Setup {
    phone: VirtualPhone,
    daemon: Daemon,
    client: Http,
    _app: Option<Attachment>,
}

impl Setup {
    /// The daemon has a shell, and no app is attached.
    fn with_shell() -> Self {
        let Rig { phone, daemon, .. } = Rig::start(Driver::Commands);
        Self::new(phone, daemon, None)
    }

    /// The daemon runs as the app.
    fn with_app() -> Self {
        let (phone, daemon) = (VirtualPhone::default(), Daemon::start());
        let app = Attachment::open(&phone, daemon.owner_port(), &daemon.bridge_secret).unwrap();
        packs::attach(&phone, &app);
        wait_until("the bridge", || daemon.owner(&["status"])["health"]["driver"] == "bridge");
        Self::new(phone, daemon, Some(app))
    }

    fn new(phone: VirtualPhone, daemon: Daemon, app: Option<Attachment>) -> Self {
        // A call that asks comes back at once as pending, and no test waits for a prompt in vain.
        daemon.owner(&["policy", "timeout", "pending", "0.001"]);
        let client = daemon.client("agent", "apps,notifications,clipboard");
        Self { phone, daemon, client, _app: app }
    }

    fn packs(&self) -> MappedMutexGuard<'_, Packs> {
        MutexGuard::map(self.phone.state(), |state| &mut state.packs)
    }

    fn set_switch(&self, switch: &str, action: &str) {
        self.daemon.owner(&["policy", "set", switch, action]);
    }

    fn protect(&self, package: &str) {
        self.daemon.owner(&["protect", package]);
    }

    fn on_app(&self, tool: &str, package: &str) -> Reply {
        self.client.call(tool, json!({ "package": package }))
    }

    #[track_caller]
    fn approved(&self, tool: &str, arguments: Value) -> (Reply, Value) {
        answered(&self.daemon, &self.client, &["approve"], tool, arguments)
    }
}

/// Makes a call that has to ask, answers it, and repeats it. Returns the result and the prompt.
#[track_caller]
fn answered(
    daemon: &Daemon,
    client: &dyn Client,
    answer: &[&str],
    tool: &str,
    arguments: Value,
) -> (Reply, Value) {
    assert_fails(&client.call(tool, arguments.clone()), "APPROVAL_PENDING", "");
    let prompt = daemon.answer(answer);
    (client.call(tool, arguments), prompt)
}

#[track_caller]
fn assert_fails(reply: &Reply, code: &str, words: &str) {
    assert!(reply.code() == code && reply.text().contains(words), "{}", reply.text());
}

#[test]
fn each_pack_is_off_until_it_is_granted() {
    let daemon = Daemon::start();
    let made = daemon.owner(&["clients", "add", "plain"]);
    let text = |key: &str| made[key].as_str().unwrap().to_owned();
    let client = Http::new(text("id"), daemon.url(), text("token"));
    for tool in ["app_list", "notification_list", "clipboard_get"] {
        assert!(!client.tool_names().contains(&tool.to_owned()));
        assert_fails(&client.call(tool, json!({})), "PACK_NOT_GRANTED", "");
    }
    let request = huahua_e2e::harness::http_client().put(format!("{}/apk/0", daemon.url()));
    assert_eq!(request.bearer_auth(text("token")).body("x").send().unwrap().status(), 403);
}
