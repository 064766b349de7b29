//! `cuCtx*` and `cuDevicePrimaryCtx*`.

use std::sync::atomic::Ordering::Relaxed;

pub use crate::gpu::device::{get_cache_config as cuCtxGetCacheConfig, set_cache_config as cuCtxSetCacheConfig};
use crate::{
    gpu::{
        context::{self, Context},
        device,
    },
    prelude::*,
};

/// The version of the context API, which has not changed since CUDA 3.2.
const API_VERSION: u32 = 3020;

fn primary(ordinal: CUdevice) -> Result<&'static Context> {
    device::numbered(ordinal).map(context::primary)
}

/// Of the flags, HIP needs only how the host waits. No flag changes a result.
unsafe fn set_flags(context: &Context, flags: u32) -> Result {
    if flags & !(CU_CTX_FLAGS_MASK.0 as u32) != 0 {
        return Err(Error::InvalidValue);
    }
    context.device.enter(|| hipSetDeviceFlags(flags & hipDeviceScheduleMask))?;
    context.flags.store(flags, Relaxed);
    Ok(())
}

pub unsafe fn cuDevicePrimaryCtxRetain(handle: *mut CUcontext, ordinal: CUdevice) -> Result {
    let context = primary(ordinal)?;
    put(handle, context.handle())?;
    context.users.fetch_add(1, Relaxed);
    Ok(())
}

pub fn cuDevicePrimaryCtxRelease_v2(ordinal: CUdevice) -> Result {
    let released = primary(ordinal)?.users.fetch_update(Relaxed, Relaxed, |users| users.checked_sub(1));
    released.map(drop).map_err(|_| hipErrorInvalidContext.into())
}

pub unsafe fn cuDevicePrimaryCtxSetFlags_v2(ordinal: CUdevice, flags: u32) -> Result {
    set_flags(primary(ordinal)?, flags)
}

pub unsafe fn cuDevicePrimaryCtxGetState(ordinal: CUdevice, flags: *mut u32, active: *mut i32) -> Result {
    // This binds the context that the runtime's calls have implied.
    context::current()?;
    let context = primary(ordinal)?;
    put(flags, context.flags.load(Relaxed))?;
    put(active, (context.users.load(Relaxed) > 0 || context.is_runtimes.load(Relaxed)).into())
}

pub unsafe fn cuDevicePrimaryCtxReset_v2(ordinal: CUdevice) -> Result {
    device::numbered(ordinal)?.reset()
}

pub unsafe fn cuCtxCreate_v2(handle: *mut CUcontext, flags: u32, ordinal: CUdevice) -> Result {
    get(handle)?;
    let context = context::create(device::numbered(ordinal)?);
    set_flags(context, flags)?;
    context::push(context)?;
    put(handle, context.handle())
}

pub unsafe fn cuCtxCreate_v3(
    handle: *mut CUcontext,
    affinities: *mut CUexecAffinityParam,
    count: i32,
    flags: u32,
    ordinal: CUdevice,
) -> Result {
    if !affinities.is_null() && count != 0 {
        let error = Error::from(CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY);
        return Err(error.because("a context cannot be limited to part of the GPU"));
    }
    cuCtxCreate_v2(handle, flags, ordinal)
}

pub unsafe fn cuCtxCreate_v4(
    handle: *mut CUcontext,
    options: *mut CUctxCreateParams,
    flags: u32,
    ordinal: CUdevice,
) -> Result {
    match options.as_ref() {
        Some(options) if !options.cigParams.is_null() => {
            Err(Error::unsupported("a context cannot be shared with graphics"))
        }
        Some(options) => {
            cuCtxCreate_v3(handle, options.execAffinityParams, options.numExecAffinityParams, flags, ordinal)
        }
        None => cuCtxCreate_v2(handle, flags, ordinal),
    }
}

pub unsafe fn cuCtxDestroy_v2(handle: CUcontext) -> Result {
    get(handle)?;
    let context = context::from_handle(handle)?;
    if context.is_primary {
        return Err(hipErrorInvalidContext.into());
    }
    if context::current()?.is_some_and(|current| current.id == context.id) {
        context::pop()?;
    }
    context.users.store(0, Relaxed);
    Ok(())
}

pub unsafe fn cuCtxPushCurrent_v2(handle: CUcontext) -> Result {
    get(handle)?;
    context::push(context::from_handle(handle)?)
}

pub unsafe fn cuCtxPopCurrent_v2(handle: *mut CUcontext) -> Result {
    put_optional(handle, context::pop()?.ok_or(hipErrorInvalidContext)?.handle());
    Ok(())
}

pub fn cuCtxSetCurrent(handle: CUcontext) -> Result {
    if handle.is_null() { context::pop().map(drop) } else { context::bind(Some(context::from_handle(handle)?)) }
}

pub unsafe fn cuCtxGetCurrent(handle: *mut CUcontext) -> Result {
    put(handle, context::current()?.map_or(null_mut(), Context::handle))
}

pub unsafe fn cuCtxGetDevice(ordinal: *mut CUdevice) -> Result {
    cuCtxGetDevice_v2(ordinal, null_mut())
}

pub unsafe fn cuCtxGetDevice_v2(ordinal: *mut CUdevice, handle: CUcontext) -> Result {
    put(ordinal, context::from_handle_or_current(handle)?.device.ordinal)
}

pub unsafe fn cuCtxGetFlags(flags: *mut u32) -> Result {
    put(flags, context::require_current()?.flags.load(Relaxed))
}

pub unsafe fn cuCtxSetFlags(flags: u32) -> Result {
    set_flags(context::require_current()?, flags)
}

pub unsafe fn cuCtxGetId(handle: CUcontext, id: *mut u64) -> Result {
    put(id, context::from_handle_or_current(handle)?.id)
}

pub unsafe fn cuCtxGetApiVersion(handle: CUcontext, version: *mut u32) -> Result {
    context::from_handle_or_current(handle)?;
    put(version, API_VERSION)
}

pub unsafe fn cuCtxSynchronize_v2(handle: CUcontext) -> Result {
    context::from_handle_or_current(handle)?.device.enter(|| hipDeviceSynchronize())
}

pub unsafe fn cuCtxGetLimit(value: *mut usize, limit: CUlimit) -> Result {
    put(value, device::current()?.limit(limit)?)
}

pub unsafe fn cuCtxSetLimit(limit: CUlimit, value: usize) -> Result {
    device::current()?.set_limit(limit, value)
}

pub unsafe fn cuCtxEnablePeerAccess(peer: CUcontext, flags: u32) -> Result {
    hipDeviceEnablePeerAccess(context::from_handle(peer)?.device.ordinal, flags)
}

pub unsafe fn cuCtxDisablePeerAccess(peer: CUcontext) -> Result {
    hipDeviceDisablePeerAccess(context::from_handle(peer)?.device.ordinal)
}

pub unsafe fn cuStreamGetCtx(stream: CUstream, handle: *mut CUcontext) -> Result {
    let device = device::numbered(fetch(|ordinal| hipStreamGetDevice(stream, ordinal))?)?;
    put(handle, context::of_device(device)?.handle())
}

pub unsafe fn cuStreamGetCtx_v2(stream: CUstream, handle: *mut CUcontext, green: *mut CUgreenCtx) -> Result {
    put_optional(green, null_mut());
    cuStreamGetCtx(stream, handle)
}
