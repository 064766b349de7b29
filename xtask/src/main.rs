//! Set-up, benchmarks and generators: `cargo xtask --help`.

mod shell;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Runs the tests
    Test,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test => shell::run(shell::cargo().args(["test", "--workspace"])),
    }
}
