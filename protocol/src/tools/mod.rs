//! The definition of every built-in tool: its name, pack, description and typed arguments.
//!
//! A tool is one item of a `tools!` block. Its doc comment is the description that agents read, and its
//! fields' doc comments go into the schema, so both cost tokens on every turn: keep them short.

pub mod apps;
mod arguments;
pub mod browser;
pub mod clipboard;
pub mod device;
pub mod files;
pub mod memory;
pub mod notifications;
pub mod pack_control;
pub mod routines;
mod schema;
pub mod shell;
pub mod shortcuts;
pub mod system;
pub mod ui;

use std::sync::Arc;

use rmcp::model::{Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use arguments::{coerce, parse, unknown_argument};

/// Every built-in tool, in the order in which clients list them.
pub fn built_in() -> Vec<Listing> {
    [
        device::listings(),
        shortcuts::listings(),
        routines::listings(),
        system::listings(),
        pack_control::listings(),
        files::listings(),
        shell::listings(),
        ui::listings(),
        browser::listings(),
        memory::listings(),
        apps::listings(),
        notifications::listings(),
        clipboard::listings(),
    ]
    .concat()
}

/// The arguments of one tool. Implemented by `tools!`.
pub trait Arguments: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    const PACK: &'static str;
    const NATURE: Nature;

    fn listing() -> Listing {
        let (description, schema) = schema::flat::<Self>();
        Listing {
            name: Self::NAME.to_owned(),
            description,
            pack: Self::PACK.to_owned(),
            nature: Self::NATURE,
            schema: Arc::new(schema),
        }
    }
}

/// A tool as clients see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub name: String,
    pub description: String,
    pub pack: String,
    pub nature: Nature,
    pub schema: Arc<Map<String, Value>>,
}

/// What a tool can do to the world. Only a tool that `Reads` is ever sent twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Nature {
    Reads,
    Adds,
    Alters,
}

impl From<Listing> for Tool {
    fn from(listing: Listing) -> Self {
        let hints = match listing.nature {
            Nature::Reads => ToolAnnotations::new().read_only(true),
            Nature::Adds => ToolAnnotations::new().destructive(false),
            Nature::Alters => ToolAnnotations::new().destructive(true),
        };
        Self::new(listing.name, listing.description, listing.schema).annotate(hints)
    }
}

/// Defines a group of tools, and a `listings()` function that returns them in order.
///
/// A field written `name: Type = value` is optional, with that default. An integer with a default
/// is a tuning knob, and is clamped to its range; any other value out of range is refused.
macro_rules! tools {
    ($(
        $(#[$meta:meta])*
        $type:ident($name:literal, $pack:ident, $nature:ident) {
            $($(#[$field_meta:meta])* $field:ident: $field_type:ty $(= $default:expr)?,)*
        }
    )+) => {
        $(
            #[derive(Clone, Debug, serde::Deserialize, schemars::JsonSchema)]
            $(#[$meta])*
            pub struct $type {
                $(
                    $(#[$field_meta])*
                    $(#[schemars(extend("default" = $default))])?
                    pub $field: $field_type,
                )*
            }

            impl $crate::tools::Arguments for $type {
                const NAME: &'static str = $name;
                const PACK: &'static str = $crate::packs::$pack;
                const NATURE: $crate::tools::Nature = $crate::tools::Nature::$nature;
            }
        )+

        pub fn listings() -> Vec<$crate::tools::Listing> {
            vec![$(<$type as $crate::tools::Arguments>::listing()),+]
        }
    };
}
pub(crate) use tools;
