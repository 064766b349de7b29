//! Set-up, benchmarks and generators: `cargo xtask --help`.

mod bench;
mod crates;
mod fuzz;
mod mappings;
mod rocm;
mod shell;

use std::process::Command;

use anyhow::Result;
use clap::{Parser, Subcommand};
use rocm::Rocm;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
struct Cli {
    /// Use Debian's ROCm of this major version [default: the machine's own, or else Debian's 7]
    #[arg(long, global = true, value_parser = clap::value_parser!(u32).range(6..=7))]
    rocm: Option<u32>,
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Gets ROCm, builds an example CUDA crate and runs it on an emulated GPU
    Example {
        #[arg(long, default_value = "gfx1100")]
        gfx: String,
    },
    /// Gets ROCm and runs the tests
    Test {
        /// For `cargo test`, such as a part of a test's name
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Runs every program of fixtures/programs, the slow ones too, on all three emulated GPUs
    Programs,
    /// Runs the emulator's tests, the slow ones too
    Emulator,
    /// Compares random kernels on all three emulated GPUs with the host
    RandomKernels {
        /// The seeds, each of which makes one kernel
        #[arg(default_value = "0..10000")]
        seeds: String,
    },
    /// Fuzzes the PTX parser and the tokenizer
    Fuzz {
        #[arg(value_parser = fuzz::TARGETS, default_values = fuzz::TARGETS)]
        targets: Vec<String>,
        /// How long each runs
        #[arg(long, default_value = "600")]
        seconds: u32,
    },
    /// Gets ROCm and prints the shell commands that select it
    Env,
    /// Measures speed beside AMD's tools and ccache
    Bench {
        /// Which sections [default: all]
        sections: Vec<String>,
    },
    /// Runs published crates on emulated GPUs, and writes docs/compatibility.md
    Crates {
        /// Which ones [default: all]
        names: Vec<String>,
    },
    /// Derives the mappings from both vendors' headers, or checks them
    #[command(subcommand)]
    Mappings(mappings::Task),
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    let rocm = || Rocm::get(cli.rocm);
    match &cli.task {
        Task::Example { gfx } => {
            let (rocm, mut hipify) = (rocm()?, Command::new(shell::build_product("dev")?));
            hipify.args(["run", "--emulate", "--gfx", gfx]).envs(rocm.variables());
            shell::run(hipify.current_dir(shell::root().join("fixtures/cc-sys")))
        }
        Task::Test { arguments } => shell::run(cargo_test(&rocm()?).args(arguments)),
        Task::Programs => shell::run(
            cargo_test(&rocm()?)
                .arg("programs::")
                .env("PROGRAMS", ".cu")
                .env("PROGRAM_TARGETS", "gfx90a,gfx942,gfx1100"),
        ),
        Task::Emulator => shell::run(cargo_test(&rocm()?).args(["--", "emulator::", "isa::", "--include-ignored"])),
        Task::RandomKernels { seeds } => shell::run(
            cargo_test(&rocm()?).args(["emulator::random::", "--", "--nocapture"]).env("RANDOM_KERNELS", seeds),
        ),
        Task::Fuzz { targets, seconds } => fuzz::run(targets, *seconds),
        Task::Env => {
            for (name, value) in rocm()?.variables() {
                println!("export {name}={}", shlex::try_quote(value.as_str())?);
            }
            Ok(())
        }
        Task::Bench { sections } => bench::run(rocm()?, sections),
        Task::Crates { names } => crates::run(rocm()?, names),
        Task::Mappings(task) => mappings::run(task),
    }
}

fn cargo_test(rocm: &Rocm) -> Command {
    let mut cargo = shell::cargo();
    // Under cargo's own name for it, the linker would have the whole workspace built again.
    cargo.env("ROCM_PATH", &rocm.root).envs(rocm.linker.iter().map(|linker| ("HIPIFY_TEST_LINKER", linker)));
    cargo.args(["test", "--workspace"]);
    cargo
}
