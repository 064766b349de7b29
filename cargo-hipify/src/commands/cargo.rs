//! `build`, `run`, `test` and cargo's other commands.

use std::{
    env,
    ffi::OsString,
    os::unix::fs::symlink,
    process::{Command, ExitCode, ExitStatus, Stdio},
};

use camino::{Utf8Path, Utf8PathBuf};
use hipify_toolkit::{Context, HOST_TRIPLE, Result, Selection};

use super::{Opened, exec};
use crate::{child, cli::SettingFlags, environment::Environment, events::Verbosity, terminal};

pub fn run(arguments: &[OsString], flags: &SettingFlags) -> Result<ExitCode> {
    let line = CargoLine::new(arguments);
    let status = match line.has(&["--help", "-h"]) {
        true => child::run(&mut line.command())?,
        false => Build::prepare(line, flags)?.run(Stdio::inherit())?,
    };
    Ok(child::exit_like(status))
}

/// A cargo command, and the environment that it will run in.
pub struct Build {
    line: CargoLine,
    environment: Environment,
    pub context: Context,
}

impl Build {
    pub fn prepare(mut line: CargoLine, flags: &SettingFlags) -> Result<Self> {
        let Opened { context, project } = super::open(flags, line.selection().as_ref())?;
        let environment = Environment::prepare(&context, project.as_ref(), line.take("--target-dir").as_deref())?;
        Ok(Self { line, environment, context })
    }

    pub fn run(&self, stdout: Stdio) -> Result<ExitStatus> {
        if let Some(target) = &self.environment.target {
            link_latest(target, &self.line);
        }
        exec::supervise(self.line.command().stdout(stdout), &self.environment, self.verbosity())
    }

    pub fn verbosity(&self) -> Verbosity {
        self.line.verbosity()
    }
}

/// Cargo's arguments, of which we need a few ourselves.
pub struct CargoLine {
    arguments: Vec<OsString>,
}

impl CargoLine {
    /// `cargo hipify` has no colours of its own, so this also applies cargo's choice to what we print.
    pub fn new(arguments: &[OsString]) -> Self {
        let line = Self { arguments: arguments.to_vec() };
        terminal::choose_colours(line.value("--color"));
        line
    }

    /// Makes it another command, with one more `flag`.
    pub fn replace_command(&mut self, command: &str, flag: &str) {
        let place = self.command_name().map_or(0..0, |(index, _)| index..index + 1);
        self.arguments.splice(place, [command.into(), flag.into()]);
    }

    fn command_name(&self) -> Option<(usize, &str)> {
        self.own_arguments().enumerate().find(|(_, argument)| !argument.starts_with(['-', '+']))
    }

    fn own_arguments(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().map(|it| it.to_str().unwrap_or_default()).take_while(|argument| *argument != "--")
    }

    fn has(&self, flags: &[&str]) -> bool {
        self.own_arguments().any(|argument| flags.contains(&argument))
    }

    /// The arguments that give `flag`, and its value.
    fn find(&self, flag: &str) -> Option<(std::ops::Range<usize>, &str)> {
        self.own_arguments().enumerate().find_map(|(index, argument)| match argument.strip_prefix(flag)? {
            "" => Some((index..index + 2, self.own_arguments().nth(index + 1)?)),
            rest => Some((index..index + 1, rest.strip_prefix('=').or((flag.len() == 2).then_some(rest))?)),
        })
    }

    fn value(&self, flag: &str) -> Option<&str> {
        self.find(flag).map(|(_, value)| value)
    }

    pub fn take(&mut self, flag: &str) -> Option<Utf8PathBuf> {
        let (place, value) = self.find(flag).map(|(place, value)| (place, value.into()))?;
        self.arguments.drain(place);
        Some(value)
    }

    /// `None` for `cargo install` of a crate from elsewhere, which the project around us has no say in.
    pub fn selection(&self) -> Option<Selection> {
        let manifest_path = match self.command_name() {
            Some((_, "install")) => Some(Utf8Path::new(self.value("--path")?).join("Cargo.toml")),
            _ => self.value("--manifest-path").map(Utf8PathBuf::from),
        };
        Some(Selection { manifest_path, package: self.value("--package").or(self.value("-p")).map(str::to_owned) })
    }

    fn verbosity(&self) -> Verbosity {
        match () {
            _ if self.has(&["-v", "-vv", "--verbose"]) => Verbosity::Verbose,
            _ if self.has(&["-q", "--quiet"]) => Verbosity::Quiet,
            _ => Verbosity::Normal,
        }
    }

    /// The folder that cargo makes in its target folder.
    fn output_folder(&self) -> &str {
        let is_optimised =
            self.has(&["--release", "-r"]) || matches!(self.command_name(), Some((_, "bench" | "install")));
        match self.value("--profile") {
            _ if self.value("--target").is_some() => HOST_TRIPLE,
            _ if matches!(self.command_name(), Some((_, "doc"))) => "doc",
            None if is_optimised => "release",
            None | Some("dev" | "test") => "debug",
            Some("bench") => "release",
            Some(profile) => profile,
        }
    }

    fn command(&self) -> Command {
        // Only rustup's `cargo` knows `+toolchain`.
        let names_toolchain = self.own_arguments().next().is_some_and(|first| first.starts_with('+'));
        let mut cargo =
            Command::new(env::var_os("CARGO").filter(|_| !names_toolchain).unwrap_or_else(|| "cargo".into()));
        cargo.args(&self.arguments);
        cargo
    }
}

/// `target/hipify/debug` and its like lead to the latest build, so that scripts need not know its settings.
fn link_latest(target: &Utf8Path, line: &CargoLine) -> Option<()> {
    let folder = Some(line.output_folder()).filter(|name| !name.contains(['/', '.']))?;
    let (link, destination) = (target.with_file_name(folder), Utf8Path::new(target.file_name()?).join(folder));
    match link.read_link() {
        Ok(current) if current == destination => return Some(()),
        Ok(_) => std::fs::remove_file(&link).ok()?,
        // `cargo clean` refuses a target folder that has no tag, and cargo tags only a folder that it makes.
        Err(_) => _ = hipify_cache::create_tagged_folder(target.parent()?.parent()?),
    }
    std::fs::create_dir_all(target.parent()?).and_then(|()| symlink(destination, link)).ok()
}
