//! The commands of `cargo hipify`.

mod audit;
mod bundle;
pub mod cache;
mod cargo;
mod doctor;
mod exec;
mod exports;
mod translate;

use std::process::ExitCode;

use clap::CommandFactory;
use hipify_toolkit::{Context, Layer, Project, Result, Selection, Settings};

use crate::{
    cli::{Cli, Command, SettingFlags},
    roles, terminal,
};

pub fn run(cli: Cli) -> Result<ExitCode> {
    let here = || open(&cli.settings, Some(&Selection::default()));
    match &cli.command {
        Command::Exec { command } => exec::run(command, here()?),
        Command::Env { json } => exec::print_environment(*json, here()?),
        Command::Nvcc => {
            let arguments = crate::as_text(&cli.forwarded)?;
            let arguments: Vec<_> = arguments.into_iter().skip_while(|argument| argument != "nvcc").skip(1).collect();
            roles::nvcc::run(&arguments, &here()?.context)
        }
        Command::Translate(arguments) => translate::run(arguments, &cli.settings),
        Command::Audit(arguments) => audit::run(arguments, &cli.settings),
        Command::Bundle => bundle::run(&cli.forwarded, &cli.settings),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "cargo-hipify", &mut script);
            terminal::print(script).map(|()| ExitCode::SUCCESS)
        }
        Command::Doctor => doctor::run(here()?),
        Command::Cache(command) => cache::run(command),
        _ => cargo::run(&cli.forwarded, &cli.settings),
    }
}

pub struct Opened {
    pub context: Context,
    pub project: Option<Project>,
}

/// Finds the project that `selection` means, if there is one, and settles the settings.
fn open(flags: &SettingFlags, selection: Option<&Selection>) -> Result<Opened> {
    let cache = cache::open()?;
    let project = selection.map(|selection| Project::find(selection, &cache)).transpose()?.flatten();
    let mut layers = vec![flags.layer(), Layer::environment()];
    layers.extend(project.as_ref().map(Project::layers).transpose()?.into_iter().flatten());
    Ok(Opened { context: Context::new(Settings::resolve(&layers)?, cache, None), project })
}
