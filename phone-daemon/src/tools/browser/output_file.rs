//! The file that a page, a picture or a download is written to.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use huahua_protocol::failure::LIMIT_EXCEEDED;
use huahua_protocol::{Failure, Text, say};

use super::Report;
use super::report::prefix_within;
use crate::files::{Access, At, Draft, Located};
use crate::gate::{Intent, Permit};
use crate::platform::blocking;
use crate::tools::Call;

const MAX_NAME_BYTES: usize = 200;
const MAX_EXTENSION_BYTES: usize = 10;
const MAX_NUMBERED_NAMES: u32 = 1000;

pub(super) struct OutputFile {
    call: Call,
    located: Located,
    /// Set if the agent named only this folder.
    pub(super) folder: Option<Located>,
    /// False for a name that the owner has not seen.
    may_replace: bool,
}

pub(super) struct OutputWriter {
    draft: Draft,
    path: PathBuf,
    may_replace: bool,
}

impl OutputFile {
    /// The path itself or, if it is a folder, `name` in it.
    pub(super) async fn locate(
        call: &Call,
        path: String,
        name: String,
        is_folder: bool,
    ) -> Result<Self, Failure> {
        let (call, files) = (call.clone(), call.files());
        blocking(move || {
            let (mut located, mut folder) = (files.locate(&path, Access::Write)?, None);
            if is_folder || located.is_folder() || path.ends_with('/') {
                let inner = files.locate_exact(&located.path().join(name), Access::Write)?;
                folder = Some(std::mem::replace(&mut located, inner).for_folder(true));
            }
            Ok(Self { call, located, folder, may_replace: true })
        })
        .await
    }

    /// Beside the planned file, under a site's name or, if that is taken, one such as `a (2).pdf`.
    pub(super) async fn renamed(self, name: String) -> Result<Self, Failure> {
        let Some(folder) = self.folder.as_ref().map(|folder| folder.path().to_owned()) else {
            return Ok(self);
        };
        if folder.join(&name) == self.located.path() {
            return Ok(self);
        }
        blocking(move || {
            let (stem, extension) = split_extension(&name);
            let numbered =
                (2..=MAX_NUMBERED_NAMES).map(|number| format!("{stem} ({number}){extension}"));
            let mut paths =
                [name.clone()].into_iter().chain(numbered).map(|name| folder.join(name));
            let free = paths.find(|path| path.symlink_metadata().is_err()).ok_or_else(|| {
                Failure::new(
                    LIMIT_EXCEEDED,
                    "The folder has too many files of that name. Give a `filename`.",
                )
            })?;
            let located = self.call.files().locate_exact(&free, Access::Write)?;
            Ok(Self { located, may_replace: false, ..self })
        })
        .await
    }

    pub(super) fn path(&self) -> &Path {
        self.located.path()
    }

    pub(super) fn intent(&self, action: &Text) -> Intent {
        let summary = say!(
            "{action} to {path}",
            "{action}，存为 {path}",
            action = action,
            path = self.located.label()
        );
        Intent::new(summary, [self.located.operation()])
    }

    pub(super) async fn create(
        self,
        permit: Arc<Permit>,
        bytes: u64,
    ) -> Result<OutputWriter, Failure> {
        blocking(move || {
            let draft = self.call.daemon(&permit).files.create(&permit, &self.located)?;
            draft.check_room(bytes, true)?;
            Ok(OutputWriter { draft, path: self.path().to_owned(), may_replace: self.may_replace })
        })
        .await
    }

    pub(super) async fn save(self, permit: Arc<Permit>, bytes: Vec<u8>) -> Result<Report, Failure> {
        let length = bytes.len() as u64;
        let path = self.create(permit, length).await?.write(bytes).await?.commit().await?;
        Ok(Report::default().with("path", path).with("bytes", length))
    }
}

impl OutputWriter {
    pub(super) async fn write(
        mut self,
        bytes: impl AsRef<[u8]> + Send + 'static,
    ) -> Result<Self, Failure> {
        blocking(move || self.draft.write_all(bytes.as_ref()).at(&self.path).map(|()| self)).await
    }

    pub(super) async fn commit(self) -> Result<String, Failure> {
        let path = self.path.to_string_lossy().into_owned();
        blocking(move || self.draft.install(self.may_replace).map(|_| path)).await
    }
}

/// A name from a site, made fit for one visible file on Android's shared storage.
pub(super) fn file_name(text: &str) -> String {
    let is_unfit = |c: char| {
        // Bidirectional controls can make `gpj.apk` read as `kpa.jpg`.
        c.is_control()
            || r#"/\:*?"<>|"#.contains(c)
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let safe = text.replace(is_unfit, "_");
    let (stem, extension) = split_extension(safe.trim_matches(['.', ' ']));
    match prefix_within(stem, MAX_NAME_BYTES, MAX_NAME_BYTES) {
        "" => "untitled".into(),
        stem => format!("{stem}{extension}"),
    }
}

fn split_extension(name: &str) -> (&str, &str) {
    let dot = name.rfind('.').filter(|at| name.len() - at <= MAX_EXTENSION_BYTES);
    name.split_at(dot.unwrap_or(name.len()))
}
