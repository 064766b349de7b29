//! What the shim was installed for. The installer links it in: four numbers, then a path that ends in NUL.

use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use crate::prelude::*;

#[cfg(not(test))]
fn start() -> *const u8 {
    unsafe extern "C" {
        static hipify_settings: u8;
    }
    &raw const hipify_settings
}

#[cfg(test)]
fn start() -> *const u8 {
    const SETTINGS: &[u8] = b"\x0c\0\0\0\x04\0\0\0\x08\0\0\0\0\0\0\0/rocm\0";
    SETTINGS.as_ptr()
}

fn numbers() -> [i32; 4] {
    unsafe { start().cast::<[i32; 4]>().read_unaligned() }
}

unsafe fn path_from(text: *const c_char) -> &'static Path {
    Path::new(OsStr::from_bytes(unsafe { CStr::from_ptr(text) }.to_bytes()))
}

/// Major and minor.
pub fn cuda_version() -> (i32, i32) {
    (numbers()[0], numbers()[1])
}

/// As `CUDA_VERSION` writes it.
pub fn cuda_version_number() -> i32 {
    cuda_version().0 * 1000 + cuda_version().1 * 10
}

/// Major and minor.
pub fn compute_capability() -> (i32, i32) {
    (numbers()[2], numbers()[3])
}

/// As in `sm_80`.
pub fn architecture() -> i32 {
    compute_capability().0 * 10 + compute_capability().1
}

pub fn rocm_libraries() -> &'static Path {
    unsafe { path_from(start().add(size_of::<[i32; 4]>()).cast()) }
}

/// The folder that the shim's `lib64` is in: a toolkit, or a bundle that may have moved.
pub fn toolkit() -> PathBuf {
    let file = unsafe { path_from(crate::rocm::own_file()) }.canonicalize().unwrap_or_default();
    file.ancestors().nth(2).unwrap_or(&file).to_owned()
}

/// One part of a library's version, which is major, minor and patch level.
pub fn version_part(version: [i32; 3], part: libraryPropertyType) -> Result<i32> {
    let parts = [MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL];
    parts.iter().position(|known| *known == part).map(|at| version[at]).ok_or(Error::InvalidValue)
}
