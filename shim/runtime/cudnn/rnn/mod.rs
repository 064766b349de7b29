//! Recurrent networks: hipBLAS's matrix products, and one kernel for the cell.
//!
//! MIOpen's order their gates and weights differently, always have two biases, draw the same dropout mask in every
//! call, and have no projection, clipping or doubles.

mod legacy;
mod network;
mod passes;
mod sequences;

use self::passes::{Run, State};
pub use self::{legacy::*, network::*, sequences::*};
use super::prelude::*;

pub unsafe fn cudnnGetRNNTempSpaceSizes(
    handle: cudnnHandle_t,
    network: cudnnRNNDescriptor_t,
    mode: cudnnForwardMode_t,
    x: cudnnRNNDataDescriptor_t,
    workspace_bytes: *mut usize,
    reserve_bytes: *mut usize,
) -> Result {
    get(handle)?;
    let bytes = Run::bytes(network.value()?, x.value()?)?;
    report!(workspace_bytes => bytes, reserve_bytes => if known(mode)? == CUDNN_FWD_MODE_TRAINING { bytes } else { 0 })
}

/// The lengths in device memory repeat those of the descriptors, and the states are always packed.
#[rustfmt::skip]
pub unsafe fn cudnnRNNForward(
    handle: cudnnHandle_t, network: cudnnRNNDescriptor_t, mode: cudnnForwardMode_t, _lengths: *const i32,
    x_layout: cudnnRNNDataDescriptor_t, x: *const c_void, y_layout: cudnnRNNDataDescriptor_t, y: *mut c_void,
    _: cudnnTensorDescriptor_t, hx: *const c_void, hy: *mut c_void,
    _: cudnnTensorDescriptor_t, cx: *const c_void, cy: *mut c_void,
    weight_bytes: usize, weights: *const c_void,
    workspace_bytes: usize, workspace: *mut c_void, reserve_bytes: usize, reserve: *mut c_void,
) -> Result {
    let (network, x, y) = (network.value()?, (x_layout.value()?, x), (y_layout.value()?, y.cast_const()));
    let reserve = (known(mode)? == CUDNN_FWD_MODE_TRAINING).then_some((reserve, reserve_bytes));
    let session = &mut *session(handle)?;
    let run = Run::start(session, network, x.0, (workspace, workspace_bytes), reserve)?;
    run.forward(session, network.weights_at(weights, weight_bytes)?, x, y, State([hx, cx]), State([hy, cy]))
}

#[rustfmt::skip]
pub unsafe fn cudnnRNNBackwardData_v8(
    handle: cudnnHandle_t, network: cudnnRNNDescriptor_t, _lengths: *const i32,
    y_layout: cudnnRNNDataDescriptor_t, _y: *const c_void, dy: *const c_void,
    x_layout: cudnnRNNDataDescriptor_t, dx: *mut c_void,
    _: cudnnTensorDescriptor_t, _hx: *const c_void, dhy: *const c_void, dhx: *mut c_void,
    _: cudnnTensorDescriptor_t, _cx: *const c_void, dcy: *const c_void, dcx: *mut c_void,
    weight_bytes: usize, weights: *const c_void, _: usize, _workspace: *mut c_void, reserve_bytes: usize, reserve: *mut c_void,
) -> Result {
    let (network, dx, dy) = (network.value()?, (x_layout.value()?, dx.cast_const()), (y_layout.value()?, dy));
    let (run, weights) = (Run::training(network, dx.0, (reserve, reserve_bytes))?, network.weights_at(weights, weight_bytes)?);
    run.backward(&mut *session(handle)?, weights, dy, dx, State([dhy, dcy]), State([dhx, dcx]))
}

#[rustfmt::skip]
pub unsafe fn cudnnRNNBackwardWeights_v8(
    handle: cudnnHandle_t, network: cudnnRNNDescriptor_t, mode: cudnnWgradMode_t, _lengths: *const i32,
    x_layout: cudnnRNNDataDescriptor_t, _x: *const c_void, _: cudnnTensorDescriptor_t, _hx: *const c_void,
    _: cudnnRNNDataDescriptor_t, _y: *const c_void, weight_bytes: usize, gradients: *mut c_void,
    _: usize, _workspace: *mut c_void, reserve_bytes: usize, reserve: *mut c_void,
) -> Result {
    let (network, beta) = (network.value()?, (known(mode)? == CUDNN_WGRAD_MODE_ADD).into());
    let run = Run::training(network, x_layout.value()?, (reserve, reserve_bytes))?;
    run.weight_gradients(&mut *session(handle)?, network.weights_at(gradients, weight_bytes)?.blended(1.0, beta))
}
