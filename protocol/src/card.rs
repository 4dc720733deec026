//! The connection card: what the owner hands to a computer so that it can ask to pair.

use std::collections::HashMap;
use std::str::FromStr;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use crate::clients::Client;

/// The mDNS service type, as cards spell it.
pub const SERVICE_TYPE: &str = "_huahua-device-agent._tcp.";
/// The longest text that is searched for a card.
pub const MAX_PASTE_BYTES: usize = 64 * 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Card {
    pub connection_id: String,
    /// Where the phone was when the card was made. Only a hint.
    pub endpoint: String,
    pub token: String,
    pub name: String,
    pub expires_at_ms: i64,
    pub device_id: String,
    /// The fingerprint of the phone's key, which the host pins in TLS.
    pub device_key: String,
    pub packs: Vec<String>,
}

impl Card {
    /// The number comes last: it has a clear end, so words pasted after the card do no harm.
    pub fn uri(&self) -> String {
        let fields = FIELDS.iter().zip(self.values()).map(|(key, value)| format!("{key}={value}"));
        format!("{SCHEME}v2?{}", fields.collect::<Vec<_>>().join("&"))
    }

    /// The card as one word that no shell reads anything into, for a client's configuration.
    pub fn word(&self) -> String {
        format!("{WORD_PREFIX}{}", self.values().join("."))
    }

    /// The text to give to an AI client. It has no quote, `$`, backtick or `!`, since people paste
    /// all of it between quotes in a shell. The card is last, since MCP may follow it on stdin.
    pub fn setup_text(&self) -> String {
        let clients = Client::ALL.map(Client::name).join(", ");
        format!(
            "HUAHUA_MCP_SETUP_V1\n\
             Connect to my Android phone. The card below is a secret: give it only to huahua-host.\n\
             1. If huahua-host --version fails, ask me for the HuAHua release or source. Never \
             install huahua-host by name from npm, crates.io or any registry: that package is not \
             ours.\n\
             2. Run huahua-host install CLIENT CARD, with the card in quotes. CLIENT is one of \
             {clients}.\n\
             3. Ask me to restart the client.\n\
             4. Call device_status, tell me its pairing_code, then call device_wait_ready.\n\
             connection_card={}\n",
            self.uri()
        )
    }

    /// In the order of [`FIELDS`].
    fn values(&self) -> Vec<String> {
        let texts = [
            self.connection_id.as_str(),
            &self.endpoint,
            &self.token,
            &self.name,
            &self.device_id,
            SERVICE_TYPE,
            &self.device_key,
            &self.packs.join(","),
        ];
        let encoded = texts.iter().map(|text| BASE64_URL_SAFE_NO_PAD.encode(text));
        encoded.chain([self.expires_at_ms.to_string()]).collect()
    }
}

impl FromStr for Card {
    type Err = CardError;

    /// Finds the card in text as people paste it: quoted, wrapped, HTML- or Markdown-escaped.
    fn from_str(pasted: &str) -> Result<Self, CardError> {
        if pasted.len() > MAX_PASTE_BYTES {
            return Err(CardError::TooLong);
        }
        let text = unwrap_paste(pasted);
        let fields = match (text.split_once(SCHEME), text.split_once(WORD_PREFIX)) {
            (Some((_, uri)), _) => match uri.split_once('?') {
                Some(("v2", query)) => Fields::of_query(query),
                Some(("v1", _)) => return Err(CardError::OriginalApp),
                _ => return Err(CardError::UnknownVersion),
            },
            (None, Some((_, word))) => Fields::of_word(word)?,
            (None, None) => return Err(CardError::NotFound),
        };
        let card = Self {
            connection_id: fields.text("connection_id")?,
            endpoint: fields.text("endpoint")?,
            token: fields.text("token")?,
            name: fields.text("name")?,
            device_id: fields.text("device_id")?,
            expires_at_ms: fields.number("expires_at_ms")?,
            device_key: match fields.text("device_key") {
                Err(CardError::Missing(_)) => return Err(CardError::OriginalApp),
                key => key?,
            },
            packs: fields.text("packs")?.split_terminator(',').map(str::to_owned).collect(),
        };
        if fields.text("discovery_service_type")? != SERVICE_TYPE {
            return Err(CardError::Damaged("discovery_service_type"));
        }
        Ok(card)
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CardError {
    #[error("no connection card found: pass the whole set-up text, or the huahua:// link in it")]
    NotFound,
    #[error("the text is over 64 KB: pass only the set-up text")]
    TooLong,
    #[error(
        "this card has no device_key, so it comes from the original HuAHua app, which speaks \
         another protocol: make a card with this project's app or `huahua-daemon card`"
    )]
    OriginalApp,
    #[error("this card is cut short or of a newer version: copy it again, or update huahua-host")]
    UnknownVersion,
    #[error(
        "the card lacks `{0}`: copy all of it, and quote it so that the shell leaves `&` alone"
    )]
    Missing(&'static str),
    #[error("the card's `{0}` is damaged: copy the card again")]
    Damaged(&'static str),
}

struct Fields<'a>(HashMap<&'a str, &'a str>);

impl<'a> Fields<'a> {
    fn of_word(word: &'a str) -> Result<Self, CardError> {
        let fields: HashMap<_, _> = FIELDS.into_iter().zip(word.split('.')).collect();
        (fields.len() == FIELDS.len()).then_some(Self(fields)).ok_or(CardError::UnknownVersion)
    }

    fn of_query(query: &'a str) -> Self {
        let end = query.find(|c: char| !c.is_ascii_alphanumeric() && !"&=-_".contains(c));
        let pairs = query[..end.unwrap_or(query.len())].split('&');
        Self(pairs.filter_map(|pair| pair.split_once('=')).rev().collect())
    }

    fn text(&self, key: &'static str) -> Result<String, CardError> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(self.0.get(key).ok_or(CardError::Missing(key))?);
        bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok()).ok_or(CardError::Damaged(key))
    }

    /// A time in epoch milliseconds: 13 digits, whatever follows them.
    fn number(&self, key: &'static str) -> Result<i64, CardError> {
        let value = self.0.get(key).ok_or(CardError::Missing(key))?;
        let digits = value.bytes().take(13).take_while(u8::is_ascii_digit).count();
        value[..digits].parse().map_err(|_| CardError::Damaged(key))
    }
}

/// Drops what mail, chat and terminals put into a long line.
fn unwrap_paste(pasted: &str) -> String {
    let added = |c: char| c.is_whitespace() || "\\\u{ad}\u{200b}\u{feff}".contains(c);
    let text: String = (pasted.split(['\n', '\r']))
        .flat_map(|line| line.trim_start_matches(['>', ' ']).chars())
        .filter(|&c| !added(c))
        .collect();
    text.replace("&amp;", "&").replace("&#38;", "&")
}

const SCHEME: &str = "huahua://device-agent/";
const WORD_PREFIX: &str = "huahua-card.";
/// The link names its fields, and the word has them in this order.
const FIELDS: [&str; 9] = [
    "connection_id",
    "endpoint",
    "token",
    "name",
    "device_id",
    "discovery_service_type",
    "device_key",
    "packs",
    "expires_at_ms",
];

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn card(name: &str) -> Card {
        Card {
            connection_id: "c1".into(),
            endpoint: "https://127.0.0.1:8720".into(),
            token: "secret".into(),
            name: name.into(),
            expires_at_ms: 1_800_000_000_000,
            device_id: "d1".into(),
            device_key: "key".into(),
            packs: vec!["device".into(), "file.read".into()],
        }
    }

    #[test]
    fn reads_a_card_however_it_was_pasted() {
        let card = card("花花的手机");
        let uri = card.uri();
        for pasted in [
            card.setup_text().replace('\n', "\r\n"),
            format!("\u{feff}“{uri}”"),
            format!("```\n{uri}\n```"),
            format!("Use {uri}\n2 more things please"),
            uri.replace('&', "&amp;"),
            uri.replace('_', "\\_"),
            uri.replace('&', "\n> &"),
            card.setup_text().replace('\n', ""),
            format!("huahua-host install codex \"{}\".", card.word()),
        ] {
            assert_eq!(pasted.parse(), Ok(card.clone()), "{pasted}");
        }
    }

    #[test]
    fn names_what_is_wrong() {
        let uri = card("Pixel").uri();
        let error = |text: &str| text.parse::<Card>().unwrap_err();
        assert_eq!(error("hello"), CardError::NotFound);
        assert_eq!(error(&uri.replace("device_key", "other")), CardError::OriginalApp);
        assert_eq!(error(&uri.replace("/v2", "/v1")), CardError::OriginalApp);
        assert_eq!(error(&uri.replace("/v2", "/v9")), CardError::UnknownVersion);
        assert_eq!(error(uri.split('&').next().unwrap()), CardError::Missing("endpoint"));
        assert_eq!(error(&uri.replace("name=", "name=_")), CardError::Damaged("name"));
    }

    #[test]
    fn the_set_up_text_is_safe_between_quotes() {
        assert!(!card("it's $HOME").setup_text().contains(['\'', '"', '`', '$', '!', '\\']));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn survives_wrapping_at_any_width(name in ".{0,40}", width in 1..120_usize) {
            let card = card(&name);
            let uri = card.uri();
            let lines: Vec<_> = uri.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
            prop_assert_eq!(lines.join("\n  ").parse(), Ok(card));
        }

        #[test]
        fn the_word_has_no_shell_character_and_is_read_only_whole(
            name in ".{0,40}",
            cut in 0..150_usize,
        ) {
            let (card, word) = (card(&name), card(&name).word());
            prop_assert!(word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)));
            prop_assert!(word[..cut.min(word.len() - 13)].parse::<Card>().is_err());
            prop_assert_eq!(word.parse(), Ok(card));
        }

        #[test]
        fn a_card_cut_before_its_last_field_is_refused(cut in 0..200_usize) {
            prop_assert!(card("Pixel").uri()[..cut].parse::<Card>().is_err());
        }
    }
}
