//! `cargo xtask crates`: published crates, unedited, on emulated GPUs.

mod list;
mod results;

use std::{
    fs::{self, File},
    process::Command,
};

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Message;
use list::{CRATES, Published, Trial};
use results::{Outcome, Results};

use crate::{rocm::Rocm, shell};

const SUITE_TARGETS: [&str; 2] = ["gfx90a", "gfx1100"];
const PROGRAM_TARGETS: [&str; 2] = ["gfx942", "gfx1100"];
const TIME_LIMIT_SECONDS: &str = "600";
/// Stands among the tests if the crate does not build.
const BUILD: &str = "the build";

struct Runner {
    rocm: Rocm,
    product: Utf8PathBuf,
    folder: Utf8PathBuf,
    results: Results,
}

struct Test {
    name: String,
    program: Utf8PathBuf,
    arguments: Vec<String>,
}

/// Tries the crates whose titles start with one of `wanted`, or all. What has passed before is not run again.
pub fn run(rocm: Rocm, wanted: &[String]) -> Result<()> {
    let folder = shell::root().join("target/crates");
    fs::create_dir_all(folder.join("logs"))?;
    let results = Results::open(folder.join("results.json"))?;
    let mut runner = Runner { rocm, product: shell::build_product("dev")?, folder, results };
    let is_wanted =
        |published: &&Published| wanted.is_empty() || wanted.iter().any(|it| published.title().starts_with(it));
    let chosen: Vec<_> = CRATES.iter().filter(is_wanted).collect();
    ensure!(!chosen.is_empty(), "no crate of the list has such a name");
    for published in &chosen {
        runner.try_crate(published)?;
        runner.results.write_page()?;
    }
    let has_failures = chosen.iter().any(|published| runner.results.has_failures(&published.title()));
    ensure!(!has_failures, "some tests failed; what they printed is in {}/logs", runner.folder);
    Ok(())
}

impl Runner {
    fn try_crate(&mut self, published: &Published) -> Result<()> {
        let title = published.title();
        let (source, targets, left_out) = match published.trial {
            Trial::Suite { left_out, .. } => (self.copy_of(published)?, SUITE_TARGETS, left_out),
            Trial::Program(folder) => (shell::root().join(folder), PROGRAM_TARGETS, &[][..]),
        };
        let tests =
            self.build(published, &source, &targets.join(",")).inspect_err(|error| eprintln!("{title}: {error}"));
        for gfx in targets {
            self.results.record(&title, gfx, BUILD, tests.is_err().then_some(Outcome::Failed))?;
            for test in tests.iter().flatten() {
                if let Some((_, reason)) = left_out.iter().find(|(part, _)| test.name.contains(part)) {
                    self.results.record(&title, gfx, &test.name, Some(Outcome::LeftOut((*reason).to_owned())))?;
                } else if !self.results.has_passed(&title, gfx, &test.name) {
                    let log = self.folder.join("logs").join(format!("{title} {gfx} {}", test.name));
                    let outcome = self.run_test(test, &source, gfx, &log)?;
                    eprintln!("{title} on {gfx}: {} {outcome:?}", test.name);
                    self.results.record(&title, gfx, &test.name, Some(outcome))?;
                }
            }
        }
        Ok(())
    }

    /// Cargo would write a lock file and build output into the registry's own copy.
    fn copy_of(&self, published: &Published) -> Result<Utf8PathBuf> {
        let copy = self.folder.join(format!("{}-{}", published.name, published.version));
        if !copy.exists() {
            let (original, partial) =
                (shell::published_source(published.name, published.version)?, self.folder.join("partial"));
            let _ = fs::remove_dir_all(&partial);
            shell::run(Command::new("cp").arg("-r").arg(original).arg(&partial))?;
            fs::rename(partial, &copy)?;
        }
        Ok(copy)
    }

    fn hipify(&self, folder: &Utf8Path) -> Command {
        let mut hipify = Command::new(&self.product);
        hipify.current_dir(folder).envs(self.rocm.variables()).env("CARGO_TARGET_DIR", self.folder.join("build"));
        hipify.env("CARGO_PROFILE_DEV_DEBUG", "false");
        hipify
    }

    fn build(&self, published: &Published, source: &Utf8Path, targets: &str) -> Result<Vec<Test>> {
        let mut build = self.hipify(source);
        match published.trial {
            Trial::Suite { arguments, .. } => build.args(["test", "--no-run"]).args(arguments.split(' ')),
            Trial::Program(_) => build.arg("build"),
        };
        build.args(["--emulate", "--gfx", targets, "--message-format=json-render-diagnostics"]);
        let messages = shell::output(build.stderr(std::process::Stdio::inherit()))?;
        let mut tests = Vec::new();
        for message in Message::parse_stream(messages.as_bytes()) {
            let Message::CompilerArtifact(artifact) = message? else { continue };
            match (artifact.executable, &published.trial) {
                (Some(program), Trial::Program(_)) => {
                    tests.push(Test { name: "our program".to_owned(), program, arguments: Vec::new() })
                }
                (Some(program), Trial::Suite { only, .. }) if artifact.profile.test => {
                    let names = listed_tests(&program)?.into_iter();
                    tests.extend(
                        names.filter(|name| only.is_empty() || only.iter().any(|part| name.contains(part))).map(
                            |name| Test {
                                name: format!("{}::{name}", artifact.target.name),
                                program: program.clone(),
                                arguments: vec!["--exact".to_owned(), name],
                            },
                        ),
                    );
                }
                _ => {}
            }
        }
        ensure!(!tests.is_empty(), "it has nothing to run");
        Ok(tests)
    }

    /// Each in a process of its own, because the emulator's checks end the process.
    fn run_test(&self, test: &Test, source: &Utf8Path, gfx: &str, log: &Utf8Path) -> Result<Outcome> {
        let (mut run, file) = (self.hipify(source), File::create(log)?);
        run.args(["exec", "--emulate", "--gfx", gfx, "--", "timeout", "--signal=KILL", TIME_LIMIT_SECONDS]);
        if !run.arg(&test.program).args(&test.arguments).stdout(file.try_clone()?).stderr(file).status()?.success() {
            return Ok(Outcome::Failed);
        }
        fs::remove_file(log)?;
        Ok(Outcome::Passed)
    }
}

/// Without those that the crate itself ignores.
fn listed_tests(program: &Utf8Path) -> Result<Vec<String>> {
    let list = |flags: &[&str]| shell::output(Command::new(program).args(["--list", "--format=terse"]).args(flags));
    let (all, ignored) = (list(&[])?, list(&["--ignored"])?);
    let wanted = all.lines().filter(|line| ignored.lines().all(|other| other != *line));
    Ok(wanted.filter_map(|line| line.strip_suffix(": test")).map(str::to_owned).collect())
}
