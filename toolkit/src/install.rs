//! The user's data folder. Built programs need what is in it, so nothing here is ever evicted.

use std::{fs::Permissions, io, os::unix::fs::PermissionsExt};

use camino::{Utf8Path, Utf8PathBuf};
use hipify_cache::Digest;
use hipify_compile::{Error, Result};

/// The folder for one `kind` of thing that is made from `parts`.
pub fn data_folder(kind: &str, parts: &[&str]) -> Result<Utf8PathBuf> {
    Ok(own_folder(dirs::data_dir(), "XDG_DATA_HOME")?.join(format!("{kind}-{}", Digest::of_list(parts).short())))
}

/// For what must survive a kill, and then goes.
pub fn state_folder() -> Result<Utf8PathBuf> {
    own_folder(dirs::state_dir(), "XDG_STATE_HOME")
}

/// Our folder in one of the user's, which `variable` sets.
pub(crate) fn own_folder(base: Option<std::path::PathBuf>, variable: &str) -> Result<Utf8PathBuf> {
    let base = base.and_then(|base| Utf8PathBuf::try_from(base).ok());
    let base =
        base.ok_or_else(|| Error::new("there is no home folder with a UTF-8 name", format!("set {variable}")))?;
    Ok(base.join("cargo-hipify"))
}

/// Unless `folder` exists, has `fill` make its content elsewhere and then moves that into place.
pub fn once(folder: &Utf8Path, fill: impl FnOnce(&Utf8Path) -> io::Result<()>) -> Result<()> {
    if folder.exists() {
        return Ok(());
    }
    let install = || {
        fs_err::create_dir_all(folder.parent().unwrap_or(folder))?;
        let (lock_path, staging) = (format!("{folder}.lock"), Utf8PathBuf::from(format!("{folder}.new")));
        let lock = fs_err::File::create(&lock_path)?.into_file();
        lock.lock()?;
        if !folder.exists() {
            // A process that was killed may have left one.
            let _ = std::fs::remove_dir_all(&staging);
            fs_err::create_dir(&staging)?;
            fill(&staging)?;
            fs_err::rename(&staging, folder)?;
        }
        let _ = std::fs::remove_file(lock_path);
        Ok::<_, io::Error>(())
    };
    let help = "this needs `rustc`, a C compiler and a data folder that can be written, which XDG_DATA_HOME sets";
    install().map_err(|error| Error::new(format!("cannot install `{folder}`: {error}"), help))
}

/// Replaces the file at `path` whole or not at all.
pub fn write_whole(path: &Utf8Path, content: &[u8], mode: u32) -> io::Result<()> {
    use io::Write;

    let write = || {
        // Renaming over a device such as /dev/null would destroy it.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return std::fs::write(path, content);
        }
        let folder = path.parent().filter(|folder| !folder.as_str().is_empty()).unwrap_or(".".as_ref());
        let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
        file.write_all(content)?;
        // ext4 flushes a file that is renamed over another, which takes longer than all the rest of a cache hit.
        let _ = std::fs::remove_file(path);
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| cannot_write(path, &error))
}

/// Names `path`, and not the temporary file that stood for it.
pub fn cannot_write(path: &Utf8Path, error: &io::Error) -> io::Error {
    let cause = error.to_string();
    io::Error::new(
        error.kind(),
        format!("cannot write `{path}`: {}", cause.split(" at path ").next().unwrap_or(&cause)),
    )
}
