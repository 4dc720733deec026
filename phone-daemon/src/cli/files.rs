//! The owner's commands for roots, the limits on files, the trash, and undo.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use axum::http::Method;
use huahua_protocol::say;

use super::output::{Output, local_time};
use super::owner::{Owner, encoded};
use crate::files::PrivateAccess;
use crate::http::owner::files::{
    Change, Overview, Purged, Restoration, Restored, TrashRow, UndoOrder, Undone,
};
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
    /// Undo what was done to files and the memory: the latest change, or all of a task
    Undo {
        /// The id of a task, from `tasks`
        task: Option<i64>,
        /// One entry of the log instead. That of an undo makes the changes again
        #[arg(long, value_name = "ID", conflicts_with = "task")]
        entry: Option<i64>,
        /// List the steps, and change nothing
        #[arg(long)]
        dry_run: bool,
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
    Set(Limits),
}

#[derive(clap::Args)]
pub(super) struct Limits {
    /// How far agents may go in the private folders of apps and the system
    #[arg(long, value_enum, value_name = "TIER")]
    private_access: Option<Tier>,
    /// Whether what is deleted or replaced is kept
    #[arg(long, value_name = "BOOL")]
    trash: Option<bool>,
    /// Beyond this, items older than 7 days go, and then deleting is refused
    #[arg(long, value_name = "MB")]
    trash_quota_mb: Option<u64>,
    /// The largest upload
    #[arg(long, value_name = "MB")]
    max_upload_mb: Option<u64>,
    /// How long an upload may stand still
    #[arg(long, value_name = "SECONDS")]
    upload_stall_seconds: Option<u64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Tier {
    Off,
    Read,
    Full,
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
            Self::Undo { task, entry, dry_run } => {
                let order = UndoOrder { task, entry, dry_run };
                out.show(&owner.send(Method::POST, "/undo", &order).await?, |undone| {
                    undo_lines(undone, out)
                })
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
            Self::Set(limits) => return Ok(limits.into()),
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

impl From<Limits> for Change {
    fn from(limits: Limits) -> Self {
        let Limits { private_access, trash, trash_quota_mb, max_upload_mb, upload_stall_seconds } =
            limits;
        let private_access = private_access.map(|tier| match tier {
            Tier::Off => PrivateAccess::Off,
            Tier::Read => PrivateAccess::Read,
            Tier::Full => PrivateAccess::Full,
        });
        Self {
            roots: None,
            private_access,
            trash,
            trash_quota_mb,
            max_upload_mb,
            upload_stall_seconds,
        }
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

fn undo_lines(undone: &Undone, out: Output) -> Vec<String> {
    let mut lines = vec![undone.summary.clone()];
    let left = out.say(say!("LEFT ", "未撤销 "));
    lines.extend(
        undone
            .lines
            .iter()
            .map(|line| format!("  {}{}", if line.undone { "" } else { &left }, line.text)),
    );
    if let rest @ 1.. = undone.undone + undone.left - undone.lines.len() {
        lines.push(out.say(say!("  … and {rest} more", "  ……另有 {rest} 项")));
    }
    if let Some(entry) = undone.entry.filter(|_| undone.undone > 0) {
        lines.push(out.say(say!(
            "To take this back: huahua-daemon undo --entry {entry}",
            "如需还原：huahua-daemon undo --entry {entry}"
        )));
    }
    lines
}
