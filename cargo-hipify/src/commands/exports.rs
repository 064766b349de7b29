//! The cache as one file: a tar archive, compressed with zstd, of a marker and then each entry under its name.

use std::{
    fs::Permissions,
    io::{self, Read},
    os::unix::fs::PermissionsExt,
};

use camino::Utf8Path;
use hipify_cache::{Cache, MOST_ENTRY_BYTES};
use hipify_toolkit::{Error, Result, install};

const MARKER: &str = "cargo-hipify-cache";
/// The marker's content.
const VERSION: &[u8] = b"1\n";

/// Returns the number of entries.
pub fn export(cache: &Cache, path: &Utf8Path) -> Result<usize> {
    let write = || {
        let folder = camino::absolute_utf8(path)?.with_file_name("");
        let file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        let mut archive = tar::Builder::new(zstd::Encoder::new(file, 0)?);
        let mut append = |name: &str, content: &[u8]| {
            let mut header = tar::Header::new_ustar();
            header.set_size(content.len() as u64);
            header.set_mode(0o644);
            archive.append_data(&mut header, name, content)
        };
        append(MARKER, VERSION)?;
        let count = cache
            .export()?
            .try_fold(0, |count, (name, sealed)| append(&name.to_string(), &sealed).map(|()| count + 1))?;
        archive.into_inner()?.finish()?.persist(path)?;
        Ok::<_, io::Error>(count)
    };
    Ok(write().map_err(|error| install::cannot_write(path, &error))?)
}

/// Returns the number of entries. Each is checked before it is stored, and no name in the archive is used as a path.
pub fn import(cache: &Cache, path: &Utf8Path) -> Result<usize> {
    let read = || {
        let mut archive = tar::Archive::new(zstd::Decoder::new(std::fs::File::open(path)?)?);
        // Raw, because a long name would otherwise be read whole, whatever its size.
        let mut members = archive.entries()?.raw(true).map(|member| {
            let (mut member, mut content) = (member?, Vec::new());
            if member.size() > MOST_ENTRY_BYTES {
                return Err(io::Error::other(format!("an entry is past the limit of {} MiB", MOST_ENTRY_BYTES >> 20)));
            }
            member.read_to_end(&mut content)?;
            Ok((String::from_utf8_lossy(&member.path_bytes()).into_owned(), content))
        });
        match members.next().and_then(io::Result::ok) {
            Some((name, version)) if name == MARKER && version == VERSION => {}
            Some((name, _)) if name == MARKER => return Err(io::Error::other("a newer cargo-hipify wrote it")),
            _ => return Err(io::Error::other("it is not a cache export")),
        }
        members.try_fold(0, |count, member| {
            member.and_then(|(name, sealed)| cache.import(&name, sealed)).map(|()| count + 1)
        })
    };
    let help = "`cargo hipify cache export FILE` makes such a file; the entries before the fault were imported";
    read().map_err(|error| Error::new(format!("cannot import `{path}`: {error}"), help))
}
