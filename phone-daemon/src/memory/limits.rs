//! What the memory accepts. The limits keep any one entry small enough for a tool's result.

use huahua_protocol::Failure;
use huahua_protocol::tools::memory::{Entity, Relation};

use crate::text::shortened;

const MAX_NAME_CHARS: usize = 500;
const MAX_OBSERVATION_BYTES: usize = 40_000;

pub(crate) fn check_entity(entity: &Entity) -> Result<(), Failure> {
    check_name("An entity's name", &entity.name)?;
    check_label("A type", &entity.kind)?;
    check_label("A folder", &entity.folder)?;
    check_observations(&entity.observations)
}

pub(crate) fn check_relation(relation: &Relation) -> Result<(), Failure> {
    check_name("A relation's `from`", &relation.from)?;
    check_name("A relation's `to`", &relation.to)?;
    check_label("A type", &relation.kind)
}

pub(crate) fn check_observations(observations: &[String]) -> Result<(), Failure> {
    match observations.iter().find(|text| text.len() > MAX_OBSERVATION_BYTES) {
        Some(text) => Err(too_long("An observation", text, "40,000 bytes")),
        None => Ok(()),
    }
}

fn check_name(what: &str, name: &str) -> Result<(), Failure> {
    if name.trim().is_empty() {
        return Err(Failure::invalid(format!("{what} is blank. Nothing was changed.")));
    }
    check_label(what, name)
}

pub(super) fn check_label(what: &str, text: &str) -> Result<(), Failure> {
    match text.chars().nth(MAX_NAME_CHARS) {
        Some(_) => Err(too_long(what, text, &format!("{MAX_NAME_CHARS} characters"))),
        None => Ok(()),
    }
}

fn too_long(what: &str, text: &str, limit: &str) -> Failure {
    let start = shortened(text, 30);
    Failure::invalid(format!(
        "{what} ({start:?}) is over {limit}: shorten or split it. Nothing was changed."
    ))
}
