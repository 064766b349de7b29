//! cuDNN, on MIOpen.

use crate::{prelude::*, status::library_status};

library_status! {
    cudnnStatus_t {
        INVALID_VALUE: CUDNN_STATUS_BAD_PARAM,
        NOT_SUPPORTED: CUDNN_STATUS_NOT_SUPPORTED,
        NOT_INITIALIZED: CUDNN_STATUS_NOT_INITIALIZED,
        OUT_OF_MEMORY: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED,
        INTERNAL: CUDNN_STATUS_INTERNAL_ERROR,
    }

    fn from_partner(error: &Error) -> Option<Self> {
        if let Error::Miopen(status) = error { Self::from_rocm(*status).ok() } else { None }
    }
}

pub fn cudnnGetErrorString(status: cudnnStatus_t) -> Result<*const c_char> {
    Ok(status.name().unwrap_or(c"CUDNN_UNKNOWN_STATUS").as_ptr())
}
