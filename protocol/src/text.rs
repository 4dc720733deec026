//! Text for the phone's owner, in each language that the product speaks.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    #[default]
    En,
    /// Simplified Chinese.
    Zh,
}

/// One message in both languages. Make it with [`say!`](crate::say); whoever shows it picks one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    pub en: String,
    pub zh: String,
}

impl Text {
    /// Data that reads the same in every language: a name, a command, a diff.
    pub fn verbatim(data: impl Into<String>) -> Self {
        let en = data.into();
        Self { zh: en.clone(), en }
    }

    pub fn get(&self, language: Language) -> &str {
        match language {
            Language::En => &self.en,
            Language::Zh => &self.zh,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.en.is_empty()
    }

    /// The parts that are not empty, with `separator` between them.
    pub fn join(parts: impl IntoIterator<Item = Self>, separator: &Self) -> Self {
        let (en, zh): (Vec<_>, Vec<_>) = parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .map(|part| (part.en, part.zh))
            .unzip();
        Self { en: en.join(&separator.en), zh: zh.join(&separator.zh) }
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::join(items, &crate::say!(", ", "、"))
    }

    pub fn lines(lines: impl IntoIterator<Item = Self>) -> Self {
        Self::join(lines, &Self::verbatim("\n"))
    }
}

/// The same JSON on one line, with an escape for each character that a terminal would obey or that
/// turns the direction of text. JSON itself asks for that only below U+0020.
pub fn printable_json(value: &impl Serialize) -> serde_json::Result<String> {
    let mut printable = String::new();
    for c in serde_json::to_string(value)?.chars() {
        let turns = matches!(
            c,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        );
        if c.is_control() || turns {
            printable += &format!("\\u{:04x}", u32::from(c));
        } else {
            printable.push(c);
        }
    }
    Ok(printable)
}

/// Makes a [`Text`] from an English and a Chinese format string, so neither can be left out.
///
/// Variables that the strings name are captured as `format!` captures them. A part that is itself a
/// `Text` is passed as `name = part`, and each string gets that part in its own language.
///
/// ```
/// use huahua_protocol::say;
///
/// let (path, verb) = ("a.txt", say!("Read", "读取"));
/// assert_eq!(say!("{verb} {path}", "{verb} {path}", verb = verb).zh, "读取 a.txt");
/// ```
#[macro_export]
macro_rules! say {
    ($en:literal, $zh:literal $(, $name:ident = $part:expr)* $(,)?) => {{
        $(let $name: &$crate::Text = &$part;)*
        $crate::Text {
            en: format!($en $(, $name = $name.en)*),
            zh: format!($zh $(, $name = $name.zh)*),
        }
    }};
}
