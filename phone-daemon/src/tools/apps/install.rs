//! `app_install`, from files on the phone or from APKs that the client has sent.

use std::fs::File;
use std::sync::Arc;

use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::reply::Progress;
use huahua_protocol::tools::apps::{AppInstall, UPLOAD_PREFIX};
use huahua_protocol::{Failure, say};
use serde_json::json;
use tempfile::TempPath;

use super::after_dialog;
use crate::apps::{Build, Part, app_operation};
use crate::files::{Access, At, Located, Scope};
use crate::gate::{AppAct, AppAction, Feature, Intent, Operation};
use crate::platform::blocking;
use crate::tools::{Call, Plan};

#[derive(Clone)]
enum Source {
    Phone(Located),
    Upload(Arc<TempPath>),
}

pub(super) async fn install(call: Call, args: AppInstall) -> Result<Plan, Failure> {
    let mut sources = Vec::new();
    for path in args.paths {
        sources.push(Source::named(&call, path).await?);
    }
    let mut operations = vec![Operation::from(Feature::ManageApps)];
    operations.extend(sources.iter().filter_map(|source| match source {
        Source::Phone(located) => Some(located.operation()),
        Source::Upload(_) => None,
    }));
    let planned = sources.clone();
    let build =
        blocking(move || Build::of(planned.iter().map(Source::read).collect::<Result<_, _>>()?));
    let build = match build.await {
        Ok(build) => build,
        // What is wrong with a file is told only to a client that may read it.
        Err(failure) if operations.len() > 1 => {
            let summary = say!("Read an APK in order to install it", "读取要安装的 APK");
            let reads = operations.split_off(1);
            return Plan::new(Intent::new(summary, reads), async move |_| Err(failure));
        }
        Err(failure) => return Err(failure),
    };

    let (package, version) = (build.package().to_owned(), build.version());
    let replaced = call.apps().find(&package).await?.filter(|app| app.package == package);
    let label = replaced.as_ref().map_or("", |app| &app.label);
    operations.extend([
        app_operation(&package, label),
        Operation::AppAct(AppAct::new(&package, AppAction::Install)),
    ]);
    let summary = say!("Install {package}, version {version}", "安装 {package}，版本 {version}");
    let intent = Intent::new(summary, operations).with_detail(build.detail(replaced.as_ref()));
    Plan::new(intent, async move |permit| {
        call.report(Progress { message: "Installing".into(), fraction: None });
        let daemon = call.daemon(&permit).clone();
        let (files, opened) = (daemon.files.clone(), sources.clone());
        let (staged, permit) = blocking(move || {
            let scope = files.scope(&permit)?;
            let opened = opened.iter().map(|source| source.open(&scope));
            let staged = build.stage(opened.collect::<Result<_, _>>()?)?;
            drop(scope);
            Ok((staged, permit))
        })
        .await?;
        for source in sources {
            if let Source::Upload(file) = source {
                daemon.apps.uploads.discard(&file);
            }
        }
        let outcome = daemon.apps.install(&permit, &staged).await?;
        let mut reply = json!({ "package": package, "version": version });
        if let Some(replaced) = replaced {
            reply["previous_version"] = json!(replaced.version());
        }
        Ok(after_dialog(outcome, "installed", reply))
    })
}

impl Source {
    async fn named(call: &Call, path: String) -> Result<Self, Failure> {
        let Some(md5) = path.strip_prefix(UPLOAD_PREFIX) else {
            return call.locate(path, Access::Read).await.map(Self::Phone);
        };
        call.apps().upload(&call.caller.client.id, md5).map(Self::Upload).ok_or_else(|| {
            let detail = say!(
                "That upload has expired or was never sent. Send the APK again.",
                "上传的 APK 已过期或不存在。"
            );
            Failure::new(NOT_FOUND, detail)
        })
    }

    fn read(&self) -> Result<Part, Failure> {
        match self {
            Self::Phone(located) => {
                located.path().metadata().at(located.path())?;
                Part::read(located.path(), located.label())
            }
            Self::Upload(path) => {
                Part::read(path, say!("The file from the client", "客户端发来的文件"))
            }
        }
    }

    fn open(&self, scope: &Scope) -> Result<File, Failure> {
        match self {
            Self::Phone(located) => Ok(scope.open(located)?.open().at(located.path())?.0),
            Self::Upload(path) => File::open(&**path).at(path),
        }
    }
}
