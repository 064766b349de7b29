//! Installs the emulator: a stand-in for ROCm's `libhsa-runtime64.so.1` with an AMD GPU in software behind it.
//!
//! The emulator itself is in `runtime/`. It travels as source and is built for the CPU that will run it.

#[path = "../runtime/target.rs"]
#[expect(dead_code, reason = "only the names are needed here")]
mod target;

use std::{env, ffi::OsString, io, path::Path, process::Command};

use hipify_carry::{Files, carried, run, rustc};

/// The GPUs that can be emulated.
pub const TARGETS: &[&str] = &{
    let (mut names, mut index) = ([""; target::TARGETS.len()], 0);
    while index < names.len() {
        names[index] = target::TARGETS[index].name;
        index += 1;
    }
    names
};

const SOURCE: Files = carried!();
const LIBRARY: &str = "libhipify-emulator.so";

/// Differs whenever [`install`] would build something else.
pub fn identity() -> String {
    format!("{}-{}", SOURCE.digest, cpu_level())
}

/// Builds the emulator into `folder`, which exists and may be renamed afterwards.
pub fn install(folder: &Path) -> io::Result<()> {
    let work = tempfile::tempdir()?;
    SOURCE.unpack(work.path())?;
    run(rustc()
        .current_dir(&work)
        .args(["lib.rs", "--crate-name=emulator", "--crate-type=staticlib", "-Cpanic=abort", "-o", "emulator.a"])
        // The emulator walks the stack to see who loads a kernel.
        .arg("-Cforce-unwind-tables=yes")
        .arg(format!("-Ctarget-cpu={}", cpu_level()))
        // Unrolling 64 lanes any further only makes the build slower.
        .args(["-Ctarget-feature=-prefer-256-bit", "-Cllvm-args=-force-vector-interleave=1"]))?;
    // HIP asks for versioned symbols, which rustc cannot give to a library that it links itself.
    run(Command::new("cc")
        .current_dir(&work)
        .args(["-shared", "-Wl,--whole-archive", "emulator.a", "-Wl,--no-whole-archive", "-lm", "-ldl", "-lpthread"])
        .arg("-Wl,-soname,libhsa-runtime64.so.1,--version-script=exports.map,--gc-sections,--strip-debug")
        .arg("-o")
        .arg(std::path::absolute(folder.join(LIBRARY))?))
}

/// The variables that make a process, and its children, see an emulated `gfx` from the installation in `folder`.
pub fn environment(folder: &Path, gfx: &str) -> Vec<(&'static str, OsString)> {
    // `LD_PRELOAD` splits at spaces, so the folder goes into the search path instead.
    vec![
        prepended("LD_PRELOAD", LIBRARY.into()),
        prepended("LD_LIBRARY_PATH", folder.into()),
        ("CARGO_HIPIFY_EMULATED_GFX", gfx.into()),
        // HIP 7 would cut `hipMallocAsync`'s blocks from one large range, in which no access looks out of bounds.
        ("DEBUG_HIP_MEM_POOL_VMHEAP", "0".into()),
    ]
}

fn prepended(variable: &'static str, mut value: OsString) -> (&'static str, OsString) {
    if let Some(present) = env::var_os(variable).filter(|present| !present.is_empty()) {
        value.push(":");
        value.push(present);
    }
    (variable, value)
}

/// The widest set of vector instructions that this CPU has.
fn cpu_level() -> &'static str {
    macro_rules! has {
        ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    if !has!("avx2", "fma", "f16c", "bmi1", "bmi2", "lzcnt", "movbe") {
        "x86-64-v2"
    } else if has!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl") {
        "x86-64-v4"
    } else {
        "x86-64-v3"
    }
}
