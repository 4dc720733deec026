//! Runs a static program under the system-call filter of an Android 9 app.
//!
//! Usage: android-sandbox [--emulator] PROGRAM [ARGUMENT]...
//!
//! The old calls that only x86-64 has pass, as a phone would never see them, unless `--emulator`
//! asks for the filter of an x86-64 Android.
//!
//! It also denies, as SELinux does, the calls behind musl's `getifaddrs` and `if_nametoindex`.
//! The filter is inherited, and this machine's own programs stand in for Android's, which are built
//! to pass it. So it judges only calls made from the low addresses where a static program is loaded.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn main() -> std::io::Result<()> {
    use std::os::unix::process::CommandExt;

    let mut words = std::env::args_os().skip(1).peekable();
    filter::install(words.next_if(|word| word == "--emulator").is_some())?;
    Err(std::process::Command::new(words.next().unwrap_or_default()).args(words).exec())
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
fn main() -> std::io::Result<()> {
    Err(std::io::Error::other("the filter is written for x86-64 Linux"))
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[allow(unsafe_code)]
mod filter {
    use libc::sock_filter;

    /// Besides these, everything from `statx` on is newer than Android 9's list.
    const TRAPPED: [libc::c_long; 10] = [
        libc::SYS_accept,
        libc::SYS_membarrier,
        libc::SYS_set_robust_list,
        libc::SYS_get_robust_list,
        libc::SYS_shmget,
        libc::SYS_setuid,
        libc::SYS_setgid,
        libc::SYS_setgroups,
        libc::SYS_chroot,
        libc::SYS_mount,
    ];

    /// The old calls that bionic's lists allow on 32-bit systems at most, or only in new versions.
    const TRAPPED_ON_X86_64: [libc::c_long; 18] = [
        libc::SYS_stat,
        libc::SYS_lstat,
        libc::SYS_poll,
        libc::SYS_access,
        libc::SYS_pipe,
        libc::SYS_select,
        libc::SYS_dup2,
        libc::SYS_fork,
        libc::SYS_rename,
        libc::SYS_mkdir,
        libc::SYS_rmdir,
        libc::SYS_link,
        libc::SYS_unlink,
        libc::SYS_symlink,
        libc::SYS_chmod,
        libc::SYS_chown,
        libc::SYS_lchown,
        libc::SYS_epoll_wait,
    ];

    // Offsets into `seccomp_data`.
    const NUMBER: u32 = 0;
    const ADDRESS_HIGH: u32 = 12;
    const fn argument(index: u32) -> u32 {
        16 + 8 * index
    }

    pub(super) fn install(as_emulator: bool) -> std::io::Result<()> {
        let denied = libc::SECCOMP_RET_ERRNO | libc::EACCES as u32;
        let mut program = vec![
            load(ADDRESS_HIGH),
            jump(libc::BPF_JEQ, 0, 1, 0),
            verdict(libc::SECCOMP_RET_ALLOW),
        ];
        program.extend([
            load(NUMBER),
            jump(libc::BPF_JGE, libc::SYS_statx as u32, 0, 1),
            verdict(libc::SECCOMP_RET_TRAP),
        ]);
        for call in TRAPPED.into_iter().chain(TRAPPED_ON_X86_64.into_iter().filter(|_| as_emulator))
        {
            program.extend(rule(&[(NUMBER, call as u32)], libc::SECCOMP_RET_TRAP));
        }
        // A filter cannot read a netlink message, so musl's RTM_GETLINK is known by its 20 bytes.
        program.extend(rule(
            &[(NUMBER, libc::SYS_sendto as u32), (argument(2), 20), (argument(3), 0)],
            denied,
        ));
        // musl asks for an interface's index on a Unix datagram socket.
        let datagram = (libc::SOCK_DGRAM | libc::SOCK_CLOEXEC) as u32;
        let unix_socket = [
            (NUMBER, libc::SYS_socket as u32),
            (argument(0), libc::AF_UNIX as u32),
            (argument(1), datagram),
        ];
        program.extend(rule(&unix_socket, denied));
        program.push(verdict(libc::SECCOMP_RET_ALLOW));

        let filter = libc::sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr() };
        // SAFETY: `filter` points at `program`, and the kernel copies both during the call.
        let installed = unsafe {
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
                && libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &filter) == 0
        };
        if installed { Ok(()) } else { Err(std::io::Error::last_os_error()) }
    }

    /// Gives the verdict if every word has its value, and falls through otherwise.
    fn rule(conditions: &[(u32, u32)], outcome: u32) -> Vec<sock_filter> {
        let tests = conditions.iter().enumerate().flat_map(|(index, &(offset, value))| {
            let rest = 2 * (conditions.len() - index) - 1;
            [load(offset), jump(libc::BPF_JEQ, value, 0, rest as u8)]
        });
        tests.chain([verdict(outcome)]).collect()
    }

    fn load(offset: u32) -> sock_filter {
        sock_filter {
            code: (libc::BPF_LD | libc::BPF_W | libc::BPF_ABS) as u16,
            jt: 0,
            jf: 0,
            k: offset,
        }
    }

    fn jump(test: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
        sock_filter {
            code: (libc::BPF_JMP | test | libc::BPF_K) as u16,
            jt: if_true,
            jf: if_false,
            k: value,
        }
    }

    fn verdict(outcome: u32) -> sock_filter {
        sock_filter { code: (libc::BPF_RET | libc::BPF_K) as u16, jt: 0, jf: 0, k: outcome }
    }
}
