//! `huahua-host`: speaks stdio MCP to an AI client, and TLS to the phone that it is paired with.

mod cli;
mod discovery;
mod link;
mod phone;
mod pin;
mod server;
mod state;

fn main() -> std::process::ExitCode {
    cli::main()
}
