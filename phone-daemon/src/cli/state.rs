//! Carries the state from one user to another, who cannot read each other's folders.
//!
//! An export is a line with the store's SHA-256, then the store's file.

use std::fs::{self, File};
use std::io::{self, BufRead, IsTerminal, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use huahua_protocol::now_ms;
use ring::digest;
use tempfile::{NamedTempFile, TempDir};

use super::owner::store_or_daemon;
use crate::store::Store;

const STORE_FILE: &str = "huahua.db";
const MAGIC: &str = "huahua-state-1 ";

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Move a stopped daemon's whole state, keys included, to another folder or user
    #[command(subcommand)]
    State(StateCommand),
}

#[derive(clap::Subcommand)]
pub(super) enum StateCommand {
    /// Write the state to stdout
    Export,
    /// Take the state from stdin. One that is there already is kept as huahua.db.replaced-TIME
    Import,
    /// Delete the state, provided that stdin holds an export of exactly that state
    Erase,
}

impl Command {
    pub(super) fn run(self, state_dir: &Path) -> anyhow::Result<()> {
        match self {
            Self::State(StateCommand::Export) => export(state_dir),
            Self::State(StateCommand::Import) => import(state_dir),
            Self::State(StateCommand::Erase) => erase(state_dir),
        }
    }
}

fn export(state_dir: &Path) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    ensure!(!out.is_terminal(), "the state is not text: send it to a file or a pipe");
    let (_store, mut file) = open_existing(state_dir)?;
    out.write_all(header(&mut file)?.as_bytes())?;
    io::copy(&mut file, &mut out)?;
    Ok(out.flush()?)
}

fn import(state_dir: &Path) -> anyhow::Result<()> {
    let path = state_dir.join(STORE_FILE);
    let was_there = path.exists();
    // Opening makes an empty store, which must not outlast an import that is refused.
    let store = open(state_dir)?;
    let imported = replace(&store, was_there);
    if imported.is_err() && !was_there {
        fs::remove_file(path)?;
    }
    imported.context("nothing was imported")
}

fn replace(store: &Store, keep_former: bool) -> anyhow::Result<()> {
    let mut arrived = NamedTempFile::new_in(store.dir())?;
    unpack(arrived.as_file_mut())?;
    // Opening it checks it, and brings it up to this version.
    let staging = TempDir::new_in(store.dir())?;
    let staged = staging.path().join(STORE_FILE);
    arrived.persist(&staged)?;
    drop(open(staging.path())?);
    File::open(&staged)?.sync_all()?;

    let path = store.dir().join(STORE_FILE);
    if keep_former {
        let kept = path.with_extension(format!("db.replaced-{}", now_ms()));
        fs::copy(&path, &kept)?;
        File::open(kept)?.sync_all()?;
    }
    fs::rename(staged, path)?;
    Ok(File::open(store.dir())?.sync_all()?)
}

fn erase(state_dir: &Path) -> anyhow::Result<()> {
    let (store, mut file) = open_existing(state_dir)?;
    let mut copy = NamedTempFile::new_in(store.dir())?;
    let same = unpack(copy.as_file_mut()).context("nothing was erased")? == header(&mut file)?;
    ensure!(same, "nothing was erased: the state has changed since that export");
    Ok(fs::remove_file(store.dir().join(STORE_FILE))?)
}

fn open_existing(state_dir: &Path) -> anyhow::Result<(Store, File)> {
    let path = state_dir.join(STORE_FILE);
    fs::metadata(&path).with_context(|| format!("there is no state at {}", path.display()))?;
    Ok((open(state_dir)?, File::open(path)?))
}

/// Locks the store and empties its log into its file, which is then all of it.
fn open(state_dir: &Path) -> anyhow::Result<Store> {
    let Ok(store) = store_or_daemon(state_dir)? else {
        bail!("the daemon is using {}: stop it first", state_dir.display());
    };
    let is_whole = store.checkpoint()?;
    ensure!(is_whole, "another program has the store in {} open: close it", state_dir.display());
    Ok(store)
}

/// Writes the store of the export on stdin to `file`, and returns its header.
fn unpack(file: &mut File) -> anyhow::Result<String> {
    let (mut input, mut claimed) = (io::stdin().lock(), Vec::new());
    input.by_ref().take(128).read_until(b'\n', &mut claimed)?;
    ensure!(claimed.starts_with(MAGIC.as_bytes()), "stdin is not the output of `state export`");
    io::copy(&mut input, file)?;
    let actual = header(file)?;
    ensure!(actual.as_bytes() == claimed, "the state was cut or changed on its way: export again");
    Ok(actual)
}

/// An export's first line. It leaves the file at its start.
fn header(file: &mut File) -> io::Result<String> {
    let (mut hash, mut chunk) = (digest::Context::new(&digest::SHA256), vec![0; 64 * 1024]);
    file.rewind()?;
    while let length @ 1.. = file.read(&mut chunk)? {
        hash.update(&chunk[..length]);
    }
    file.rewind()?;
    Ok(format!("{MAGIC}{}\n", BASE64_URL_SAFE_NO_PAD.encode(hash.finish())))
}
