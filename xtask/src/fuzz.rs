//! `cargo xtask fuzz`: the targets of `fuzz/` under libFuzzer, on stable Rust.

use std::{fs, process::Command};

use anyhow::Result;
use camino::Utf8Path;

use crate::shell;

pub const TARGETS: [&str; 2] = ["ptx", "tokenizer"];

/// With a target named, cargo does not instrument build scripts.
const PLATFORM: &str = "x86_64-unknown-linux-gnu";
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

pub fn run(targets: &[String], seconds: u32) -> Result<()> {
    let (folder, programs) = (shell::root().join("target/fuzz"), shell::root().join("fixtures/programs"));
    let mut build = shell::cargo();
    build.args(["build", "--manifest-path", "fuzz/Cargo.toml", "--features", "link", "--target", PLATFORM]);
    shell::run(build.arg("--target-dir").arg(&folder).env("RUSTFLAGS", COVERAGE))?;
    for target in targets {
        let corpus = folder.join(format!("{target}-corpus"));
        fs::create_dir_all(&corpus)?;
        let mut fuzzer = Command::new(folder.join(PLATFORM).join("debug").join(target));
        fuzzer.current_dir(&folder).arg(&corpus).arg(format!("-max_total_time={seconds}"));
        fuzzer.args(["-max_len=1024", "-timeout=10", "-print_final_stats=1"]);
        match target.as_str() {
            "ptx" => add_recorded_forms(&programs, &corpus)?,
            _ => _ = fuzzer.arg(&programs),
        }
        shell::run(&mut fuzzer)?;
    }
    Ok(())
}

/// A recorded line is a digest, then a whole statement or only an instruction's name.
fn add_recorded_forms(programs: &Utf8Path, corpus: &Utf8Path) -> Result<()> {
    let files = walkdir::WalkDir::new(programs).into_iter().flatten().map(walkdir::DirEntry::into_path);
    for file in files.filter(|file| file.extension() == Some("expected".as_ref()) && file.iter().any(|it| it == "ptx"))
    {
        for (digest, form) in fs::read_to_string(file)?.lines().filter_map(|line| line.split_once(' ')) {
            if u32::from_str_radix(digest, 16).is_ok() {
                let operands = if form.contains(';') { "" } else { " %0, %1, %2;" };
                fs::write(corpus.join(digest), format!("{{{form}{operands}}}"))?;
            }
        }
    }
    Ok(())
}
