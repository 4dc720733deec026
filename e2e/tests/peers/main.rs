//! The real binaries against other people's software: the MCP SDKs, Chromium, npm.
//! `.ci/setup` installs what these need.

mod adb;
mod browser;
mod clock;
mod console;
mod files;
mod gate;
mod host;
mod memory;
mod sdks;
mod shell;
mod typescript;
