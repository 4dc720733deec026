//! The tools that stream a file between computer and phone, without passing it through the model.

mod folders;
mod install;
mod meter;
mod part;
mod pull;
mod push;

use std::sync::Arc;

use huahua_protocol::tools::{self, Listing, Nature};
use huahua_protocol::{Failure, Reply, packs, wire};
use serde_json::{Map, Value, json};

use crate::link::{Link, Reporter};
pub(crate) use folders::Folders;

huahua_protocol::codes! {
    /// The path is outside the folders that the user named.
    LOCAL_PATH_REFUSED,
    LOCAL_FILE_EXISTS,
    /// The computer could not read or write the file.
    LOCAL_FILE_FAILED,
}

const PUSH: &str = "device_push_file";
const PULL: &str = "device_pull_file";

pub(crate) struct Transfers {
    folders: Folders,
}

impl Transfers {
    /// Also removes what the transfers of a killed host left behind.
    pub(crate) fn start(folders: Folders) -> Self {
        part::remove_abandoned(folders.state());
        Self { folders }
    }

    /// The tools that go with these packs, if the user named a folder.
    pub(crate) fn listings(&self, granted: &[String]) -> impl Iterator<Item = Listing> {
        let listings = (!self.folders.is_empty())
            .then(|| [self.push_listing(), self.pull_listing(), install::listing(&self.folders)]);
        listings.into_iter().flatten().filter(|tool| packs::covers(granted, &tool.pack))
    }

    /// Carries out the call, if it is a transfer.
    pub(crate) async fn call(
        &self,
        link: &Link,
        call: &wire::Call,
        progress: &Reporter,
    ) -> Option<Reply> {
        let arguments = || call.arguments.clone();
        let done = async {
            Ok::<_, Failure>(Some(match call.tool.as_str() {
                PUSH => {
                    let request = tools::parse(&self.push_listing(), arguments())?;
                    push::push(link, &self.folders, request, progress).await?
                }
                PULL => {
                    let request = tools::parse(&self.pull_listing(), arguments())?;
                    pull::pull(link, &self.folders, request, progress).await?
                }
                install::NAME => {
                    let request = tools::parse(&install::listing(&self.folders), arguments())?;
                    install::install(link, &self.folders, request, call, progress).await?
                }
                _ => return Ok(None),
            }))
        };
        done.await.unwrap_or_else(|failure| Some(failure.into()))
    }

    fn push_listing(&self) -> Listing {
        Listing {
            name: PUSH.into(),
            description:
                "Copy a file or folder from this computer to the phone, without reading it.".into(),
            pack: packs::FILE_WRITE.into(),
            nature: Nature::Alters,
            schema: schema(
                json!({
                    "local_path": text(&format!("A file or folder in {}", self.folders)),
                    "path": text("A file or folder on the phone"),
                }),
                &["local_path", "path"],
            ),
        }
    }

    fn pull_listing(&self) -> Listing {
        Listing {
            name: PULL.into(),
            description:
                "Copy a file or folder from the phone to this computer, without reading it.".into(),
            pack: packs::FILE_READ.into(),
            nature: Nature::Alters,
            schema: schema(
                json!({
                    "path": text("A file or folder on the phone"),
                    "local_path": text(&format!("A file or folder in {}", self.folders)),
                    "overwrite": { "type": "boolean", "default": false },
                }),
                &["path"],
            ),
        }
    }
}

fn text(description: &str) -> Value {
    json!({ "type": "string", "minLength": 1, "description": description })
}

fn schema(properties: Value, required: &[&str]) -> Arc<Map<String, Value>> {
    let fields =
        [("type", json!("object")), ("properties", properties), ("required", json!(required))];
    Arc::new(fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}
