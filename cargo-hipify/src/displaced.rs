//! Some build scripts direct nvcc's output into their own sources, where an NVIDIA build would pick it up. Ours is
//! there only while we build: a journal in the state folder has what it replaced, and the target folder keeps ours.

use std::{fs::File, io};

use camino::{Utf8Path, Utf8PathBuf};
use hipify_cache::Digest;
use hipify_toolkit::{EVENTS_VARIABLE, Result, TARGET_ROOT_VARIABLE, WORKSPACE_VARIABLE, install, variable};
use serde::{Deserialize, Serialize};

use crate::terminal;

const RECORD: &str = "record.json";
const CONTENT: &str = "content";

/// With the file's other content beside it, if it had one.
#[derive(Debug, Serialize, Deserialize)]
struct Record {
    path: Utf8PathBuf,
    /// The events file of the run that wrote to `path`.
    owner: Utf8PathBuf,
    ours: Digest,
}

impl Record {
    fn read(folder: &Utf8Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(folder.join(RECORD)).ok()?).ok()
    }

    fn write(&self, folder: &Utf8Path) -> io::Result<()> {
        install::write_whole(&folder.join(RECORD), &serde_json::to_vec(self)?, 0o666)
    }

    fn owner_is_alive(&self) -> bool {
        File::open(&self.owner).is_ok_and(|file| file.try_lock_shared().is_err())
    }
}

/// Called by nvcc before it writes `content` to `path`.
pub fn before_writing(path: &Utf8Path, content: &[u8]) -> Result<()> {
    let (Some(out_dir), Some(parent)) = (variable("OUT_DIR"), path.parent()) else { return Ok(()) };
    let folder = if parent == "" { ".".into() } else { parent }.canonicalize_utf8().unwrap_or_default();
    let is_in = |root: Option<String>| {
        root.and_then(|it| std::fs::canonicalize(it).ok()).is_some_and(|it| folder.starts_with(it))
    };
    let is_in_sources = is_in(variable("CARGO_MANIFEST_DIR")) || is_in(variable(WORKSPACE_VARIABLE));
    if is_in_sources && !is_in(Some(out_dir)) && !is_in(variable(TARGET_ROOT_VARIABLE)) {
        let owner = Utf8PathBuf::from(variable(EVENTS_VARIABLE).unwrap_or_default());
        displace(&folder.join(path.file_name().unwrap_or_default()), content, &owner)?;
    }
    Ok(())
}

/// Puts back what killed runs left, then brings in our outputs of earlier builds in `target`.
pub fn before_building(target: Option<&Utf8Path>, owner: &Utf8Path) -> Result<()> {
    for (entry, record) in records(&journal()?).filter(|(_, record)| !record.owner_is_alive()) {
        recover(&entry, &record)?;
    }
    for (entry, record) in target.iter().flat_map(|target| records(&kept_in(target))) {
        if record.path.parent().is_some_and(Utf8Path::exists) {
            displace(&record.path, &fs_err::read(entry.join(CONTENT))?, owner)?;
            copy(&entry.join(CONTENT), &record.path)?;
        }
    }
    Ok(())
}

/// Moves our outputs into `target`, and puts back what they replaced.
pub fn after_building(target: Option<&Utf8Path>, owner: &Utf8Path) -> Result<()> {
    for (entry, record) in records(&journal()?).filter(|(_, record)| record.owner == owner) {
        if let Some(target) = target {
            let kept = entry_for(&kept_in(target), &record.path);
            let _ = std::fs::remove_dir_all(&kept);
            if record.path.exists() {
                fs_err::create_dir_all(&kept)?;
                copy(&record.path, &kept.join(CONTENT))?;
                record.write(&kept)?;
            }
        }
        put_back(&entry, &record)?;
    }
    Ok(())
}

fn displace(path: &Utf8Path, content: &[u8], owner: &Utf8Path) -> Result<()> {
    let entry = entry_for(&journal()?, path);
    while let Some(other) = Record::read(&entry).filter(|record| record.owner != owner) {
        if other.owner_is_alive() {
            terminal::status("Blocking", format_args!("waiting for another build that writes {path}"));
            let _ = File::open(&other.owner).and_then(|file| file.lock_shared());
        } else {
            recover(&entry, &other)?;
        }
    }
    if Record::read(&entry).is_none() {
        let _ = std::fs::remove_dir_all(&entry);
        fs_err::create_dir_all(&entry)?;
        if path.exists() {
            copy(path, &entry.join(CONTENT))?;
        }
    }
    Ok(Record { path: path.to_owned(), owner: owner.to_owned(), ours: Digest::of(content) }.write(&entry)?)
}

/// After a kill, someone may have written the file since. It is then theirs to keep.
fn recover(entry: &Utf8Path, record: &Record) -> Result<()> {
    let is_someone_elses = std::fs::read(&record.path).is_ok_and(|content| Digest::of(content) != record.ours);
    if is_someone_elses || !record.path.parent().is_some_and(Utf8Path::exists) {
        return Ok(fs_err::remove_dir_all(entry)?);
    }
    put_back(entry, record)
}

fn put_back(entry: &Utf8Path, record: &Record) -> Result<()> {
    if entry.join(CONTENT).exists() {
        copy(&entry.join(CONTENT), &record.path)?;
    } else if record.path.exists() {
        fs_err::remove_file(&record.path)?;
    }
    fs_err::remove_file(entry.join(RECORD))?;
    Ok(fs_err::remove_dir_all(entry)?)
}

/// With its time, so that cargo sees no change.
fn copy(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    let metadata = fs_err::metadata(from)?;
    install::write_whole(to, &fs_err::read(from)?, 0o666)?;
    let copy = File::open(to)?;
    copy.set_modified(metadata.modified()?)?;
    copy.set_permissions(metadata.permissions())
}

fn journal() -> Result<Utf8PathBuf> {
    Ok(install::state_folder()?.join("displaced"))
}

fn kept_in(target: &Utf8Path) -> Utf8PathBuf {
    target.join("in-source")
}

fn entry_for(folder: &Utf8Path, path: &Utf8Path) -> Utf8PathBuf {
    folder.join(Digest::of(path.as_str()).short())
}

fn records(folder: &Utf8Path) -> impl Iterator<Item = (Utf8PathBuf, Record)> + use<> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten().map(|entry| entry.into_path());
    entries.filter_map(|entry| Record::read(&entry).map(|record| (entry, record)))
}
