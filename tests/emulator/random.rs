//! Seeded random kernels, built at `-O0` and `-O3` for every target, agree with the same source run on the host.
//!
//! `RANDOM_KERNELS=FIRST..END` chooses the seeds.

use std::{env, fs, ops::Range};

use hipify_compile::in_parallel;
use hipify_emulator::TARGETS;

use super::{generator, hipcc, host_compiler, passes};
use crate::support::{Run, emulated, fixture};

const QUICK: &str = "0..60";
const KERNELS_IN_A_FILE: u64 = 250;
const LEVELS: [&str; 2] = ["-O0", "-O3"];
/// Without contraction, every operation has one right result.
const FLAGS: [&str; 2] = ["-ffp-contract=off", "-w"];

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
    let source: String = seeds.clone().map(generator::kernel).collect();
    fs::write(folder.join("kernels.cpp"), format!("#include \"kernel.h\"\n{source}")).unwrap();
    let headers = fixture("hip/random");
    let compile = |mut compiler: std::process::Command, output: &str| {
        compiler
            .current_dir(&folder)
            .args(FLAGS)
            .arg("-I")
            .arg(&headers)
            .args(["kernels.cpp", "-o", output])
            .succeeds();
    };

    let mut host = host_compiler();
    host.args(["-O0", "-lamdhip64"]).arg(headers.join("compare.cpp"));
    compile(host, "compare");
    for gfx in TARGETS {
        let objects = LEVELS.map(|level| {
            let (mut device, object) = (hipcc(), format!("{gfx}{level}.co"));
            device.args([
                "-x",
                "hip",
                "--offload-device-only",
                "--no-gpu-bundle-output",
                "-nogpuinc",
                "-nogpulib",
                level,
            ]);
            device.arg(format!("--offload-arch={gfx}"));
            if (*gfx, level) == ("gfx1100", "-O3") {
                // clang 21 and 22 get about one of these kernels in 150 wrong when they optimise with half registers.
                device.args(["-Xclang", "-target-feature", "-Xclang", "-real-true16"]);
            }
            compile(device, &object);
            folder.join(object)
        });
        assert_eq!(passes(emulated(&folder.join("compare"), gfx).args(objects)), seeds.clone().count() * LEVELS.len());
    }
    fs::remove_dir_all(folder).unwrap();
    println!("kernels {seeds:?} agree");
}
