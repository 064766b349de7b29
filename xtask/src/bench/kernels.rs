//! The CUDA files that builds are measured on.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

use crate::shell;

/// Some files of one folder, compiled as their crate does it.
pub struct Kernels {
    pub name: &'static str,
    pub folder: Utf8PathBuf,
    /// Relative to the folder, as are the include folders.
    pub files: Vec<Utf8PathBuf>,
    pub includes: &'static [&'static str],
    /// They have no host code to compile.
    pub are_modules: bool,
}

impl Kernels {
    /// The files that candle loads as modules.
    pub fn candle() -> Result<Self> {
        let folder = shell::published_source("candle-kernels", "0.11.1")?.join("src");
        let files = cuda_files(&folder, 1).filter(|file| !file.as_str().starts_with("mmvq")).collect();
        Ok(Self { name: "candle-kernels 0.11.1", folder, files, includes: &["."], are_modules: true })
    }

    pub fn dfdx() -> Result<Self> {
        let folder = shell::published_source("dfdx", "0.13.0")?.join("src");
        let (files, includes) = (cuda_files(&folder, usize::MAX).collect(), &["tensor_ops/utilities"]);
        Ok(Self { name: "dfdx 0.13.0", folder, files, includes, are_modules: true })
    }

    /// The kernels of the `-sys` fixtures, with their host code.
    pub fn small() -> Self {
        let folder = shell::root().join("fixtures/kernels");
        Self {
            name: "small files",
            files: cuda_files(&folder, 1).collect(),
            folder,
            includes: &["."],
            are_modules: false,
        }
    }
}

fn cuda_files(folder: &Utf8Path, depth: usize) -> impl Iterator<Item = Utf8PathBuf> {
    let entries = WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter().flatten();
    let files =
        entries.filter_map(move |entry| Some(Utf8Path::from_path(entry.path())?.strip_prefix(folder).ok()?.to_owned()));
    files.filter(|file| file.extension() == Some("cu"))
}
