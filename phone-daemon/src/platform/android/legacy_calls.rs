//! On x86-64, musl makes the old system calls that arm64 never had, such as `poll` and `mkdir`.
//! Android's libc does not, so its filter for apps traps them. Each has a successor that passes.
#![allow(unsafe_code)]

use libc::{AT_REMOVEDIR, AT_SYMLINK_NOFOLLOW, timespec};

const CWD: i64 = libc::AT_FDCWD as i64;
const NOFOLLOW: i64 = AT_SYMLINK_NOFOLLOW as i64;

/// Carries out an old call through its successor, and returns what the kernel returned.
///
/// # Safety
/// The arguments must be valid for the call of that number.
pub(super) unsafe fn emulate(number: i64, [a, b, c, d]: [i64; 4]) -> Option<i64> {
    let millis = i64::from(c as i32);
    let mut time = timespec { tv_sec: millis / 1000, tv_nsec: millis % 1000 * 1_000_000 };
    let timeout = if millis < 0 { 0 } else { &raw mut time as i64 };
    let (successor, arguments) = match number {
        libc::SYS_open => (libc::SYS_openat, [CWD, a, b, c, 0]),
        libc::SYS_stat => (libc::SYS_newfstatat, [CWD, a, b, 0, 0]),
        libc::SYS_lstat => (libc::SYS_newfstatat, [CWD, a, b, NOFOLLOW, 0]),
        libc::SYS_access => (libc::SYS_faccessat, [CWD, a, b, 0, 0]),
        libc::SYS_mkdir => (libc::SYS_mkdirat, [CWD, a, b, 0, 0]),
        libc::SYS_rmdir => (libc::SYS_unlinkat, [CWD, a, AT_REMOVEDIR.into(), 0, 0]),
        libc::SYS_unlink => (libc::SYS_unlinkat, [CWD, a, 0, 0, 0]),
        libc::SYS_rename => (libc::SYS_renameat, [CWD, a, CWD, b, 0]),
        libc::SYS_link => (libc::SYS_linkat, [CWD, a, CWD, b, 0]),
        libc::SYS_symlink => (libc::SYS_symlinkat, [a, CWD, b, 0, 0]),
        libc::SYS_readlink => (libc::SYS_readlinkat, [CWD, a, b, c, 0]),
        libc::SYS_chmod => (libc::SYS_fchmodat, [CWD, a, b, 0, 0]),
        libc::SYS_chown => (libc::SYS_fchownat, [CWD, a, b, c, 0]),
        libc::SYS_lchown => (libc::SYS_fchownat, [CWD, a, b, c, NOFOLLOW]),
        libc::SYS_pipe => (libc::SYS_pipe2, [a, 0, 0, 0, 0]),
        libc::SYS_poll => (libc::SYS_ppoll, [a, b, timeout, 0, 0]),
        libc::SYS_epoll_wait => (libc::SYS_epoll_pwait, [a, b, c, d, 0]),
        _ => return None,
    };
    let result;
    // SAFETY: the successor does what the caller asked for, with the same pointers. It is not made
    // through libc, which would overwrite the interrupted code's `errno`.
    unsafe {
        std::arch::asm!(
            "syscall",
            inlateout("rax") successor => result,
            in("rdi") arguments[0],
            in("rsi") arguments[1],
            in("rdx") arguments[2],
            in("r10") arguments[3],
            in("r8") arguments[4],
            lateout("rcx") _,
            lateout("r11") _,
            options(nostack),
        );
    }
    Some(result)
}
