//! Whether our machine code is as good as hipcc's.

use std::{fmt, fs};

use anyhow::{Context, Result};
use camino::Utf8Path;

use super::{
    Bench,
    compilers::{Compilers, ONE_TARGET},
    kernels::Kernels,
};
use crate::shell;

/// The totals over all kernels of a code object.
#[derive(Debug, Clone, Copy)]
pub struct MachineCode {
    pub instructions: usize,
    pub vector_registers: usize,
    pub scalar_registers: usize,
    pub scratch_bytes: usize,
}

impl MachineCode {
    /// Of the code object in `file`, which may be a bundle with one target.
    pub fn of(bench: &Bench, file: &Utf8Path) -> Result<Self> {
        let (bundle, object) = (fs::read(file)?, bench.folder.join("code-object"));
        let start = bundle.windows(4).position(|bytes| bytes == b"\x7fELF").context("it has no code object")?;
        fs::write(&object, &bundle[start..])?;
        let llvm = shell::output(bench.command(&bench.rocm.program("hipconfig")).arg("--hipclangpath"))?;
        let run =
            |tool, flag| shell::output(bench.command(&Utf8Path::new(llvm.trim()).join(tool)).arg(flag).arg(&object));
        let (listing, notes) = (run("llvm-objdump", "--disassemble")?, run("llvm-readelf", "--notes")?);
        let total = |key| notes.lines().filter_map(|line| line.split_once(key)?.1.trim().parse::<usize>().ok()).sum();
        // These two pad the gaps between kernels.
        let is_instruction = |line: &&str| {
            line.starts_with('\t') && !["\ts_nop 0", "\ts_code_end", "\t\t"].iter().any(|it| line.starts_with(it))
        };
        Ok(Self {
            instructions: listing.lines().filter(is_instruction).count(),
            vector_registers: total(".vgpr_count:"),
            scalar_registers: total(".sgpr_count:"),
            scratch_bytes: total(".private_segment_fixed_size:"),
        })
    }
}

impl fmt::Display for MachineCode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { instructions, vector_registers, scalar_registers, scratch_bytes } = self;
        write!(
            formatter,
            "{instructions:>7} instructions {vector_registers:>6} VGPRs {scalar_registers:>6} SGPRs {scratch_bytes:>5} scratch bytes"
        )
    }
}

pub fn compare(bench: &Bench) -> Result<()> {
    let candle = Kernels::candle()?;
    let compilers = Compilers::new(bench, &candle, ONE_TARGET)?;
    for file in ["quantized.cu", "reduce.cu", "conv.cu"].map(Utf8Path::new) {
        let (mut ours, mut peer) = (compilers.ours(file), compilers.hipcc(bench.hipcc(), file));
        for (name, command) in [("ours", ours.arg("--fatbin")), ("hipcc", peer.arg("--no-offload-compress"))] {
            shell::output(command)?;
            println!("  {file:<14} {name:<6} {}", MachineCode::of(bench, &compilers.output(file))?);
        }
    }
    Ok(())
}
