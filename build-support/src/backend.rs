//! Which kind of GPU to build for.

use hipify_compile::{Rocm, gpus_present};
use hipify_toolkit::{Error, Setting};

use crate::{cuda, watched_variable};

const VARIABLE: &str = "CARGO_HIPIFY_BACKEND";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    /// AMD GPUs.
    Rocm,
    /// NVIDIA GPUs, with NVIDIA's nvcc.
    Cuda,
}

impl Backend {
    /// What the environment asks for, or else what is installed. With both, the GPU present decides.
    pub fn detect() -> Result<Self, Error> {
        match watched_variable(VARIABLE).as_deref() {
            Some("rocm") => return Ok(Self::Rocm),
            Some("cuda") => return Ok(Self::Cuda),
            Some(other) => return Err(Error::new(format!("{VARIABLE} cannot be `{other}`"), "give `rocm` or `cuda`")),
            None => {}
        }
        let asks_for_rocm = watched_variable(Setting::Gfx.variable()).is_some();
        let runs_rocm =
            || Rocm::locate(watched_variable("ROCM_PATH").as_deref()) != Ok(None) && !gpus_present().is_empty();
        Ok(if asks_for_rocm || runs_rocm() || cuda::find_nvcc().is_none() { Self::Rocm } else { Self::Cuda })
    }
}
