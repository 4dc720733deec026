//! The owner's commands for roots, the limits on files, the trash, and undo.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use axum::http::Method;
use huahua_protocol::say;

use super::output::{Output, local_time};
use super::owner::{Owner, encoded};
use crate::files::PrivateAccess;
use crate::http::owner::files::{
    FileSettingsChange, FilesOverview, Purged, RestoreRequest, Restored, TrashRow, UndoRequest,
    Undone,
};
use crate::text::size;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show and change where agents may use files
    Files {
        #[command(subcommand)]
        change: Option<FilesCommand>,
    },
    /// List and restore what agents deleted or replaced
    Trash {
        #[command(subcommand)]
        change: Option<TrashCommand>,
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
pub(super) enum FilesCommand {
    /// Open a folder to the file tools
    AddRoot { folder: PathBuf },
    /// Close a folder that was added
    RemoveRoot { folder: PathBuf },
    /// Change the limits
    #[command(arg_required_else_help = true)]
    Set(LimitArguments),
}

#[derive(clap::Args)]
pub(super) struct LimitArguments {
    /// How far agents may go in the private folders of apps and the system
    #[arg(long, value_enum, value_name = "TIER")]
    private_access: Option<PrivateAccess>,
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

#[derive(clap::Subcommand)]
pub(super) enum TrashCommand {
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
                let request = UndoRequest { task, entry, dry_run };
                out.show(&owner.send(Method::POST, "/undo", &request).await?, |undone| {
                    undo_lines(undone, out)
                })
            }
            Self::Trash { change: Some(change) } => change.run(owner, out).await,
            Self::Trash { change: None } => out.list(
                &owner.get::<Vec<TrashRow>>("/trash").await?,
                "The trash is empty.",
                |row| {
                    let (when, size) = (local_time(row.at_ms), size(row.bytes));
                    let slash = if row.is_folder { "/" } else { "" };
                    vec![format!(
                        "{}  {when}  {:8}  {size:>8}  {}{slash}",
                        row.id,
                        row.reason.as_str(),
                        row.path
                    )]
                },
            ),
        }
    }
}

impl FilesCommand {
    fn against(self, now: FilesOverview) -> anyhow::Result<FileSettingsChange> {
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
        Ok(FileSettingsChange { roots: Some(roots), ..FileSettingsChange::default() })
    }
}

impl From<LimitArguments> for FileSettingsChange {
    fn from(limits: LimitArguments) -> Self {
        let LimitArguments {
            private_access,
            trash,
            trash_quota_mb,
            max_upload_mb,
            upload_stall_seconds,
        } = limits;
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

impl TrashCommand {
    async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        let path = match self {
            Self::Restore { id, to, overwrite } => {
                let to = to.map(std::path::absolute).transpose()?;
                let request = RestoreRequest {
                    destination: to.map(|path| path.to_string_lossy().into()),
                    overwrite,
                };
                let path = format!("/trash/{}/restore", encoded(&id));
                let restored: Restored = owner.send(Method::POST, &path, &request).await?;
                return out.show(&restored, |restored| vec![format!("Restored {}", restored.path)]);
            }
            Self::Delete { id } => format!("/trash/{}", encoded(&id)),
            Self::Empty => "/trash".into(),
        };
        let purged: Purged = owner.send(Method::DELETE, &path, &()).await?;
        out.show(&purged, |purged| vec![format!("Deleted for good: {}", purged.purged)])
    }
}

fn overview(FilesOverview { settings, active_roots }: &FilesOverview) -> Vec<String> {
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
