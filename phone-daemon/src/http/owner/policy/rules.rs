//! Adding and removing rules.

use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::{Path, State};
use huahua_protocol::{Failure, Language, Text, say};
use serde::{Deserialize, Serialize};

use crate::daemon::Daemon;
use crate::gate::command::{self, Pattern};
use crate::gate::policy::{Action, Policy};
use crate::gate::rule::{ANY, Match, Rule, Subject};
use crate::gate::{RunAs, Switch, check_package};
use crate::http::owner::language::Lang;
use crate::http::respond::{Answer, Json};
use crate::screen::apps::App;
use crate::text::{from_root, shortened};

const MAX_NOTE_CHARS: usize = 500;

/// One subject, and what to do about it. `policy rule add --help` explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RuleRequest {
    path: Option<String>,
    command: Option<String>,
    app: Option<String>,
    site: Option<String>,
    #[serde(default)]
    screen: bool,
    client: Option<String>,
    action: Action,
    switch: Option<Switch>,
    #[serde(rename = "match")]
    kind: Option<Match>,
    identity: Option<RuleIdentity>,
    note: Option<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RuleIdentity {
    Root,
    Shizuku,
    App,
    Any,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RuleView {
    #[serde(flatten)]
    pub(crate) rule: Rule,
    /// Its client and its subject, in words.
    pub(crate) text: String,
    /// Set on a new rule that covers nothing at present, which may be a slip.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) warning: Option<String>,
}

impl RuleView {
    pub(super) fn new(rule: Rule, root: Option<&std::path::Path>, language: Language) -> Self {
        Self { text: rule.text(root).get(language).into(), rule, warning: None }
    }
}

pub(super) async fn add(
    daemon: State<Arc<Daemon>>,
    language: Lang,
    Json(request): Json<RuleRequest>,
) -> Answer<Json<RuleView>> {
    let Json(mut added) = add_all(daemon, language, Json(vec![request])).await?;
    Ok(Json(added.pop().ok_or_else(|| Failure::internal("no rule was added"))?))
}

/// Adds all of the rules or none, so that a denial is never left without its exceptions.
pub(super) async fn add_all(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
    Json(requests): Json<Vec<RuleRequest>>,
) -> Answer<Json<Vec<RuleView>>> {
    let apps = match requests.iter().any(|request| request.app.is_some()) {
        true => daemon.screen.apps_for_owner().await.ok(),
        false => None,
    };
    let added = crate::platform::blocking(move || {
        let rules = requests.into_iter().map(|request| request.into_rule(&daemon));
        let rules: Vec<_> = rules.collect::<Result<_, _>>()?;
        daemon.store.update(|policy: &mut Policy| {
            rules.iter().try_for_each(|rule| policy.add_rule(rule.clone()))
        })?;
        let view = |rule: Rule| {
            let warning = warning(&daemon, &rule.subject, apps.as_deref());
            let warning = warning.map(|text| text.get(language).into());
            RuleView { warning, ..logged(&daemon, "add_rule", rule, language) }
        };
        Ok(rules.into_iter().map(view).collect())
    });
    Ok(Json(added.await?))
}

pub(super) async fn remove(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
    Path(id): Path<String>,
) -> Answer<Json<RuleView>> {
    let rule = daemon.store.update(|policy: &mut Policy| policy.remove_rule(&id))?;
    Ok(Json(logged(&daemon, "remove_rule", rule, language)))
}

/// Undoes a removal. The body is the rule as the removal answered with it.
pub(super) async fn put_back(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
    Json(rule): Json<Rule>,
) -> Answer<Json<RuleView>> {
    rule.client_id.as_ref().map(|id| daemon.clients.by_id(id)).transpose()?;
    daemon.store.update(|policy: &mut Policy| policy.add_rule(rule.clone()))?;
    Ok(Json(logged(&daemon, "add_rule", rule, language)))
}

fn logged(daemon: &Daemon, event: &str, rule: Rule, language: Language) -> RuleView {
    let root = daemon.files.first_root();
    let (action, subject) = (rule.action.title(), rule.brief_text(root.as_deref()));
    let summary =
        say!("{action} {subject}", "{action}：{subject}", action = action, subject = subject);
    daemon.journal.owner_did(event, summary);
    RuleView::new(rule, root.as_deref(), language)
}

/// `apps` is unset where the phone cannot list them.
fn warning(daemon: &Daemon, subject: &Subject, apps: Option<&[App]>) -> Option<Text> {
    match subject {
        Subject::Path { path, .. } if !path.exists() => {
            let path = from_root(path, daemon.files.first_root().as_deref());
            Some(say!(
                "Nothing is at {path} now. Check the spelling.",
                "{path} 目前不存在，请检查拼写。"
            ))
        }
        Subject::App { package } if package != ANY => {
            let is_absent = apps?.iter().all(|app| !app.package.eq_ignore_ascii_case(package));
            is_absent.then(|| {
                say!(
                    "No app {package} is installed. Check the spelling with `huahua-daemon apps`.",
                    "没有安装应用 {package}，请检查包名。"
                )
            })
        }
        _ => None,
    }
}

/// The path that the owner means by what they typed. A name that exists as typed is taken so.
fn meant_path<'a>(daemon: &Daemon, typed: &'a str) -> Result<&'a str, Failure> {
    let exists = |path: &str| daemon.files.resolve_for_rule(path).is_ok_and(|path| path.exists());
    if exists(typed) {
        return Ok(typed);
    }
    let is_padding = |c: char| c.is_whitespace() || "\"'“”‘’\u{200b}\u{feff}".contains(c);
    let trimmed = typed.trim_matches(is_padding);
    // A rule covers all that is below its folder anyway.
    let folder = ["/**/*", "/**", "/*.*", "/*"].iter().find_map(|all| trimmed.strip_suffix(all));
    let path = match folder.unwrap_or(trimmed) {
        "" if folder.is_some() => "/",
        "*" | "**" => ".",
        path => path,
    };
    if path.contains(['*', '?']) && !exists(path) {
        return Err(Failure::invalid(say!(
            "A rule takes no pattern. Name a file, or a folder to cover all that is in it.",
            "规则不支持通配符。请填写一个文件，或填写文件夹以涵盖其中的全部内容。"
        )));
    }
    Ok(path)
}

fn package(written: &str) -> Result<String, Failure> {
    match written.trim() {
        ANY => Ok(ANY.into()),
        package => check_package(package).map(|()| package.into()),
    }
}

/// The host as calls are judged by it, from a host, `*.host` or a whole address.
fn host(written: &str) -> Result<String, Failure> {
    let written = written.trim();
    if written == ANY {
        return Ok(ANY.into());
    }
    let bare =
        written.split_once("://").map_or(written, |(_, rest)| rest).trim_start_matches(['*', '.']);
    let url = url::Url::parse(&format!("http://{bare}")).ok();
    let host = url.as_ref().and_then(url::Url::host_str).filter(|host| !host.contains(['*', ',']));
    host.map(|host| host.trim_end_matches('.').into()).ok_or_else(|| {
        Failure::invalid(say!(
            "{written:?} is not a site such as example.com.",
            "“{written}”不是网站地址。地址形如 example.com。"
        ))
    })
}

impl RuleRequest {
    fn into_rule(self, daemon: &Daemon) -> Result<Rule, Failure> {
        let on = |subject| Rule::new(subject, self.action);
        let mut rule = match (&self.path, &self.command, &self.app, &self.site, self.screen) {
            (Some(path), None, None, None, false) => self.for_path(daemon, path)?,
            (None, Some(command), None, None, false) => self.for_command(command)?,
            (None, None, Some(app), None, false) => on(Subject::App { package: package(app)? }),
            (None, None, None, Some(site), false) => {
                on(Subject::Site { host: host(site)?, only: None })
            }
            (None, None, None, None, true) => on(Subject::Screen),
            _ => {
                return Err(Failure::invalid(say!(
                    "Give a rule one of a path, a command, an app, a site and the screen.",
                    "一条规则只能针对路径、命令、应用、网站或屏幕中的一项。"
                )));
            }
        };
        if let Some(client) = &self.client {
            let client = daemon.clients.named(client)?;
            rule = rule.for_client(&client.id, &client.name);
        }
        rule.note = shortened(&self.note.unwrap_or_default(), MAX_NOTE_CHARS);
        Ok(rule)
    }

    fn for_path(&self, daemon: &Daemon, written: &str) -> Result<Rule, Failure> {
        if self.switch.is_some_and(|switch| !switch.guards_files()) {
            return Err(Failure::invalid(say!(
                "A path rule is for fs.read, fs.write or fs.delete.",
                "路径规则只适用于读取、写入或删除文件。"
            )));
        }
        let written = if written.trim().is_empty() { "" } else { meant_path(daemon, written)? };
        if written.is_empty() {
            return Err(Failure::invalid(say!(
                "The path is empty. Name a file or a folder.",
                "路径是空的，请填写文件或文件夹。"
            )));
        }
        let path = daemon.files.resolve_for_rule(written)?;
        let written_as = Some(PathBuf::from(written))
            .filter(|written| written.is_absolute() && *written != path);
        Ok(Rule {
            written_as,
            ..Rule::new(Subject::Path { path, switch: self.switch }, self.action)
        })
    }

    fn for_command(&self, command: &str) -> Result<Rule, Failure> {
        let identity = match self.identity {
            Some(RuleIdentity::Root) => Some(RunAs::Root),
            Some(RuleIdentity::Shizuku) => Some(RunAs::Shizuku),
            Some(RuleIdentity::App) => Some(RunAs::App),
            Some(RuleIdentity::Any) => None,
            None => (self.action == Action::Allow).then(RunAs::own),
        };
        let kind = self.kind.unwrap_or_default();
        let command = command::trimmed(command).to_owned();
        Pattern::new(&command, kind, identity)?;
        Ok(Rule::new(Subject::Command { command, kind, identity, cwd: None }, self.action))
    }
}
