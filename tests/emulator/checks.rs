//! Each check fires, and its report names the kernel, the thread and the line.

use std::{fs, sync::LazyLock};

use hipify_compile::in_parallel;

use super::Program;
use crate::support::{Run, TARGETS, fixture};

static FAULTS: LazyLock<Program> = LazyLock::new(|| Program::build("faults.hip", &TARGETS, &["-gline-tables-only"]));

/// Runs the kernel `name`, and expects `words` and the line that is marked with its name.
fn reports(name: &str, words: &[&str]) {
    let source = fs::read_to_string(fixture("hip/faults.hip")).unwrap();
    let line = source.lines().position(|line| line.ends_with(&format!("// {name}"))).unwrap() + 1;
    let (place, kernel) = (format!("faults.hip:{line}:"), format!("kernel `{name}(int*)`"));
    in_parallel(&TARGETS, |gfx| FAULTS.on(gfx).arg(name).fails_with(&[words, &[&place, &kernel]].concat()));
}

#[test]
fn a_write_past_an_allocation() {
    let place = "block (3, 0, 0), thread (37, 0, 0)";
    reports("write_past_end", &["write of 4 bytes", "0 bytes past the end of an allocation of 916 bytes", place]);
}

#[test]
fn a_read_before_an_allocation() {
    reports("read_before_start", &["read of 4 bytes", "4 bytes before the start", "thread (0, 0, 0)"]);
}

#[test]
fn a_use_after_free() {
    reports("use_after_free", &["atomic update", "12 bytes into an allocation of 916 bytes that was freed"]);
}

#[test]
fn a_pointer_to_the_hosts_own_memory() {
    reports("host_pointer", &["read of 4 bytes", "outside any allocation"]);
}

#[test]
fn a_write_past_shared_memory() {
    reports(
        "shared_overrun",
        &["offset 400 of shared memory, of which the block has 400 bytes", "thread (4, 6, 0)", "CHECKS=0"],
    );
}

#[test]
fn a_write_past_local_memory() {
    reports("local_overrun", &["of local memory", "thread (1, 0, 0)"]);
}

#[test]
fn a_misaligned_atomic() {
    reports("misaligned_atomic", &["atomic update of 8 bytes at a misaligned address"]);
}

#[test]
fn a_barrier_that_a_wave_never_reaches() {
    reports("stuck_barrier", &["a barrier can never complete: thread (64, 0, 0) waits"]);
}

#[test]
fn a_grid_barrier_that_a_block_skips() {
    reports("skipped_grid_barrier", &["barrier can never complete", "block (1, 0, 0)"]);
}

#[test]
fn a_wait_for_a_thread_of_the_same_wave() {
    reports("wait_within_wave", &["a loop can never complete", "run in step"]);
}

#[test]
fn an_unknown_instruction() {
    reports("unknown_instruction", &["does not know the instruction `s_sethalt 1`"]);
}

#[test]
fn a_failed_assertion() {
    let words = ["assertion `values[0] == 12345' failed", "kernel `failed_assertion(int*)`"];
    in_parallel(&TARGETS, |gfx| FAULTS.on(gfx).arg("failed_assertion").fails_with(&words));
}

#[test]
fn without_checks_small_overruns_pass_as_on_hardware() {
    for name in ["write_past_end", "shared_overrun"] {
        FAULTS.on(TARGETS[0]).arg(name).env("CARGO_HIPIFY_EMULATOR_CHECKS", "0").succeeds();
    }
}

#[test]
fn a_wrong_setting_is_named() {
    let words = ["CARGO_HIPIFY_EMULATED_DEVICES is `many`", "a number from 1 to 16"];
    FAULTS.on(TARGETS[0]).arg("none").env("CARGO_HIPIFY_EMULATED_DEVICES", "many").fails_with(&words);
}
