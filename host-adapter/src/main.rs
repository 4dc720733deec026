//! `huahua-host`: speaks stdio MCP to an AI client, and TLS to the phones that it is paired with.
//!
//! Each module uses only those after it: `cli`, `setup`, `mcp`, `transfer`, `link`, `phone`,
//! `state`.

mod cli;
mod host_name;
mod link;
mod mcp;
mod phone;
mod setup;
mod state;
mod transfer;

fn main() -> std::process::ExitCode {
    cli::main()
}
