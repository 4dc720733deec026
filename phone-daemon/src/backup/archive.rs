//! The backup file: a zip with one JSON file for each part, or one such file alone.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use huahua_protocol::{Failure, Text, now_ms, say};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{VERSION, cannot_restore};
use crate::text::{decode_text, shortened};

/// Of the file, and of its parts once unpacked.
pub(crate) const MAX_BYTES: usize = 256 * 1024 * 1024;
/// Of any part but the memory.
const MAX_SMALL_PART_BYTES: usize = 16 * 1024 * 1024;
const MAX_ENTRIES: usize = 1_000;
const MANIFEST: &str = "manifest.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Part {
    Memory,
    Settings,
    CustomTools,
    Stats,
    /// The device key and the clients.
    Secrets,
}

impl Part {
    /// Every part but the secrets, which come only when asked for.
    pub(crate) const USUAL: [Self; 4] =
        [Self::Memory, Self::Settings, Self::CustomTools, Self::Stats];

    pub(super) fn title(self) -> Text {
        match self {
            Self::Memory => say!("Memory", "记忆库"),
            Self::Settings => say!("Settings and permissions", "设置与权限"),
            Self::CustomTools => say!("Custom tools", "自定义工具"),
            Self::Stats => say!("Statistics", "统计"),
            Self::Secrets => say!("Secrets", "机密"),
        }
    }

    pub(super) fn file(self) -> &'static str {
        match self {
            Self::Memory => "memory.json",
            Self::Settings => "settings.json",
            Self::CustomTools => "custom-tools.json",
            Self::Stats => "stats.json",
            Self::Secrets => "secrets.json",
        }
    }

    /// The `_type` of its file in a backup of ours.
    pub(super) fn type_name(self) -> String {
        format!("huahua.{}", self.file().trim_end_matches(".json"))
    }

    /// By the last component, since MCPBox's later zips have a folder for each part.
    fn of_file(path: &str) -> Option<Self> {
        let name = path.rsplit(['/', '\\']).next()?.replace("graph.json", "memory.json");
        Self::USUAL.into_iter().chain([Self::Secrets]).find(|part| part.file() == name)
    }

    /// By its `_type`, or else by its shape.
    fn of_content(value: &Value) -> Option<Self> {
        if let Some(list) = value.as_array() {
            let is_record =
                |record: &Value| record["type"] == "entity" || record["type"] == "relation";
            let has_tools = list.iter().any(|entry| entry["command"].is_string());
            let memory = list.iter().any(is_record).then_some(Self::Memory);
            return memory.or(has_tools.then_some(Self::CustomTools));
        }
        let kind = value["_type"].as_str().and_then(|kind| kind.split_once('.'));
        let shapes = [
            ("entities", Self::Memory),
            ("type", Self::Memory),
            ("values", Self::Settings),
            ("tools", Self::CustomTools),
            ("requests", Self::Stats),
        ];
        let by_shape =
            || shapes.into_iter().find(|(key, _)| value.get(key).is_some()).map(|(_, part)| part);
        let by_type = kind.and_then(|(_, kind)| Self::of_file(&format!("{kind}.json")));
        by_type.or_else(by_shape)
    }
}

#[derive(Default)]
pub(crate) struct BackupFile {
    pub(crate) parts: BTreeMap<Part, String>,
    /// A line for each entry that is no part.
    pub(super) ignored: Vec<Text>,
}

impl BackupFile {
    pub(crate) fn read(file: &[u8]) -> Result<Self, Failure> {
        let mut archive = Self::default();
        if file.starts_with(b"PK") {
            archive.unpack(file)?;
        } else {
            let text = decode_text(file);
            let first = serde_json::Deserializer::from_str(&text).into_iter().next().transpose();
            let first = first.map_err(|error| {
                cannot_restore(say!(
                    "it is neither a zip nor JSON ({error})",
                    "它既不是 zip，也不是 JSON"
                ))
            })?;
            archive
                .parts
                .extend(first.as_ref().and_then(Part::of_content).map(|part| (part, text)));
        }
        if archive.parts.is_empty() {
            return Err(cannot_restore(say!(
                "it is neither a backup of HuAHua or MCPBox, nor a JSON part of one",
                "它不是 HuAHua 或 MCPBox 的备份，也不是备份中的 JSON 文件"
            )));
        }
        Ok(archive)
    }

    fn unpack(&mut self, file: &[u8]) -> Result<(), Failure> {
        let damaged = |error: &dyn std::error::Error| {
            cannot_restore(say!("the zip is damaged ({error})", "压缩包已损坏"))
        };
        let mut zip = ZipArchive::new(Cursor::new(file)).map_err(|error| damaged(&error))?;
        if zip.len() > MAX_ENTRIES {
            return Err(cannot_restore(say!(
                "the zip has over {MAX_ENTRIES} entries",
                "压缩包中的文件超过 {MAX_ENTRIES} 个"
            )));
        }
        for index in 0..zip.len() {
            let entry = zip.by_index(index).map_err(|error| damaged(&error))?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            let Some(part) = Part::of_file(&name).filter(|part| !self.parts.contains_key(part))
            else {
                if !entry.is_dir() && !name.ends_with(MANIFEST) {
                    let name = shortened(&name, 100);
                    self.ignored.push(say!(
                        "{name}: HuAHua has no such part",
                        "{name}：HuAHua 没有对应的内容"
                    ));
                }
                continue;
            };
            let (limit, mut bytes) =
                (if part == Part::Memory { MAX_BYTES } else { MAX_SMALL_PART_BYTES }, Vec::new());
            let declared = entry.size().min(limit as u64 + 1) as usize;
            if declared <= limit {
                entry
                    .take(limit as u64 + 1)
                    .read_to_end(&mut bytes)
                    .map_err(|error| damaged(&error))?;
            }
            if declared.max(bytes.len()) > limit {
                let (file, most) = (part.file(), limit >> 20);
                return Err(cannot_restore(say!(
                    "{file} is over {most} MB",
                    "{file} 超过了 {most} MB"
                )));
            }
            self.parts.insert(part, decode_text(&bytes));
        }
        Ok(())
    }

    pub(super) fn to_zip(&self) -> zip::result::ZipResult<Vec<u8>> {
        let parts: Vec<_> = self.parts.keys().collect();
        let manifest = json!({ "_type": "huahua.backup", "version": VERSION, "exportedAt": now_ms(), "parts": parts });
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let files = self.parts.iter().map(|(part, text)| (part.file(), text));
        for (name, text) in [(MANIFEST, &manifest.to_string())].into_iter().chain(files) {
            zip.start_file(name, SimpleFileOptions::default())?;
            zip.write_all(text.as_bytes())?;
        }
        Ok(zip.finish()?.into_inner())
    }
}
