//! The APK files of one install: what they say they are, and a private copy of what was judged.
//! Everything here blocks.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use huahua_protocol::tools::files::{PATH_CHANGED, WRONG_FORMAT};
use huahua_protocol::{Failure, Text, say};
use ring::digest::{Context, SHA256};
use tempfile::TempDir;
use zip::ZipArchive;

use super::manifest::{self, Manifest};
use super::{Installed, uploads};
use crate::gate::is_package;
use crate::text::{shortened, size, visible};

const MAX_MANIFEST_BYTES: u64 = 16_000_000;
const MAX_PERMISSIONS_SHOWN: usize = 40;

/// One APK file, as it was when the call was planned.
pub(crate) struct Part {
    name: Text,
    bytes: u64,
    sha256: String,
    manifest: Manifest,
}

/// The parts of one version of one app, of which exactly one is the base.
pub(crate) struct Build {
    base: Manifest,
    parts: Vec<Part>,
}

/// Copies of a build's files that nobody else can change. They go when this is dropped.
pub(crate) struct Staged {
    pub(super) package: String,
    pub(super) paths: Vec<PathBuf>,
    _folder: TempDir,
}

impl Part {
    pub(crate) fn read(path: &Path, name: Text) -> Result<Self, Failure> {
        let wrong = |problem: &str| Failure::new(WRONG_FORMAT, format!("{} {problem}", name.en));
        // Opening a pipe would wait for ever.
        if !path.is_file() {
            return Err(wrong("is not a file. Name each APK file itself."));
        }
        let not_an_apk = || wrong("is not an APK, or is damaged. Build or download it again.");
        let file = || File::open(path).map_err(|error| wrong(&format!("is unreadable: {error}.")));
        let mut archive = ZipArchive::new(file()?).map_err(|_| not_an_apk())?;
        let mut xml = Vec::new();
        let Ok(entry) = archive.by_name("AndroidManifest.xml") else {
            return Err(wrong(
                "is an archive, but not an APK. Unpack an .apks or .xapk file and name the APKs in \
                 it; turn an .aab file into APKs with bundletool.",
            ));
        };
        entry.take(MAX_MANIFEST_BYTES).read_to_end(&mut xml).map_err(|_| not_an_apk())?;
        let manifest = manifest::parse(&xml).filter(|manifest| is_package(&manifest.package));
        let manifest = manifest.ok_or_else(not_an_apk)?;
        let (bytes, sha256) = copy_and_hash(file()?, io::sink()).map_err(|_| not_an_apk())?;
        Ok(Self { name, bytes, sha256, manifest })
    }
}

impl Build {
    pub(crate) fn of(parts: Vec<Part>) -> Result<Self, Failure> {
        let mut bases = parts.iter().filter(|part| part.manifest.split.is_none());
        let base = match (bases.next(), bases.next()) {
            (Some(base), None) => base.manifest.clone(),
            (None, _) => return Err(Failure::invalid("These are splits. Add their base APK.")),
            _ => return Err(Failure::invalid("These are several apps. Install one at a time.")),
        };
        let is_foreign = |part: &&Part| {
            part.manifest.package != base.package || part.manifest.version_code != base.version_code
        };
        if let Some(part) = parts.iter().find(is_foreign) {
            let detail = format!("{} is a split of another app or version.", part.name.en);
            return Err(Failure::invalid(detail));
        }
        Ok(Self { base, parts })
    }

    pub(crate) fn package(&self) -> &str {
        &self.base.package
    }

    pub(crate) fn version(&self) -> String {
        super::version(&self.base.version_name, self.base.version_code.into())
    }

    /// For the prompt. It has each file's hash, so an answer is for this content alone.
    pub(crate) fn detail(&self, replaced: Option<&Installed>) -> Text {
        let effect = match replaced.map(Installed::description) {
            Some(app) => say!("It replaces {app}.", "它会替换 {app}。", app = app),
            None => say!("It is new on this phone.", "这部手机上还没有这个应用。"),
        };
        let files = self.parts.iter().map(|Part { name, bytes, sha256, .. }| {
            let size = size(*bytes);
            say!(
                "{name}, {size}, SHA-256 {sha256}",
                "{name}，{size}，SHA-256 {sha256}",
                name = name
            )
        });
        let all = &self.base.permissions;
        let shown = all.iter().take(MAX_PERMISSIONS_SHOWN).map(|name| {
            Text::verbatim(visible(&shortened(name.trim_start_matches("android.permission."), 100)))
        });
        let more = all.len().saturating_sub(MAX_PERMISSIONS_SHOWN);
        let more = (more > 0).then(|| say!("{more} more", "另有 {more} 项"));
        let list = Text::list(shown.chain(more));
        let permissions = (!all.is_empty())
            .then(|| say!("It asks for: {list}", "它申请的权限：{list}", list = list));
        Text::lines([effect].into_iter().chain(permissions).chain(files))
    }

    /// `files` are the parts, in order. Fails unless each still has the content that was judged.
    pub(crate) fn stage(&self, files: Vec<File>) -> Result<Staged, Failure> {
        let folder = uploads::folder(self.parts.iter().map(|part| part.bytes).sum())?;
        let mut paths = Vec::new();
        for (index, (part, file)) in self.parts.iter().zip(files).enumerate() {
            let path = folder.path().join(format!("part{index}.apk"));
            let copy = File::create(&path).map_err(uploads::failed)?;
            let (_, sha256) =
                copy_and_hash(file.take(part.bytes), copy).map_err(uploads::failed)?;
            if sha256 != part.sha256 {
                let name = &part.name.en;
                let detail =
                    format!("{name} changed meanwhile, so nothing was installed. Call again.");
                return Err(Failure::new(PATH_CHANGED, detail));
            }
            paths.push(path);
        }
        Ok(Staged { package: self.base.package.clone(), paths, _folder: folder })
    }
}

fn copy_and_hash(mut from: impl Read, mut to: impl Write) -> io::Result<(u64, String)> {
    let (mut hash, mut buffer, mut bytes) = (Context::new(&SHA256), vec![0; 256 * 1024], 0);
    loop {
        let count = from.read(&mut buffer)?;
        if count == 0 {
            let hex = hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
            return Ok((bytes, hex));
        }
        hash.update(&buffer[..count]);
        to.write_all(&buffer[..count])?;
        bytes += count as u64;
    }
}
