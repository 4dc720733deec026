//! Small APKs, with a manifest in Android's binary XML.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// What the virtual phone reads in place of the manifest and the signature.
const FACTS: &str = "facts.json";
const NONE: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub struct Apk {
    pub package: String,
    pub version_code: u32,
    pub split: Option<String>,
    pub signer: String,
}

impl Apk {
    /// A base APK. Its version's name is `1.` and the code, and it asks for the camera.
    pub fn new(package: &str, version_code: u32) -> Self {
        Self { package: package.into(), version_code, ..Self::default() }
    }

    pub fn write(&self, path: &Path) {
        let facts = json!([self.package, self.version_code, self.split, self.signer]).to_string();
        let mut zip = ZipWriter::new(File::create(path).expect("a new file"));
        for (name, content) in [("AndroidManifest.xml", self.manifest()), (FACTS, facts.into())] {
            zip.start_file(name, SimpleFileOptions::default()).expect("an entry");
            zip.write_all(&content).expect("its content");
        }
        zip.finish().expect("an archive");
    }

    pub(super) fn read(path: &Path) -> Option<Self> {
        let mut zip = ZipArchive::new(File::open(path).ok()?).ok()?;
        let facts: Value = serde_json::from_reader(zip.by_name(FACTS).ok()?).ok()?;
        let (package, version_code, split, signer) = serde_json::from_value(facts).ok()?;
        Some(Self { package, version_code, split, signer })
    }

    /// With its strings in UTF-8. The daemon's own tests read one in UTF-16 that aapt2 made.
    fn manifest(&self) -> Vec<u8> {
        let (name, split) = (format!("1.{}", self.version_code), self.split.as_deref());
        let strings = [
            "manifest",
            "package",
            &self.package,
            "versionName",
            &name,
            "versionCode",
            "split",
            split.unwrap_or_default(),
            "uses-permission",
            "name",
            "android.permission.CAMERA",
        ];
        let (mut offsets, mut data) = (Vec::new(), Vec::new());
        for text in strings {
            offsets.push(data.len() as u32);
            data.extend([&[text.len() as u8; 2], text.as_bytes(), &[0]].concat());
        }
        data.resize(data.len().next_multiple_of(4), 0);
        let count = strings.len() as u32;
        let pool = [words(&[count, 0, 0x100, 28 + 4 * count, 0]), words(&offsets), data].concat();

        let text = |name: u32| [NONE, name, name + 1, 0x0300_0008, name + 1];
        let mut root = vec![text(1), text(3), [NONE, 5, NONE, 0x1000_0008, self.version_code]];
        root.extend(split.map(|_| text(6)));
        let start = |name, attributes: &[[u32; 5]]| {
            let head = [1, NONE, NONE, name, 0x0014_0014, attributes.len() as u32, 0];
            chunk(0x0102, 16, &[words(&head), words(attributes.as_flattened())].concat())
        };
        let end = |name| chunk(0x0103, 16, &words(&[1, NONE, NONE, name]));
        let chunks =
            [chunk(0x0001, 28, &pool), start(0, &root), start(8, &[text(9)]), end(8), end(0)];
        chunk(0x0003, 8, &chunks.concat())
    }
}

fn chunk(kind: u32, header_bytes: u32, rest: &[u8]) -> Vec<u8> {
    [&words(&[kind | (header_bytes << 16), 8 + rest.len() as u32]), rest].concat()
}

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}
