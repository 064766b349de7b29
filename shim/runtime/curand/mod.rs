//! cuRAND's host API, on hipRAND.

use crate::{prelude::*, settings, status::library_status};

/// As in `curand.h`.
const VERSION: [i32; 3] = [10, 3, 0];

library_status! {
    curandStatus {
        INVALID_VALUE: CURAND_STATUS_OUT_OF_RANGE,
        NOT_SUPPORTED: CURAND_STATUS_TYPE_ERROR,
        NOT_INITIALIZED: CURAND_STATUS_INITIALIZATION_FAILED,
        OUT_OF_MEMORY: CURAND_STATUS_ALLOCATION_FAILED,
        INTERNAL: CURAND_STATUS_INTERNAL_ERROR,
    }

    fn from_partner(error: &Error) -> Option<Self> {
        if let Error::Hiprand(status) = error { Self::from_rocm(*status).ok() } else { None }
    }
}

pub unsafe fn curandGetVersion(version: *mut i32) -> Result {
    put(version, VERSION[0] * 1000 + VERSION[1] * 100 + VERSION[2])
}

pub unsafe fn curandGetProperty(part: libraryPropertyType, value: *mut i32) -> Result {
    put(value, settings::version_part(VERSION, part)?)
}
