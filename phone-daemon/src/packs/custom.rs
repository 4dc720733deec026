//! Packs that the owner or an agent put together from single tools.

use huahua_protocol::failure::{LIMIT_EXCEEDED, NOT_FOUND};
use huahua_protocol::{Failure, packs, say, secret};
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
            say!(
                "an id of at most {MAX_ID_CHARS} ASCII letters, digits, `.`, `-` and `_`",
                "标识最多 {MAX_ID_CHARS} 个字符，由英文字母、数字、点、短横线和下划线组成"
            )
        } else if reserved.into_iter().any(|id| id.eq_ignore_ascii_case(&self.id)) {
            let id = &self.id;
            say!("another id, since `{id}` is built in", "标识不能是内置的 {id}")
        } else if !(1..=MAX_TITLE_CHARS).contains(&self.title.chars().count()) {
            say!(
                "a title of 1 to {MAX_TITLE_CHARS} characters",
                "名称应为 1 到 {MAX_TITLE_CHARS} 个字符"
            )
        } else if self.description.chars().count() > MAX_DESCRIPTION_CHARS {
            say!(
                "a description of at most {MAX_DESCRIPTION_CHARS} characters",
                "说明最多 {MAX_DESCRIPTION_CHARS} 个字符"
            )
        } else if !(1..=MAX_TOOLS).contains(&self.tools.len()) {
            say!("1 to {MAX_TOOLS} tools", "工具应有 1 到 {MAX_TOOLS} 个")
        } else if self.tools.iter().any(|name| !(1..=MAX_TOOL_NAME_CHARS).contains(&name.len())) {
            say!(
                "tool names of 1 to {MAX_TOOL_NAME_CHARS} characters",
                "工具名称应为 1 到 {MAX_TOOL_NAME_CHARS} 个字符"
            )
        } else {
            return Ok(self);
        };
        Err(Failure::invalid(say!(
            "A pack needs {problem}.",
            "工具包的{problem}。",
            problem = problem
        )))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CustomPacks(pub(crate) Vec<Pack>);

impl Setting for CustomPacks {
    const KEY: &'static str = "custom_packs";

    fn validate(&self) -> Result<(), Failure> {
        let mut rebuilt = Self::default();
        self.0.iter().try_for_each(|pack| rebuilt.put(pack.clone()))
    }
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
            let detail = say!(
                "There can be {MAX_PACKS} custom packs, {MAX_PACKS_PER_AGENT} of them by one \
                 agent. Delete one first.",
                "自定义工具包最多 {MAX_PACKS} 个，其中每个智能体最多创建 {MAX_PACKS_PER_AGENT} 个。请先删除一个。"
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
}

pub(crate) fn no_such_pack(id: &str) -> Failure {
    let id = shortened(id, MAX_ID_CHARS);
    let detail =
        say!("There is no pack {id:?}. List the packs.", "没有工具包“{id}”，它可能已被删除。");
    Failure::new(NOT_FOUND, detail)
}
