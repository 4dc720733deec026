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

    /// Read lines of a text file. The encoding is detected.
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

    /// Find files by name (glob, or re:regex), content (regex), or both.
    SearchFiles("search_files", FILE_READ, Reads) {
        path: Option<String>,
        name: Option<String>,
        content: Option<String>,
        #[serde(rename = "caseSensitive")]
        case_sensitive: bool = false,
        #[serde(rename = "maxDepth")]
        #[schemars(range(min = 1, max = 30))]
        max_depth: usize = 8,
        #[serde(rename = "maxResults")]
        #[schemars(range(min = 1, max = 1000))]
        max_results: usize = 100,
        #[serde(rename = "maxFileSize")]
        #[schemars(range(min = 1024, max = 64_000_000))]
        max_file_size: u64 = 2_000_000,
        #[serde(rename = "includeDirs")]
        include_dirs: bool = false,
        #[serde(rename = "showHidden")]
        show_hidden: bool = false,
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
