//! `cargo hipify`, and under other names the programs of the stand-in toolkit.

mod child;
mod cli;
mod commands;
mod displaced;
mod environment;
mod events;
mod roles;
mod terminal;

use std::{env, path::Path, process::ExitCode};

use hipify_toolkit::{Error, Result};

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        terminal::error(&error);
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    let mut arguments = env::args_os();
    let called_as = arguments.next().unwrap_or_default();
    let arguments: Vec<_> = arguments.collect();
    match Path::new(&called_as).file_name().and_then(|name| name.to_str()) {
        Some(roles::NVCC) => roles::nvcc::run_from_toolkit(&as_text(&arguments)?),
        Some(roles::NVIDIA_SMI) => roles::nvidia_smi::run(&as_text(&arguments)?),
        Some(roles::LINKER) => roles::linker::run(&arguments),
        _ => commands::run(cli::parse(arguments)),
    }
}

fn as_text(arguments: &[std::ffi::OsString]) -> Result<Vec<String>> {
    let not_text = |argument| Error::new(format!("the argument {argument:?} is not UTF-8"), "rename what it names");
    arguments.iter().map(|argument| argument.clone().into_string().map_err(not_text)).collect()
}
