//! Plays recorded dumps: each input moves on to the next.

use std::path::Path;

use anyhow::{Context, ensure};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::widget::{Screen, Widget};

pub struct Replay {
    screens: Vec<Screen>,
    pub position: usize,
}

impl Replay {
    /// The `.xml` files of a folder whose names start with `prefix`, in name order.
    pub fn load(folder: &Path, prefix: &str) -> anyhow::Result<Self> {
        let entries =
            folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))?;
        let mut names: Vec<_> =
            entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.retain(|name| name.starts_with(prefix) && name.ends_with(".xml"));
        names.sort();
        ensure!(!names.is_empty(), "{} has no {prefix}*.xml", folder.display());
        let read =
            |name: &String| screen(std::fs::read(folder.join(name))?).with_context(|| name.clone());
        Ok(Self { screens: names.iter().map(read).collect::<Result<_, _>>()?, position: 0 })
    }

    pub(super) fn screen(&self) -> Screen {
        self.screens[self.position].clone()
    }

    pub(super) fn advance(&mut self) {
        self.position = (self.position + 1).min(self.screens.len() - 1);
    }
}

fn screen(recording: Vec<u8>) -> anyhow::Result<Screen> {
    let text = String::from_utf8_lossy(&recording);
    let mut reader = Reader::from_str(&text);
    let (mut open, mut package) = (Vec::<Widget>::new(), String::new());
    let root = loop {
        let closed = match reader.read_event()? {
            Event::Start(tag) if tag.name().into_inner() == "node" => {
                open.push(widget(&tag, &mut package)?);
                continue;
            }
            Event::Empty(tag) => widget(&tag, &mut package)?,
            Event::End(_) | Event::Eof => open.pop().context("the dump has no node")?,
            _ => continue,
        };
        match open.last_mut() {
            Some(parent) => parent.children.push(closed),
            None => break closed,
        }
    };
    let [.., width, height] = root.bounds;
    let title = format!("{package}/.Recorded");
    Ok(Screen {
        width,
        height,
        package,
        title,
        root,
        recording: Some(recording),
        painted: Vec::new(),
    })
}

fn widget(tag: &BytesStart, package: &mut String) -> anyhow::Result<Widget> {
    let mut widget = Widget::default();
    for attribute in tag.attributes() {
        let attribute = attribute?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned();
        match attribute.key.into_inner() {
            "class" => widget.class = value,
            "resource-id" => widget.id = value,
            "text" => widget.text = value,
            "content-desc" => widget.desc = value,
            "hint" => widget.hint = value,
            "drawing-order" => widget.order = value.parse().unwrap_or(0),
            "package" if package.is_empty() => *package = value,
            "bounds" => {
                let edges: Vec<i32> =
                    value.split(['[', ',', ']']).filter_map(|edge| edge.parse().ok()).collect();
                widget.bounds = edges.try_into().unwrap_or_default();
            }
            name => widget = widget.flag(name, value == "true"),
        }
    }
    let editable = widget.class.ends_with("EditText");
    let is_unsaid = tag.try_get_attribute("enabled")?.is_none();
    Ok(widget.flag("editable", editable).flag("enabled", is_unsaid))
}
