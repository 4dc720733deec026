//! What the memory accepts.

use huahua_protocol::tools::memory::{Entity, Relation};
use huahua_protocol::{Failure, Text, say};

use crate::text::shortened;

const MAX_NAME_CHARS: usize = 500;
const MAX_OBSERVATION_BYTES: usize = 40_000;

pub(crate) fn check_entity(entity: &Entity) -> Result<(), Failure> {
    check_name(|| say!("An entity's name", "条目的名称"), &entity.name)?;
    check_label(|| say!("A type", "类型"), &entity.kind)?;
    check_label(|| say!("A folder", "分组"), &entity.folder)?;
    check_observations(&entity.observations)
}

pub(crate) fn check_relation(relation: &Relation) -> Result<(), Failure> {
    check_name(|| say!("A relation's `from`", "关联的起点"), &relation.from)?;
    check_name(|| say!("A relation's `to`", "关联的终点"), &relation.to)?;
    check_label(|| say!("A type", "类型"), &relation.kind)
}

pub(crate) fn check_observations(observations: &[String]) -> Result<(), Failure> {
    match observations.iter().find(|text| text.len() > MAX_OBSERVATION_BYTES) {
        Some(text) => Err(too_long(
            say!("An observation", "一条记忆"),
            text,
            say!("40,000 bytes", "40000 字节"),
        )),
        None => Ok(()),
    }
}

fn check_name(what: fn() -> Text, name: &str) -> Result<(), Failure> {
    if name.trim().is_empty() {
        return Err(Failure::invalid(say!(
            "{what} is blank. Nothing was changed.",
            "{what}不能为空。没有做任何改动。",
            what = what()
        )));
    }
    check_label(what, name)
}

pub(super) fn check_label(what: fn() -> Text, text: &str) -> Result<(), Failure> {
    match text.chars().nth(MAX_NAME_CHARS) {
        Some(_) => Err(too_long(
            what(),
            text,
            say!("{MAX_NAME_CHARS} characters", "{MAX_NAME_CHARS} 个字符"),
        )),
        None => Ok(()),
    }
}

fn too_long(what: Text, text: &str, limit: Text) -> Failure {
    let start = shortened(text, 30);
    Failure::invalid(say!(
        "{what} ({start:?}) is over {limit}: shorten or split it. Nothing was changed.",
        "{what}（{start:?}）超过了 {limit}，请缩短或拆分。没有做任何改动。",
        what = what,
        limit = limit
    ))
}
