//! Building for NVIDIA GPUs, which the `cc` crate knows how to do.

use std::{env, path::PathBuf};

use hipify_toolkit::{Capability, Error, Setting};

use crate::{Build, rerun_if_changed, watched_variable};

pub fn find_nvcc() -> Option<PathBuf> {
    let roots = ["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"].into_iter().filter_map(watched_variable);
    let on_path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let folders =
        roots.map(|root| PathBuf::from(root).join("bin")).chain(on_path).chain(["/usr/local/cuda/bin".into()]);
    let candidates = watched_variable("NVCC").map(PathBuf::from).into_iter().chain(folders.map(|it| it.join("nvcc")));
    candidates.filter_map(|nvcc| nvcc.canonicalize().ok()).next()
}

pub fn compile(build: &Build, name: &str) -> Result<(), Error> {
    let nvcc = find_nvcc().ok_or_else(|| Error::new("no nvcc found", "install the CUDA toolkit, or set CUDA_PATH"))?;
    let mut cc = cc::Build::new();
    // `-G`, which `cc` passes in debug builds, would leave the kernels unoptimised.
    cc.cuda(true).cudart("none").compiler(&nvcc).debug(false).warnings(false);
    cc.files(&build.files).includes(&build.includes).flags(&build.flags);
    let capability = watched_variable(Setting::ComputeCapability.variable());
    if !build.flags.iter().any(|flag| ["arch", "gpu-architecture", "generate-code"].iter().any(|it| flag.contains(it)))
    {
        let capability = capability.map(|text| text.parse::<Capability>().map_err(Error::plain)).transpose()?;
        cc.flag(capability.map_or("-arch=native".to_owned(), |it| format!("-arch=sm_{}", it.number())));
    }
    cc.try_compile(name).map_err(Error::plain)?;
    // nvcc does not say which headers it read, so their folders stand for them.
    let folders = build.files.iter().filter_map(|file| file.parent()).filter(|folder| folder.is_dir());
    build.files.iter().chain(&build.includes).map(PathBuf::as_path).chain(folders).for_each(rerun_if_changed);
    if let Some(toolkit) = nvcc.ancestors().nth(2) {
        println!("cargo::rustc-link-search=native={}", toolkit.join("lib64").display());
    }
    Ok(())
}
