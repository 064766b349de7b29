//! Asks hipcc which compiler it runs and what that reads.

use std::{env, process::Command};

use camino::{Utf8Path, Utf8PathBuf};
use hipify_cache::{Cache, Digest, FileState, Inputs, Key, Made, Roots, Sharing, Step};

use crate::{Error, Result, Rocm, process};

const OLDEST_MAJOR_VERSION: u32 = 6;
const LIBRARY_FOLDERS: [&str; 3] = ["lib", "lib64", "lib/x86_64-linux-gnu"];
/// They change which compiler hipcc runs, or which files that finds.
const VARIABLES: [&str; 6] =
    ["HIP_PATH", "HIP_CLANG_PATH", "HIP_DEVICE_LIB_PATH", "DEVICE_LIB_PATH", "COMPILER_PATH", "CCC_OVERRIDE_OPTIONS"];
/// They are options of one compile, not properties of ROCm.
const VARIABLES_TO_HIDE: [&str; 4] = ["CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "HIPCC_COMPILE_FLAGS_APPEND"];

pub fn cached(root: &Utf8Path, cache: &Cache) -> Result<Rocm> {
    let variables = VARIABLES.map(|name| env::var(name).unwrap_or_default());
    let key = Key::new("ROCm").with("version", env!("SOURCE_DIGEST")).with("root", root.as_str());
    let key = key.with_list("variables", &variables).digest();
    let made = cache.run(Step { key, sharing: Sharing::ThisMachine, roots: &Roots::default() }, |_| {
        let mut inputs = Inputs::default();
        let mut rocm = probe(root, &mut inputs)?;
        rocm.identity = Digest::of_list([rocm.identity, Digest::of_list(&variables)]);
        let bytes = postcard::to_stdvec(&rocm).map_err(Error::plain)?;
        Ok::<_, Error>(Made { bytes, inputs, ..Made::default() })
    })?;
    postcard::from_bytes(&made.bytes).map_err(Error::plain)
}

fn probe(root: &Utf8Path, inputs: &mut Inputs) -> Result<Rocm> {
    let broken = |problem: &str| {
        let help = "install ROCm's HIP compiler, runtime and device libraries, or set ROCM_PATH to another ROCm";
        Error::new(format!("the ROCm in `{root}` does not work: {problem}"), help)
    };
    let hipcc = root.join("bin/hipcc");
    let mut command = Command::new(&hipcc);
    command.args("-v -E -nogpuinc --offload-arch=gfx90a --offload-device-only -x hip /dev/null".split(' '));
    command.env("ROCM_PATH", root).env("HIP_PLATFORM", "amd");
    for name in VARIABLES_TO_HIDE {
        command.env_remove(name);
    }
    let failed = |error| match error {
        Error::Message { cause, .. } => broken(&cause),
        Error::Diagnostics(log) => broken(log.lines().find(|line| line.contains("error")).unwrap_or(log.trim_end())),
    };
    let log = process::run(&mut command, &[]).map_err(failed)?.log;

    let value_of = |label: &'static str| log.lines().filter_map(move |line| line.strip_prefix(label));
    let llvm: Utf8PathBuf = value_of("InstalledDir: ").next().ok_or_else(|| broken("hipcc does not run clang"))?.into();
    let libraries = LIBRARY_FOLDERS.iter().map(|name| root.join(name)).find(|it| it.join("libamdhip64.so").exists());
    let libraries = libraries.ok_or_else(|| broken("it has no libamdhip64.so"))?;
    let device_libraries = device_libraries(&log).ok_or_else(|| broken("it has no device libraries"))?;
    let version_header = root.join("include/hip/hip_version.h");
    let version = hip_version(&fs_err::read_to_string(&version_header)?).ok_or_else(|| broken("it has no version"))?;
    if version.0 < OLDEST_MAJOR_VERSION {
        return Err(Error::new(format!("the ROCm in `{root}` is {}.{}", version.0, version.1), "install 6.4 or later"));
    }

    let configurations = value_of("Configuration file: ").map(Utf8PathBuf::from);
    let bitcode = ["ocml.bc", "ockl.bc"].map(|name| device_libraries.join(name));
    let clang_version = log.lines().find(|line| line.contains("clang version")).unwrap_or_default().to_owned();
    let mut digests = vec![Digest::of(&clang_version)];
    for file in [hipcc, llvm.join("clang++"), version_header].into_iter().chain(bitcode).chain(configurations) {
        let (state, _) = FileState::read(&file)?;
        inputs.add_file(&file, state);
        digests.push(state.digest());
    }
    inputs.watch(&llvm.join("clang++.cfg"));
    let system_includes = system_includes(&log);
    // The C++ library has its version in its folder's name, so this notices an upgrade that removes it.
    system_includes
        .iter()
        .map(|folder| folder.join("version"))
        .filter(|it| it.is_file())
        .for_each(|it| inputs.watch(&it));

    let (targets, identity) = (targets(&device_libraries)?, Digest::of_list(digests));
    Ok(Rocm { root: root.into(), version, libraries, llvm, clang_version, system_includes, targets, identity })
}

fn hip_version(header: &str) -> Option<(u32, u32)> {
    let number = |name: &str| header.split_once(name)?.1.split_whitespace().next()?.parse().ok();
    Some((number("HIP_VERSION_MAJOR")?, number("HIP_VERSION_MINOR")?))
}

fn device_libraries(log: &str) -> Option<Utf8PathBuf> {
    let (before, _) = log.split_once("/ocml.bc")?;
    Some(before.rsplit_once("-mlink-builtin-bitcode ")?.1.trim_start_matches('"').into())
}

fn system_includes(log: &str) -> Vec<Utf8PathBuf> {
    let listed = log.lines().skip_while(|line| !line.starts_with("#include <...>")).skip(1);
    listed.map_while(|line| line.strip_prefix(' ')).map(Utf8PathBuf::from).collect()
}

/// Each target that clang can link has a device library of its own.
fn targets(device_libraries: &Utf8Path) -> Result<Vec<String>> {
    let names = fs_err::read_dir(device_libraries)?.filter_map(|file| file.ok()?.file_name().into_string().ok());
    let mut targets: Vec<_> = names
        .filter_map(|name| Some(format!("gfx{}", name.strip_prefix("oclc_isa_version_")?.strip_suffix(".bc")?)))
        // Older GPUs have no 16-bit arithmetic, and no HIP runtime that we support drives them.
        .filter(|gfx| gfx.starts_with("gfx9") || gfx.starts_with("gfx1"))
        .collect();
    targets.sort_by_key(|gfx| (gfx.len(), gfx.clone()));
    Ok(targets)
}
