//! The runtime API.
//!
//! Its enums of attributes and limits have the driver's numbers, which a test of the mappings checks.

mod compiled;
mod device;
mod last_error;
mod launch;

pub use device::*;
pub use last_error::*;
pub use launch::*;

use crate::{driver, prelude::*, settings};
pub use crate::{
    driver::{
        cuDriverGetVersion as cudaDriverGetVersion, cuDriverGetVersion as cudaRuntimeGetVersion,
        cuGraphAddNode as cudaGraphAddNode, cuGraphAddNode_v2 as cudaGraphAddNode_v2, cuGraphAddNode_v2 as cudaGraphAddNode_13,
        cuGraphNodeSetParams as cudaGraphNodeSetParams, cuGraphExecNodeSetParams as cudaGraphExecNodeSetParams,
        cuGraphKernelNodeGetAttribute as cudaGraphKernelNodeGetAttribute, cuGraphKernelNodeSetAttribute as cudaGraphKernelNodeSetAttribute,
        cuLibraryGetKernelCount as cudaLibraryGetKernelCount, cuLibraryEnumerateKernels as cudaLibraryEnumerateKernels,
        cuGraphAddDependencies_v2 as cudaGraphAddDependencies_v2,
        cuGraphAddDependencies_v2 as cudaGraphAddDependencies_13, cuGraphGetEdges_v2 as cudaGraphGetEdges_v2,
        cuGraphGetEdges_v2 as cudaGraphGetEdges_13, cuGraphInstantiateWithFlags as cudaGraphInstantiate,
        cuGraphInstantiateWithFlags as cudaGraphInstantiateWithFlags,
        cuGraphInstantiateWithParams as cudaGraphInstantiateWithParams,
        cuGraphNodeGetDependencies_v2 as cudaGraphNodeGetDependencies_v2,
        cuGraphNodeGetDependencies_v2 as cudaGraphNodeGetDependencies_13,
        cuGraphNodeGetDependentNodes_v2 as cudaGraphNodeGetDependentNodes_v2,
        cuGraphNodeGetDependentNodes_v2 as cudaGraphNodeGetDependentNodes_13,
        cuGraphRemoveDependencies_v2 as cudaGraphRemoveDependencies_v2,
        cuGraphRemoveDependencies_v2 as cudaGraphRemoveDependencies_13, cuLibraryGetKernel as cudaLibraryGetKernel,
        cuLibraryLoadData as cudaLibraryLoadData, cuLibraryLoadFromFile as cudaLibraryLoadFromFile,
        cuLibraryUnload as cudaLibraryUnload, cuMemcpyBatchAsync as cudaMemcpyBatchAsync,
        cuMemcpyBatchAsync_v2 as cudaMemcpyBatchAsync_13, cuStreamGetCaptureInfo_v3 as cudaStreamGetCaptureInfo,
        cuStreamGetCaptureInfo_v3 as cudaStreamGetCaptureInfo_v3,
        cuStreamUpdateCaptureDependencies_v2 as cudaStreamUpdateCaptureDependencies_v2,
        cuStreamUpdateCaptureDependencies_v2 as cudaStreamUpdateCaptureDependencies_13,
    },
    gpu::{
        stream::{add_callback as cudaStreamAddCallback, attribute as cudaStreamGetAttribute},
        texture::{cudaCreateSurfaceObject, cudaCreateTextureObject, cudaMalloc3DArray, cudaMallocArray},
    },
};
pub use {cudaMemAdvise_v2 as cudaMemAdvise_13, cudaMemPrefetchAsync_v2 as cudaMemPrefetchAsync_13};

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

pub unsafe fn cudaLibraryGetGlobal(
    address: *mut *mut c_void,
    size: *mut usize,
    library: cudaLibrary_t,
    name: *const c_char,
) -> Result {
    driver::cuLibraryGetGlobal(address.cast(), size, library, name)
}

pub unsafe fn cudaGraphExecUpdate(
    instance: cudaGraphExec_t,
    graph: cudaGraph_t,
    info: *mut cudaGraphExecUpdateResultInfo,
) -> Result {
    driver::update_graph(instance, graph, |result, errorNode| {
        put_optional(info, cudaGraphExecUpdateResultInfo { result, errorNode, errorFromNode: null_mut() })
    })
}

pub unsafe fn cudaGetDriverEntryPointByVersion(
    name: *const c_char,
    function: *mut *mut c_void,
    version: u32,
    flags: u64,
    outcome: *mut cudaDriverEntryPointQueryResult,
) -> Result {
    driver::cuGetProcAddress_v2(name, function, version as i32, flags, outcome.cast())
}

pub unsafe fn cudaGetDriverEntryPoint(
    name: *const c_char,
    function: *mut *mut c_void,
    flags: u64,
    outcome: *mut cudaDriverEntryPointQueryResult,
) -> Result {
    cudaGetDriverEntryPointByVersion(name, function, settings::cuda_version().0 as u32 * 1000, flags, outcome)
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
