//! The command line.

use std::ffi::OsString;

use camino::Utf8PathBuf;
use clap::{Args, Parser, Subcommand, ValueEnum};
use hipify_toolkit::{Layer, Setting};

/// The commands whose arguments are another program's, but for our settings.
const FORWARDING: [&str; 15] = [
    "build", "b", "run", "r", "test", "t", "bench", "check", "c", "clippy", "doc", "install", "nextest", "bundle",
    "nvcc",
];
const SETTINGS_WITH_VALUES: [Setting; 4] =
    [Setting::Gfx, Setting::Libraries, Setting::ComputeCapability, Setting::CudaVersion];

/// Builds Rust projects that were written for CUDA so that they run on AMD GPUs
#[derive(Debug, Parser)]
#[command(name = "cargo-hipify", bin_name = "cargo hipify", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub settings: SettingFlags,
    /// For cargo or nvcc: with `+toolchain`, the command's name, and all that is not ours.
    #[arg(skip)]
    pub forwarded: Vec<OsString>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Settings")]
pub struct SettingFlags {
    /// The GPUs to build for, such as gfx942,gfx1100 [default: the GPUs present]
    #[arg(long, global = true, value_name = "TARGETS")]
    gfx: Vec<String>,
    /// Whether CUDA's host API goes through the shim, or is renamed to ROCm's [default: shim]
    #[arg(long, global = true, value_name = "shim|native")]
    libraries: Option<String>,
    /// The NVIDIA GPU that programs are told they have [default: 8.0]
    #[arg(long, global = true, value_name = "X.Y")]
    compute_capability: Option<String>,
    /// The CUDA version that programs are told they have [default: 12.5]
    #[arg(long, global = true, value_name = "X.Y")]
    cuda_version: Option<String>,
    /// Run programs on an emulated GPU of the first gfx target
    #[arg(long, global = true)]
    emulate: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// `cargo build`, for AMD GPUs
    #[command(alias = "b")]
    Build,
    /// `cargo run`, for AMD GPUs
    #[command(alias = "r")]
    Run,
    /// `cargo test`, for AMD GPUs
    #[command(alias = "t")]
    Test,
    /// `cargo bench`, for AMD GPUs
    Bench,
    /// `cargo check`, for AMD GPUs
    #[command(alias = "c")]
    Check,
    /// `cargo clippy`, for AMD GPUs
    Clippy,
    /// `cargo doc`, for AMD GPUs
    Doc,
    /// `cargo install`, for AMD GPUs
    Install,
    /// `cargo nextest`, for AMD GPUs
    Nextest,
    /// Run any command, such as make, cmake or a built program, in the same environment
    Exec {
        #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
        command: Vec<OsString>,
    },
    /// Print that environment, for a shell, CI or rust-analyzer
    Env {
        /// As a JSON object, not as shell commands
        #[arg(long)]
        json: bool,
    },
    /// The stand-in for nvcc
    Nvcc,
    /// Write HIP source to read or keep
    Translate(TranslateArguments),
    /// Tell what in this project and its dependencies will port, without compiling
    Audit(AuditArguments),
    /// Build, and fill a folder with the programs and the shim that runs on another ROCm machine
    #[command(override_usage = "cargo hipify bundle --out-dir <DIR> [ARGUMENTS OF CARGO BUILD]...")]
    Bundle,
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Show the ROCm, libraries, GPUs and settings found, and how to mend what is missing
    Doctor,
    /// Look after the cache of compiled kernels
    #[command(subcommand)]
    Cache(CacheCommand),
}

#[derive(Debug, Args)]
pub struct TranslateArguments {
    /// Files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<Utf8PathBuf>,
    /// The folder for the translations and the headers that they include [default for one file: standard output]
    #[arg(short, long, value_name = "DIR")]
    pub out_dir: Option<Utf8PathBuf>,
    /// Where else the project's own headers are
    #[arg(short = 'I', long, value_name = "DIR")]
    pub include: Vec<Utf8PathBuf>,
    /// The library that cuDNN's calls go to
    #[arg(long, value_name = "LIBRARY", default_value = "miopen")]
    pub dnn: DnnLibrary,
}

#[derive(Debug, Args)]
pub struct AuditArguments {
    /// As JSON, not as a table
    #[arg(long)]
    pub json: bool,
    /// Show every place, not only the first few of each crate
    #[arg(short, long)]
    pub verbose: bool,
    /// Only this package and its dependencies
    #[arg(short, long, value_name = "NAME")]
    pub package: Option<String>,
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<Utf8PathBuf>,
    #[arg(short = 'F', long)]
    pub features: Vec<String>,
    #[arg(long)]
    pub all_features: bool,
    #[arg(long)]
    pub no_default_features: bool,
    #[arg(long)]
    pub locked: bool,
    #[arg(long)]
    pub offline: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum DnnLibrary {
    Miopen,
    /// For cuDNN's graph API only
    Hipdnn,
}

#[derive(Debug, Subcommand)]
pub enum CacheCommand {
    /// Show hits, misses and size
    Stats {
        #[arg(long)]
        json: bool,
    },
    /// Remove the entries that were used longest ago
    Prune {
        /// How much may stay, such as 500MiB [default: CARGO_HIPIFY_CACHE_SIZE]
        #[arg(long, value_name = "SIZE", value_parser = |size: &str| parse_size::parse_size(size))]
        max_size: Option<u64>,
    },
    /// Remove every entry and reset the counters
    Clear,
    /// Check every entry, and remove those that are damaged
    Verify,
    /// Write the cache into one file
    Export { file: Utf8PathBuf },
    /// Add the entries of an export
    Import { file: Utf8PathBuf },
}

impl SettingFlags {
    pub fn layer(&self) -> Layer {
        Layer::new("the command line", |setting| match setting {
            Setting::Gfx => (!self.gfx.is_empty()).then(|| self.gfx.join(",")),
            Setting::Libraries => self.libraries.clone(),
            Setting::ComputeCapability => self.compute_capability.clone(),
            Setting::CudaVersion => self.cuda_version.clone(),
            Setting::Emulate => self.emulate.then(|| "true".to_owned()),
            Setting::CrateCapabilities => None,
        })
    }
}

/// Exits on a usage error, and after `--help`.
pub fn parse(mut arguments: Vec<OsString>) -> Cli {
    // Cargo passes the subcommand's name first.
    if arguments.first().is_some_and(|first| first == "hipify") {
        arguments.remove(0);
    }
    let (mut ours, forwarded) = separate(&arguments);
    let command = forwarded.iter().find(|argument| {
        !argument.as_encoded_bytes().starts_with(b"+") && !argument.as_encoded_bytes().starts_with(b"-")
    });
    match command.filter(|command| FORWARDING.iter().any(|name| command == name)) {
        Some(command) => ours.push(command.clone()),
        None => ours = arguments,
    }
    // The other commands have cargo's or nvcc's help.
    if command.is_some_and(|name| name == "bundle") {
        ours.extend(forwarded.iter().find(|argument| *argument == "--help" || *argument == "-h").cloned());
    }
    Cli { forwarded, ..Cli::parse_from([OsString::from("cargo hipify")].into_iter().chain(ours)) }
}

/// Our settings, wherever they stand before `--`, and the other arguments.
fn separate(arguments: &[OsString]) -> (Vec<OsString>, Vec<OsString>) {
    let (mut ours, mut others) = (Vec::new(), Vec::new());
    let mut arguments = arguments.iter().cloned();
    while let Some(argument) = arguments.next() {
        let flag = argument.to_str().and_then(|text| text.strip_prefix("--")).map(str::to_owned);
        let is_setting = |name: &str| SETTINGS_WITH_VALUES.iter().any(|setting| setting.name() == name);
        match flag.as_deref() {
            Some("") => others.extend([argument].into_iter().chain(arguments.by_ref())),
            Some(name) if is_setting(name) => ours.extend([argument].into_iter().chain(arguments.next())),
            Some(flag) if flag == "emulate" || flag.split_once('=').is_some_and(|it| is_setting(it.0)) => {
                ours.push(argument)
            }
            _ => others.push(argument),
        }
    }
    (ours, others)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &str) -> Cli {
        parse(line.split(' ').map(OsString::from).collect())
    }

    #[test]
    fn settings_are_ours_only_before_the_programs_arguments() {
        let cli = parsed("hipify --gfx=gfx90a run --release --emulate --cuda-version 12.6 -- --gfx x");
        assert_eq!(cli.forwarded, ["run", "--release", "--", "--gfx", "x"]);
        assert_eq!(Vec::from_iter(cli.settings.layer().values.into_values()), ["gfx90a", "12.6", "true"]);
    }

    #[test]
    fn an_executed_command_keeps_its_flags() {
        let Command::Exec { command } = parsed("exec --emulate -- make --gfx build").command else { panic!() };
        assert_eq!(command, ["make", "--gfx", "build"]);
    }
}
