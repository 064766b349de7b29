//! How fast the emulated GPUs run typical kernels, and how soon a program has its first result.

use anyhow::{Context, Result, ensure};

use super::{Bench, timing};
use crate::shell;

const TARGETS: [&str; 2] = ["gfx90a", "gfx1100"];

pub fn speed(bench: &Bench) -> Result<()> {
    let (source, targets) = (shell::root().join("fixtures/hip/speed.hip"), TARGETS.join(","));
    shell::output(
        bench.hipcc().args(["-std=c++20", "-O2", &format!("--offload-arch={targets}"), "-o", "speed"]).arg(source),
    )?;
    let emulated = |gfx: &str, arguments: &[&str]| {
        let mut command = bench.hipify();
        command.args(["exec", "--gfx", gfx, "--emulate", "--", "./speed"]).args(arguments);
        command
    };

    let times = timing::medians(11, TARGETS.map(|gfx| emulated(gfx, &["start"])).each_mut())?;
    for (gfx, time) in TARGETS.into_iter().zip(times) {
        println!("  {gfx:<8} {:<37} {time:>9.2?}", "start, run one small kernel and exit");
        let output = emulated(gfx, &[]).env("CARGO_HIPIFY_EMULATOR_STATS", "1").output()?;
        let printed = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "the kernels failed on {gfx}:\n{printed}");
        for line in printed.lines().filter_map(|line| line.strip_prefix("emulator: ")) {
            let (kernel, rate) = parse(line).with_context(|| format!("cannot read `{line}`"))?;
            println!("  {gfx:<8} {kernel:<37} {:>9.1} million wave instructions a second", rate / 1e6);
        }
    }
    Ok(())
}

/// The kernel's name and its instructions a second.
fn parse(line: &str) -> Option<(&str, f64)> {
    let (instructions, rest) = line.split_once(" wave instructions in ")?;
    let (seconds, kernel) = rest.split_once(" s: ")?;
    Some((kernel.split('(').next()?, instructions.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?))
}
