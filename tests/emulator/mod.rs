//! The emulator, proved without the translator: plain HIP programs from `fixtures/hip`, built with ROCm's own hipcc.
//!
//! The ignored tests take longer. `cargo xtask emulator` runs them.

mod checks;
mod generator;
mod libraries;
mod random;

use std::{env, path::PathBuf, process::Command, thread};

use hipify_compile::{Rocm, in_parallel};
use hipify_emulator::TARGETS;

use crate::support::{Run, clean_command, emulated, fixture, kept_folder};

fn hipcc() -> Command {
    let root = Rocm::locate(env::var("ROCM_PATH").ok().as_deref()).unwrap().expect("the tests need ROCm");
    let mut hipcc = clean_command(root.join("bin/hipcc").as_str());
    hipcc.arg("-std=c++20");
    hipcc
}

/// hipcc for a file without kernels, which needs no pass for each GPU.
fn host_compiler() -> Command {
    let mut hipcc = hipcc();
    hipcc.args(["-x", "c++", "-D__HIP_PLATFORM_AMD__"]);
    hipcc
}

/// A program from `fixtures/hip`.
struct Program(PathBuf);

impl Program {
    fn build(source: &str, targets: &[&str], flags: &[&str]) -> Self {
        // Tests that run at the same time may build the same program.
        let path = kept_folder(&format!("{source}-{}", thread::current().name().unwrap_or_default()).replace(':', "-"));
        let mut compiler = if source.ends_with(".cpp") { host_compiler() } else { hipcc() };
        if source.ends_with(".hip") {
            compiler.arg(format!("--offload-arch={}", targets.join(",")));
        }
        compiler
            .arg("-O2")
            .arg(fixture("hip").join(source))
            .args(flags)
            .args(["-lamdhip64", "-o"])
            .arg(&path)
            .succeeds();
        Self(path)
    }

    fn on(&self, gfx: &str) -> Command {
        emulated(&self.0, gfx)
    }
}

/// Runs a program that reports its own comparisons, and returns how many it made.
#[track_caller]
fn passes(program: &mut Command) -> usize {
    let finished = program.finish();
    let wrong: Vec<_> = finished.stdout.lines().filter(|line| !line.ends_with(": ok")).collect();
    assert!(finished.code == Some(0) && wrong.is_empty(), "{program:?}\n{}\n{}", wrong.join("\n"), finished.stderr);
    assert!(!finished.stdout.is_empty());
    finished.stdout.lines().count()
}

#[test]
fn the_hip_runtime_works() {
    let program = Program::build("runtime.hip", TARGETS, &[]);
    // One of its lines comes from a kernel's `printf`.
    in_parallel(TARGETS, |gfx| assert_eq!(passes(program.on(gfx).env("CARGO_HIPIFY_EMULATED_DEVICES", "2")), 19));
}

#[test]
fn special_instructions_agree_with_the_host() {
    let program = Program::build("instructions.hip", TARGETS, &[]);
    in_parallel(TARGETS, |gfx| passes(&mut program.on(gfx)));
}
