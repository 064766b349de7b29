//! Writes a program's files and runs `nvcc` on them.

use std::{
    collections::BTreeSet,
    env,
    ffi::{OsStr, OsString},
    fs, io, iter,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{self, Component, Path, PathBuf},
    process::{Command, Stdio},
};

use super::{Program, names};
use crate::{gpu::device, prelude::*, settings};

/// Options whose value is a path, which must keep its meaning in the compiler's own working folder.
const INCLUDE_OPTIONS: [&str; 3] = ["--include-path=", "-I=", "-I"];

/// The options that NVRTC has and nvcc has not. They concern its own messages, caches and speed.
#[rustfmt::skip]
const OWN_OPTIONS: [&str; 23] = [
    "brief-diagnostics", "brief-diag", "builtin-initializer-list", "builtin-move-forward", "frandom-seed",
    "instantiate-templates-in-pch", "jump-table-density", "jtd", "minimal", "no-cache", "no-display-error-number",
    "no-err-no", "no-source-include", "Ofast-compile", "Ofc", "optimization-info", "opt-info", "pch", "pch-dir",
    "pch-messages", "pch-verbose", "version-ident", "dQ",
];

pub struct Outcome {
    pub log: Vec<u8>,
    pub envelope: Result<Vec<u8>>,
}

pub fn compile(program: &Program, options: &[&CStr]) -> Result<Outcome> {
    let nvcc = settings::toolkit().join("bin/nvcc");
    run(&nvcc, program, options).map_err(|error| match error.kind() {
        io::ErrorKind::InvalidFilename => Error::InvalidValue.because(error.to_string()),
        _ => Error::Internal.because(format!(
            "cannot compile with {}: {error}\nhelp: compiling at run time needs cargo-hipify and a temporary folder",
            nvcc.display()
        )),
    })
}

fn run(nvcc: &Path, program: &Program, options: &[&CStr]) -> io::Result<Outcome> {
    let folder = Scratch::new()?;
    let sources = source_folder(program);
    let (source, output) = (sources.join("program.cu"), "program.ptx");
    write(&folder.0.join(&source), &source_text(program))?;
    for (name, text) in &program.headers {
        write(&folder.0.join(&sources).join(header_path(name)?), text.to_bytes())?;
    }

    // The paths are relative, so that the folder's random name is no part of the result or of its key in the cache.
    let mut command = Command::new(nvcc);
    command.current_dir(&folder.0).stdin(Stdio::null()).args(["--ptx", "--device-only-source", "-I"]).arg(sources);
    command.args(nvccs_options(options)?).arg(source).args(["-o", output]);
    command.arg("-I").arg(env::current_dir()?.join(as_path(&program.name).parent().unwrap_or(Path::new(""))));
    // They are for nvcc, and NVRTC does not read them.
    command.env_remove("NVCC_PREPEND_FLAGS").env_remove("NVCC_APPEND_FLAGS");
    if let Ok(devices) = device::all() {
        let targets: BTreeSet<_> = devices.iter().map(|device| device.gfx.as_str()).collect();
        command.env("CARGO_HIPIFY_GFX", Vec::from_iter(targets).join(","));
    }

    let finished = command.output()?;
    let envelope = if finished.status.success() {
        Ok(fs::read(folder.0.join(output))?)
    } else if command.arg("--dryrun").output()?.status.success() {
        Err(NVRTC_ERROR_COMPILATION.into())
    } else {
        Err(NVRTC_ERROR_INVALID_OPTION.into())
    };
    Ok(Outcome { log: finished.stderr, envelope })
}

/// The source, which messages and `__FILE__` call by the program's name, and then its name expressions.
fn source_text(program: &Program) -> Vec<u8> {
    let name: String = program
        .name
        .to_bytes()
        .iter()
        .map(|&byte| match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
            _ => format!("\\{byte:03o}"),
        })
        .collect();
    let line = format!("#line 1 \"{name}\"\n");
    [line.as_bytes(), program.source.to_bytes(), b"\n\n", &names::definitions(&program.expressions)].concat()
}

fn as_path(text: &CStr) -> &Path {
    Path::new(OsStr::from_bytes(text.to_bytes()))
}

/// Deep enough that no header's name leads out of the temporary folder.
fn source_folder(program: &Program) -> PathBuf {
    let ascents = |name| as_path(name).components().filter(|part| *part == Component::ParentDir).count();
    let deepest = program.headers.iter().map(|(name, _)| ascents(name)).max().unwrap_or(0);
    iter::repeat_n("source", deepest + 1).collect()
}

fn header_path(name: &CStr) -> io::Result<&Path> {
    let path = as_path(name);
    if path.file_name().is_some() && path.is_relative() {
        return Ok(path);
    }
    let message = format!("the header name {name:?} is not supported\nhelp: use a relative name");
    Err(io::Error::new(io::ErrorKind::InvalidFilename, message))
}

fn is_nvrtcs_own(option: &[u8]) -> bool {
    let name = option
        .strip_prefix(b"--")
        .or(option.strip_prefix(b"-"))
        .and_then(|rest| rest.split(|&byte| byte == b'=').next());
    OWN_OPTIONS.iter().any(|own| name == Some(own.as_bytes()))
}

fn nvccs_options(options: &[&CStr]) -> io::Result<Vec<OsString>> {
    let mut options = options.iter().map(|option| option.to_bytes().trim_ascii()).filter(|option| !option.is_empty());
    let mut absolute = Vec::new();
    while let Some(option) = options.next() {
        let folder = match option {
            b"-I" | b"--include-path" => options.next(),
            _ => INCLUDE_OPTIONS.iter().find_map(|prefix| option.strip_prefix(prefix.as_bytes())),
        };
        match folder.map(<[u8]>::trim_ascii) {
            Some([]) => {}
            None if is_nvrtcs_own(option) => {}
            Some(folder) => absolute.extend(["-I".into(), path::absolute(OsStr::from_bytes(folder))?.into()]),
            None => absolute.push(OsStr::from_bytes(option).into()),
        }
    }
    Ok(absolute)
}

fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, content)
}

/// A private temporary folder, which is removed with all in it.
struct Scratch(PathBuf);

impl Scratch {
    fn new() -> io::Result<Self> {
        unsafe extern "C" {
            fn mkdtemp(template: *mut u8) -> *mut u8;
        }
        let mut template = path::absolute(env::temp_dir())?.join("hipify-nvrtc-XXXXXX\0").into_os_string().into_vec();
        if unsafe { mkdtemp(template.as_mut_ptr()) }.is_null() {
            return Err(io::Error::last_os_error());
        }
        template.pop();
        Ok(Self(OsString::from_vec(template).into()))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // A leftover in the temporary folder is no reason to fail the program.
        let _ = fs::remove_dir_all(&self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_stays_inside_the_folder() {
        assert!([c"a.h", c"./sub dir/a.h", c"../a.h"].iter().all(|name| header_path(name).is_ok()));
        assert!([c"", c"..", c"/a.h"].iter().all(|name| header_path(name).is_err()));
        let headers = [c"../a.h", c"a/../../b.h"].map(|name| (name.into(), CString::default())).into();
        assert_eq!(source_folder(&Program { headers, ..Program::default() }), Path::new("source/source/source"));
    }

    #[test]
    fn the_programs_name_stays_text() {
        let program = Program { name: c"a\"\n#error".into(), source: c"int i;".into(), ..Program::default() };
        assert!(source_text(&program).starts_with(b"#line 1 \"a\\042\\012#error\"\nint i;"));
    }

    #[test]
    fn include_folders_become_absolute_in_every_spelling() {
        let options =
            nvccs_options(&[c"-Ia b", c"--include-path=a b", c"-I", c"a b", c"-DX=a b", c"", c"-pch"]).unwrap();
        let folder = env::current_dir().unwrap().join("a b");
        let include = [OsStr::new("-I"), folder.as_os_str()];
        assert_eq!(options, [&include[..], &include, &include, &["-DX=a b".as_ref()]].concat());
    }
}
