//! The remote cache, through `cargo hipify`, so that build scripts need not compile its clients.

use std::{
    io::{Seek, Write},
    process::{Command, Stdio},
};

use hipify_cache::{EntryName, Remote};
use hipify_toolkit::{Error, REMOTE_VARIABLE, Result};

pub struct ThroughCargoHipify;

impl ThroughCargoHipify {
    /// Fails if `cargo hipify` is missing, or does not accept the remote's settings.
    pub fn new() -> Result<Self> {
        let output = command(&[]).stderr(Stdio::piped()).output();
        let output = output
            .map_err(|_| Error::new(format!("{REMOTE_VARIABLE} needs cargo-hipify"), "install it, or unset that"))?;
        if output.status.success() {
            Ok(Self)
        } else {
            Err(Error::Diagnostics(String::from_utf8_lossy(&output.stderr).into()))
        }
    }
}

impl Remote for ThroughCargoHipify {
    fn get(&self, name: &EntryName) -> Option<Vec<u8>> {
        run(&mut command(&["--get", &name.to_string()]))
    }

    fn put(&self, name: &EntryName, sealed: Vec<u8>) {
        let input = tempfile::tempfile().and_then(|mut file| file.write_all(&sealed).and(file.rewind()).map(|()| file));
        input.into_iter().for_each(|input| _ = run(command(&["--put", &name.to_string()]).stdin(input)));
    }
}

fn command(arguments: &[&str]) -> Command {
    let mut command =
        Command::new(hipify_toolkit::variable(hipify_toolkit::PROGRAM_VARIABLE).unwrap_or("cargo-hipify".into()));
    command.args(["cache", "remote"]).args(arguments);
    command
}

fn run(command: &mut Command) -> Option<Vec<u8>> {
    let output = command.output().ok()?;
    crate::warn(String::from_utf8_lossy(&output.stderr).trim_start_matches("warning: "));
    Some(output.stdout)
}
