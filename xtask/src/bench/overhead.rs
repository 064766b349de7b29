//! What the shim adds to the host's time for a call, on an emulated GPU.

use std::fs;

use anyhow::Result;

use super::Bench;
use crate::shell;

const GFX: &str = "gfx1100";

pub fn launches(bench: &Bench) -> Result<()> {
    let calls = ["cudaLaunchKernel", "cuLaunchKernel", "cuLaunchKernel with dynamic shared memory"];
    compare(bench, include_str!("launches.cu"), "-lcuda", &calls)
}

pub fn gemms(bench: &Bench) -> Result<()> {
    let calls = ["cublasSgemm", "cublasGemmEx, half", "cublasLtMatmul, half"];
    compare(bench, include_str!("gemms.cu"), "-lcublas,cublasLt", &calls)
}

pub fn convolutions(bench: &Bench) -> Result<()> {
    let calls = ["cudnnConvolutionForward", "cudnnConvolutionBackwardData"];
    compare(bench, include_str!("convolutions.cu"), "-lcudnn", &calls)
}

/// `source` measures `calls`, in this order, with `turns.h`.
fn compare(bench: &Bench, source: &str, libraries: &str, calls: &[&str]) -> Result<()> {
    fs::write(bench.folder.join("turns.h"), include_str!("turns.h"))?;
    fs::write(bench.folder.join("calls.cu"), source)?;
    shell::output(bench.hipify().args(["nvcc", "--gfx", GFX, "-O2", "calls.cu", libraries, "-o", "calls"]))?;
    let printed = shell::output(bench.hipify().args(["exec", "--gfx", GFX, "--emulate", "--", "./calls"]))?;
    let times = printed.lines().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    for (call, [shim, rocm]) in calls.iter().zip(times.as_chunks().0) {
        println!("  {call:<46} {shim:>7}ns   {:<12} {rocm:>7}ns   {:>+6.1}%", "ROCm", (shim / rocm - 1.0) * 100.0);
    }
    Ok(())
}
