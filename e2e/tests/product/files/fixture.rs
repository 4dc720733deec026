//! A daemon with one root, and a client that may use it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use huahua_e2e::harness::{Client, Daemon, Http, Reply, http_client};
use reqwest::Method;
use reqwest::blocking::{Body, RequestBuilder, Response};
use serde_json::Value;

pub(crate) struct Phone {
    pub(crate) daemon: Daemon,
    pub(crate) agent: Http,
    pub(crate) http: reqwest::blocking::Client,
}

impl Phone {
    /// Writing and deleting ask, as they do at first.
    pub(crate) fn asking() -> Self {
        let daemon = Daemon::start();
        Self { agent: daemon.client("agent", "all"), http: http_client(), daemon }
    }

    pub(crate) fn allowing() -> Self {
        let phone = Self::asking();
        phone.daemon.owner(&["policy", "preset", "allow"]);
        phone
    }

    pub(crate) fn deny(&self, path: &str) {
        self.daemon.owner(&[
            "policy",
            "rule",
            "add",
            "--path",
            &self.absolute(path),
            "--action",
            "deny",
        ]);
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.daemon.root().join(path)
    }

    pub(crate) fn absolute(&self, path: &str) -> String {
        self.path(path).to_str().unwrap().to_owned()
    }

    pub(crate) fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    #[track_caller]
    pub(crate) fn text(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub(crate) fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.agent.call(tool, arguments)
    }

    /// The text of a call that must succeed.
    #[track_caller]
    pub(crate) fn ok(&self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments).ok().text()
    }

    pub(crate) fn request(&self, method: Method, route: &str) -> RequestBuilder {
        self.http
            .request(method, format!("{}{route}", self.daemon.url()))
            .bearer_auth(&self.agent.token)
    }

    pub(crate) fn get(&self, route: &str) -> Response {
        self.request(Method::GET, route).send().unwrap()
    }

    pub(crate) fn upload(&self, query: &str, body: impl Into<Body>) -> (u16, Value) {
        let response =
            self.request(Method::POST, &format!("/upload?{query}")).body(body).send().unwrap();
        (response.status().as_u16(), response.json().unwrap())
    }

    /// All in the root but the trash: each file with its content, and each folder with a slash.
    pub(crate) fn tree(&self) -> BTreeMap<String, String> {
        let (mut tree, mut ahead) = (BTreeMap::new(), vec![self.daemon.root()]);
        while let Some(folder) = ahead.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                let name =
                    path.strip_prefix(self.daemon.root()).unwrap().to_string_lossy().into_owned();
                if !path.is_dir() {
                    tree.insert(name, String::from_utf8_lossy(&fs::read(path).unwrap()).into());
                } else if name != ".huahua-trash" {
                    tree.insert(name + "/", String::new());
                    ahead.push(path);
                }
            }
        }
        tree
    }

    pub(crate) fn file_names(&self) -> Vec<String> {
        self.tree().into_keys().filter(|name| !name.ends_with('/')).collect()
    }

    /// Sets a file's time to noon, UTC, of a day since 1970.
    pub(crate) fn date(&self, path: &str, day: u64) {
        let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(day * 86_400 + 43_200);
        fs::File::open(self.path(path)).unwrap().set_modified(time).unwrap();
    }

    /// Makes a call that asks, does something while the prompt is up, and approves it.
    pub(crate) fn approving_after<T: Send>(
        &self,
        call: impl FnOnce() -> T + Send,
        meanwhile: impl FnOnce(),
    ) -> T {
        std::thread::scope(|scope| {
            let call = scope.spawn(call);
            self.daemon.prompt();
            meanwhile();
            self.daemon.answer(&["approve"]);
            call.join().unwrap()
        })
    }

    pub(crate) fn trash(&self) -> Vec<Value> {
        self.daemon.owner(&["trash"]).as_array().unwrap().clone()
    }
}

/// The unfinished files in a folder.
pub(crate) fn drafts(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().flatten().map(|entry| entry.path());
    paths.filter(|path| path.to_string_lossy().contains(".huahua-draft")).collect()
}

/// Bytes that do not repeat or compress.
pub(crate) fn noise(length: usize) -> Vec<u8> {
    let step = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    std::iter::successors(Some(1), step).map(|state| (state >> 24) as u8).take(length).collect()
}

pub(crate) fn zip_of(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, content) in entries {
        zip.start_file(name, options).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each entry as `name=content`.
pub(crate) fn unzip(response: Response) -> Vec<String> {
    let mut zip = zip::ZipArchive::new(Cursor::new(response.bytes().unwrap())).unwrap();
    let indices = 0..zip.len();
    let read = |index| {
        let mut entry = zip.by_index(index).unwrap();
        let mut text = format!("{}=", entry.name().unwrap());
        entry.read_to_string(&mut text).unwrap();
        text
    };
    indices.map(read).collect()
}
