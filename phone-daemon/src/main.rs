fn main() -> std::process::ExitCode {
    huahua_daemon::cli::main()
}
