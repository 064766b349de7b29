//! cuBLAS, on hipBLAS.

use crate::{gpu::device, prelude::*, settings, status::library_status};

library_status! {
    cublasStatus_t {
        INVALID_VALUE: CUBLAS_STATUS_INVALID_VALUE,
        NOT_SUPPORTED: CUBLAS_STATUS_NOT_SUPPORTED,
        NOT_INITIALIZED: CUBLAS_STATUS_NOT_INITIALIZED,
        OUT_OF_MEMORY: CUBLAS_STATUS_ALLOC_FAILED,
        INTERNAL: CUBLAS_STATUS_INTERNAL_ERROR,
    }

    fn from_partner(error: &Error) -> Option<Self> {
        match *error {
            Error::Hipblas(HIPBLAS_STATUS_HANDLE_IS_NULLPTR) => Some(CUBLAS_STATUS_NOT_INITIALIZED),
            Error::Hipblas(HIPBLAS_STATUS_INVALID_ENUM) => Some(CUBLAS_STATUS_INVALID_VALUE),
            Error::Hipblas(status) => Self::from_rocm(status).ok(),
            _ => None,
        }
    }
}

pub unsafe fn cublasCreate_v2(handle: *mut cublasHandle_t) -> Result {
    get(handle)?;
    // Without a GPU, ROCm's libraries end the process.
    device::current()?;
    let created = fetch(|created| hipblasCreate(created))?;
    // rocBLAS allows atomics unless told not to, and results would then vary between runs.
    hipblasSetAtomicsMode(created, HIPBLAS_ATOMICS_NOT_ALLOWED)?;
    put(handle, created.cast())
}

pub unsafe fn cublasGetVersion_v2(_: cublasHandle_t, version: *mut i32) -> Result {
    let (major, minor) = settings::cuda_version();
    put(version, major * 10000 + minor * 100)
}

pub unsafe fn cublasGetProperty(part: libraryPropertyType, value: *mut i32) -> Result {
    let (major, minor) = settings::cuda_version();
    put(value, settings::version_part([major, minor, 0], part)?)
}

pub fn cublasGetCudartVersion() -> Result<usize> {
    Ok(settings::cuda_version_number() as usize)
}

pub fn cublasGetStatusName(status: cublasStatus_t) -> Result<*const c_char> {
    Ok(status.name().unwrap_or(c"unknown status").as_ptr())
}

pub use cublasGetStatusName as cublasGetStatusString;
