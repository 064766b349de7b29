//! Running other programs.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

/// The root of the repository.
pub fn root() -> &'static Utf8Path {
    Utf8Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the repository")
}

/// Cargo, in the root of the repository.
pub fn cargo() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(root());
    command
}

/// Runs `command` on our own terminal and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(status.success(), "{:?} failed: {status}", command.get_program());
    Ok(())
}

/// What `command` prints. If it fails, the error holds its messages.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Builds `cargo-hipify` with a cargo profile, and returns its path.
pub fn build_product(profile: &str) -> Result<Utf8PathBuf> {
    run(cargo().args(["build", "--package", "cargo-hipify", "--profile", profile]))?;
    let target = cargo_metadata::MetadataCommand::new().current_dir(root()).no_deps().exec()?.target_directory;
    Ok(target.join(if profile == "dev" { "debug" } else { profile }).join("cargo-hipify"))
}

/// The folder in which cargo has unpacked a published crate.
pub fn published_source(name: &str, version: &str) -> Result<Utf8PathBuf> {
    let project = tempfile::tempdir()?;
    let manifest = project.path().join("Cargo.toml");
    let dependency = format!("{name} = {{ version = '={version}', default-features = false }}");
    std::fs::write(&manifest, format!("package.name = 'user'\nlib.path = 'lib.rs'\n[dependencies]\n{dependency}"))?;
    let packages = cargo_metadata::MetadataCommand::new().manifest_path(manifest).exec()?.packages;
    let package = packages.into_iter().find(|package| *package.name == *name).context("cargo did not fetch it")?;
    Ok(package.manifest_path.with_file_name(""))
}
