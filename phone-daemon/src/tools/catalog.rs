//! Which tools there are, and which of them a caller has.

use std::sync::{Arc, LazyLock};

use huahua_protocol::failure::{PACK_NOT_GRANTED, UNKNOWN_TOOL};
use huahua_protocol::tools::Listing;
use huahua_protocol::{Failure, packs};

use super::{Tool, browser, device, files, memory, pack_control, shell, shortcuts, system, ui};
use crate::access::{Caller, Client};
use crate::daemon::Daemon;
use crate::text::shortened;

static BUILT_IN: LazyLock<Vec<Arc<Tool>>> = LazyLock::new(|| {
    [
        device::tools(),
        shortcuts::tools(),
        system::tools(),
        pack_control::tools(),
        files::tools(),
        shell::tools(),
        ui::tools(),
        browser::tools(),
        memory::tools(),
    ]
    .concat()
});

/// Every tool, whoever may use it.
pub(crate) fn all(daemon: &Daemon) -> Result<Vec<Arc<Tool>>, Failure> {
    Ok([BUILT_IN.clone(), shell::custom_tools(daemon)?].concat())
}

/// What `tools/list` shows the caller.
pub(crate) fn listed(daemon: &Daemon, caller: &Caller) -> Result<Vec<Listing>, Failure> {
    let tools =
        all(daemon)?.into_iter().filter(|tool| is_granted(&caller.client, &tool.listing.pack));
    Ok(tools.map(|tool| tool.listing.clone()).collect())
}

pub(crate) fn by_name(daemon: &Daemon, name: &str) -> Result<Arc<Tool>, Failure> {
    all(daemon)?.into_iter().find(|tool| tool.listing.name == name).ok_or_else(|| {
        let detail = format!("There is no tool {:?}. List the tools again.", shortened(name, 100));
        Failure::new(UNKNOWN_TOOL, detail)
    })
}

/// Refuses a tool, or a route that stands for one, unless the owner gave the caller its pack.
pub(crate) fn require_grant(
    _: &Daemon,
    caller: &Caller,
    tool: &str,
    pack: &str,
) -> Result<(), Failure> {
    if is_granted(&caller.client, pack) {
        return Ok(());
    }
    let detail =
        format!("{tool} is in the pack `{pack}`. Ask the owner to grant this client that pack.");
    Err(Failure::new(PACK_NOT_GRANTED, detail))
}

/// Refuses pack ids that name no pack.
pub(crate) fn check_packs(_: &Daemon, ids: &[String]) -> Result<(), Failure> {
    let known: Vec<_> = packs::BUILT_IN.iter().map(|(id, _)| *id).chain([packs::ALL]).collect();
    match ids.iter().find(|id| !known.contains(&id.as_str())) {
        Some(id) => {
            Err(Failure::invalid(format!("There is no pack {id:?}. Use: {}.", known.join(", "))))
        }
        None => Ok(()),
    }
}

/// A token client always has `core`; a paired host has only what its card named.
fn is_granted(client: &Client, pack: &str) -> bool {
    packs::covers(&client.packs, pack) || (pack == packs::CORE && client.host.is_none())
}
