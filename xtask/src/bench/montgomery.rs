//! What carry chains in inline PTX cost beside the same arithmetic in HIP.

use anyhow::{Result, ensure};

use super::{Bench, code::MachineCode};
use crate::shell;

const MOST_RATIO: f64 = 1.25;

pub fn compare(bench: &Bench) -> Result<()> {
    let (folder, output) = (shell::root().join("fixtures/montgomery"), bench.folder.join("montgomery"));
    for gfx in ["gfx90a", "gfx942", "gfx1100"] {
        shell::output(
            bench.hipify().args(["nvcc", "--gfx", gfx, "--fatbin", "-o"]).args([&output, &folder.join("chains.cu")]),
        )?;
        let ours = MachineCode::of(bench, &output)?;
        let flags = [&format!("--offload-arch={gfx}"), "-O3", "--genco", "--no-offload-compress", "-o"];
        shell::output(bench.hipcc().args(flags).args([&output, &folder.join("wide.hip")]))?;
        let peer = MachineCode::of(bench, &output)?;
        let ratio = ours.instructions as f64 / peer.instructions as f64;
        println!("  {gfx:<8} PTX {ours}  {ratio:.2}×\n  {gfx:<8} HIP {peer}");
        ensure!(ratio <= MOST_RATIO && ours.scratch_bytes == 0, "the goal is at most {MOST_RATIO}×, without scratch");
    }
    Ok(())
}
