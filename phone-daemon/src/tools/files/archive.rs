//! Packing and unpacking zips on the phone.

use std::io::BufWriter;

use huahua_protocol::tools::files::{PackZip, UnpackZip};
use huahua_protocol::{Failure, say};

use super::Job;
use super::arrange::with_destination;
use crate::files::{Access, At, Reader, already_exists, archive};
use crate::gate::Intent;
use crate::text::{counted, size};

pub(super) fn pack_zip(files: &Reader, asked: PackZip) -> Result<Job, Failure> {
    let source = files.locate(&asked.path, Access::Read)?;
    let zip =
        files.destination_for(&asked.destination, &source.path().with_added_extension("zip"))?;
    if zip.is_folder() {
        return Err(Failure::invalid(format!("{zip} is a folder. Name the zip file.")));
    }
    let summary = say!(
        "Pack {source} into {zip}",
        "把 {source} 压缩为 {zip}",
        source = source.label(),
        zip = zip.label()
    );
    let intent = Intent::new(summary, [source.operation()]);
    Job::new(with_destination(intent, &zip, asked.overwrite, false), move |job| {
        let top = job.scope.open(&source)?;
        if !asked.overwrite && zip.path().exists() {
            return Err(already_exists(zip.path()));
        }
        let mut draft = job.files.create_in(&job.scope, &zip, true)?;
        let files =
            archive::pack(&job.scope, &top, BufWriter::new(&mut draft), None, &job.monitor)?;
        let bytes = std::io::Seek::stream_position(draft.content()).at(zip.path())?;
        let replaced = draft.install(asked.overwrite)?;
        let mut page =
            job.page(format!("Packed {} into {zip} ({})", counted(files, "file"), size(bytes)));
        let left_out = job.scope.withheld();
        page.note_if(
            left_out > 0,
            format!("{left_out} left out: protected, not readable, or links"),
        );
        page.note_replaced(replaced);
        Ok(page.into())
    })
}

pub(super) fn unpack_zip(files: &Reader, asked: UnpackZip) -> Result<Job, Failure> {
    let zip = files.locate(&asked.path, Access::Read)?;
    let folder = files.locate(&asked.destination, Access::Write)?.for_folder(true);
    let mut summary = say!(
        "Unpack {zip} into {folder}",
        "把 {zip} 解压到 {folder}",
        zip = zip.label(),
        folder = folder.label()
    );
    if asked.overwrite {
        summary = say!(
            "{summary}, replacing files of the same names",
            "{summary}，并替换同名文件",
            summary = summary
        );
    }
    let intent =
        Intent::new(summary, [folder.operation(), zip.operation()]).bound_to(zip.version());
    Job::new(intent, move |job| {
        let (file, _) = job.scope.open(&zip)?.open().at(zip.path())?;
        let workspace = job.files.workspace_in(&job.scope, &folder)?;
        let unpacked = job.files.unpack(
            &job.scope,
            (file, workspace),
            &folder,
            asked.overwrite,
            &job.monitor,
        )?;
        let mut page =
            job.page(format!("Unpacked {} into {folder}", counted(unpacked.files, "file")));
        page.note_if(
            unpacked.replaced > 0,
            format!("{} replaced files of the same names", unpacked.replaced),
        );
        if let Some(encoding) = unpacked.guessed {
            page.note_if(true, format!("The encoding of their names: {encoding}"));
        }
        Ok(page.into())
    })
}
