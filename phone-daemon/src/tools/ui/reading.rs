//! The `ui` tools that only read the screen.

use std::time::Duration;

use huahua_protocol::tools::ui::{self, Dump, Screenshot};
use huahua_protocol::{Failure, Reply, say};

use super::listing;
use crate::files::Access;
use crate::platform::blocking;
use crate::screen::picture::{self, PictureOptions};
use crate::screen::view::quoted;
use crate::screen::{Condition, Selector, Wait};
use crate::text::shortened;
use crate::tools::device::{looking, reply, waiting};
use crate::tools::{Call, Plan};

pub(super) async fn screenshot(call: Call, args: Screenshot) -> Result<Plan, Failure> {
    let located = match args.path {
        Some(path) => Some(call.locate(path, Access::Write).await?),
        None => None,
    };
    let mut intent = looking(say!("Take a screenshot", "截屏"));
    if let Some(located) = &located {
        intent.summary = say!(
            "Take a screenshot and save it as {path}",
            "截屏并存为 {path}",
            path = located.label()
        );
        intent.operations.push(located.operation());
    }
    let max_bytes = args.max_bytes.unwrap_or(picture::MAX_BYTES);
    let options = PictureOptions { with_refs: false, with_rows: false, max_bytes };
    Plan::new(intent, async move |permit| {
        let (mut report, original) =
            call.daemon(&permit).screen.screenshot(&call.caller, &permit, options).await;
        if let Some(size) =
            report.observation.as_ref().map(|seen| [seen.view.width, seen.view.height])
        {
            report = report.noting("screen_size", size).noting("coordinate_space", "screen_pixels");
        }
        if let (Some(located), Some(original)) = (located, original) {
            report = report.noting("path", located.path().to_string_lossy());
            let files = call.daemon(&permit).files.clone();
            blocking(move || files.write(&permit, &located, &picture::as_png(&original)?)).await?;
        }
        Ok(reply(&call, report))
    })
}

pub(super) async fn dump(call: Call, args: Dump) -> Result<Plan, Failure> {
    Plan::new(looking(say!("Read the screen", "读取屏幕")), async move |permit| {
        let screen = &call.daemon(&permit).screen;
        let report = screen.inspect(&call.caller, &permit, |view| {
            listing::write(view, &args, call.max_text_bytes)
        });
        Ok(reply(&call, report.await))
    })
}

pub(super) async fn wait(call: Call, args: ui::Wait) -> Result<Plan, Failure> {
    let selector = Selector::new([args.text, args.desc, args.id], None)?;
    let wait = Wait {
        condition: Condition { selector, disappear: args.disappear.unwrap_or_default() },
        timeout: Duration::from_millis(args.timeout_ms),
        interval: Duration::from_millis(args.interval_ms),
    };
    waiting(call, wait)
}

pub(super) fn current_app(call: Call) -> Result<Plan, Failure> {
    Plan::new(looking(say!("Name the app in front", "查看前台应用")), async move |permit| {
        let report = call.daemon(&permit).screen.foreground(&call.caller, &permit).await;
        Ok(reply(&call, report))
    })
}

pub(super) fn apps(call: Call) -> Result<Plan, Failure> {
    Plan::new(looking(say!("List the apps", "列出应用")), async move |permit| {
        let mut apps = call.daemon(&permit).screen.apps(&call.caller, &permit).await?;
        apps.sort_by(|a, b| (a.system, &a.package).cmp(&(b.system, &b.package)));
        let lines = apps.iter().map(|app| match app.label.as_str() {
            "" => app.package.clone(),
            label => format!("{} {}", app.package, quoted(&shortened(label, 60))),
        });
        let lines = listing::fitting(lines, call.max_text_bytes);
        Ok(Reply::text(format!("{} of {} apps:\n{}", lines.len(), apps.len(), lines.join("\n"))))
    })
}
