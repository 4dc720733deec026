//! The system's errors, in words that an agent can act on.

use std::io;
use std::path::Path;

use huahua_protocol::failure::{INVALID_ARGUMENTS, NOT_FOUND};
use huahua_protocol::tools::files::{
    ALREADY_EXISTS, FILE_FAILED, NO_SPACE, PATH_CHANGED, TOO_LARGE,
};
use huahua_protocol::{Failure, say};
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
    let name = shown(path);
    let (code, detail) = match Errno::from_io_error(error) {
        Some(Errno::NOENT) => {
            (NOT_FOUND, say!("{name} does not exist. Look with list_dir.", "{name} 不存在。"))
        }
        Some(Errno::EXIST) => return already_exists(path),
        Some(Errno::ISDIR) => (
            INVALID_ARGUMENTS,
            say!("{name} is a folder. Name a file.", "{name} 是文件夹，请指定文件。"),
        ),
        Some(Errno::NOTDIR) => (
            INVALID_ARGUMENTS,
            say!(
                "{name} is, or lies below, a file. Name a folder.",
                "{name} 或它的上级是文件，请指定文件夹。"
            ),
        ),
        Some(Errno::NAMETOOLONG) => (
            INVALID_ARGUMENTS,
            say!("A name in {name} is longer than 255 bytes.", "{name} 中有名称超过了 255 字节。"),
        ),
        Some(Errno::LOOP) => (
            PATH_CHANGED,
            say!(
                "{name} leads elsewhere than when it was judged. Call again.",
                "{name} 已指向别处，请重试。"
            ),
        ),
        Some(Errno::NOSPC | Errno::DQUOT) => (
            NO_SPACE,
            say!(
                "There is no room for {name}. Free some space or empty the trash.",
                "没有足够的空间存放 {name}。请腾出空间或清空回收站。"
            ),
        ),
        Some(Errno::FBIG) => (
            TOO_LARGE,
            say!("{name} is larger than this storage allows.", "{name} 超过了此存储允许的大小。"),
        ),
        Some(Errno::ACCESS | Errno::PERM) if storage::is_shared(path) => (
            FILE_FAILED,
            say!(
                "Android refuses access to {name}. The app needs all-files access, and only shell \
                 or root can enter Android/data and Android/obb.",
                "Android 拒绝访问 {name}。应用需要“所有文件访问权限”；Android/data 和 Android/obb \
                 只有 shell 或 root 才能进入。"
            ),
        ),
        Some(Errno::ACCESS | Errno::PERM) => (
            FILE_FAILED,
            say!(
                "The user that runs the daemon has no such access to {name}.",
                "HuAHua 没有访问 {name} 的权限。"
            ),
        ),
        _ => (FILE_FAILED, say!("{name}: {error}.", "无法操作 {name}：{error}。")),
    };
    Failure::new(code, detail)
}

pub(crate) fn already_exists(path: &Path) -> Failure {
    let path = shown(path);
    let detail = say!(
        "{path} exists. Choose another name, or ask to overwrite.",
        "{path} 已存在。请换一个名称，或选择替换。"
    );
    Failure::new(ALREADY_EXISTS, detail)
}

pub(super) fn changed_meanwhile(path: &Path) -> Failure {
    let path = shown(path);
    let detail = say!(
        "{path} changed or appeared meanwhile, so it was left alone. Look at it, then call again.",
        "{path} 在此期间被修改或新建，因此没有改动它。"
    );
    Failure::new(PATH_CHANGED, detail)
}
