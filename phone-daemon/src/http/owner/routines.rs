//! The owner's routes for routines.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::routing::{get, post, put};
use huahua_protocol::failure::{APPROVAL_PENDING, TIMEOUT};
use huahua_protocol::reply::MAX_TEXT_BYTES;
use huahua_protocol::tools::Arguments;
use huahua_protocol::tools::routines::{Argument, RunRoutine};
use huahua_protocol::{Failure, Language, now_ms, say};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::language::Lang;
use crate::access::{Caller, Client};
use crate::daemon::Daemon;
use crate::gate::Asker;
use crate::http::respond::{Answer, Json};
use crate::journal::Kind;
use crate::screen::routines::{Invocation, Parameter, Routine, Routines};

/// The client under whose name the owner's own runs are in the history.
const OWNER: &str = Asker::OWNER_ID;
/// A run is made of calls that each end within a minute, as an agent's is.
const MAX_CALLS: usize = 30;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    // An export is indented, and may have been saved again as UTF-16.
    let room = DefaultBodyLimit::max(6 * Routines::MAX_BYTES);
    Router::new()
        .route("/routines", get(list).post(save_task))
        .route("/routines/{name}", put(edit).delete(delete))
        .route("/routines/{name}/run", post(run))
        .route("/routines-export", get(export))
        .route("/routines-import", post(import).layer(room))
}

async fn list(State(daemon): State<Arc<Daemon>>, Lang(language): Lang) -> Answer<Json<Vec<Value>>> {
    let stored = daemon.store.setting::<Routines>()?;
    Ok(Json(stored.routines.iter().map(|routine| shown(routine, language)).collect()))
}

fn shown(routine: &Routine, language: Language) -> Value {
    let lines: Vec<_> = routine.lines().iter().map(|line| line.get(language).to_owned()).collect();
    json!({ "routine": routine, "lines": lines })
}

#[derive(Deserialize)]
struct SaveRequest {
    task: i64,
    name: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    parameters: Vec<Parameter>,
}

async fn save_task(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
    Json(request): Json<SaveRequest>,
) -> Answer<Json<Value>> {
    let task = daemon.journal.task(request.task, language)?;
    let routine =
        Routine::from_task(&task, &request.name, &request.description, request.parameters)?;
    daemon.store.update(|stored: &mut Routines| {
        stored.routines.push(routine.clone());
        Ok(())
    })?;
    let name = &routine.name;
    daemon.journal.owner_did("save_routine", say!("Saved the routine {name}", "保存了例程 {name}"));
    Ok(Json(shown(&routine, language)))
}

/// An edited routine keeps its author's name, but that client can no longer replace it.
async fn edit(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
    Path(name): Path<String>,
    Json(edited): Json<Routine>,
) -> Answer<Json<Value>> {
    let routine = daemon.store.update(|stored: &mut Routines| {
        let at = stored.position(&name)?;
        let Routine { author, command, .. } = stored.routines[at].clone();
        let (name, author_id) = (edited.name.trim().to_owned(), String::new());
        stored.routines[at] =
            Routine { name, author, author_id, command, saved_at_ms: now_ms(), ..edited };
        Ok(stored.routines[at].clone())
    })?;
    let name = &routine.name;
    daemon
        .journal
        .owner_did("edit_routine", say!("Changed the routine {name}", "修改了例程 {name}"));
    Ok(Json(shown(&routine, language)))
}

async fn delete(
    State(daemon): State<Arc<Daemon>>,
    Path(name): Path<String>,
) -> Answer<Json<Routine>> {
    let routine = daemon.store.update(|stored: &mut Routines| {
        stored.position(&name).map(|at| stored.routines.remove(at))
    })?;
    let name = &routine.name;
    daemon
        .journal
        .owner_did("delete_routine", say!("Deleted the routine {name}", "删除了例程 {name}"));
    Ok(Json(routine))
}

#[derive(Deserialize)]
struct ExchangeQuery {
    name: Option<String>,
    #[serde(default)]
    replace: bool,
}

async fn export(
    State(daemon): State<Arc<Daemon>>,
    Query(query): Query<ExchangeQuery>,
) -> Answer<String> {
    let stored = daemon.store.setting::<Routines>()?;
    let routines = match query.name {
        Some(name) => vec![stored.find(&name)?.clone()],
        None => stored.routines.clone(),
    };
    Ok(format!("{:#}\n", Routines::export(routines)))
}

async fn import(
    State(daemon): State<Arc<Daemon>>,
    Query(query): Query<ExchangeQuery>,
    file: Bytes,
) -> Answer<Json<Value>> {
    let imported = Routines::import(&file)?;
    let (added, clashes) = daemon.store.update(|stored: &mut Routines| {
        let before = stored.routines.len();
        let clashes = stored.merge(imported, query.replace);
        Ok((stored.routines.len() - before, clashes))
    })?;
    let (replaced, kept) =
        if query.replace { (clashes, Vec::new()) } else { (Vec::new(), clashes) };
    let count = replaced.len();
    let summary = say!(
        "Imported routines: {added} new, {count} replaced",
        "导入了例程：新增 {added} 个，替换 {count} 个"
    );
    daemon.journal.owner_did("import_routines", summary);
    Ok(Json(json!({ "added": added, "replaced": replaced, "kept": kept })))
}

#[derive(Deserialize)]
struct RunRequest {
    #[serde(default)]
    arguments: Vec<Argument>,
    from_step: Option<i32>,
}

/// Answers when the routine has finished or stopped.
async fn run(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
    Path(name): Path<String>,
    Json(request): Json<RunRequest>,
) -> Answer<Json<Value>> {
    let arguments: Vec<_> =
        request.arguments.into_iter().map(|given| (given.name, given.value)).collect();
    let invocation = Invocation::new(
        daemon.store.setting::<Routines>()?.find(&name)?,
        &arguments,
        request.from_step,
    )?;
    // On the phone itself the routine takes the console's place, and Android may close the page.
    let running = tokio::spawn(async move { run_as_owner(&daemon, &invocation, language).await });
    Ok(Json(running.await.map_err(Failure::internal)??))
}

/// The run is a task like an agent's: it passes the gate, and Stop and Pause cover it.
async fn run_as_owner(
    daemon: &Daemon,
    invocation: &Invocation,
    language: Language,
) -> Result<Value, Failure> {
    let client = Arc::new(Client {
        id: OWNER.into(),
        name: say!("You, in the console", "你（控制台）").get(language).into(),
        packs: Vec::new(),
        host: None,
        created_at_ms: 0,
        revoked: CancellationToken::new(),
    });
    // Each run is an agent of its own, so that a second one finds the screen busy.
    let caller =
        Caller { instance: now_ms().to_string(), ..Caller::new(client.clone(), String::new()) };
    let intent = invocation.intent();
    let member = daemon.tasks.admit(&caller, Some(intent.summary.get(language)), || true)?;
    let asker = Asker {
        client_id: OWNER.into(),
        client: client.name.clone(),
        tool: RunRoutine::NAME.into(),
        task: Some(member.task),
        root: None,
    };
    let mut result = json!({});
    for _ in 0..MAX_CALLS {
        let record = daemon.journal.begin(Kind::Call, (OWNER, &client.name), RunRoutine::NAME);
        record.set_task(Some(member.task));
        record.set_summary(intent.summary.clone());
        let call = async {
            let permit =
                daemon.gate.authorize(asker.clone(), &intent, String::new, &record).await?;
            member.proceed()?;
            Ok(daemon.screen.run_routine(&caller, &permit, invocation, MAX_TEXT_BYTES).await)
        };
        let report = tokio::select! {
            biased;
            failure = member.interruption(false) => Err(failure),
            report = call => report,
        };
        let report = report.unwrap_or_else(|failure| daemon.screen.refusal(&caller, failure));
        let code = report.failure.as_ref().map(|failure| &failure.code);
        record.finish(code);
        result = Invocation::result_for_owner(&report, language);
        if !code.is_some_and(|code| [APPROVAL_PENDING, TIMEOUT].contains(code)) {
            break;
        }
    }
    match result["detail"].as_str() {
        Some(cause) => daemon.tasks.abandon(&caller, cause),
        None => daemon.tasks.complete(&caller, ""),
    }
    Ok(result)
}
