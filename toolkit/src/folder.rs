//! The folder that stands in for a CUDA installation.

use std::{io, os::unix::fs::symlink};

use camino::{Utf8Path, Utf8PathBuf};
use hipify_compile::{Result, Rocm};

use crate::{Capability, CudaVersion, Layer, Setting, Settings, install};

const SETTINGS_FILE: &str = "hipify.json";
const ROCM_KEY: &str = "rocm";

/// Each CUDA version, compute capability, ROCm and version of ours has a toolkit of its own.
#[derive(Debug, Clone)]
pub struct Toolkit {
    pub folder: Utf8PathBuf,
    cuda_version: CudaVersion,
    capability: Capability,
}

impl Toolkit {
    /// Installs the headers and the layout, if they are not there yet.
    pub fn new(settings: &Settings, rocm: &Rocm) -> Result<Self> {
        let (cuda_version, capability) = (settings.cuda_version, settings.compute_capability);
        let identity = format!("{cuda_version} {capability} {} {:?}", rocm.root, rocm.version);
        let mut parts = vec![&identity, env!("SOURCE_DIGEST"), hipify_shim::DIGEST];
        parts.extend(hipify_compile::digests().map(|digest| -> &str { digest }));
        let toolkit = Self { folder: install::data_folder("toolkit", &parts)?, cuda_version, capability };
        install::once(&toolkit.folder, |staging| toolkit.lay_out(staging, rocm))?;
        Ok(toolkit)
    }

    /// What the toolkit in `folder` was made for, so that its nvcc works in any environment: settings and ROCm.
    pub fn made_for(folder: &Utf8Path) -> Option<(Layer, Option<String>)> {
        let stored: serde_json::Value =
            serde_json::from_slice(&std::fs::read(folder.join(SETTINGS_FILE)).ok()?).ok()?;
        let text = |key: &str| stored[key].as_str().map(str::to_owned);
        Some((Layer::new("the toolkit", |setting| text(setting.name())), text(ROCM_KEY)))
    }

    pub fn include(&self) -> Utf8PathBuf {
        self.folder.join("include")
    }

    pub fn libraries(&self) -> Utf8PathBuf {
        self.folder.join("lib64")
    }

    /// Builds the shim, if this is its first use on the machine. `announce` is then called first.
    pub fn install_libraries(&self, rocm: &Rocm, announce: impl FnOnce()) -> Result<()> {
        if self.libraries().exists() {
            return Ok(());
        }
        let rocm_major = rocm.version.0;
        let compiled = install::data_folder("shim", &[hipify_shim::DIGEST, &rocm_major.to_string()])?;
        install::once(&compiled, |staging| {
            announce();
            hipify_shim::compile(staging.as_ref(), rocm_major)
        })?;
        install::once(&self.libraries(), |staging| {
            hipify_shim::install(&hipify_shim::Install {
                compiled: compiled.as_ref(),
                staging: staging.as_ref(),
                toolkit: self.folder.as_ref(),
                rocm_libraries: rocm.libraries.as_ref(),
                rocm_major,
                cuda_version: (self.cuda_version.major, self.cuda_version.minor),
                compute_capability: self.capability.major_minor(),
            })
        })
    }

    /// Writes CUDA's headers into `include`.
    pub fn write_headers(include: &Utf8Path, version: CudaVersion) -> io::Result<()> {
        hipify_mappings::HEADERS.unpack(include.as_ref())?;
        hipify_compile::write_headers(include.as_ref())?;
        let CudaVersion { major, minor } = version;
        let macros =
            format!("#pragma once\n#define __HIPIFY_CUDA_MAJOR__ {major}\n#define __HIPIFY_CUDA_MINOR__ {minor}\n");
        fs_err::write(include.join("hipify/version.h"), macros)
    }

    fn lay_out(&self, staging: &Utf8Path, rocm: &Rocm) -> io::Result<()> {
        Self::write_headers(&staging.join("include"), self.cuda_version)?;
        for folder in ["bin", "nvvm/libdevice", "targets/x86_64-linux"] {
            fs_err::create_dir_all(staging.join(folder))?;
        }
        symlink("../../include", staging.join("targets/x86_64-linux/include"))?;
        symlink("../../lib64", staging.join("targets/x86_64-linux/lib"))?;
        let version =
            serde_json::json!({ "cuda": { "name": "CUDA SDK", "version": format!("{}.0", self.cuda_version) } });
        fs_err::write(staging.join("version.json"), version.to_string())?;
        self.write_settings(staging, Some(&rocm.root))
    }

    /// Writes what [`Self::made_for`] reads.
    pub fn write_settings(&self, folder: &Utf8Path, rocm: Option<&Utf8Path>) -> io::Result<()> {
        let settings = serde_json::json!({
            Setting::CudaVersion.name(): self.cuda_version.to_string(),
            Setting::ComputeCapability.name(): self.capability.to_string(),
            ROCM_KEY: rocm,
        });
        fs_err::write(folder.join(SETTINGS_FILE), settings.to_string())
    }
}
