//! The `file.read` and `file.write` packs.

use schemars::JsonSchema;
use serde::Deserialize;

crate::codes! {
    /// The path is outside the roots, or in a place that no agent may use.
    PATH_NOT_ALLOWED,
    /// The path or the file is no longer what was judged.
    PATH_CHANGED,
    /// Something is in the way, and the call did not say to replace it.
    ALREADY_EXISTS,
    /// The file is not the text, image or archive that the call needs.
    WRONG_FORMAT,
    /// The text to replace is not in the file.
    NO_MATCH,
    /// The file or the upload passes a stated limit on size.
    TOO_LARGE,
    /// What arrived is not what was sent.
    HASH_MISMATCH,
    /// The storage is full.
    NO_SPACE,
    /// The trash has no room, and nothing in it is old enough to go.
    TRASH_FULL,
    /// The system refused or failed a file operation.
    FILE_FAILED,
}

super::tools! {
    /// List a folder. Relative paths start at the first root.
    ListDir("list_dir", FILE_READ, Reads) {
        path: Option<String>,
        #[serde(rename = "showHidden")]
        show_hidden: bool = false,
        sort: Sort = "name",
        #[schemars(range(min = 1, max = 5000))]
        limit: usize = 500,
        offset: Option<usize>,
    }

    /// Show a folder as a tree.
    DirectoryTree("directory_tree", FILE_READ, Reads) {
        path: Option<String>,
        #[schemars(range(min = 1, max = 12))]
        depth: usize = 3,
        #[serde(rename = "maxEntries")]
        #[schemars(range(min = 1, max = 5000))]
        max_entries: usize = 400,
        #[serde(rename = "showHidden")]
        show_hidden: bool = false,
    }

    /// Type, size, time and mode of a path.
    FileInfo("file_info", FILE_READ, Reads) {
        path: String,
    }

    /// Read lines of a text file, PDF, docx, xlsx or pptx, or list a zip.
    ReadFile("read_file", FILE_READ, Reads) {
        path: String,
        #[serde(rename = "startLine")]
        #[schemars(range(min = 1))]
        start_line: usize = 1,
        #[serde(rename = "startColumn")]
        start_column: Option<usize>,
        #[serde(rename = "lineCount")]
        #[schemars(range(min = 1, max = 5000))]
        line_count: usize = 300,
        #[serde(rename = "maxBytes")]
        #[schemars(range(min = 1024, max = 16_000_000))]
        max_bytes: usize = 2_000_000,
        encoding: Option<String>,
        numbered: bool = true,
    }

    /// View an image. A large one is scaled down.
    ReadImage("read_image", FILE_READ, Reads) {
        path: String,
        #[serde(rename = "maxBytes")]
        #[schemars(range(min = 1024, max = 32_000_000))]
        max_bytes: usize = 8_000_000,
    }

    /// Find files by name (glob, or re:regex), content (regex), size (bytes) or date (YYYY-MM-DD).
    SearchFiles("search_files", FILE_READ, Reads) {
        #[serde(flatten)]
        filters: SearchFilters,
        #[serde(rename = "maxResults")]
        #[schemars(range(min = 1, max = 1000))]
        max_results: usize = 100,
    }

    /// Find files with the same content.
    FindDuplicates("find_duplicates", FILE_READ, Reads) {
        path: Option<String>,
        #[serde(rename = "showHidden")]
        show_hidden: bool = false,
        #[schemars(range(min = 1, max = 5000))]
        limit: usize = 15,
        offset: Option<usize>,
    }

    /// The size of a folder, and its largest folders and files.
    DiskUsage("disk_usage", FILE_READ, Reads) {
        path: Option<String>,
        #[schemars(range(min = 1, max = 200))]
        limit: usize = 15,
    }

    /// Checksum of a file.
    FileHash("file_hash", FILE_READ, Reads) {
        path: String,
        algorithm: Algorithm = "sha256",
    }

    /// The roots and their free space.
    StorageInfo("storage_info", FILE_READ, Reads) {}

    /// Write a file. What it replaces goes to the trash.
    WriteFile("write_file", FILE_WRITE, Alters) {
        path: String,
        content: String,
        mode: WriteMode = "overwrite",
        encoding: ContentEncoding = "utf8",
        #[serde(rename = "createDirs")]
        create_dirs: bool = true,
        charset: Option<String>,
    }

    /// Replace the first `count` matches in a text file. With regex, newText may use $1.
    EditFile("edit_file", FILE_WRITE, Alters) {
        path: String,
        #[serde(rename = "oldText")]
        #[schemars(length(min = 1))]
        old_text: String,
        #[serde(rename = "newText")]
        new_text: String = "",
        #[serde(rename = "replaceAll")]
        replace_all: bool = false,
        regex: bool = false,
        #[schemars(range(min = 1, max = 100_000))]
        count: usize = 1,
        charset: Option<String>,
    }

    /// Make a folder.
    MakeDir("make_dir", FILE_WRITE, Adds) {
        path: String,
        parents: bool = true,
    }

    /// Copy a file or folder. An existing folder receives it by name.
    CopyPath("copy_path", FILE_WRITE, Alters) {
        source: String,
        destination: String,
        overwrite: bool = false,
    }

    /// Move or rename. An existing folder receives it by name.
    MovePath("move_path", FILE_WRITE, Alters) {
        source: String,
        destination: String,
        overwrite: bool = false,
    }

    /// Move a file or folder to the trash.
    DeletePath("delete_path", FILE_WRITE, Alters) {
        path: String,
        recursive: bool = false,
        permanent: bool = false,
    }

    /// Move, copy or trash many files at once: `paths`, or all below `path` that the filters of
    /// search_files select. Overwrites nothing.
    BatchFiles("batch_files", FILE_WRITE, Alters) {
        action: BatchAction,
        paths: Option<Vec<String>>,
        /// A folder, or a name. May hold {year} {month} {day} (of a photo: when taken) {name} {ext}
        destination: Option<String>,
        #[serde(flatten)]
        filters: SearchFilters,
        /// Only the spare copies; the oldest of each stays
        duplicates: bool = false,
        #[serde(rename = "dryRun")]
        dry_run: bool = false,
    }

    /// Undo your latest change or batch, in files or memory. Call again to redo.
    UndoChanges("undo_changes", FILE_WRITE, Alters) {
        /// All of a task: its id, or "current"
        task: Option<String>,
        /// Go back this many changes
        #[schemars(range(min = 1))]
        count: Option<u32>,
        #[serde(rename = "dryRun")]
        dry_run: bool = false,
    }

    /// Pack a file or folder into a zip.
    PackZip("pack_zip", FILE_WRITE, Alters) {
        path: String,
        destination: String,
        overwrite: bool = false,
    }

    /// Unpack a zip into a folder.
    UnpackZip("unpack_zip", FILE_WRITE, Alters) {
        path: String,
        destination: String,
        overwrite: bool = false,
    }

    /// List what was deleted or overwritten, newest first.
    ListTrash("list_trash", FILE_WRITE, Reads) {
        offset: Option<usize>,
    }

    /// Restore from the trash, by id or name.
    RestoreTrash("restore_trash", FILE_WRITE, Alters) {
        id: Option<String>,
        name: Option<String>,
        destination: Option<String>,
        overwrite: bool = false,
    }

    /// Delete all in the trash for good.
    EmptyTrash("empty_trash", FILE_WRITE, Alters) {
        confirm: bool,
    }
}

// How `search_files` and `batch_files` select files. A doc comment would go into both schemas.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchFilters {
    pub path: Option<String>,
    pub name: Option<String>,
    pub content: Option<String>,
    #[schemars(extend("default" = false))]
    pub case_sensitive: bool,
    #[schemars(range(min = 1, max = 30), extend("default" = 8))]
    pub max_depth: usize,
    #[schemars(range(min = 1024, max = 64_000_000), extend("default" = 2_000_000))]
    pub max_file_size: u64,
    #[schemars(extend("default" = false))]
    pub include_dirs: bool,
    #[schemars(extend("default" = false))]
    pub show_hidden: bool,
    pub min_size: Option<u64>,
    pub max_size: Option<u64>,
    pub modified_after: Option<String>,
    pub modified_before: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Name,
    Size,
    Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Algorithm {
    Md5,
    Sha1,
    Sha256,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WriteMode {
    Overwrite,
    Append,
    CreateNew,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ContentEncoding {
    Utf8,
    Base64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BatchAction {
    Move,
    Copy,
    Delete,
}
