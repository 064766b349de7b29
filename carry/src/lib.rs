//! Carries source files inside the product, because `cargo install` delivers one program and nothing beside it.
//!
//! A build script calls [`embed`]; the crate gets the result with [`carried!`], unpacks it on the user's machine and
//! builds it there with [`rustc`] and [`run`].

mod embed;

use std::{fs, io, path::Path, process::Command};

pub use embed::{embed, export_digest};

/// A tree of files that was embedded at build time.
#[derive(Debug, Clone, Copy)]
pub struct Files {
    /// SHA-256 of all names and contents, in hexadecimal.
    pub digest: &'static str,
    /// Relative path and content, sorted by path.
    pub files: &'static [(&'static str, &'static [u8])],
}

/// The [`Files`] that this crate's build script gave to [`embed`].
#[macro_export]
macro_rules! carried {
    () => {
        include!(concat!(env!("OUT_DIR"), "/carried.rs"))
    };
}

impl Files {
    /// Writes every file below `folder`.
    pub fn unpack(&self, folder: &Path) -> io::Result<()> {
        self.files.iter().try_for_each(|(name, content)| {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| fs::write(&path, content))
                .map_err(|error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display())))
        })
    }
}

/// An optimising `rustc` command for a carried crate, which may use only `std`.
pub fn rustc() -> Command {
    // The user's project may pin a toolchain that is too old for our source.
    let own = Path::new(env!("OWN_RUSTC"));
    let mut command = Command::new(if own.exists() { own } else { Path::new("rustc") });
    command.args(["--edition=2024", "--cap-lints=allow", "-Copt-level=3", "-Cstrip=debuginfo"]);
    command
}

/// Runs a build step. The error holds what the step printed.
pub fn run(command: &mut Command) -> io::Result<()> {
    let program = command.get_program().display().to_string();
    let output =
        command.output().map_err(|error| io::Error::new(error.kind(), format!("cannot run `{program}`: {error}")))?;
    if output.status.success() {
        return Ok(());
    }
    Err(io::Error::other(format!("`{program}` failed:\n{}", String::from_utf8_lossy(&output.stderr))))
}
