//! The system's errors, in words that an agent can act on.

use std::io;
use std::path::Path;

use huahua_protocol::Failure;
use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::tools::files::{
    ALREADY_EXISTS, FILE_FAILED, NO_SPACE, PATH_CHANGED, TOO_LARGE,
};
use rustix::io::Errno;

use super::storage;
use crate::text::shown;

pub(crate) trait At<T> {
    /// Says which path the error is about.
    fn at(self, path: &Path) -> Result<T, Failure>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, Failure> {
        self.map_err(|error| {
            error.into().downcast::<Failure>().unwrap_or_else(|error| explain(&error, path))
        })
    }
}

fn explain(error: &io::Error, path: &Path) -> Failure {
    let it = shown(path);
    let (code, detail) = match Errno::from_io_error(error) {
        Some(Errno::NOENT) => (NOT_FOUND, format!("{it} does not exist. Look with list_dir.")),
        Some(Errno::EXIST) => return already_exists(path),
        Some(Errno::ISDIR) => return Failure::invalid(format!("{it} is a folder. Name a file.")),
        Some(Errno::NOTDIR) => {
            return Failure::invalid(format!("{it} is, or lies below, a file. Name a folder."));
        }
        Some(Errno::NAMETOOLONG) => {
            return Failure::invalid(format!("A name in {it} is longer than 255 bytes."));
        }
        Some(Errno::LOOP) => {
            (PATH_CHANGED, format!("{it} leads elsewhere than when it was judged. Call again."))
        }
        Some(Errno::NOSPC | Errno::DQUOT) => {
            (NO_SPACE, format!("There is no room for {it}. Free some space or empty the trash."))
        }
        Some(Errno::FBIG) => (TOO_LARGE, format!("{it} is larger than this storage allows.")),
        Some(Errno::ACCESS | Errno::PERM) if storage::is_shared(path) => (
            FILE_FAILED,
            format!(
                "Android refuses access to {it}. The app needs all-files access, and only shell \
                 or root can enter Android/data and Android/obb."
            ),
        ),
        Some(Errno::ACCESS | Errno::PERM) => {
            (FILE_FAILED, format!("The user that runs the daemon has no such access to {it}."))
        }
        _ => (FILE_FAILED, format!("{it}: {error}.")),
    };
    Failure::new(code, detail)
}

pub(crate) fn already_exists(path: &Path) -> Failure {
    let detail = format!("{} exists. Choose another name, or ask to overwrite.", shown(path));
    Failure::new(ALREADY_EXISTS, detail)
}
