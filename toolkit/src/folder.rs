//! The folder that stands in for a CUDA installation.

use std::{borrow::Cow, io, os::unix::fs::symlink};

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

    /// The path below `include` and the content of each header.
    pub fn headers(
        version: CudaVersion,
        capability: Capability,
    ) -> impl Iterator<Item = (&'static str, Cow<'static, [u8]>)> {
        let macros =
            [("CUDA_MAJOR", version.major), ("CUDA_MINOR", version.minor), ("CAPABILITY", capability.number())];
        let macros = macros.map(|(name, value)| format!("#define __HIPIFY_{name}__ {value}\n")).concat();
        let host_api = hipify_mappings::HEADERS.files.iter().map(|&(name, content)| (name, content.into()));
        let carried = host_api.chain(hipify_compile::headers());
        carried.chain([("hipify/version.h", format!("#pragma once\n{macros}").into_bytes().into())])
    }

    fn lay_out(&self, staging: &Utf8Path, rocm: &Rocm) -> io::Result<()> {
        for (name, content) in Self::headers(self.cuda_version, self.capability) {
            let path = staging.join("include").join(name);
            fs_err::create_dir_all(path.parent().unwrap_or(staging))?;
            fs_err::write(path, content)?;
        }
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
