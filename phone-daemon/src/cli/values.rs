//! The words by which the command line names the variants of the daemon's enums.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;

use crate::backup::Part;
use crate::files::PrivateAccess;
use crate::gate::policy::Action;
use crate::gate::rule::Match;
use crate::http::owner::policy::rules::RuleIdentity;
use crate::http::owner::policy::{Preset, ToolState};

/// Implements `clap::ValueEnum` from a list of variants, each with its word and maybe its help.
macro_rules! value_enum {
    ($type:ty { $($variant:ident $word:literal $($help:literal)?,)+ }) => {
        impl clap::ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),+]
            }

            fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
                Some(match self {
                    $(Self::$variant => clap::builder::PossibleValue::new($word)$(.help($help))?,)+
                })
            }
        }
    };
}

value_enum!(Action {
    Allow "allow",
    Ask "ask",
    Deny "deny",
});

value_enum!(Preset {
    Allow "allow",
    Ask "ask",
    Deny "deny",
    Custom "custom" "Your own values, as they were before the last preset",
});

value_enum!(ToolState {
    Allow "allow",
    Ask "ask",
    Deny "deny",
    Follow "follow" "Go by the rules and the switch",
});

value_enum!(Match {
    Prefix "prefix" "The part starts with these words",
    Exact "exact" "The part, or the whole line, is exactly this",
    Contains "contains" "The part holds this text, in any letter case",
    Regex "regex" "The part matches this regular expression, in any letter case",
});

value_enum!(RuleIdentity {
    Root "root",
    Shizuku "shizuku",
    App "app",
    Any "any",
});

value_enum!(Part {
    Memory "memory",
    Settings "settings",
    CustomTools "custom_tools",
    Stats "stats",
    Secrets "secrets" "The device key and the clients",
});

value_enum!(PrivateAccess {
    Off "off",
    Read "read",
    Full "full",
});

/// Parses one of these words. It is for the enums of the protocol, which cannot implement clap's
/// trait from here.
pub(super) fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    words: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value::<T>(word.into()))
}
