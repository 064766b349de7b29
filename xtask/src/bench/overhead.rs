//! What the shim adds to a kernel launch.

use std::fs;

use anyhow::Result;

use super::Bench;
use crate::shell;

const GFX: &str = "gfx1100";
/// In the order in which the program measures them.
const LAUNCHES: [&str; 3] = ["cudaLaunchKernel", "cuLaunchKernel", "cuLaunchKernel with dynamic shared memory"];

/// The host's time, on an emulated GPU.
pub fn overhead(bench: &Bench) -> Result<()> {
    fs::write(bench.folder.join("launches.cu"), include_str!("launches.cu"))?;
    shell::output(bench.hipify().args(["nvcc", "--gfx", GFX, "-O2", "launches.cu", "-lcuda", "-o", "launches"]))?;
    let printed = shell::output(bench.hipify().args(["exec", "--gfx", GFX, "--emulate", "--", "./launches"]))?;
    let times = printed.lines().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    for (launch, [shim, hip]) in LAUNCHES.iter().zip(times.as_chunks().0) {
        println!("  {launch:<46} {shim:>7}ns   {:<12} {hip:>7}ns   {:>+6.1}%", "HIP", (shim / hip - 1.0) * 100.0);
    }
    Ok(())
}
