//! The `cudnnNormalization` functions, which are batch normalisation's with other names and orders.

use super::{batch_norm::*, prelude::*};

type Described = cudnnTensorDescriptor_t;

fn batch_mode(mode: cudnnNormMode_t, groups: i32) -> Result<cudnnBatchNormMode_t> {
    if groups != 1 {
        return Err(Error::unsupported("normalisation in groups, which cuDNN refuses too"));
    }
    Ok(if known(mode)? == CUDNN_NORM_PER_CHANNEL { CUDNN_BATCHNORM_SPATIAL } else { CUDNN_BATCHNORM_PER_ACTIVATION })
}

fn batch_ops(ops: cudnnNormOps_t) -> Result<cudnnBatchNormOps_t> {
    Ok(match known(ops)? {
        CUDNN_NORM_OPS_NORM => CUDNN_BATCHNORM_OPS_BN,
        CUDNN_NORM_OPS_NORM_ACTIVATION => CUDNN_BATCHNORM_OPS_BN_ACTIVATION,
        _ => CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION,
    })
}

pub unsafe fn cudnnDeriveNormTensorDescriptor(
    parameters: Described,
    statistics: Described,
    x: Described,
    mode: cudnnNormMode_t,
    groups: i32,
) -> Result {
    let mode = batch_mode(mode, groups)?;
    cudnnDeriveBNTensorDescriptor(parameters, x, mode).and(cudnnDeriveBNTensorDescriptor(statistics, x, mode))
}

#[rustfmt::skip]
pub unsafe fn cudnnNormalizationForwardInference(
    handle: cudnnHandle_t, mode: cudnnNormMode_t, ops: cudnnNormOps_t, _: cudnnNormAlgo_t,
    alpha: *const c_void, beta: *const c_void, x_shape: Described, x: *const c_void,
    parameters: Described, scale: *const c_void, bias: *const c_void, _: Described, mean: *const c_void, variance: *const c_void,
    _: Described, _z: *const c_void, _: cudnnActivationDescriptor_t, y_shape: Described, y: *mut c_void, epsilon: f64, groups: i32,
) -> Result {
    if known(ops)? != CUDNN_NORM_OPS_NORM {
        return Err(Error::unsupported(format!("{} in inference, which cuDNN refuses too", ops.describe())));
    }
    cudnnBatchNormalizationForwardInference(
        handle, batch_mode(mode, groups)?, alpha, beta, x_shape, x, y_shape, y, parameters, scale, bias, mean, variance, epsilon,
    )
}

#[rustfmt::skip]
pub unsafe fn cudnnNormalizationForwardTraining(
    handle: cudnnHandle_t, mode: cudnnNormMode_t, ops: cudnnNormOps_t, _: cudnnNormAlgo_t,
    alpha: *const c_void, beta: *const c_void, x_shape: Described, x: *const c_void,
    parameters: Described, scale: *const c_void, bias: *const c_void,
    factor: f64, _: Described, mean: *mut c_void, variance: *mut c_void, epsilon: f64, saved_mean: *mut c_void, saved_inverse: *mut c_void,
    activation: cudnnActivationDescriptor_t, z_shape: Described, z: *const c_void, y_shape: Described, y: *mut c_void,
    workspace: *mut c_void, workspace_bytes: usize, reserve: *mut c_void, reserve_bytes: usize, groups: i32,
) -> Result {
    cudnnBatchNormalizationForwardTrainingEx(
        handle, batch_mode(mode, groups)?, batch_ops(ops)?, alpha, beta, x_shape, x, z_shape, z, y_shape, y, parameters, scale, bias,
        factor, mean, variance, epsilon, saved_mean, saved_inverse, activation, workspace, workspace_bytes, reserve, reserve_bytes,
    )
}

#[rustfmt::skip]
pub unsafe fn cudnnNormalizationBackward(
    handle: cudnnHandle_t, mode: cudnnNormMode_t, ops: cudnnNormOps_t, _: cudnnNormAlgo_t,
    alpha: *const c_void, beta: *const c_void, parameter_alpha: *const c_void, parameter_beta: *const c_void,
    x_shape: Described, x: *const c_void, y_shape: Described, y: *const c_void, dy_shape: Described, dy: *const c_void,
    dz_shape: Described, dz: *mut c_void, dx_shape: Described, dx: *mut c_void,
    parameters: Described, scale: *const c_void, bias: *const c_void, d_scale: *mut c_void, d_bias: *mut c_void,
    epsilon: f64, _: Described, saved_mean: *const c_void, saved_inverse: *const c_void, activation: cudnnActivationDescriptor_t,
    workspace: *mut c_void, workspace_bytes: usize, reserve: *mut c_void, reserve_bytes: usize, groups: i32,
) -> Result {
    cudnnBatchNormalizationBackwardEx(
        handle, batch_mode(mode, groups)?, batch_ops(ops)?, alpha, beta, parameter_alpha, parameter_beta, x_shape, x, y_shape, y,
        dy_shape, dy, dz_shape, dz, dx_shape, dx, parameters, scale, bias, d_scale, d_bias, epsilon, saved_mean, saved_inverse,
        activation, workspace, workspace_bytes, reserve, reserve_bytes,
    )
}

#[rustfmt::skip]
pub unsafe fn cudnnGetNormalizationTrainingReserveSpaceSize(
    handle: cudnnHandle_t, mode: cudnnNormMode_t, ops: cudnnNormOps_t, _: cudnnNormAlgo_t,
    activation: cudnnActivationDescriptor_t, x: Described, size: *mut usize, groups: i32,
) -> Result {
    cudnnGetBatchNormalizationTrainingExReserveSpaceSize(handle, batch_mode(mode, groups)?, batch_ops(ops)?, activation, x, size)
}

#[rustfmt::skip]
pub unsafe fn cudnnGetNormalizationForwardTrainingWorkspaceSize(
    handle: cudnnHandle_t, mode: cudnnNormMode_t, ops: cudnnNormOps_t, _: cudnnNormAlgo_t, x: Described, z: Described, y: Described,
    parameters: Described, activation: cudnnActivationDescriptor_t, _: Described, size: *mut usize, groups: i32,
) -> Result {
    let (mode, ops) = (batch_mode(mode, groups)?, batch_ops(ops)?);
    cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(handle, mode, ops, x, z, y, parameters, activation, size)
}

#[rustfmt::skip]
pub unsafe fn cudnnGetNormalizationBackwardWorkspaceSize(
    handle: cudnnHandle_t, mode: cudnnNormMode_t, ops: cudnnNormOps_t, _: cudnnNormAlgo_t,
    x: Described, y: Described, dy: Described, dz: Described, dx: Described,
    parameters: Described, activation: cudnnActivationDescriptor_t, _: Described, size: *mut usize, groups: i32,
) -> Result {
    let (mode, ops) = (batch_mode(mode, groups)?, batch_ops(ops)?);
    cudnnGetBatchNormalizationBackwardExWorkspaceSize(handle, mode, ops, x, y, dy, dz, dx, parameters, activation, size)
}
