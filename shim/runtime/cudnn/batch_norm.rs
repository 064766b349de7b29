//! Batch normalisation, alone or followed by a sum and an activation.

use super::{
    map::formula,
    normalization::{Normalization, Running},
    prelude::*,
    tensor::blended,
};

/// The shape of the scale, the bias and the statistics.
fn derived(x: &Shape, mode: cudnnBatchNormMode_t) -> Result<Shape> {
    let mut dims = x.sizes().to_vec();
    dims[0] = 1;
    if known(mode)? != CUDNN_BATCHNORM_PER_ACTIVATION {
        dims[2..].fill(1);
    }
    Ok(Shape::packed(x.element.floating("batch normalisation")?.real(), &dims))
}

unsafe fn normalization(mode: cudnnBatchNormMode_t, x: Tensor, scale: Tensor, epsilon: f64) -> Result<Normalization> {
    let statistics = derived(&x, mode)?;
    require(scale.dims == statistics.dims && scale.element == statistics.element && epsilon >= 0.0)?;
    Ok(Normalization { x, scale, epsilon: Tensor::constant(epsilon), statistics, is_centred: true })
}

/// Two tensors that the caller gives or declines together.
fn pair(shape: Shape, first: *const c_void, second: *const c_void) -> Result<Option<[Tensor; 2]>> {
    require(first.is_null() == second.is_null())?;
    Ok(shape.at_optional(first).map(|first| [first, shape.placed(second)]))
}

pub unsafe fn cudnnDeriveBNTensorDescriptor(
    result: cudnnTensorDescriptor_t,
    x: cudnnTensorDescriptor_t,
    mode: cudnnBatchNormMode_t,
) -> Result {
    result.set(derived(x.value()?, mode)?)
}

pub unsafe fn cudnnBatchNormalizationForwardInference(
    handle: cudnnHandle_t,
    mode: cudnnBatchNormMode_t,
    alpha: *const c_void,
    beta: *const c_void,
    x_shape: cudnnTensorDescriptor_t,
    x: *const c_void,
    y_shape: cudnnTensorDescriptor_t,
    y: *mut c_void,
    parameters: cudnnTensorDescriptor_t,
    scale: *const c_void,
    bias: *const c_void,
    mean: *const c_void,
    variance: *const c_void,
    epsilon: f64,
) -> Result {
    let norm = normalization(mode, tensor(x_shape, x)?, tensor(parameters, scale)?, epsilon)?;
    let (bias, moments) = (tensor(parameters, bias)?, [tensor(parameters, mean)?, tensor(parameters, variance)?]);
    let y = output(alpha, beta, y_shape, y)?;
    y.require_like(&norm.x)?;
    norm.infer(&mut *session(handle)?, bias, moments, y)
}

#[rustfmt::skip]
pub unsafe fn cudnnBatchNormalizationForwardTraining(
    handle: cudnnHandle_t, mode: cudnnBatchNormMode_t, alpha: *const c_void, beta: *const c_void,
    x_shape: cudnnTensorDescriptor_t, x: *const c_void, y_shape: cudnnTensorDescriptor_t, y: *mut c_void,
    parameters: cudnnTensorDescriptor_t, scale: *const c_void, bias: *const c_void,
    factor: f64, mean: *mut c_void, variance: *mut c_void, epsilon: f64, saved_mean: *mut c_void, saved_inverse: *mut c_void,
) -> Result {
    cudnnBatchNormalizationForwardTrainingEx(
        handle, mode, CUDNN_BATCHNORM_OPS_BN, alpha, beta, x_shape, x, null_mut(), null(), y_shape, y, parameters, scale,
        bias, factor, mean, variance, epsilon, saved_mean, saved_inverse, null_mut(), null_mut(), 0, null_mut(), 0,
    )
}

#[rustfmt::skip]
pub unsafe fn cudnnBatchNormalizationForwardTrainingEx(
    handle: cudnnHandle_t, mode: cudnnBatchNormMode_t, ops: cudnnBatchNormOps_t, alpha: *const c_void, beta: *const c_void,
    x_shape: cudnnTensorDescriptor_t, x: *const c_void, z_shape: cudnnTensorDescriptor_t, z: *const c_void,
    y_shape: cudnnTensorDescriptor_t, y: *mut c_void,
    parameters: cudnnTensorDescriptor_t, scale: *const c_void, bias: *const c_void,
    factor: f64, mean: *mut c_void, variance: *mut c_void, epsilon: f64, saved_mean: *mut c_void, saved_inverse: *mut c_void,
    activation: cudnnActivationDescriptor_t, _workspace: *mut c_void, _: usize, reserve: *mut c_void, reserve_bytes: usize,
) -> Result {
    let norm = normalization(mode, tensor(x_shape, x)?, tensor(parameters, scale)?, epsilon)?;
    let (bias, y, factor) = (tensor(parameters, bias)?, output(alpha, beta, y_shape, y)?, Tensor::constant(factor));
    y.require_like(&norm.x)?;
    let running = pair(*bias, mean, variance)?.map(|both| Running { before: both, after: both, factor });
    let saved = pair(*bias, saved_mean, saved_inverse)?.map_or([None; 2], |both| both.map(Some));
    let session = &mut *session(handle)?;
    if known(ops)? == CUDNN_BATCHNORM_OPS_BN {
        return norm.train(session, bias, running, saved, y);
    }
    let ([activate, _], kept) = (activation.value()?.formulas()?, activation_input(&norm.x, reserve, reserve_bytes)?);
    norm.train(session, bias, running, saved, kept.overwritten())?;
    if ops == CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION {
        session.copy(tensor(z_shape, z)?, kept.blended(1.0, 1.0))?;
    }
    session.map(activate, &[kept], y)
}

/// The reserve space keeps what went into the activation.
fn kept_shape(x: &Shape) -> Shape {
    x.repacked(x.element.real(), false)
}

fn activation_input(x: &Shape, reserve: *mut c_void, bytes: usize) -> Result<Tensor> {
    require(bytes >= kept_shape(x).bytes())?;
    kept_shape(x).at(reserve)
}

#[rustfmt::skip]
pub unsafe fn cudnnBatchNormalizationBackward(
    handle: cudnnHandle_t, mode: cudnnBatchNormMode_t,
    alpha: *const c_void, beta: *const c_void, parameter_alpha: *const c_void, parameter_beta: *const c_void,
    x_shape: cudnnTensorDescriptor_t, x: *const c_void, dy_shape: cudnnTensorDescriptor_t, dy: *const c_void,
    dx_shape: cudnnTensorDescriptor_t, dx: *mut c_void,
    parameters: cudnnTensorDescriptor_t, scale: *const c_void, d_scale: *mut c_void, d_bias: *mut c_void,
    epsilon: f64, saved_mean: *const c_void, saved_inverse: *const c_void,
) -> Result {
    cudnnBatchNormalizationBackwardEx(
        handle, mode, CUDNN_BATCHNORM_OPS_BN, alpha, beta, parameter_alpha, parameter_beta, x_shape, x, null_mut(), null(),
        dy_shape, dy, null_mut(), null_mut(), dx_shape, dx, parameters, scale, null(), d_scale, d_bias, epsilon,
        saved_mean, saved_inverse, null_mut(), null_mut(), 0, null_mut(), 0,
    )
}

#[rustfmt::skip]
pub unsafe fn cudnnBatchNormalizationBackwardEx(
    handle: cudnnHandle_t, mode: cudnnBatchNormMode_t, ops: cudnnBatchNormOps_t,
    alpha: *const c_void, beta: *const c_void, parameter_alpha: *const c_void, parameter_beta: *const c_void,
    x_shape: cudnnTensorDescriptor_t, x: *const c_void, _y_shape: cudnnTensorDescriptor_t, _y: *const c_void,
    dy_shape: cudnnTensorDescriptor_t, dy: *const c_void, dz_shape: cudnnTensorDescriptor_t, dz: *mut c_void,
    dx_shape: cudnnTensorDescriptor_t, dx: *mut c_void,
    parameters: cudnnTensorDescriptor_t, scale: *const c_void, _bias: *const c_void, d_scale: *mut c_void, d_bias: *mut c_void,
    epsilon: f64, saved_mean: *const c_void, saved_inverse: *const c_void,
    activation: cudnnActivationDescriptor_t, _workspace: *mut c_void, _: usize, reserve: *mut c_void, reserve_bytes: usize,
) -> Result {
    let norm = normalization(mode, tensor(x_shape, x)?, tensor(parameters, scale)?, epsilon)?;
    let (mut dy, dx) = (tensor(dy_shape, dy)?, output(alpha, beta, dx_shape, dx)?);
    dy.require_like(&norm.x).and(dx.require_like(&norm.x))?;
    let gradient = |data| blended(parameter_alpha, parameter_beta, tensor(parameters, data)?).map(Some);
    let (gradients, saved) = ([gradient(d_scale)?, gradient(d_bias)?], pair(*norm.scale, saved_mean, saved_inverse)?);
    let session = &mut *session(handle)?;
    if known(ops)? != CUDNN_BATCHNORM_OPS_BN {
        let ([activate, gradient], kept) = (activation.value()?.formulas()?, activation_input(&dx, reserve, reserve_bytes)?);
        let y = session.mapped(activate, &[kept], *kept)?;
        dy = session.mapped(gradient, &[kept, dy, y], *kept)?;
    }
    if ops == CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION {
        session.map(formula("identity"), &[dy], dx.with(tensor(dz_shape, dz)?))?;
    }
    norm.backward(session, dy, saved, gradients, dx)
}

pub unsafe fn cudnnGetBatchNormalizationTrainingExReserveSpaceSize(
    handle: cudnnHandle_t,
    mode: cudnnBatchNormMode_t,
    ops: cudnnBatchNormOps_t,
    _: cudnnActivationDescriptor_t,
    x: cudnnTensorDescriptor_t,
    size: *mut usize,
) -> Result {
    get(handle)?;
    derived(x.value()?, mode)?;
    put(size, if known(ops)? == CUDNN_BATCHNORM_OPS_BN { 0 } else { kept_shape(x.value()?).bytes() })
}

#[rustfmt::skip]
pub unsafe fn cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(
    handle: cudnnHandle_t, mode: cudnnBatchNormMode_t, ops: cudnnBatchNormOps_t, x: cudnnTensorDescriptor_t,
    _z: cudnnTensorDescriptor_t, _y: cudnnTensorDescriptor_t, _parameters: cudnnTensorDescriptor_t,
    activation: cudnnActivationDescriptor_t, size: *mut usize,
) -> Result {
    cudnnGetBatchNormalizationTrainingExReserveSpaceSize(handle, mode, ops, activation, x, size)?;
    put(size, 0)
}

#[rustfmt::skip]
pub unsafe fn cudnnGetBatchNormalizationBackwardExWorkspaceSize(
    handle: cudnnHandle_t, mode: cudnnBatchNormMode_t, ops: cudnnBatchNormOps_t, x: cudnnTensorDescriptor_t,
    y: cudnnTensorDescriptor_t, _dy: cudnnTensorDescriptor_t, dz: cudnnTensorDescriptor_t, _dx: cudnnTensorDescriptor_t,
    parameters: cudnnTensorDescriptor_t, activation: cudnnActivationDescriptor_t, size: *mut usize,
) -> Result {
    cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(handle, mode, ops, x, dz, y, parameters, activation, size)
}
