//! The owner's commands for roots, the limits on files, and the trash.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use axum::http::Method;

use super::output::{Output, local_time};
use super::owner::{Owner, encoded};
use crate::http::owner::files::{Change, Overview, Purged, Restoration, Restored, TrashRow};
use crate::text::size;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show and change where agents may use files
    Files {
        #[command(subcommand)]
        change: Option<FilesChange>,
    },
    /// List and restore what agents deleted or replaced
    Trash {
        #[command(subcommand)]
        change: Option<TrashChange>,
    },
}

#[derive(clap::Subcommand)]
pub(super) enum FilesChange {
    /// Open a folder to the file tools
    AddRoot { folder: PathBuf },
    /// Close a folder that was added
    RemoveRoot { folder: PathBuf },
    /// Change the limits
    #[command(arg_required_else_help = true)]
    Set(Change),
}

#[derive(clap::Subcommand)]
pub(super) enum TrashChange {
    /// Put an item back
    Restore {
        id: String,
        /// Another place than its old one, within the roots
        #[arg(long, value_name = "PATH")]
        to: Option<PathBuf>,
        /// Move what is in the way to the trash
        #[arg(long)]
        overwrite: bool,
    },
    /// Delete an item for good
    Delete { id: String },
    /// Delete every item for good
    Empty,
}

impl Command {
    pub(super) async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        match self {
            Self::Files { change: None } => out.show(&owner.get("/files").await?, overview),
            Self::Files { change: Some(change) } => {
                let change = change.against(owner.get("/files").await?)?;
                out.show(&owner.send(Method::PATCH, "/files", &change).await?, overview)
            }
            Self::Trash { change: Some(change) } => change.run(owner, out).await,
            Self::Trash { change: None } => out.list(
                &owner.get::<Vec<TrashRow>>("/trash").await?,
                "The trash is empty.",
                |it| {
                    let (when, size) = (local_time(it.at_ms), size(it.bytes));
                    let slash = if it.is_folder { "/" } else { "" };
                    vec![format!(
                        "{}  {when}  {:8}  {size:>8}  {}{slash}",
                        it.id, it.reason, it.path
                    )]
                },
            ),
        }
    }
}

impl FilesChange {
    fn against(self, now: Overview) -> anyhow::Result<Change> {
        let real = |folder: &Path| folder.canonicalize().or_else(|_| std::path::absolute(folder));
        let mut roots = now.settings.roots;
        match self {
            Self::Set(change) => return Ok(change),
            Self::AddRoot { folder } => roots.push(real(&folder)?),
            Self::RemoveRoot { folder } => {
                let folder = real(&folder)?;
                ensure!(
                    roots.contains(&folder),
                    "{} is not among the added roots (one from `serve --root` lasts until the next start)",
                    folder.display()
                );
                roots.retain(|root| *root != folder);
            }
        }
        Ok(Change { roots: Some(roots), ..Change::default() })
    }
}

impl TrashChange {
    async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        let path = match self {
            Self::Restore { id, to, overwrite } => {
                let to = to.map(std::path::absolute).transpose()?;
                let order = Restoration {
                    destination: to.map(|it| it.to_string_lossy().into()),
                    overwrite,
                };
                let path = format!("/trash/{}/restore", encoded(&id));
                let restored: Restored = owner.send(Method::POST, &path, &order).await?;
                return out.show(&restored, |it| vec![format!("Restored {}", it.path)]);
            }
            Self::Delete { id } => format!("/trash/{}", encoded(&id)),
            Self::Empty => "/trash".into(),
        };
        let purged: Purged = owner.send(Method::DELETE, &path, &()).await?;
        out.show(&purged, |it| vec![format!("Deleted for good: {}", it.purged)])
    }
}

fn overview(Overview { settings, active_roots }: &Overview) -> Vec<String> {
    let trash = if settings.trash {
        format!("up to {}", size(settings.trash_quota()))
    } else {
        "off".into()
    };
    let (upload, stall) = (size(settings.max_upload()), settings.upload_stall_seconds);
    let limits = [
        format!("Private folders  {}", format!("{:?}", settings.private_access).to_lowercase()),
        format!("Trash            {trash}"),
        format!("Uploads          up to {upload}, cut off after standing still for {stall} s"),
    ];
    active_roots.iter().map(|root| format!("Root             {root}")).chain(limits).collect()
}
