//! The stored routines, and the file that they are exported as.

use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::{Failure, now_ms, say};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::routine::{Routine, is_same_name};
use crate::store::Setting;
use crate::text::{decode_text, shortened, visible};

const MAX_ROUTINES: usize = 500;
const FORMAT: &str = "huahua-routines";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Routines {
    pub(crate) routines: Vec<Routine>,
}

impl Setting for Routines {
    const KEY: &'static str = "routines";

    fn validate(&self) -> Result<(), Failure> {
        if self.routines.len() > MAX_ROUTINES || json!(self).to_string().len() > Self::MAX_BYTES {
            return Err(Failure::invalid(say!(
                "There is room for {MAX_ROUTINES} routines and 8 MiB in all. Delete some in the console.",
                "例程最多 {MAX_ROUTINES} 个，总共不超过 8 MiB。请先删除一些。"
            )));
        }
        for (at, routine) in self.routines.iter().enumerate() {
            routine.validate()?;
            let name = &routine.name;
            if self.routines[..at].iter().any(|other| is_same_name(&other.name, name)) {
                return Err(Failure::invalid(say!(
                    "A routine named {name} exists already. Choose another name.",
                    "已经有名为 {name} 的例程，请换一个名称。"
                )));
            }
        }
        Ok(())
    }
}

impl Routines {
    pub(crate) const MAX_BYTES: usize = 8 * 1024 * 1024;

    pub(crate) fn find(&self, name: &str) -> Result<&Routine, Failure> {
        self.position(name).map(|at| &self.routines[at])
    }

    pub(crate) fn position(&self, name: &str) -> Result<usize, Failure> {
        let position = self.routines.iter().position(|routine| is_same_name(&routine.name, name));
        position.ok_or_else(|| Self::not_found(name))
    }

    pub(crate) fn not_found(name: &str) -> Failure {
        let name = visible(&shortened(name, 100));
        let detail = say!(
            "There is no routine named {name}. device_list_routines lists them.",
            "没有名为 {name} 的例程。"
        );
        Failure::new(NOT_FOUND, detail)
    }

    /// Adds a routine, in place of any that has its name.
    pub(crate) fn put(&mut self, routine: Routine) {
        match self.position(&routine.name) {
            Ok(at) => self.routines[at] = routine,
            Err(_) => self.routines.push(routine),
        }
    }

    /// Adds the routines whose names are free, and returns the names of those that differ from the
    /// one that is here. Those are replaced only if `replace` is set.
    pub(crate) fn merge(&mut self, other: Self, replace: bool) -> Vec<String> {
        let mut clashes = Vec::new();
        for routine in other.routines {
            let here = self.find(&routine.name).ok();
            let differs = |here: &Routine| {
                (&here.steps, &here.parameters, &here.description)
                    != (&routine.steps, &routine.parameters, &routine.description)
            };
            if here.is_some_and(differs) {
                clashes.push(routine.name.clone());
            }
            if here.is_none() || replace {
                self.put(routine);
            }
        }
        clashes
    }

    /// Leaves out the user's words and the clients' ids, which mean nothing on another phone.
    pub(crate) fn export(routines: impl IntoIterator<Item = Routine>) -> Value {
        let shared =
            |routine| Routine { command: String::new(), author_id: String::new(), ..routine };
        let routines: Vec<_> = routines.into_iter().map(shared).collect();
        json!({ "format": FORMAT, "version": 1, "routines": routines })
    }

    /// Reads an export in any encoding. Its routines become the owner's, under their authors' names.
    pub(crate) fn import(file: &[u8]) -> Result<Self, Failure> {
        #[derive(Deserialize)]
        struct Export {
            format: String,
            version: u32,
            routines: Vec<Routine>,
        }
        let refuse = |cause: String| {
            let cause = visible(&shortened(&cause, 300));
            Failure::invalid(say!(
                "This is not a file of routines as the console exports them: {cause}. Nothing was imported.",
                "这不是控制台导出的例程文件：{cause}。没有导入任何内容。"
            ))
        };
        let text = decode_text(file);
        let Export { format, version, mut routines } =
            serde_json::from_str(&text).map_err(|error| refuse(error.to_string()))?;
        if (format.as_str(), version) != (FORMAT, 1) {
            return Err(refuse(format!("format {format}, version {version}")));
        }
        for routine in &mut routines {
            routine.author_id.clear();
            if routine.saved_at_ms <= 0 {
                routine.saved_at_ms = now_ms();
            }
        }
        let imported = Self { routines };
        imported.validate().map(|()| imported)
    }
}
