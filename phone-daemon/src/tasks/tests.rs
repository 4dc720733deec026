//! The lease and the end of a task, on a clock that the tests move.

use std::time::Duration;

use huahua_protocol::Language;
use huahua_protocol::observation::SCREEN_BUSY;
use tokio::time::sleep;

use super::lifetime::HOST_GRACE;
use super::*;

const MINUTE: Duration = Duration::from_secs(60);

/// The store may block its thread, which the runtime that can move its clock does not allow. So
/// the tasks are made, and the journal is read, outside of it.
fn endings(scene: impl AsyncFnOnce(&Arc<Tasks>)) -> Vec<TaskState> {
    let dir = tempfile::tempdir().unwrap();
    let store = Arc::new(Store::open(dir.path()).unwrap());
    let journal = Journal::open(store.clone()).unwrap();
    let tasks =
        Tasks::new(store.clone(), journal.clone(), Gate::new(store, journal.clone())).unwrap();
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    runtime.unwrap().block_on(scene(&tasks));
    journal.tasks(10, Language::En).unwrap().iter().rev().map(|task| task.state).collect()
}

fn caller(name: &str) -> Caller {
    let (id, name, revoked) = (name.into(), name.into(), CancellationToken::new());
    let client = Client { id, name, packs: Vec::new(), host: None, created_at_ms: 0, revoked };
    Caller::new(Arc::new(client), String::new())
}

fn join(tasks: &Arc<Tasks>, caller: &Caller, name: Option<&str>) -> Member {
    let member = tasks.admit(caller, name, || true).unwrap();
    member.proceed().unwrap();
    member
}

#[test]
fn an_idle_task_ends_and_a_busy_one_does_not() {
    let endings = endings(async |tasks| {
        let [plain, named, busy] = ["plain", "named", "busy"].map(caller);
        drop((join(tasks, &plain, None), join(tasks, &named, Some("Tidy up"))));
        let _call = join(tasks, &busy, None);
        let running = || [&plain, &named, &busy].map(|caller| tasks.current(caller).is_some());
        sleep(9 * MINUTE).await;
        assert_eq!(running(), [true, true, true]);
        sleep(2 * MINUTE).await;
        assert_eq!(running(), [false, true, true]);
        sleep(20 * MINUTE).await;
        assert_eq!(running(), [false, false, true]);
    });
    assert_eq!(endings, [TaskState::Ended, TaskState::Abandoned, TaskState::Running]);
}

#[test]
fn an_idle_holder_loses_the_screen() {
    endings(async |tasks| {
        let [first, second] = ["first", "second"].map(caller);
        drop((join(tasks, &first, None), join(tasks, &second, None)));
        tasks.use_screen(&first, true).unwrap();
        sleep(MINUTE).await;
        assert_eq!(tasks.use_screen(&second, true).unwrap_err().code, SCREEN_BUSY);
        tasks.use_screen(&second, false).unwrap();
        sleep(2 * MINUTE).await;
        tasks.use_screen(&second, true).unwrap();
    });
}

#[test]
fn a_task_outlives_a_reconnection_and_not_its_host() {
    let endings = endings(async |tasks| {
        let host = caller("host");
        let stream = tasks.open_event_stream((&host).into());
        drop((join(tasks, &host, Some("Errand")), stream));
        sleep(HOST_GRACE / 2).await;
        let stream = tasks.open_event_stream((&host).into());
        sleep(MINUTE).await;
        assert!(tasks.current(&host).is_some());
        drop(stream);
        sleep(2 * HOST_GRACE).await;
    });
    assert_eq!(endings, [TaskState::Abandoned]);
}
