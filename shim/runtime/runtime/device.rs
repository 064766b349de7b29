//! `cudaDevice*` and the choice of a GPU.

use std::sync::atomic::Ordering::Relaxed;

pub use {
    cudaDeviceGetCacheConfig as cudaThreadGetCacheConfig, cudaDeviceGetLimit as cudaThreadGetLimit,
    cudaDeviceSetCacheConfig as cudaThreadSetCacheConfig, cudaDeviceSetLimit as cudaThreadSetLimit,
};

pub use crate::gpu::device::{
    get_cache_config as cudaDeviceGetCacheConfig, set_cache_config as cudaDeviceSetCacheConfig,
};
use crate::{
    driver,
    gpu::{context, device},
    prelude::*,
    settings,
};

pub fn cudaSetDevice(ordinal: i32) -> Result {
    context::bind_primary(device::numbered(ordinal)?)
}

pub unsafe fn cudaInitDevice(ordinal: i32, device_flags: u32, flags: u32) -> Result {
    match flags {
        0 => device::numbered(ordinal).map(drop),
        cudaInitDeviceFlagsAreValid => driver::cuDevicePrimaryCtxSetFlags_v2(ordinal, device_flags),
        _ => Err(Error::InvalidValue),
    }
}

pub unsafe fn cudaSetDeviceFlags(flags: u32) -> Result {
    driver::cuDevicePrimaryCtxSetFlags_v2(device::current()?.ordinal, flags)
}

/// The runtime always maps pinned memory.
pub unsafe fn cudaGetDeviceFlags(flags: *mut u32) -> Result {
    put(flags, context::of_device(device::current()?)?.flags.load(Relaxed) | cudaDeviceMapHost)
}

/// All GPUs report one compute capability, so the choice is the first with enough memory, or else the largest.
pub unsafe fn cudaChooseDevice(ordinal: *mut i32, wanted: *const cudaDeviceProp) -> Result {
    let wanted = get(wanted)?.totalGlobalMem;
    let best = device::all()?.iter().rev().max_by_key(|device| device.properties.totalGlobalMem.min(wanted));
    put(ordinal, best.ok_or(hipErrorNoDevice)?.ordinal)
}

pub unsafe fn cudaGetDeviceProperties_v2(properties: *mut cudaDeviceProp, ordinal: i32) -> Result {
    put(properties, Paired::from_rocm(device::numbered(ordinal)?.properties)?)
}

/// CUDA 13 has this name for a new struct. Before, it served programs that were compiled for CUDA 10 and 11, whose
/// struct is the beginning of CUDA 12's.
pub unsafe fn cudaGetDeviceProperties(properties: *mut cudaDeviceProp_13, ordinal: i32) -> Result {
    if settings::cuda_version().0 >= 13 {
        return put(properties, Paired::from_rocm(device::numbered(ordinal)?.properties)?);
    }
    const OLD_SIZE: usize = std::mem::offset_of!(cudaDeviceProp, maxBlocksPerMultiProcessor);
    let whole = fetch(|whole| cudaGetDeviceProperties_v2(whole, ordinal))?;
    put::<[u8; OLD_SIZE]>(properties.cast(), crate::convert::common_bytes(whole))
}

pub unsafe fn cudaDeviceGetAttribute(value: *mut i32, attribute: cudaDeviceAttr, ordinal: i32) -> Result {
    driver::cuDeviceGetAttribute(value, CUdevice_attribute_enum(attribute.0), ordinal)
}

pub unsafe fn cudaDeviceGetLimit(value: *mut usize, limit: cudaLimit) -> Result {
    driver::cuCtxGetLimit(value, CUlimit_enum(limit.0))
}

pub unsafe fn cudaDeviceSetLimit(limit: cudaLimit, value: usize) -> Result {
    driver::cuCtxSetLimit(CUlimit_enum(limit.0), value)
}

pub unsafe fn cudaDeviceReset() -> Result {
    device::current()?.reset()
}

pub use cudaDeviceReset as cudaThreadExit;
