//! Where ROCm is installed.

use std::env;

use camino::{Utf8Path, Utf8PathBuf};

use crate::{Error, Result};

/// AMD's packages, then a distribution's.
const USUAL_ROOTS: [&str; 2] = ["/opt/rocm", "/usr"];

/// The folder that holds `bin/hipcc`.
pub fn root(configured: Option<&str>) -> Result<Utf8PathBuf> {
    if let Some(root) = configured {
        return with_hipcc(root.into()).ok_or_else(|| {
            let help = "set it to the folder that holds `bin/hipcc`, such as /opt/rocm, or unset it";
            Error::new(format!("ROCM_PATH is `{root}`, which has no `bin/hipcc`"), help)
        });
    }
    on_path().or_else(|| USUAL_ROOTS.into_iter().find_map(|root| with_hipcc(root.into()))).ok_or_else(|| {
        let help = "install ROCm 6.4 or later with its HIP compiler, or set ROCM_PATH to where it is";
        Error::new("no ROCm found: there is no `hipcc` on PATH, in /opt/rocm or in /usr", help)
    })
}

fn with_hipcc(root: &Utf8Path) -> Option<Utf8PathBuf> {
    root.join("bin/hipcc").is_file().then(|| root.canonicalize_utf8().ok())?
}

fn on_path() -> Option<Utf8PathBuf> {
    // AMD's packages put a link to their hipcc in /usr/bin.
    let hipcc = env::split_paths(&env::var_os("PATH")?).find_map(|folder| folder.join("hipcc").canonicalize().ok())?;
    with_hipcc(Utf8Path::from_path(&hipcc)?.parent()?.parent()?)
}
