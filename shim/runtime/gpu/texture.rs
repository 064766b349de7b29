//! Textures, surfaces and their arrays, which not every AMD GPU has.

use super::device;
use crate::{convert::Temporary, prelude::*};

/// HIP's own errors for a GPU without them blame the arguments.
fn require_texture_units() -> Result {
    let device = device::current()?;
    match device.properties.maxTexture1D {
        0 => Err(Error::unsupported(format!(
            "this {} has no textures, surfaces or arrays\nhelp: read plain memory, with `__ldg` if it is constant",
            device.gfx
        ))),
        _ => Ok(()),
    }
}

pub unsafe fn cudaCreateTextureObject(
    texture: *mut cudaTextureObject_t,
    resource: *const cudaResourceDesc,
    sampling: *const cudaTextureDesc,
    view: *const cudaResourceViewDesc,
) -> Result {
    require_texture_units()?;
    if get(sampling)?.seamlessCubemap != 0 {
        return Err(Error::unsupported("filtering across the faces of a cubemap"));
    }
    let (resource, sampling) = (get(resource)?.to_rocm()?, get(sampling)?.to_rocm()?);
    hipCreateTextureObject(texture.cast(), &resource, &sampling, Temporary::from(view)?.pointer())
}

pub unsafe fn cuTexObjectCreate(
    texture: *mut CUtexObject,
    resource: *const CUDA_RESOURCE_DESC,
    sampling: *const CUDA_TEXTURE_DESC,
    view: *const CUDA_RESOURCE_VIEW_DESC,
) -> Result {
    require_texture_units()?;
    let (resource, sampling) = (get(resource)?.to_rocm()?, get(sampling)?.to_rocm()?);
    hipTexObjectCreate(texture.cast(), &resource, &sampling, Temporary::from(view)?.pointer())
}

pub unsafe fn cudaCreateSurfaceObject(surface: *mut cudaSurfaceObject_t, resource: *const cudaResourceDesc) -> Result {
    require_texture_units()?;
    hipCreateSurfaceObject(surface.cast(), &get(resource)?.to_rocm()?)
}

/// A surface is always of an array, which the driver describes as the runtime does.
pub unsafe fn cuSurfObjectCreate(surface: *mut CUsurfObject, resource: *const CUDA_RESOURCE_DESC) -> Result {
    if get(resource)?.resType != CU_RESOURCE_TYPE_ARRAY {
        return Err(Error::InvalidValue);
    }
    cudaCreateSurfaceObject(surface, resource.cast())
}

pub unsafe fn cudaMallocArray(
    array: *mut cudaArray_t,
    format: *const cudaChannelFormatDesc,
    width: usize,
    height: usize,
    flags: u32,
) -> Result {
    require_texture_units()?;
    hipMallocArray(array, &get(format)?.to_rocm()?, width, height, flags)
}

pub unsafe fn cudaMalloc3DArray(
    array: *mut cudaArray_t,
    format: *const cudaChannelFormatDesc,
    extent: cudaExtent,
    flags: u32,
) -> Result {
    require_texture_units()?;
    hipMalloc3DArray(array, &get(format)?.to_rocm()?, extent.to_rocm()?, flags)
}

pub unsafe fn cuArrayCreate_v2(array: *mut CUarray, description: *const CUDA_ARRAY_DESCRIPTOR) -> Result {
    require_texture_units()?;
    hipArrayCreate(array, &get(description)?.to_rocm()?)
}

pub unsafe fn cuArray3DCreate_v2(array: *mut CUarray, description: *const CUDA_ARRAY3D_DESCRIPTOR) -> Result {
    require_texture_units()?;
    hipArray3DCreate(array, &get(description)?.to_rocm()?)
}
