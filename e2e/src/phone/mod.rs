//! The virtual phone: Android's side of both drivers, with small working apps and real faults.

mod apps;
mod bridge;
mod commands;
mod draw;
mod dumpsys;
mod fault;
pub mod packs;
mod replay;
mod state;
mod widget;
mod xml;

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

pub use apps::*;
pub use bridge::{Attachment, Frame, Refusal};
pub use commands::Shell;
pub use fault::Fault;
pub use replay::Replay;
pub use state::State;
pub use widget::{Bounds, Widget};

/// A handle on one phone. Clones share it.
#[derive(Clone, Default)]
pub struct VirtualPhone(Arc<Mutex<State>>);

impl VirtualPhone {
    /// The phone's own state, to check a result or to play the owner and the apps.
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock()
    }

    pub fn set(&self, fault: Fault, on: bool) {
        let faults = &mut self.state().faults;
        if on {
            faults.insert(fault)
        } else {
            faults.remove(&fault)
        };
    }

    /// The screen as a PNG.
    pub fn screenshot(&self) -> Vec<u8> {
        let screen = self.state().screen();
        draw::png(&screen)
    }
}
