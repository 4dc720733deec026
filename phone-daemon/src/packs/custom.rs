//! Packs that the owner or an agent put together from single tools.

use huahua_protocol::failure::{LIMIT_EXCEEDED, NOT_FOUND};
use huahua_protocol::{Failure, packs, secret};
use serde::{Deserialize, Serialize};

use crate::store::Setting;
use crate::text::shortened;

const MAX_PACKS: usize = 256;
/// So that no agent can use up the owner's room.
const MAX_PACKS_PER_AGENT: usize = 32;
const MAX_ID_CHARS: usize = 48;
const MAX_TITLE_CHARS: usize = 60;
const MAX_DESCRIPTION_CHARS: usize = 1_200;
const MAX_TOOLS: usize = 512;
const MAX_TOOL_NAME_CHARS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Pack {
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) description: String,
    pub(crate) tools: Vec<String>,
    /// The id of the client that defined it. Such a pack only arranges that client's list: it
    /// grants nothing to anyone, so no edit of it can widen a grant.
    pub(crate) author: Option<String>,
}

impl Pack {
    pub(crate) fn holds(&self, tool: &str) -> bool {
        self.tools.iter().any(|name| name == tool)
    }

    /// Tidies the pack and checks its limits. A blank id gets a new one.
    pub(crate) fn checked(mut self) -> Result<Self, Failure> {
        self.id = match self.id.trim() {
            "" => secret::id(),
            id => id.to_owned(),
        };
        self.title = self.title.trim().to_owned();
        let mut seen = std::collections::HashSet::new();
        self.tools.retain(|name| seen.insert(name.clone()));

        let in_id = |c: char| c.is_ascii_alphanumeric() || ".-_".contains(c);
        let reserved = packs::BUILT_IN.iter().map(|(id, _)| *id).chain([packs::ALL]);
        let problem = if self.id.len() > MAX_ID_CHARS
            || !self.id.chars().all(in_id)
            || !self.id.contains(|c: char| c.is_ascii_alphanumeric())
        {
            format!("an id of at most {MAX_ID_CHARS} ASCII letters, digits, `.`, `-` and `_`")
        } else if reserved.into_iter().any(|id| id.eq_ignore_ascii_case(&self.id)) {
            format!("another id, since `{}` is built in", self.id)
        } else if !(1..=MAX_TITLE_CHARS).contains(&self.title.chars().count()) {
            format!("a title of 1 to {MAX_TITLE_CHARS} characters")
        } else if self.description.chars().count() > MAX_DESCRIPTION_CHARS {
            format!("a description of at most {MAX_DESCRIPTION_CHARS} characters")
        } else if !(1..=MAX_TOOLS).contains(&self.tools.len()) {
            format!("1 to {MAX_TOOLS} tools")
        } else if self.tools.iter().any(|name| !(1..=MAX_TOOL_NAME_CHARS).contains(&name.len())) {
            format!("tool names of 1 to {MAX_TOOL_NAME_CHARS} characters")
        } else {
            return Ok(self);
        };
        Err(Failure::invalid(format!("A pack needs {problem}.")))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CustomPacks(pub(crate) Vec<Pack>);

impl Setting for CustomPacks {
    const KEY: &'static str = "custom_packs";
}

impl CustomPacks {
    pub(crate) fn get(&self, id: &str) -> Option<&Pack> {
        self.0.iter().find(|pack| pack.id == id)
    }

    /// Adds the pack, or replaces the one with its id.
    pub(crate) fn put(&mut self, pack: Pack) -> Result<(), Failure> {
        let pack = pack.checked()?;
        if let Some(same) = self.0.iter_mut().find(|other| other.id == pack.id) {
            *same = pack;
            return Ok(());
        }
        let own =
            self.0.iter().filter(|other| pack.author.is_some() && other.author == pack.author);
        if self.0.len() >= MAX_PACKS || own.count() >= MAX_PACKS_PER_AGENT {
            let detail = format!(
                "There can be {MAX_PACKS} custom packs, {MAX_PACKS_PER_AGENT} of them by one \
                 agent. Delete one first."
            );
            return Err(Failure::new(LIMIT_EXCEEDED, detail));
        }
        self.0.push(pack);
        Ok(())
    }

    pub(crate) fn remove(&mut self, id: &str) -> Result<(), Failure> {
        let index = self.0.iter().position(|pack| pack.id == id);
        self.0.remove(index.ok_or_else(|| no_such_pack(id))?);
        Ok(())
    }

    /// Reads MCPBox's `tool_packs_json`. Also returns a line for each pack that was left out.
    pub(crate) fn from_mcpbox(json: &str) -> Result<(Self, Vec<String>), Failure> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Theirs {
            Bare(Vec<Pack>),
            Wrapped { packs: Vec<Pack> },
        }
        let json = if json.trim().is_empty() { "[]" } else { json };
        let (Theirs::Bare(theirs) | Theirs::Wrapped { packs: theirs }) = serde_json::from_str(json)
            .map_err(|_| Failure::invalid("tool_packs_json is not a list of packs."))?;
        let (mut packs, mut left_out) = (Self::default(), Vec::new());
        for pack in theirs {
            let name = shortened(&pack.id, MAX_ID_CHARS);
            if let Err(failure) = packs.put(Pack { author: None, ..pack }) {
                left_out.push(format!("The pack {name:?}: {}", failure.detail));
            }
        }
        Ok((packs, left_out))
    }
}

pub(crate) fn no_such_pack(id: &str) -> Failure {
    let detail = format!("There is no pack {:?}. List the packs.", shortened(id, MAX_ID_CHARS));
    Failure::new(NOT_FOUND, detail)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_mcpbox_packs_and_reports_those_that_do_not_fit() {
        let (packs, left_out) = CustomPacks::from_mcpbox(
            r#"[{"id":"photos","title":"相册","tools":["list_dir","read_image","list_dir"],
                 "builtin":false,"defaultActive":true},
                {"id":"Shell","title":"Mine","tools":["run_shell"]},
                {"id":"a,b","title":"Two","tools":["run_shell"]},
                {"id":"empty","title":"Empty","tools":[]}]"#,
        )
        .unwrap();
        assert_eq!(packs.get("photos").unwrap().tools, ["list_dir", "read_image"]);
        assert_eq!((packs.0.len(), left_out.len()), (1, 3));
        assert!(CustomPacks::from_mcpbox("7").is_err());
    }
}
