//! The functions that cuDNN 8 had and 9 removed. They learn the input's size and type from each call.

use super::{
    network::*,
    passes::{Run, State},
    sequences::Sequences,
};
use crate::cudnn::{handle::Workspace, prelude::*, tensor::Filter};

type Steps = *const cudnnTensorDescriptor_t;

unsafe fn fitted(network: cudnnRNNDescriptor_t, element: Element, inputs: i64) -> Result<Network> {
    Network { element, inputs, ..*network.value()? }.checked()
}

/// One descriptor for each step, with fewer and fewer sequences.
unsafe fn packed(descriptors: Steps, count: i32) -> Result<Sequences> {
    let shapes = array(descriptors, count)?.iter().map(|shape| shape.value()).collect::<Result<Vec<_>>>()?;
    let first = shapes.first().ok_or(Error::InvalidValue)?;
    require(shapes.is_sorted_by(|a, b| a.dims[0] >= b.dims[0] && a.dims[1..] == b.dims[1..]))?;
    let length = |sequence| shapes.partition_point(|shape| shape.dims[0] > sequence) as i64;
    let (layout, lengths) = (CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, (0..first.dims[0]).map(length).collect());
    Sequences {
        element: first.element,
        layout,
        steps: count.into(),
        width: first.count() / first.dims[0],
        lengths,
        fill: None,
    }
    .checked()
}

/// What the functions for packed and for padded sequences share.
struct Call<'a> {
    handle: cudnnHandle_t,
    network: cudnnRNNDescriptor_t,
    x: &'a Sequences,
    weights: (cudnnFilterDescriptor_t, *const c_void),
}

impl Call<'_> {
    unsafe fn network(&self) -> Result<(Network, Tensor)> {
        let network = fitted(self.network, self.x.element, self.x.width)?;
        Ok((network, network.weights_at(self.weights.1, self.weights.0.value()?.shape.bytes())?))
    }

    /// `data` is x, y, hx, cx, hy and cy.
    unsafe fn forward(
        &self,
        y: &Sequences,
        data: [*const c_void; 6],
        workspace: Workspace,
        reserve: Option<Workspace>,
    ) -> Result {
        let ((network, weights), session) = (self.network()?, &mut *session(self.handle)?);
        let run = Run::start(session, &network, self.x, workspace, reserve)?;
        run.forward(
            session,
            weights,
            (self.x, data[0]),
            (y, data[1]),
            State([data[2], data[3]]),
            State([data[4], data[5]]),
        )
    }

    /// `data` is dy, dx, dhy, dcy, dhx and dcx.
    unsafe fn backward(&self, y: &Sequences, data: [*const c_void; 6], reserve: Workspace) -> Result {
        let ((network, weights), session) = (self.network()?, &mut *session(self.handle)?);
        let run = Run::training(&network, self.x, reserve)?;
        run.backward(
            session,
            weights,
            (y, data[0]),
            (self.x, data[1]),
            State([data[2], data[3]]),
            State([data[4], data[5]]),
        )
    }

    unsafe fn add_weight_gradients(&self, reserve: Workspace) -> Result {
        let (network, gradients) = self.network()?;
        Run::training(&network, self.x, reserve)?
            .weight_gradients(&mut *session(self.handle)?, gradients.blended(1.0, 1.0))
    }
}

#[rustfmt::skip]
pub unsafe fn cudnnSetRNNDescriptor_v6(
    _: cudnnHandle_t, network: cudnnRNNDescriptor_t, hidden: i32, layers: i32, dropout: cudnnDropoutDescriptor_t,
    input_mode: cudnnRNNInputMode_t, direction: cudnnDirectionMode_t, cell: cudnnRNNMode_t, algorithm: cudnnRNNAlgo_t,
    precision: cudnnDataType_t,
) -> Result {
    cudnnSetRNNDescriptor_v8(
        network, algorithm, cell, CUDNN_RNN_DOUBLE_BIAS, direction, input_mode, precision, precision, CUDNN_DEFAULT_MATH,
        hidden, hidden, hidden, layers, dropout, 0,
    )
}

#[rustfmt::skip]
pub unsafe fn cudnnGetRNNDescriptor_v6(
    _: cudnnHandle_t, network: cudnnRNNDescriptor_t, hidden: *mut i32, layers: *mut i32, dropout: *mut cudnnDropoutDescriptor_t,
    input_mode: *mut cudnnRNNInputMode_t, direction: *mut cudnnDirectionMode_t, cell: *mut cudnnRNNMode_t,
    algorithm: *mut cudnnRNNAlgo_t, precision: *mut cudnnDataType_t,
) -> Result {
    cudnnGetRNNDescriptor_v8(
        network, algorithm, cell, null_mut(), direction, input_mode, null_mut(), precision, null_mut(),
        null_mut(), hidden, null_mut(), layers, dropout, null_mut(),
    )
}

pub unsafe fn cudnnSetRNNMatrixMathType(network: cudnnRNNDescriptor_t, math: cudnnMathType_t) -> Result {
    network.set(Network { math: known(math)?, ..*network.value()? })
}

pub unsafe fn cudnnGetRNNMatrixMathType(network: cudnnRNNDescriptor_t, math: *mut cudnnMathType_t) -> Result {
    put(math, network.value()?.math)
}

pub unsafe fn cudnnSetRNNBiasMode(network: cudnnRNNDescriptor_t, bias: cudnnRNNBiasMode_t) -> Result {
    network.set(Network { bias: known(bias)?, ..*network.value()? })
}

pub unsafe fn cudnnGetRNNBiasMode(network: cudnnRNNDescriptor_t, bias: *mut cudnnRNNBiasMode_t) -> Result {
    put(bias, network.value()?.bias)
}

pub unsafe fn cudnnSetRNNPaddingMode(network: cudnnRNNDescriptor_t, flags: u32) -> Result {
    network.set(Network { flags, ..*network.value()? })
}

pub unsafe fn cudnnGetRNNPaddingMode(network: cudnnRNNDescriptor_t, flags: *mut u32) -> Result {
    put(flags, network.value()?.flags)
}

/// Only the state can be projected, and a size of 0 says that it is not.
pub unsafe fn cudnnSetRNNProjectionLayers(
    _: cudnnHandle_t,
    network: cudnnRNNDescriptor_t,
    state: i32,
    output: i32,
) -> Result {
    require(output == 0)?;
    let before = *network.value()?;
    network.set(Network { projected: if state == 0 { before.hidden } else { state.into() }, ..before }.checked()?)
}

pub unsafe fn cudnnGetRNNProjectionLayers(
    _: cudnnHandle_t,
    network: cudnnRNNDescriptor_t,
    state: *mut i32,
    output: *mut i32,
) -> Result {
    report!(state => network.value()?.projected as i32, output => 0)
}

#[rustfmt::skip]
pub unsafe fn cudnnRNNSetClip(
    _: cudnnHandle_t, network: cudnnRNNDescriptor_t, mode: cudnnRNNClipMode_t, nan: cudnnNanPropagation_t, least: f64, most: f64,
) -> Result {
    cudnnRNNSetClip_v8(network, mode, nan, least, most)
}

#[rustfmt::skip]
pub unsafe fn cudnnRNNGetClip(
    _: cudnnHandle_t, network: cudnnRNNDescriptor_t, mode: *mut cudnnRNNClipMode_t, nan: *mut cudnnNanPropagation_t,
    least: *mut f64, most: *mut f64,
) -> Result {
    cudnnRNNGetClip_v8(network, mode, nan, least, most)
}

pub unsafe fn cudnnGetRNNWorkspaceSize(
    _: cudnnHandle_t,
    network: cudnnRNNDescriptor_t,
    steps: i32,
    x: Steps,
    size: *mut usize,
) -> Result {
    let x = packed(x, steps)?;
    put(size, Run::bytes(&fitted(network, x.element, x.width)?, &x)?)
}

pub use cudnnGetRNNWorkspaceSize as cudnnGetRNNTrainingReserveSize;

pub unsafe fn cudnnGetRNNParamsSize(
    _: cudnnHandle_t,
    network: cudnnRNNDescriptor_t,
    x: cudnnTensorDescriptor_t,
    size: *mut usize,
    data_type: cudnnDataType_t,
) -> Result {
    put(size, fitted(network, Element::of(data_type)?, packed(&x, 1)?.width)?.weight_shape().bytes())
}

/// Defines the function that finds a gate's matrix, which is part 0, or its bias.
macro_rules! gate_part {
    ($name:ident, $part:literal) => {
        pub unsafe fn $name(
            _: cudnnHandle_t,
            network: cudnnRNNDescriptor_t,
            pseudo_layer: i32,
            x: cudnnTensorDescriptor_t,
            _: cudnnFilterDescriptor_t,
            start: *const c_void,
            id: i32,
            shape: cudnnFilterDescriptor_t,
            address: *mut *mut c_void,
        ) -> Result {
            let x = packed(&x, 1)?;
            let part = fitted(network, x.element, x.width)?.gate(start, pseudo_layer, id)?[$part];
            *shape.slot()? = part.map(|part| Filter { shape: part.shape, format: CUDNN_TENSOR_NCHW });
            put(address, part.map_or(null_mut(), |part| part.data))
        }
    };
}

gate_part!(cudnnGetRNNLinLayerMatrixParams, 0);
gate_part!(cudnnGetRNNLinLayerBiasParams, 1);

/// A state's descriptor, which says nothing that the network's does not.
type Unread = cudnnTensorDescriptor_t;
/// The descriptor of something for attention, which cuDNN reserved and never read.
type Reserved = cudnnRNNDataDescriptor_t;

#[rustfmt::skip]
pub unsafe fn cudnnRNNForwardInference(
    handle: cudnnHandle_t, network: cudnnRNNDescriptor_t, steps: i32, xs: Steps, x: *const c_void,
    _: Unread, hx: *const c_void, _: Unread, cx: *const c_void, w_shape: cudnnFilterDescriptor_t, w: *const c_void,
    ys: Steps, y: *mut c_void, _: Unread, hy: *mut c_void, _: Unread, cy: *mut c_void, workspace: *mut c_void, bytes: usize,
) -> Result {
    let call = Call { handle, network, x: &packed(xs, steps)?, weights: (w_shape, w) };
    call.forward(&packed(ys, steps)?, [x, y, hx, cx, hy, cy], (workspace, bytes), None)
}

#[rustfmt::skip]
pub unsafe fn cudnnRNNForwardTraining(
    handle: cudnnHandle_t, network: cudnnRNNDescriptor_t, steps: i32, xs: Steps, x: *const c_void,
    _: Unread, hx: *const c_void, _: Unread, cx: *const c_void, w_shape: cudnnFilterDescriptor_t, w: *const c_void,
    ys: Steps, y: *mut c_void, _: Unread, hy: *mut c_void, _: Unread, cy: *mut c_void, workspace: *mut c_void, bytes: usize,
    reserve: *mut c_void, reserve_bytes: usize,
) -> Result {
    let call = Call { handle, network, x: &packed(xs, steps)?, weights: (w_shape, w) };
    call.forward(&packed(ys, steps)?, [x, y, hx, cx, hy, cy], (workspace, bytes), Some((reserve, reserve_bytes)))
}

#[rustfmt::skip]
pub unsafe fn cudnnRNNBackwardData(
    handle: cudnnHandle_t, network: cudnnRNNDescriptor_t, steps: i32, _: Steps, _y: *const c_void, dys: Steps, dy: *const c_void,
    _: Unread, dhy: *const c_void, _: Unread, dcy: *const c_void, w_shape: cudnnFilterDescriptor_t, w: *const c_void,
    _: Unread, _hx: *const c_void, _: Unread, _cx: *const c_void, dxs: Steps, dx: *mut c_void,
    _: Unread, dhx: *mut c_void, _: Unread, dcx: *mut c_void, _workspace: *mut c_void, _: usize, reserve: *mut c_void, bytes: usize,
) -> Result {
    let call = Call { handle, network, x: &packed(dxs, steps)?, weights: (w_shape, w) };
    call.backward(&packed(dys, steps)?, [dy, dx, dhy, dcy, dhx, dcx], (reserve, bytes))
}

#[rustfmt::skip]
pub unsafe fn cudnnRNNBackwardWeights(
    handle: cudnnHandle_t, network: cudnnRNNDescriptor_t, steps: i32, xs: Steps, _x: *const c_void, _: Unread, _hx: *const c_void,
    _: Steps, _y: *const c_void, _workspace: *const c_void, _: usize, dw_shape: cudnnFilterDescriptor_t, dw: *mut c_void,
    reserve: *const c_void, bytes: usize,
) -> Result {
    Call { handle, network, x: &packed(xs, steps)?, weights: (dw_shape, dw) }.add_weight_gradients((reserve.cast_mut(), bytes))
}

#[rustfmt::skip]
pub unsafe fn cudnnRNNForwardInferenceEx(
    handle: cudnnHandle_t, network: cudnnRNNDescriptor_t, xs: cudnnRNNDataDescriptor_t, x: *const c_void,
    _: Unread, hx: *const c_void, _: Unread, cx: *const c_void, w_shape: cudnnFilterDescriptor_t, w: *const c_void,
    ys: cudnnRNNDataDescriptor_t, y: *mut c_void, _: Unread, hy: *mut c_void, _: Unread, cy: *mut c_void,
    _: Reserved, _: *const c_void, _: Reserved, _: *mut c_void, _: Reserved, _: *mut c_void, _: Reserved, _: *mut c_void,
    workspace: *mut c_void, bytes: usize,
) -> Result {
    let call = Call { handle, network, x: xs.value()?, weights: (w_shape, w) };
    call.forward(ys.value()?, [x, y, hx, cx, hy, cy], (workspace, bytes), None)
}

#[rustfmt::skip]
pub unsafe fn cudnnRNNForwardTrainingEx(
    handle: cudnnHandle_t, network: cudnnRNNDescriptor_t, xs: cudnnRNNDataDescriptor_t, x: *const c_void,
    _: Unread, hx: *const c_void, _: Unread, cx: *const c_void, w_shape: cudnnFilterDescriptor_t, w: *const c_void,
    ys: cudnnRNNDataDescriptor_t, y: *mut c_void, _: Unread, hy: *mut c_void, _: Unread, cy: *mut c_void,
    _: Reserved, _: *const c_void, _: Reserved, _: *mut c_void, _: Reserved, _: *mut c_void, _: Reserved, _: *mut c_void,
    workspace: *mut c_void, bytes: usize, reserve: *mut c_void, reserve_bytes: usize,
) -> Result {
    let call = Call { handle, network, x: xs.value()?, weights: (w_shape, w) };
    call.forward(ys.value()?, [x, y, hx, cx, hy, cy], (workspace, bytes), Some((reserve, reserve_bytes)))
}

#[rustfmt::skip]
pub unsafe fn cudnnRNNBackwardDataEx(
    handle: cudnnHandle_t, network: cudnnRNNDescriptor_t, _: cudnnRNNDataDescriptor_t, _y: *const c_void,
    dys: cudnnRNNDataDescriptor_t, dy: *const c_void, _: Reserved, _: *const c_void,
    _: Unread, dhy: *const c_void, _: Unread, dcy: *const c_void, w_shape: cudnnFilterDescriptor_t, w: *const c_void,
    _: Unread, _hx: *const c_void, _: Unread, _cx: *const c_void, dxs: cudnnRNNDataDescriptor_t, dx: *mut c_void,
    _: Unread, dhx: *mut c_void, _: Unread, dcx: *mut c_void, _: Reserved, _: *mut c_void,
    _workspace: *mut c_void, _: usize, reserve: *mut c_void, bytes: usize,
) -> Result {
    let call = Call { handle, network, x: dxs.value()?, weights: (w_shape, w) };
    call.backward(dys.value()?, [dy, dx, dhy, dcy, dhx, dcx], (reserve, bytes))
}

#[rustfmt::skip]
pub unsafe fn cudnnRNNBackwardWeightsEx(
    handle: cudnnHandle_t, network: cudnnRNNDescriptor_t, xs: cudnnRNNDataDescriptor_t, _x: *const c_void,
    _: Unread, _hx: *const c_void, _: cudnnRNNDataDescriptor_t, _y: *const c_void, _workspace: *mut c_void, _: usize,
    dw_shape: cudnnFilterDescriptor_t, dw: *mut c_void, reserve: *mut c_void, bytes: usize,
) -> Result {
    Call { handle, network, x: xs.value()?, weights: (dw_shape, dw) }.add_weight_gradients((reserve, bytes))
}
