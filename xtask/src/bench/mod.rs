//! `cargo xtask bench`: each kind of work beside its peer, measured in one run.

mod builds;
mod code;
mod compilers;
mod emulator;
mod hand_written;
mod kernels;
mod overhead;
mod routes;
mod scaling;
mod timing;

use std::process::Command;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use crate::{rocm::Rocm, shell};

type Section = (&'static str, fn(&Bench) -> Result<()>);

const SECTIONS: &[Section] = &[
    ("translate", builds::translate),
    ("warm", builds::warm),
    ("idle", builds::idle),
    ("edit", builds::edit),
    ("cold", builds::cold),
    ("launch", overhead::launches),
    ("gemm", overhead::gemms),
    ("convolution", overhead::convolutions),
    ("code", code::compare),
    ("montgomery", hand_written::montgomery),
    ("warp-reduction", hand_written::warp_reduction),
    ("routes", routes::run),
    ("scaling", scaling::run),
    ("emulator", emulator::speed),
];

pub struct Bench {
    pub rocm: Rocm,
    /// Emptied afterwards.
    pub folder: Utf8PathBuf,
    product: Utf8PathBuf,
}

impl Bench {
    /// An optimised `cargo hipify`, with a cache of the benchmark's own.
    pub fn hipify(&self) -> Command {
        self.command(&self.product)
    }

    pub fn hipcc(&self) -> Command {
        self.command(&self.rocm.program("hipcc"))
    }

    pub fn clear_cache(&self) -> Result<()> {
        shell::output(self.hipify().args(["cache", "clear"])).map(drop)
    }

    /// `program` in the benchmark's folder and environment.
    pub fn command(&self, program: &Utf8Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).envs(self.rocm.variables());
        command.env("CARGO_HIPIFY_CACHE_DIR", self.folder.join("cache")).env("CCACHE_DIR", self.folder.join("ccache"));
        command.env_remove("CARGO_MAKEFLAGS");
        command
    }
}

pub fn run(rocm: Rocm, wanted: &[String]) -> Result<()> {
    let names: Vec<_> = SECTIONS.iter().map(|(name, _)| *name).collect();
    ensure!(wanted.iter().all(|name| names.contains(&name.as_str())), "the sections are {}", names.join(", "));
    let folder = tempfile::tempdir()?;
    let bench = Bench { rocm, folder: folder.path().to_owned().try_into()?, product: shell::build_product("release")? };
    for (name, section) in SECTIONS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name)) {
        println!("\n{name}");
        section(&bench)?;
    }
    Ok(())
}
