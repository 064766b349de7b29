//! Set-up, benchmarks and generators: `cargo xtask --help`.

mod mappings;
mod shell;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Runs the tests
    Test,
    /// Derives the mappings from both vendors' headers, or checks them
    #[command(subcommand)]
    Mappings(mappings::Task),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Mappings(task) => mappings::run(&task),
        Task::Test => shell::run(shell::cargo().args(["test", "--workspace"])),
    }
}
