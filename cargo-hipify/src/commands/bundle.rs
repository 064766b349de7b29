//! `bundle`: programs with the shim beside them, in a folder that runs on another machine with ROCm.

use std::{
    ffi::OsString,
    io::{BufReader, Seek},
    os::unix::fs::symlink,
    process::ExitCode,
};

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Message, TargetKind};
use hipify_toolkit::{Error, Result, Toolkit, install};

use super::cargo::{Build, CargoLine};
use crate::{child, cli::SettingFlags, events::Verbosity, roles, terminal};

const PROGRAM: u32 = 0o777;
/// The dynamic loader's name for the folder of the file that it is loading.
const OWN_FOLDER: &str = "$ORIGIN";

pub fn run(arguments: &[OsString], flags: &SettingFlags) -> Result<ExitCode> {
    let mut line = CargoLine::new(arguments);
    let out_dir =
        line.take("--out-dir").ok_or_else(|| Error::new("`bundle` has no folder to fill", "give `--out-dir DIR`"))?;
    line.replace_command("build", "--message-format=json-render-diagnostics");
    let (build, mut messages) = (Build::prepare(line, flags)?, tempfile::tempfile()?);
    let status = build.run(messages.try_clone()?.into())?;
    if !status.success() {
        return Ok(child::exit_like(status));
    }
    messages.rewind()?;
    let programs: Vec<_> = Message::parse_stream(BufReader::new(messages)).flatten().flat_map(programs).collect();
    if programs.is_empty() {
        return Err(Error::new(
            "the build made no program or shared library",
            "choose one with `--bin` or `--example`",
        ));
    }
    let toolkit = build.context.toolkit()?;
    copy_runtime(toolkit, &out_dir)?;
    for program in &programs {
        let content = relocated(fs_err::read(program)?, toolkit);
        let path = out_dir.join(program.file_name().unwrap_or_default());
        install::write_whole(&path, &content, PROGRAM)?;
        if build.verbosity() > Verbosity::Quiet {
            terminal::status("Bundled", path);
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The executables and shared libraries that `message` announces for a package of the user's own.
fn programs(message: Message) -> Vec<Utf8PathBuf> {
    let Message::CompilerArtifact(artifact) = message else { return Vec::new() };
    let is_library = artifact.target.is_kind(TargetKind::CDyLib) && artifact.package_id.repr.starts_with("path+");
    let libraries = artifact.filenames.into_iter().filter(|file| is_library && file.extension() == Some("so"));
    libraries.chain(artifact.executable).collect()
}

/// The shim under all its names, and the nvcc that it runs for NVRTC.
fn copy_runtime(toolkit: &Toolkit, out_dir: &Utf8Path) -> Result<()> {
    let libraries = out_dir.join("lib64");
    fs_err::create_dir_all(&libraries)?;
    for entry in toolkit.libraries().read_dir_utf8()?.flatten().filter(|entry| entry.file_name().contains(".so")) {
        let copy = libraries.join(entry.file_name());
        match entry.path().read_link() {
            Ok(destination) => {
                let _ = std::fs::remove_file(&copy);
                symlink(destination, copy)?;
            }
            Err(_) => install::write_whole(&copy, &fs_err::read(entry.path())?, PROGRAM)?,
        }
    }
    toolkit.write_settings(out_dir, None)?;
    roles::install_into(&out_dir.join("bin"), &[roles::NVCC])
}

/// `program`, looking for our libraries beside itself. Slashes keep the path's length, so nothing in the file moves.
fn relocated(mut program: Vec<u8>, toolkit: &Toolkit) -> Vec<u8> {
    let (libraries, length) = (toolkit.libraries(), toolkit.folder.as_str().len());
    let places: Vec<_> = memchr::memmem::find_iter(&program, libraries.as_str()).collect();
    for place in places {
        program[place..place + length].copy_from_slice(format!("{OWN_FOLDER:/<length$}").as_bytes());
    }
    program
}
