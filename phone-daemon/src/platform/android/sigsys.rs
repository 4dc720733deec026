//! Survives the system-call filter of Android's apps.
//!
//! The filter answers a call that it does not know with SIGSYS, not with ENOSYS, so a library's
//! fallback never runs: tokio's `pidfd_open` alone would kill the daemon on Android 9 and 10.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering};

static TRAPPED: AtomicUsize = AtomicUsize::new(0);

/// Rust's runtime calls `poll` before `main`, and on x86-64 that is a filtered call.
#[cfg(all(target_env = "musl", target_arch = "x86_64"))]
#[used]
#[unsafe(link_section = ".init_array")]
static CATCH_BEFORE_MAIN: extern "C" fn() = catch;

/// From now on a filtered call fails with ENOSYS, unless another call can do its work.
pub(super) extern "C" fn catch() {
    // SAFETY: all zeroes is a valid `sigaction` with an empty mask, and the handler is
    // async-signal-safe.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = answer_trapped_call as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGSYS, &action, std::ptr::null_mut());
    }
}

/// How many calls the filter has trapped.
pub(crate) fn trapped() -> usize {
    TRAPPED.load(Ordering::Relaxed)
}

extern "C" fn answer_trapped_call(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    TRAPPED.fetch_add(1, Ordering::Relaxed);
    // SAFETY: with SA_SIGINFO the kernel passes the interrupted thread's `ucontext_t`, which is
    // this handler's to change.
    let registers = unsafe { &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext };
    cfg_select! {
        target_arch = "aarch64" => { registers.regs[0] = (-libc::ENOSYS) as _; }
        target_arch = "x86_64" => {
            let read = |register: c_int| registers.gregs[register as usize];
            let arguments = [libc::REG_RDI, libc::REG_RSI, libc::REG_RDX, libc::REG_R10].map(read);
            // SAFETY: these are the number and the arguments of the call that was trapped.
            let result = unsafe { super::legacy_calls::emulate(read(libc::REG_RAX), arguments) };
            registers.gregs[libc::REG_RAX as usize] = result.unwrap_or((-libc::ENOSYS).into());
        }
        _ => { compile_error!("the daemon runs on arm64 and x86-64"); }
    }
}
