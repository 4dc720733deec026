//! Changes a file that belongs to another program: whole or not at all, and never without a copy.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use tempfile::NamedTempFile;

use super::Edit;

/// `change` gets the text without its byte-order mark, and an empty text for a missing file.
pub(super) fn edit(
    path: &Path,
    change: impl FnOnce(&str) -> anyhow::Result<String>,
) -> anyhow::Result<Edit> {
    let before = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => None,
        bytes => Some(bytes.context("it cannot be read")?),
    };
    let text = str::from_utf8(before.as_deref().unwrap_or_default()).ok();
    let text = text.filter(|text| !text.contains('\0')).context(
        "its encoding is UTF-16, GBK or another that the client cannot read: save it as UTF-8",
    )?;
    let body = text.trim_start_matches('\u{feff}');
    let after = change(body)?;
    if after == body {
        return Ok(Edit::Unchanged);
    }

    // People keep such files in a repository of their own and link to them. The link stays.
    let target = if before.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = target.parent().context("it is not a file")?;
    fs::create_dir_all(folder)?;
    let mut file =
        write_temporary(folder, [&text[..text.len() - body.len()], &after].concat().as_bytes())?;
    let mut copy = None;
    if let Some(before) = &before {
        let permissions = target.metadata()?.permissions();
        ensure!(!permissions.readonly(), "it is read-only: make it writable");
        file.as_file_mut().set_permissions(permissions)?;
        copy = Some(save_copy(path, before)?);
    }
    file.persist(&target)?;
    Ok(Edit::Written(copy))
}

/// Beside the file, under a name that no earlier copy has.
fn save_copy(path: &Path, bytes: &[u8]) -> anyhow::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let mut names = (1_u32..).map(|number| path.with_added_extension(format!("{number}.bak")));
    let copy = names.find(|name| !name.exists()).context("there are too many copies")?;
    write_temporary(path.parent().context("it is not a file")?, bytes)?.persist_noclobber(&copy)?;
    Ok(copy)
}

/// Only the user can read a temporary file, which suits a configuration that holds keys.
fn write_temporary(folder: &Path, bytes: &[u8]) -> anyhow::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(folder).context("its folder cannot be written")?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}
