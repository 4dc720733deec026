//! Filling a file input, which is a read of each file.

use base64::prelude::{BASE64_STANDARD, Engine};
use huahua_protocol::failure::LIMIT_EXCEEDED;
use huahua_protocol::packs::FILE_READ;
use huahua_protocol::tools::browser::Input;
use huahua_protocol::{Failure, Text, say};

use super::{Report, Tab};
use crate::browser::page::{Locator, Upload};
use crate::files::{Access, Located};
use crate::gate::Intent;
use crate::platform::blocking;

const MAX_FILES: usize = 20;
/// Of all files together. They reach the page in one message.
const MAX_BYTES: u64 = 25 << 20;

/// The text holds one path on each line. Without any, the input is emptied.
pub(super) async fn choose_files(
    tab: &Tab,
    target: &Locator,
    args: &Input,
) -> Result<Report, Failure> {
    let paths: Vec<_> = args.text.lines().map(str::trim).filter(|path| !path.is_empty()).collect();
    if args.submit {
        return Err(Failure::invalid(
            "A file input takes no Enter. Leave out `submit`, and click the form's button.",
        ));
    }
    if paths.len() > MAX_FILES {
        return Err(Failure::new(
            LIMIT_EXCEEDED,
            format!("Give at most {MAX_FILES} files at a time."),
        ));
    }
    let mut files = Vec::new();
    for path in paths {
        // The page shows the file to the agent, so this takes what reading it would.
        tab.call.require_grant("read_file", FILE_READ)?;
        files.push(tab.call.locate(path.to_owned(), Access::Read).await?);
    }
    if !files.is_empty() {
        let host = tab.host();
        let names = Text::join(files.iter().map(Located::label), &say!(", ", "、"));
        let summary = say!("Give {names} to {host}", "把 {names} 上传到 {host}", names = names);
        tab.permit.record().set_summary(summary.clone());
        let reads: Vec<_> = files.iter().map(Located::operation).collect();
        tab.permit.extend(&Intent::new(summary, reads)).await?;
        if tab.host() != host {
            return Err(Failure::invalid(
                "The page has gone to another site, so it got no file. Read it again.",
            ));
        }
    }
    let (call, permit) = (tab.call.clone(), tab.permit.clone());
    let uploads: Vec<_> = blocking(move || {
        let mut bytes_left = MAX_BYTES;
        let read = |file: &Located| {
            let bytes = call.daemon(&permit).files.read(&permit, file, bytes_left)?;
            bytes_left -= bytes.len() as u64;
            Ok(Upload {
                name: file.path().file_name().unwrap_or_default().to_string_lossy().into(),
                mime: mime_guess::from_path(file.path()).first_or_octet_stream().to_string(),
                base64: BASE64_STANDARD.encode(bytes),
            })
        };
        files.iter().map(read).collect()
    })
    .await?;
    let report =
        Report::default().with("files", Vec::from_iter(uploads.iter().map(|file| &file.name)));
    tab.page.choose_files(target, uploads).await.map(|()| report)
}
