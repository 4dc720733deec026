//! Survives the system-call filter of Android's apps.
//!
//! The filter answers a call that it does not know with SIGSYS, not with ENOSYS, so a library's
//! fallback never runs: tokio's `pidfd_open` alone would kill the daemon on Android 9 and 10.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering};

static TRAPPED: AtomicUsize = AtomicUsize::new(0);

/// From now on a filtered call fails with ENOSYS.
pub(super) fn catch() {
    // SAFETY: all zeroes is a valid `sigaction` with an empty mask, and the handler is
    // async-signal-safe.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = fail_with_enosys as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGSYS, &action, std::ptr::null_mut());
    }
}

/// How many calls the filter has trapped.
pub(crate) fn trapped() -> usize {
    TRAPPED.load(Ordering::Relaxed)
}

extern "C" fn fail_with_enosys(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    TRAPPED.fetch_add(1, Ordering::Relaxed);
    // SAFETY: with SA_SIGINFO the kernel passes the interrupted thread's `ucontext_t`, which is
    // this handler's to change.
    let registers = unsafe { &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext };
    cfg_select! {
        target_arch = "aarch64" => { registers.regs[0] = (-libc::ENOSYS) as _; }
        target_arch = "x86_64" => { registers.gregs[libc::REG_RAX as usize] = (-libc::ENOSYS).into(); }
        _ => { compile_error!("the daemon runs on arm64 and x86-64"); }
    }
}
