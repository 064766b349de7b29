//! The verdict on one package.

use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use hipify_toolkit::{Libraries, Result};
use hipify_translate::MOST_SOURCE_BYTES;
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use super::{
    findings::{Findings, Library, Refusal},
    graph::Member,
    rust, sources,
};

const EXTENSIONS: [&str; 10] = ["rs", "cu", "cuh", "h", "hpp", "hxx", "inl", "c", "cc", "cpp"];
/// Not part of what a dependency builds.
const SKIPPED_FOLDERS: [&str; 5] = ["target", "examples", "tests", "benches", "docs"];
const CUDA_WORDS: [&str; 5] = ["cuda", "cudnn", "cublas", "nvcc", "nvidia"];
const AMD_WORDS: [&str; 5] = ["rocm", "hip", "hipblas", "amd", "amdgpu"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Ports,
    /// It ports unless code is used that often is not.
    Likely,
    Refused,
    /// Its feature `cuda` is off.
    Off,
}

#[derive(Debug, Serialize)]
pub struct Audit {
    pub name: String,
    pub version: String,
    pub folder: Utf8PathBuf,
    pub verdict: Verdict,
    pub kernel_files: usize,
    pub libraries: BTreeSet<Library>,
    pub amd_features: Vec<String>,
    /// The sure ones first.
    pub refusals: Vec<Refusal>,
}

/// `None` if the package has nothing to do with CUDA.
pub fn audit(member: &Member, libraries: Libraries) -> Result<Option<Audit>> {
    let package = &member.package;
    let folder = package.manifest_path.with_file_name("");
    let files = source_files(&folder);
    let kernel_files = files.iter().filter(|file| file.extension() == Some("cu")).count();
    let build_script = package.targets.iter().find(|it| it.is_custom_build()).map(|it| &it.src_path);
    if kernel_files == 0 && ![&package.manifest_path].into_iter().chain(build_script).any(|it| mentions_cuda(it)) {
        return Ok(None);
    }
    let is_amd = |feature: &&String| feature.split(['-', '_']).any(|word| AMD_WORDS.contains(&word));
    let mut audit = Audit {
        name: package.name.to_string(),
        version: package.version.to_string(),
        verdict: Verdict::Off,
        kernel_files,
        libraries: BTreeSet::new(),
        amd_features: package.features.keys().filter(is_amd).cloned().collect(),
        refusals: Vec::new(),
        folder,
    };
    if member.has_turned_off("cuda") {
        return Ok(Some(audit));
    }
    let read = |file| {
        let path = audit.folder.join(file);
        let role = rust::Role { is_build_script: build_script == Some(&path), has_kernels: kernel_files > 0 };
        let source = fs_err::read(&path)?;
        Ok(match path.extension() {
            Some("rs") => rust::read(file, &source, &role),
            _ => sources::read(file, &source, libraries),
        })
    };
    let findings = files.iter().map(Utf8PathBuf::as_path).map(read).collect::<Result<Vec<_>>>()?;
    audit.conclude(member, findings);
    let uses_cuda = kernel_files > 0 || package.features.contains_key("cuda") || !audit.libraries.is_empty();
    Ok((uses_cuda || !audit.refusals.is_empty()).then_some(audit))
}

impl Audit {
    fn conclude(&mut self, member: &Member, findings: Vec<Findings>) {
        let is_on = |library: &Library| !member.has_turned_off(&library.feature.to_lowercase());
        for (is_read, file) in surely_read(&findings).into_iter().zip(findings) {
            self.libraries.extend(file.libraries.into_iter().filter(is_on));
            for mut refusal in file.refusals.into_iter().filter(|it| it.library.as_ref().is_none_or(is_on)) {
                refusal.only_if = refusal.only_if.or((!is_read).then(|| "this file is compiled".to_owned()));
                self.libraries.extend(refusal.library.filter(|_| refusal.only_if.is_none()));
                self.refusals.push(refusal);
            }
        }
        self.refusals.sort_by_key(|refusal| refusal.only_if.is_some());
        self.verdict = match self.refusals.first() {
            None => Verdict::Ports,
            Some(Refusal { only_if: Some(_), .. }) => Verdict::Likely,
            Some(_) => Verdict::Refused,
        };
    }
}

/// For each file, whether it is Rust, a `.cu` file, or a header that one includes outside any `#if`.
fn surely_read(findings: &[Findings]) -> Vec<bool> {
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    findings.iter().enumerate().for_each(|(index, it)| by_name.entry(it.file.file_name()).or_default().push(index));
    let mut is_read: Vec<_> = findings.iter().map(|it| matches!(it.file.extension(), Some("rs" | "cu"))).collect();
    let mut pending: Vec<_> = (0..findings.len()).filter(|&index| is_read[index]).collect();
    while let Some(includer) = pending.pop() {
        // The include path is the build script's secret, so any file whose path ends like the name counts.
        for name in
            findings[includer].sure_includes.iter().map(|name| Utf8Path::new(name.trim_start_matches(['.', '/'])))
        {
            for &index in by_name.get(&name.file_name()).into_iter().flatten() {
                if findings[index].file.ends_with(name) && !std::mem::replace(&mut is_read[index], true) {
                    pending.push(index);
                }
            }
        }
    }
    is_read
}

/// Relative to `folder`, and without those of packages below it.
fn source_files(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let is_skipped = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_aside = name.starts_with('.') || SKIPPED_FOLDERS.contains(&&*name);
        entry.depth() > 0 && entry.file_type().is_dir() && (is_aside || entry.path().join("Cargo.toml").exists())
    };
    let source = |entry: DirEntry| {
        let path = Utf8Path::from_path(entry.path())?;
        let is_source = EXTENSIONS.contains(&path.extension()?)
            && path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MOST_SOURCE_BYTES as u64);
        Some(path.strip_prefix(folder).ok().filter(|_| is_source)?.to_owned())
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| !is_skipped(entry));
    entries.flatten().filter_map(source).collect()
}

fn mentions_cuda(file: &Utf8Path) -> bool {
    let text = std::fs::read(file).unwrap_or_default().to_ascii_lowercase();
    CUDA_WORDS.iter().any(|word| memchr::memmem::find(&text, word.as_bytes()).is_some())
}
