//! An MCPB bundle: a zip of the program and a manifest, which Claude Desktop installs when it is
//! opened. The manifest has the app ask for the card.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub(crate) fn write_bundle(program: &Path, out: &File) -> anyhow::Result<()> {
    let entry_point = format!("server/huahua-host{}", std::env::consts::EXE_SUFFIX);
    let mut zip = ZipWriter::new(out);
    zip.start_file("manifest.json", SimpleFileOptions::default())?;
    write!(zip, "{:#}", manifest(&entry_point))?;
    let executable = SimpleFileOptions::default().unix_permissions(0o755);
    zip.start_file(entry_point, executable.compression_level(Some(1)))?;
    std::io::copy(&mut File::open(program)?, &mut zip)?;
    zip.finish()?;
    Ok(())
}

fn manifest(entry_point: &str) -> Value {
    let platform = match std::env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    json!({
        "manifest_version": "0.3",
        "name": "huahua",
        "display_name": "HuAHua",
        "version": env!("CARGO_PKG_VERSION"),
        "description": "Use your Android phone, while you approve what matters on it",
        "author": { "name": "The HuAHua project" },
        "license": env!("CARGO_PKG_LICENSE"),
        "server": {
            "type": "binary",
            "entry_point": entry_point,
            "mcp_config": {
                "command": format!("${{__dirname}}/{entry_point}"),
                "args": ["connect", "${user_config.card}"],
            },
        },
        "tools_generated": true,
        "compatibility": { "platforms": [platform] },
        "user_config": {
            "card": {
                "type": "string",
                "title": "Connection card / 连接卡",
                "description": "Make a card in HuAHua on the phone, and paste its text here. \
                                在手机上的 HuAHua 里生成连接卡，把文字粘贴到这里。",
                "sensitive": true,
                "required": true,
            },
        },
    })
}
