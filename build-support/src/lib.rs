//! Compiles CUDA files from `build.rs`, for AMD GPUs or for NVIDIA's, and links them with CUDA's runtime API.
//!
//! ```no_run
//! hipify_build::Build::new().files(["kernels/a.cu", "kernels/b.cu"]).include("kernels").compile("kernels");
//! ```

mod backend;
mod cuda;
mod library;
mod rocm;

use std::{
    path::{Path, PathBuf},
    process,
};

pub use backend::Backend;
pub use hipify_toolkit::Error;

/// What to compile, in the manner of the `cc` crate.
#[derive(Debug, Clone, Default)]
pub struct Build {
    files: Vec<PathBuf>,
    includes: Vec<PathBuf>,
    flags: Vec<String>,
    libraries: Vec<String>,
    backend: Option<Backend>,
}

impl Build {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a `.cu`, C or C++ file.
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.files([path])
    }

    pub fn files(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        self.files.extend(paths.into_iter().map(|path| path.as_ref().to_owned()));
        self
    }

    /// Adds a folder to search for headers.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.includes([folder])
    }

    pub fn includes(&mut self, folders: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        self.includes.extend(folders.into_iter().map(|folder| folder.as_ref().to_owned()));
        self
    }

    /// Defines a macro, with a value or without.
    pub fn define<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Self {
        let definition = value.into().map_or(name.to_owned(), |value| format!("{name}={value}"));
        // To nvcc a bare comma starts the next macro.
        self.flag(format!("-D{}", definition.replace(',', "\\,")))
    }

    /// Sets the C++ standard, such as `c++20`.
    pub fn std(&mut self, standard: &str) -> &mut Self {
        self.flag(format!("-std={standard}"))
    }

    /// Adds one of nvcc's flags. With `-rdc=true`, device code may call into the other files.
    pub fn flag(&mut self, flag: impl AsRef<str>) -> &mut Self {
        self.flags.push(flag.as_ref().to_owned());
        self
    }

    /// Links one more of CUDA's libraries, such as `cublas`. `cudart` is always linked.
    pub fn library(&mut self, name: &str) -> &mut Self {
        self.libraries.push(name.to_owned());
        self
    }

    /// Builds for this kind of GPU, whatever the environment asks for or has installed.
    pub fn backend(&mut self, backend: Backend) -> &mut Self {
        self.backend = Some(backend);
        self
    }

    /// Builds the static library `name` and tells cargo to link it. On an error it ends the build script.
    pub fn compile(&self, name: &str) {
        if let Err(error) = self.try_compile(name) {
            eprintln!("{error}");
            process::exit(1);
        }
    }

    /// As [`Self::compile`], but returns the error.
    pub fn try_compile(&self, name: &str) -> Result<(), Error> {
        if self.files.is_empty() {
            return Err(Error::new(format!("the library `{name}` has no files"), "add some with `file` or `files`"));
        }
        match self.backend.map_or_else(Backend::detect, Ok)? {
            Backend::Rocm => rocm::compile(self, name)?,
            Backend::Cuda => cuda::compile(self, name)?,
        }
        for library in self.libraries.iter().map(String::as_str).chain(["cudart"]) {
            println!("cargo::rustc-link-lib=dylib={library}");
        }
        Ok(())
    }
}

fn warn(text: &str) {
    text.lines().for_each(|line| println!("cargo::warning={line}"));
}

fn rerun_if_changed(path: impl AsRef<Path>) {
    println!("cargo::rerun-if-changed={}", path.as_ref().display());
}

/// A variable that the build depends on.
fn watched_variable(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    hipify_toolkit::variable(name)
}
