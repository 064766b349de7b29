//! Seeded random kernels agree with the same source run on the host. Each is built at `-O3` for every target, and at
//! `-O0`, which is slower to build, for one of them in turn.
//!
//! `RANDOM_KERNELS=FIRST..END` chooses the seeds.

use std::{env, fs, ops::Range, process::Command};

use hipify_compile::in_parallel;
use hipify_emulator::TARGETS;

use super::{generator, hipcc, host_compiler, passes};
use crate::support::{Run, emulated, fixture};

const QUICK: &str = "0..60";
const KERNELS_IN_A_FILE: u64 = 250;
/// Without contraction, every operation has one right result.
const FLAGS: [&str; 2] = ["-ffp-contract=off", "-w"];
const DEVICE_FLAGS: [&str; 5] = ["-xhip", "--offload-device-only", "--no-gpu-bundle-output", "-nogpuinc", "-nogpulib"];
/// clang 21 and 22 get one of these kernels in a few hundred wrong when they optimise with gfx11's half registers.
const WHOLE_REGISTERS: [&str; 4] = ["-Xclang", "-target-feature", "-Xclang", "-real-true16"];

#[test]
fn random_kernels_agree_with_the_host() {
    let seeds = env::var("RANDOM_KERNELS").unwrap_or_else(|_| QUICK.into());
    let (first, end) = seeds.split_once("..").expect("RANDOM_KERNELS is a range");
    let (first, end): (u64, u64) = (first.parse().unwrap(), end.parse().unwrap());
    let starts = (first..end).step_by(KERNELS_IN_A_FILE as usize);
    let batches: Vec<_> = starts.map(|start| start..end.min(start + KERNELS_IN_A_FILE)).collect();
    assert!(!batches.is_empty());
    in_parallel(&batches, |seeds| compare(seeds.clone()));
}

fn compare(seeds: Range<u64>) {
    // It stays if the test fails.
    let folder = tempfile::Builder::new().prefix("random-kernels-").tempdir().unwrap().keep();
    let headers = fixture("hip/random");
    let compile = |compiler: &mut Command, seeds: &[u64], output: &str| {
        let (source, kernels) = (format!("{output}.cpp"), seeds.iter().copied().map(generator::kernel));
        fs::write(folder.join(&source), format!("#include \"kernel.h\"\n{}", kernels.collect::<String>())).unwrap();
        compiler.current_dir(&folder).args(FLAGS).arg("-I").arg(&headers).args([&source, "-o", output]).succeeds();
        folder.join(output)
    };

    let all: Vec<_> = seeds.clone().collect();
    let program =
        compile(host_compiler().args(["-O0", "-lamdhip64"]).arg(headers.join("compare.cpp")), &all, "compare");
    for (turn, &gfx) in (0..).zip(TARGETS) {
        let some: Vec<_> = seeds.clone().filter(|seed| seed % TARGETS.len() as u64 == turn).collect();
        let builds = [("-O0", &some), ("-O3", &all)].into_iter().filter(|(_, seeds)| !seeds.is_empty());
        let objects = builds.map(|(level, seeds)| {
            let mut device = hipcc();
            device.args(DEVICE_FLAGS).arg(level).arg(format!("--offload-arch={gfx}"));
            if gfx.starts_with("gfx11") && level == "-O3" {
                device.args(WHOLE_REGISTERS);
            }
            compile(&mut device, seeds, &format!("{gfx}{level}"))
        });
        assert_eq!(passes(emulated(&program, gfx).args(objects)), some.len() + all.len());
    }
    fs::remove_dir_all(folder).unwrap();
    println!("kernels {seeds:?} agree");
}
