/// The `malloc` that Zig links in place of musl's never reuses memory for another size, nor gives
/// it back, so a daemon that runs for weeks would keep growing.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

fn main() -> std::process::ExitCode {
    huahua_daemon::cli::main()
}
