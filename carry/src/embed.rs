//! The build-script half: lists and hashes the files to carry.

use std::{
    collections::BTreeMap,
    env, fs, io,
    path::{self, Path, PathBuf},
};

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// Embeds the files below `folders`, merged into one tree, for [`carried!`](crate::carried).
pub fn embed(folders: &[&Path]) -> io::Result<()> {
    let files = list(folders)?;
    let entries: String = files.iter().map(|(name, path)| format!("({name:?}, include_bytes!({path:?})),\n")).collect();
    let code = format!("hipify_carry::Files {{ digest: {:?}, files: &[\n{entries}] }}", digest(&files)?);
    fs::write(out_dir()?.join("carried.rs"), code)
}

/// Sets `SOURCE_DIGEST` for `env!`, so that cache keys follow the code below `folders` and not just its version.
pub fn export_digest(folders: &[&Path]) -> io::Result<()> {
    println!("cargo::rustc-env=SOURCE_DIGEST={}", digest(&list(folders)?)?);
    Ok(())
}

fn out_dir() -> io::Result<PathBuf> {
    env::var_os("OUT_DIR").map(PathBuf::from).ok_or_else(|| io::Error::other("not called from a build script"))
}

fn list(folders: &[&Path]) -> io::Result<BTreeMap<String, PathBuf>> {
    let mut files = BTreeMap::new();
    for folder in folders {
        // Watching what the build script itself writes would rerun it on every build.
        if !folder.starts_with(out_dir()?) {
            println!("cargo::rerun-if-changed={}", folder.display());
        }
        for entry in WalkDir::new(folder) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(folder).map_err(io::Error::other)?;
                files.insert(name.display().to_string(), path::absolute(entry.path())?);
            }
        }
    }
    Ok(files)
}

fn digest(files: &BTreeMap<String, PathBuf>) -> io::Result<String> {
    let mut hash = Sha256::new();
    for (name, path) in files {
        let content = fs::read(path)?;
        hash.update(format!("{name}\0{}\0", content.len()));
        hash.update(content);
    }
    Ok(format!("{:x}", hash.finalize()))
}
