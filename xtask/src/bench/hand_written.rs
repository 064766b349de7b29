//! What keeping CUDA's meaning costs, beside the same kernel written in HIP.

use anyhow::{Result, ensure};

use super::{Bench, code::MachineCode};
use crate::shell;

pub fn montgomery(bench: &Bench) -> Result<()> {
    compare(bench, ["montgomery/chains.cu", "montgomery/wide.hip"], 1.25)
}

pub fn warp_reduction(bench: &Bench) -> Result<()> {
    compare(bench, ["warp-reduction/masks.cu", "warp-reduction/widths.hip"], 1.15)
}

fn compare(bench: &Bench, fixtures: [&str; 2], most_ratio: f64) -> Result<()> {
    let [cuda, hip] = fixtures.map(|name| shell::root().join("fixtures").join(name));
    let output = bench.folder.join("kernels");
    for gfx in ["gfx90a", "gfx942", "gfx1100"] {
        shell::output(bench.hipify().args(["nvcc", "--gfx", gfx, "--fatbin", "-o"]).args([&output, &cuda]))?;
        let ours = MachineCode::of(bench, &output)?;
        let flags = [&format!("--offload-arch={gfx}"), "-O3", "--genco", "--no-offload-compress", "-o"];
        shell::output(bench.hipcc().args(flags).args([&output, &hip]))?;
        let peer = MachineCode::of(bench, &output)?;
        let ratio = ours.instructions as f64 / peer.instructions as f64;
        println!("  {gfx:<8} CUDA {ours}  {ratio:.2}×\n  {gfx:<8} HIP  {peer}");
        ensure!(ratio <= most_ratio && ours.scratch_bytes == 0, "the goal is at most {most_ratio}×, without scratch");
    }
    Ok(())
}
