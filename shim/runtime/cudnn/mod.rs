//! cuDNN. Descriptors are ours, and keep cuDNN's values.
//!
//! Convolution, softmax, LRN and batch normalisation go to MIOpen, and matrix products to hipBLAS. What they lack is
//! made up with [`map`], which converts, repacks, blends and reduces tensors of any layout.

#[macro_use]
mod descriptor;

mod batch_norm;
mod convolution;
mod ctc;
mod dropout;
mod elementwise;
mod graph;
mod handle;
mod kernel;
mod lrn;
mod map;
mod matmul;
mod miopen;
mod normalization;
mod pooling;
mod reduce;
mod rnn;
mod shape;
mod softmax;
mod tensor;

use std::cell::Cell;

pub use self::{
    batch_norm::*, convolution::*, ctc::*, dropout::*, elementwise::*, graph::*, handle::*, lrn::*, pooling::*,
    reduce::*, rnn::*, softmax::*, tensor::*,
};
use crate::{prelude::*, settings, status::library_status};

/// What every module of cuDNN needs.
mod prelude {
    pub use super::{
        descriptor::{Descriptor, known, require},
        handle::{Session, session},
        shape::{Element, Output, Shape, Tensor},
        tensor::{output, tensor},
    };
    pub use crate::prelude::*;
}

/// As in `cudnn_version.h`.
const VERSION: [i32; 3] = [9, 10, 0];

thread_local! {
    static LAST_FAILURE: Cell<Option<cudnnStatus_t>> = const { Cell::new(None) };
}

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

    fn failed(self) {
        LAST_FAILURE.set(Some(self));
    }
}

pub fn cudnnGetErrorString(status: cudnnStatus_t) -> Result<*const c_char> {
    Ok(status.name().unwrap_or(c"CUDNN_UNKNOWN_STATUS").as_ptr())
}

pub unsafe fn cudnnGetLastErrorString(message: *mut c_char, capacity: usize) -> Result {
    let text = LAST_FAILURE.take().map(Enumeration::describe).unwrap_or_default();
    let length = text.len().min(capacity.checked_sub(1).ok_or(Error::InvalidValue)?);
    put_array(message.cast(), &text.as_bytes()[..length])?;
    put(message.add(length), 0)
}

pub fn cudnnGetVersion() -> Result<usize> {
    let [major, minor, patch] = VERSION;
    Ok((major * 10000 + minor * 100 + patch) as usize)
}

pub unsafe fn cudnnGetProperty(part: libraryPropertyType, value: *mut i32) -> Result {
    put(value, settings::version_part(VERSION, part)?)
}

pub fn cudnnGetCudartVersion() -> Result<usize> {
    Ok(settings::cuda_version_number() as usize)
}

pub fn cudnnGetMaxDeviceVersion() -> Result<usize> {
    Ok((CUDNN_MAX_SM_MAJOR_NUMBER * 100 + CUDNN_MAX_SM_MINOR_NUMBER * 10) as usize)
}
