//! ROCm's libraries, whose kernels we did not compile, against references on the host. The checks are on, so these also
//! show that the libraries cause no false reports.

use std::env;

use hipify_compile::in_parallel;
use hipify_emulator::TARGETS as ALL_TARGETS;

use super::{Program, passes};
use crate::support::{TARGETS, kept_folder};

/// Runs on the two targets that every library has kernels for.
fn run(source: &str, libraries: &[&str], arguments: &[&str]) {
    let program = Program::build(source, &TARGETS, libraries);
    in_parallel(&TARGETS, |gfx| passes(program.on(gfx).args(arguments)));
}

#[test]
fn hipblas_multiplies() {
    run("blas.cpp", &["-lhipblas"], &[]);
}

#[test]
#[ignore = "slow"]
fn hipblas_multiplies_many_shapes_and_types() {
    run("blas.cpp", &["-lhipblas"], &["all"]);
}

#[test]
fn hipblaslt_multiplies_with_a_bias() {
    run("blaslt.cpp", &["-lhipblaslt"], &["all"]);
}

#[test]
fn hiprand_draws_the_numbers_of_the_host() {
    run("rand.cpp", &["-lhiprand", "-lrocrand"], &[]);
}

#[test]
#[ignore = "slow"]
fn hiprand_draws_them_with_every_generator() {
    run("rand.cpp", &["-lhiprand", "-lrocrand"], &["all"]);
}

#[test]
#[ignore = "slow"]
fn hipcub_sorts_and_scans() {
    let program = Program::build("cub.hip", ALL_TARGETS, &[]);
    in_parallel(ALL_TARGETS, |gfx| passes(&mut program.on(gfx)));
}

#[test]
#[ignore = "slow"]
fn miopen_convolves_pools_and_normalises() {
    let program = Program::build("miopen.cpp", &[], &["-lMIOpen"]);
    // MIOpen would take another ROCm's kernels for its own.
    let cache = kept_folder(&format!("miopen{}", env::var("ROCM_PATH").unwrap_or_default().replace('/', "-")));
    let variables = [("MIOPEN_CUSTOM_CACHE_DIR", &cache), ("MIOPEN_USER_DB_PATH", &cache)];
    in_parallel(&TARGETS, |gfx| passes(program.on(gfx).envs(variables)));
}
