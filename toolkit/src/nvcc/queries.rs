//! What nvcc prints about itself. Build scripts and CMake parse these lines.

use hipify_compile::Result;

use super::{
    flags::{Effect, FLAGS, Takes},
    invocation::{Invocation, Query},
    link, options,
};
use crate::{Context, Settings};

pub const BUILD_NUMBER: u32 = 131;

pub fn answer(query: Query, settings: &Settings) -> String {
    let version = settings.cuda_version;
    let list = |prefix: &str| {
        let capabilities = settings.capability_for_this_crate().and_lower();
        capabilities.map(|capability| format!("{prefix}_{}\n", capability.number())).collect()
    };
    match query {
        Query::Version => format!(
            "nvcc: NVIDIA (R) Cuda compiler driver\n\
             A stand-in from cargo-hipify {}, which compiles for AMD GPUs\n\
             It is not NVIDIA's software\n\
             Cuda compilation tools, release {version}, V{version}.{BUILD_NUMBER}\n\
             Build cuda_{version}.r{version}/compiler.0_0\n",
            env!("CARGO_PKG_VERSION")
        ),
        Query::Codes => list("sm"),
        Query::Architectures => list("compute"),
        Query::Help => help(),
    }
}

fn help() -> String {
    let lines = FLAGS.iter().map(|flag| {
        let short: String = flag.names[1..].iter().map(|name| format!(", -{name}")).collect();
        let value = if flag.takes == Takes::Nothing { "" } else { " VALUE" };
        let remark = match flag.effect {
            Effect::Ignore => " (accepted; has no effect)",
            Effect::Refuse(_) => " (not supported)",
            _ => "",
        };
        format!("  --{}{short}{value}{remark}\n", flag.names[0])
    });
    format!(
        "Usage: nvcc [FLAGS] FILES\n\nCompiles CUDA for AMD GPUs. The flags mean what NVIDIA's do:\n{}",
        lines.collect::<String>()
    )
}

/// The part of `-v` and `--dryrun` from which CMake learns the toolkit, the link line and the architecture.
pub fn describe(invocation: &Invocation, context: &Context) -> Result<String> {
    let (toolkit, rocm) = (context.toolkit()?, context.rocm()?);
    let (top, include) = (&toolkit.folder, toolkit.include());
    let libraries = format!("\"-L{}\"", toolkit.libraries());
    let architecture = options::architecture(invocation, context.settings.capability_for_this_crate())?.number();
    let (linker, runtime) = (rocm.llvm.join("clang++"), link::runtime_flags(invocation, context)?.join(" "));
    Ok(format!(
        "#$ _HERE_={top}/bin\n#$ TOP={top}\n#$ NVVMIR_LIBRARY_DIR={top}/nvvm/libdevice\n#$ PATH={top}/bin\n\
         #$ INCLUDES=\"-I{include}\"\n#$ LIBRARIES={libraries}\n#$ hipify -arch compute_{architecture}\n\
         #$ {linker} -m64 {libraries} {runtime} -o a.out\n"
    ))
}
