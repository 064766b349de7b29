//! `audit`: what will port and what will not, from reading the sources of the dependency graph.

mod findings;
mod graph;
mod package;
mod report;
mod rust;
mod sources;

use std::process::ExitCode;

use hipify_compile::in_parallel;
use hipify_toolkit::{Error, Result, Selection};

use self::package::Verdict;
use crate::{
    cli::{AuditArguments, SettingFlags},
    terminal,
};

pub fn run(arguments: &AuditArguments, flags: &SettingFlags) -> Result<ExitCode> {
    let selection = Selection { manifest_path: arguments.manifest_path.clone(), package: arguments.package.clone() };
    let libraries = super::open(flags, Some(&selection))?.context.settings.libraries;
    let audits = in_parallel(&graph::members(arguments)?, |member| package::audit(member, libraries));
    let audits: Vec<_> = audits.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
    terminal::print(match arguments.json {
        true => serde_json::to_string_pretty(&serde_json::json!({ "crates": audits })).map_err(Error::plain)? + "\n",
        false => report::text(&audits, arguments.verbose),
    })?;
    Ok(if audits.iter().any(|it| it.verdict == Verdict::Refused) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
