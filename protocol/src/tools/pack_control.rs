//! The tools that show, hide and define packs. They exist only while the owner allows them.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Arguments;

pub const NAMES: [&str; 5] =
    [ListPacks::NAME, ActivatePack::NAME, DeactivatePack::NAME, ResetPacks::NAME, ManagePack::NAME];

super::tools! {
    /// The tool packs that you may use, and which are listed.
    ListPacks("list_packs", CORE, Reads) {
        #[serde(rename = "showTools")]
        show_tools: bool = true,
    }

    /// Add a pack's tools to your list.
    ActivatePack("activate_pack", CORE, Adds) {
        pack: String,
    }

    /// Take a pack's tools off your list.
    DeactivatePack("deactivate_pack", CORE, Adds) {
        pack: String,
    }

    /// List the owner's choice of packs again.
    ResetPacks("reset_packs", CORE, Adds) {}

    /// Define your own pack of tools that you already have.
    ManagePack("manage_pack", CORE, Alters) {
        action: PackAction,
        id: Option<String>,
        title: Option<String>,
        description: Option<String>,
        tools: Option<Vec<String>>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PackAction {
    Create,
    Update,
    Delete,
}
