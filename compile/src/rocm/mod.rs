//! The installed ROCm.

mod gpus;
mod locate;
mod probe;

use std::process::Command;

use camino::Utf8PathBuf;
pub use gpus::gpus_present;
use hipify_cache::{Cache, Digest};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, did_you_mean};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rocm {
    pub root: Utf8PathBuf,
    /// HIP's major and minor version.
    pub version: (u32, u32),
    /// The folder of `libamdhip64.so`.
    pub libraries: Utf8PathBuf,
    /// The folder of the clang that hipcc runs.
    pub llvm: Utf8PathBuf,
    pub clang_version: String,
    /// Where clang looks for headers by itself, in order.
    pub system_includes: Vec<Utf8PathBuf>,
    /// The gfx targets that it can compile for.
    pub targets: Vec<String>,
    /// Of the compiler, its configuration and its device libraries.
    pub identity: Digest,
}

impl Rocm {
    /// `root` is `ROCM_PATH`, if set. What hipcc answers is cached, so that this usually starts no process.
    pub fn find(root: Option<&str>, cache: &Cache) -> Result<Self> {
        probe::cached(&locate::root(root)?, cache)
    }

    /// The root of the machine's ROCm, working or not. It is an error if the `root` that is given has none.
    pub fn locate(root: Option<&str>) -> Result<Option<Utf8PathBuf>> {
        if root.is_some() { locate::root(root).map(Some) } else { Ok(locate::root(None).ok()) }
    }

    /// A program of hipcc's LLVM, such as `clang++` or `ld.lld`.
    pub fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.llvm.join(name));
        command.env("ROCM_PATH", &self.root);
        command
    }

    /// `gfx` may have features, as in `gfx90a:xnack-`.
    pub fn check_target(&self, gfx: &str) -> Result<()> {
        let mut parts = gfx.split(':');
        let processor = parts.next().unwrap_or_default();
        if !self.targets.iter().any(|known| known == processor) {
            let nearest = did_you_mean(processor, self.targets.iter().map(String::as_str));
            let help = format!("{nearest}This ROCm compiles for {}", self.targets.join(", "));
            return Err(Error::new(format!("unknown gfx target `{processor}`"), help));
        }
        match parts.find(|feature| !matches!(*feature, "xnack+" | "xnack-" | "sramecc+" | "sramecc-")) {
            Some(feature) => Err(Error::new(
                format!("unknown feature `{feature}` in the gfx target `{gfx}`"),
                "the features are `xnack` and `sramecc`, each with `+` or `-`",
            )),
            None => Ok(()),
        }
    }
}
