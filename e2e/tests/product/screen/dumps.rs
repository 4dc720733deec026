//! Dumps written for the tests, and `inspect` to read them.

use std::path::Path;
use std::process::Command;

use huahua_e2e::harness::binary;
use quick_xml::escape::escape;

/// `flags` names the attributes that are true, and may give an id as `#name`.
pub(super) fn node(
    class: &str,
    text: &str,
    flags: &str,
    [left, top, right, bottom]: [i32; 4],
    inside: &[String],
) -> String {
    let enabled = (!flags.contains("enabled=")).then_some("enabled");
    let flags = flags.split_whitespace().chain(enabled).map(|flag| match flag.strip_prefix('#') {
        Some(id) => format!(r#" resource-id="app:id/{id}""#),
        None if flag.contains('=') => format!(" {flag}"),
        None => format!(r#" {flag}="true""#),
    });
    format!(
        r#"<node class="android.widget.{class}" package="com.example.app" text="{}"{} bounds="[{left},{top}][{right},{bottom}]">{}</node>"#,
        escape(text).replace('\n', "&#10;"),
        flags.collect::<String>(),
        inside.concat(),
    )
}

pub(super) const WHOLE: [i32; 4] = [0, 0, 1000, 2000];

/// The full width of the screen, 100 pixels high.
pub(super) fn line(index: i32) -> [i32; 4] {
    [0, index * 100, 1000, index * 100 + 100]
}

pub(super) fn screen(nodes: &[String]) -> String {
    format!(r#"<hierarchy rotation="0">{}</hierarchy>"#, node("FrameLayout", "", "", WHOLE, nodes))
}

pub(super) fn inspect(dump: impl AsRef<[u8]>) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, dump).unwrap();
    inspect_files(&[], &[file.path()])
}

/// The rows of a screen of these nodes, without the header.
pub(super) fn rows(nodes: &[String]) -> Vec<String> {
    inspect(screen(nodes)).lines().skip(1).map(str::to_owned).collect()
}

pub(super) fn inspect_files(flags: &[&str], files: &[&Path]) -> String {
    let output = Command::new(binary("huahua-daemon"))
        .arg("inspect")
        .args(flags)
        .args(files)
        .output()
        .unwrap();
    assert!(output.status.success(), "{files:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
