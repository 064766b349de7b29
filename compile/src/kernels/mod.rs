//! Machine code from LLVM IR, in groups of kernels that are cached on their own and compiled in parallel.

mod groups;
mod module;

use hipify_cache::{Key, Made};

use crate::{Compiler, Result, Scratch, in_parallel, process};

/// What hipcc passes to code generation at `-O3`.
const CODE_GENERATION: &str = "--target=amdgcn-amd-amdhsa -nogpulib -O3 -fPIC -mllvm -amdgpu-internalize-symbols \
    -Qunused-arguments -Wno-pass-failed -Wno-override-module -c -x ir - -o -";

/// `ir` without its first lines, which name the source by a path of this checkout.
pub fn without_file_name(ir: &[u8]) -> String {
    let ir = String::from_utf8_lossy(ir);
    let start = ir.find("\ntarget datalayout").unwrap_or(0);
    format!("source_filename = \"device\"{}", &ir[start..])
}

/// The code object for `gfx`.
pub fn generate(compiler: &Compiler, ir: &str, gfx: &str) -> Result<Made> {
    let module = module::Module::parse(ir);
    let objects = match groups::split(&module) {
        Some(groups) => in_parallel(&groups, |roots| generate_group(compiler, &module.extract(roots), gfx)),
        None => vec![generate_group(compiler, ir, gfx)],
    };
    let (scratch, mut log) = (Scratch::new()?, String::new());
    let mut link = compiler.rocm.tool("ld.lld");
    for object in objects {
        let object = object?;
        link.arg(scratch.write("kernels.o", object.bytes)?);
        log += &object.log;
    }
    let bytes =
        process::run(link.args("-m elf64_amdgpu --no-undefined --threads=1 -shared -o -".split(' ')), &[])?.output;
    Ok(Made { bytes, log, ..Made::default() })
}

fn generate_group(compiler: &Compiler, ir: &str, gfx: &str) -> Result<Made> {
    let key = Key::new("kernels").with("ROCm", compiler.rocm.identity).with("flags", CODE_GENERATION);
    compiler.shared_step(&key.with("target", gfx).with("IR", ir), |_| {
        let mut clang = compiler.rocm.tool("clang");
        clang.arg(format!("-mcpu={gfx}")).args(CODE_GENERATION.split_whitespace());
        let printed = process::run(&mut clang, ir.as_bytes())?;
        Ok(Made { bytes: printed.output, log: printed.log, ..Made::default() })
    })
}
