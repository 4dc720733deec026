//! Search engines: the built-in ones, and those that agents add.

use huahua_protocol::failure::{LIMIT_EXCEEDED, NOT_FOUND};
use huahua_protocol::{Failure, say};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use url::Url;

use super::address;
use crate::store::Setting;
use crate::text::shortened;

const MAX_ADDED: usize = 25;
const MAX_NAME_CHARS: usize = 60;
const MAX_URL_BYTES: usize = 1000;

const BUILT_IN: [[&str; 3]; 9] = [
    ["bing", "Bing", "https://www.bing.com/search?q=%s"],
    ["baidu", "Baidu", "https://www.baidu.com/s?wd=%s"],
    ["google", "Google", "https://www.google.com/search?q=%s"],
    ["duckduckgo", "DuckDuckGo", "https://html.duckduckgo.com/html/?q=%s"],
    ["zhihu", "Zhihu", "https://www.zhihu.com/search?type=content&q=%s"],
    ["weibo", "Weibo", "https://s.weibo.com/weibo?q=%s"],
    ["bilibili", "Bilibili", "https://search.bilibili.com/all?keyword=%s"],
    ["github", "GitHub", "https://github.com/search?q=%s"],
    ["wikipedia", "Wikipedia", "https://en.wikipedia.org/w/index.php?fulltext=1&search=%s"],
];

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Engine {
    pub(crate) id: String,
    pub(crate) title: String,
    /// `%s` marks the query.
    pub(crate) url: String,
}

impl Engine {
    pub(crate) fn url_for(&self, query: &str) -> Result<Url, Failure> {
        let query = utf8_percent_encode(query, NON_ALPHANUMERIC).to_string();
        address::parse(&self.url.replace("%s", &query))
    }
}

/// The added engines.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Engines(Vec<Engine>);

impl Setting for Engines {
    const KEY: &'static str = "browser_engines";

    fn validate(&self) -> Result<(), Failure> {
        let mut rebuilt = Self::default();
        self.0
            .iter()
            .try_for_each(|engine| rebuilt.add(Some(&engine.id), &engine.title, &engine.url))
    }
}

impl Engines {
    pub(crate) const DEFAULT: &str = "bing";

    pub(crate) fn all(&self) -> Vec<Engine> {
        let built_in = BUILT_IN.map(|words| words.map(String::from));
        let built_in = built_in.into_iter().map(|[id, title, url]| Engine { id, title, url });
        built_in.chain(self.0.iter().cloned()).collect()
    }

    /// By id, or else by title.
    pub(crate) fn find(&self, name: &str) -> Result<Engine, Failure> {
        let (all, id) = (self.all(), id_of(name));
        let by_id = all.iter().find(|engine| engine.id == id);
        by_id.or_else(|| all.iter().find(|engine| id_of(&engine.title) == id)).cloned().ok_or_else(
            || {
                let ids: Vec<_> = all.iter().map(|engine| engine.id.as_str()).collect();
                let (name, ids) = (shortened(name, MAX_NAME_CHARS), ids.join(", "));
                Failure::new(
                    NOT_FOUND,
                    say!(
                        "There is no engine {name:?}. Use: {ids}.",
                        "没有搜索引擎“{name}”。可用的有：{ids}。"
                    ),
                )
            },
        )
    }

    pub(crate) fn add(&mut self, id: Option<&str>, title: &str, url: &str) -> Result<(), Failure> {
        let id = id_of(id.unwrap_or(title));
        let engine = Engine { id, title: title.trim().into(), url: url.trim().into() };
        let fits = |name: &String| (1..=MAX_NAME_CHARS).contains(&name.chars().count());
        if !fits(&engine.id) || !fits(&engine.title) {
            let detail = say!(
                "An engine's id and title have 1 to {MAX_NAME_CHARS} characters.",
                "搜索引擎的标识和名称应为 1 到 {MAX_NAME_CHARS} 个字符。"
            );
            return Err(Failure::invalid(detail));
        }
        if !url.contains("%s") || url.len() > MAX_URL_BYTES {
            return Err(Failure::invalid(say!(
                "`url` needs %s where the query goes, and has {MAX_URL_BYTES} bytes at most.",
                "网址中要用 %s 标出关键词的位置，且不超过 {MAX_URL_BYTES} 字节。"
            )));
        }
        engine.url_for("query")?;
        if self.all().iter().any(|other| other.id == engine.id) {
            let id = engine.id;
            let detail =
                say!("The engine {id:?} exists. Choose another `id`.", "已有搜索引擎“{id}”。");
            return Err(Failure::invalid(detail));
        }
        if self.0.len() >= MAX_ADDED {
            let detail = say!(
                "{MAX_ADDED} engines have been added. Remove one first.",
                "最多可添加 {MAX_ADDED} 个搜索引擎，请先移除一个。"
            );
            return Err(Failure::new(LIMIT_EXCEEDED, detail));
        }
        self.0.push(engine);
        Ok(())
    }

    /// Returns the id that the engine had.
    pub(crate) fn remove(&mut self, name: &str) -> Result<String, Failure> {
        let id = self.find(name)?.id;
        let position = self.0.iter().position(|engine| engine.id == id);
        let built_in = || Failure::invalid(format!("{id} is built in and cannot be removed."));
        Ok(self.0.remove(position.ok_or_else(built_in)?).id)
    }
}

fn id_of(name: &str) -> String {
    name.to_lowercase().split_whitespace().collect::<Vec<_>>().join("-")
}
