//! The memory functions that differ from HIP's.

pub use {cudaMemAdvise_v2 as cudaMemAdvise_13, cudaMemPrefetchAsync_v2 as cudaMemPrefetchAsync_13};

pub use crate::driver::{
    allocate_rows as cudaMallocPitch, cuMemHostRegister_v2 as cudaHostRegister,
    cuMemHostUnregister as cudaHostUnregister,
};
use crate::{driver, prelude::*};

pub unsafe fn cudaMalloc3D(block: *mut cudaPitchedPtr, extent: cudaExtent) -> Result {
    get(block)?;
    let mut ours = cudaPitchedPtr { ptr: null_mut(), pitch: 0, xsize: extent.width, ysize: extent.height };
    cudaMallocPitch(&mut ours.ptr, &mut ours.pitch, extent.width, extent.height.saturating_mul(extent.depth))?;
    put(block, ours)
}

pub unsafe fn cudaFreeAsync(address: *mut c_void, stream: cudaStream_t) -> Result {
    driver::cuMemFreeAsync(address as CUdeviceptr, stream)
}

/// HIP refuses a size of 0, as the driver API does.
pub unsafe fn cudaMallocManaged(address: *mut *mut c_void, size: usize, flags: u32) -> Result {
    if size == 0 { put(address, null_mut()) } else { hipMallocManaged(address, size, flags) }
}

pub unsafe fn cudaMemAdvise_v2(
    address: *const c_void,
    size: usize,
    advice: cudaMemoryAdvise,
    location: cudaMemLocation,
) -> Result {
    driver::cuMemAdvise_v2(address as CUdeviceptr, size, advice, location)
}

pub unsafe fn cudaMemPrefetchAsync_v2(
    address: *const c_void,
    size: usize,
    location: cudaMemLocation,
    flags: u32,
    stream: cudaStream_t,
) -> Result {
    driver::cuMemPrefetchAsync_v2(address as CUdeviceptr, size, location, flags, stream)
}

pub unsafe fn cudaPointerGetAttributes(attributes: *mut cudaPointerAttributes, pointer: *const c_void) -> Result {
    let mut ours = cudaPointerAttributes::from_rocm(fetch(|theirs| hipPointerGetAttributes(theirs, pointer))?)?;
    if ours.r#type == cudaMemoryTypeUnregistered {
        ours.hostPointer = pointer.cast_mut();
    }
    put(attributes, ours)
}

/// ROCm 6 has no such copy between GPUs, but the addresses alone say where the memory is.
unsafe fn without_devices(copy: *const cudaMemcpy3DPeerParms) -> Result<hipMemcpy3DParms> {
    let cudaMemcpy3DPeerParms { srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, .. } = *get(copy)?;
    cudaMemcpy3DParms { srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, kind: cudaMemcpyDefault }.to_rocm()
}

pub unsafe fn cudaMemcpy3DPeer(copy: *const cudaMemcpy3DPeerParms) -> Result {
    hipMemcpy3D(&without_devices(copy)?)
}

pub unsafe fn cudaMemcpy3DPeerAsync(copy: *const cudaMemcpy3DPeerParms, stream: cudaStream_t) -> Result {
    hipMemcpy3DAsync(&without_devices(copy)?, stream)
}
