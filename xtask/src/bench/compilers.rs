//! The commands that compile one file, for us and for hipcc.

use std::{collections::BTreeMap, fs, process::Command};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::{Bench, kernels::Kernels};
use crate::shell;

pub const TWO_TARGETS: &str = "gfx942,gfx1100";
pub const ONE_TARGET: &str = "gfx942";

/// What `cargo hipify env` sets.
pub fn environment(hipify: &mut Command, targets: &str) -> Result<Vec<(String, String)>> {
    let printed = shell::output(hipify.args(["env", "--json", "--gfx", targets]))?;
    let variables: BTreeMap<String, Option<String>> = serde_json::from_str(&printed)?;
    Ok(variables.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
}

/// The stand-in nvcc on some files, and hipcc on their translations.
pub struct Compilers<'a> {
    bench: &'a Bench,
    kernels: &'a Kernels,
    targets: &'a str,
    nvcc: Utf8PathBuf,
    translated: Utf8PathBuf,
}

impl<'a> Compilers<'a> {
    pub fn new(bench: &'a Bench, kernels: &'a Kernels, targets: &'a str) -> Result<Self> {
        let translated = bench.folder.join("translated");
        let _ = fs::remove_dir_all(&translated);
        let includes = kernels.includes.iter().map(|folder| format!("-I{folder}"));
        // Its status tells of refusals in any branch of any file, and hipcc will say if one matters.
        bench
            .hipify()
            .current_dir(&kernels.folder)
            .args(["translate", ".", "-o", translated.as_str()])
            .args(includes)
            .output()?;
        let nvcc = environment(&mut bench.hipify(), targets)?.into_iter().find(|(name, _)| name == "NVCC");
        Ok(Self { bench, kernels, targets, nvcc: nvcc.context("there is no nvcc")?.1.into(), translated })
    }

    pub fn ours(&self, file: &Utf8Path) -> Command {
        let mut nvcc = self.bench.command(&self.nvcc);
        nvcc.env("CARGO_HIPIFY_GFX", self.targets).current_dir(&self.kernels.folder);
        nvcc.arg(if self.kernels.are_modules { "--ptx" } else { "-c" });
        self.with_file(nvcc, file)
    }

    pub fn hipcc(&self, mut hipcc: Command, file: &Utf8Path) -> Command {
        hipcc.current_dir(&self.translated).args(self.targets.split(',').map(|gfx| format!("--offload-arch={gfx}")));
        hipcc.args([if self.kernels.are_modules { "--genco" } else { "-c" }, "-I.", "-x", "hip"]);
        self.with_file(hipcc, file)
    }

    /// Where both write what they make of `file`.
    pub fn output(&self, file: &Utf8Path) -> Utf8PathBuf {
        self.bench.folder.join(file.as_str().replace('/', "-")).with_extension("out")
    }

    fn with_file(&self, mut command: Command, file: &Utf8Path) -> Command {
        command.args(["-O3", "-std=c++17"]).args(self.kernels.includes.iter().map(|folder| format!("-I{folder}")));
        command.arg(file).arg("-o").arg(self.output(file));
        command
    }
}
