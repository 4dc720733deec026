//! Linked as `uiautomator`, `input` and the rest: hands its arguments to the virtual phone, and
//! behaves as that says. It uses only `std`, so that it starts quickly.

use std::io::{Read, Write, stderr, stdout};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::process::{Command, ExitCode};

/// The exit code with which the phone says that the command dies by SIGKILL.
const KILLED: u8 = 137;

fn main() -> std::io::Result<ExitCode> {
    let mut phone = UnixStream::connect(std::env::var_os("VIRTUAL_PHONE").unwrap_or_default())?;
    phone.write_all(std::env::args().collect::<Vec<_>>().join("\0").as_bytes())?;
    phone.shutdown(Shutdown::Write)?;

    let (mut code, mut length, mut output) = ([0], [0; 4], Vec::new());
    phone.read_exact(&mut code)?;
    phone.read_exact(&mut length)?;
    phone.read_to_end(&mut output)?;
    let (out, err) = output.split_at(u32::from_be_bytes(length) as usize);
    stderr().write_all(err)?;
    stdout().write_all(out)?;
    stdout().flush()?;
    if code == [KILLED] {
        Command::new("/bin/sh").args(["-c", "kill -9 $PPID"]).status()?;
    }
    Ok(code[0].into())
}
