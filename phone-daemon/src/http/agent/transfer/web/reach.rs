//! Which files of the phone a page under `/web` may use.
//!
//! No browser policy stops a page from navigating to another site with data in the address. So a
//! page gets only the files that came with it, and none of a folder that it was merely saved in.

use crate::files::{Access, Reader};
use crate::http::agent::transfer::encoded;

/// Android's standard folders, where files from all apps and senders lie side by side.
const SHARED_FOLDERS: &str = "Alarms Audiobooks Bluetooth DCIM Documents Download Movies Music \
    Notifications Pictures Podcasts Recordings Ringtones Screenshots";
/// Apps keep what they receive below this, so no folder there counts either.
const APPS_FOLDER: &str = "Android";

#[derive(Clone, Default)]
pub(super) struct Reach {
    /// The folder whose scripts, styles and media the page may load: a percent-encoded path
    /// below `/web/`, with a slash at its end.
    folder: Option<String>,
    /// Whether that folder is a site, whose files and listings the page's scripts may also fetch.
    is_site: bool,
}

impl Reach {
    /// The highest folder above the page that has an index page, else the page's own folder. The
    /// root and the shared folders never count. `path` is decoded, and starts with a slash.
    pub(super) fn of_page(files: &Reader, path: &str) -> Self {
        // Judged as resolved, since a name with an invisible character in it leads there too.
        let is_shared = |folder: &str| {
            let top = folder.split('/').next().unwrap_or_default();
            let Ok(located) = files.locate(&format!("./{top}"), Access::Read) else {
                return true;
            };
            let name = located.path().file_name().unwrap_or_default();
            let is_named = |shared: &str| name.eq_ignore_ascii_case(shared);
            is_named(APPS_FOLDER) || folder == top && SHARED_FOLDERS.split(' ').any(is_named)
        };
        let above = path.match_indices('/').skip(1).map(|(end, _)| &path[1..end]);
        let folders: Vec<_> = above.filter(|folder| !is_shared(folder)).collect();
        let has_index = |folder: &&str| {
            ["index.html", "index.htm"].iter().any(|name| {
                let index = files.locate(&format!("./{folder}/{name}"), Access::Read);
                index.is_ok_and(|index| index.path().is_file())
            })
        };
        let site = folders.iter().copied().find(has_index);
        let encode = |folder: &str| encoded(folder) + "/";
        Self { folder: site.or(folders.last().copied()).map(encode), is_site: site.is_some() }
    }

    /// The page's content security policy. It also allows scripts, styles and media over HTTPS, but
    /// no frames or windows, since one without this policy could fetch for the page.
    pub(super) fn policy(&self, endpoint: &str) -> String {
        let folder = self.folder.as_ref().map(|folder| format!("{endpoint}/web/{folder}"));
        let folder = folder.unwrap_or_default();
        let (site, forms) = if self.is_site { (&*folder, &*folder) } else { ("", "'none'") };
        // Over TLS, `https:` would take in the phone itself, and with it every picture on it.
        let elsewhere = if endpoint.starts_with("https:") { "" } else { "https:" };
        format!(
            "sandbox allow-same-origin allow-scripts allow-forms allow-modals allow-downloads \
             allow-pointer-lock; default-src {folder} {elsewhere} data: blob: 'unsafe-inline' \
             'unsafe-eval'; connect-src {site} data: blob:; form-action {forms}; \
             worker-src {site} blob:; frame-src 'none'; object-src 'none'; frame-ancestors 'none'"
        )
    }
}
