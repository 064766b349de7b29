//! The runtime API.
//!
//! Its enums of attributes and limits have the driver's numbers, which a test of the mappings checks.

mod compiled;
mod device;
mod last_error;
mod launch;
mod memory;

pub use device::*;
pub use last_error::*;
pub use launch::*;
pub use memory::*;

use crate::{driver, prelude::*, settings};
pub use crate::{
    driver::{
        cuDriverGetVersion as cudaDriverGetVersion, cuDriverGetVersion as cudaRuntimeGetVersion,
        cuGraphAddDependencies_v2 as cudaGraphAddDependencies_v2,
        cuGraphAddDependencies_v2 as cudaGraphAddDependencies_13, cuGraphAddNode as cudaGraphAddNode,
        cuGraphAddNode_v2 as cudaGraphAddNode_v2, cuGraphAddNode_v2 as cudaGraphAddNode_13,
        cuGraphExecNodeSetParams as cudaGraphExecNodeSetParams, cuGraphGetEdges_v2 as cudaGraphGetEdges_v2,
        cuGraphGetEdges_v2 as cudaGraphGetEdges_13, cuGraphInstantiateWithFlags as cudaGraphInstantiate,
        cuGraphInstantiateWithFlags as cudaGraphInstantiateWithFlags,
        cuGraphInstantiateWithParams as cudaGraphInstantiateWithParams,
        cuGraphKernelNodeGetAttribute as cudaGraphKernelNodeGetAttribute,
        cuGraphKernelNodeSetAttribute as cudaGraphKernelNodeSetAttribute,
        cuGraphNodeGetDependencies_v2 as cudaGraphNodeGetDependencies_v2,
        cuGraphNodeGetDependencies_v2 as cudaGraphNodeGetDependencies_13,
        cuGraphNodeGetDependentNodes_v2 as cudaGraphNodeGetDependentNodes_v2,
        cuGraphNodeGetDependentNodes_v2 as cudaGraphNodeGetDependentNodes_13,
        cuGraphNodeSetParams as cudaGraphNodeSetParams, cuGraphRemoveDependencies_v2 as cudaGraphRemoveDependencies_v2,
        cuGraphRemoveDependencies_v2 as cudaGraphRemoveDependencies_13,
        cuLibraryEnumerateKernels as cudaLibraryEnumerateKernels, cuLibraryGetKernel as cudaLibraryGetKernel,
        cuLibraryGetKernelCount as cudaLibraryGetKernelCount, cuLibraryLoadData as cudaLibraryLoadData,
        cuLibraryLoadFromFile as cudaLibraryLoadFromFile, cuLibraryUnload as cudaLibraryUnload,
        cuMemcpyBatchAsync as cudaMemcpyBatchAsync, cuMemcpyBatchAsync_v2 as cudaMemcpyBatchAsync_13,
        cuStreamGetCaptureInfo_v3 as cudaStreamGetCaptureInfo,
        cuStreamGetCaptureInfo_v3 as cudaStreamGetCaptureInfo_v3,
        cuStreamUpdateCaptureDependencies_v2 as cudaStreamUpdateCaptureDependencies_v2,
        cuStreamUpdateCaptureDependencies_v2 as cudaStreamUpdateCaptureDependencies_13,
    },
    gpu::{
        stream::{
            add_callback as cudaStreamAddCallback, attribute as cudaStreamGetAttribute,
            end_capture as cudaStreamEndCapture, flags as cudaStreamGetFlags,
        },
        texture::{cudaCreateSurfaceObject, cudaCreateTextureObject, cudaMalloc3DArray, cudaMallocArray},
    },
};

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
