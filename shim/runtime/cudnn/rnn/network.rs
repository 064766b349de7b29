//! A network's description, and where its weights are.

use crate::cudnn::{
    dropout::{Dropout, NO_DROPOUT},
    prelude::*,
};

#[derive(Clone, Copy)]
pub struct Network {
    pub algorithm: cudnnRNNAlgo_t,
    pub cell: cudnnRNNMode_t,
    pub bias: cudnnRNNBiasMode_t,
    pub direction: cudnnDirectionMode_t,
    pub input_mode: cudnnRNNInputMode_t,
    pub element: Element,
    pub precision: cudnnDataType_t,
    pub math: cudnnMathType_t,
    pub inputs: i64,
    pub hidden: i64,
    /// The size of the state that is output. Without a projection it is `hidden`.
    pub projected: i64,
    pub layers: i64,
    /// Read at each call, since callers set its rate and state after they hand it over.
    pub dropout: cudnnDropoutDescriptor_t,
    pub flags: u32,
    pub clip: Clip,
}

/// The bounds of an LSTM's cell state.
#[derive(Clone, Copy)]
pub struct Clip {
    pub mode: cudnnRNNClipMode_t,
    pub nan: cudnnNanPropagation_t,
    pub bounds: [f64; 2],
}

descriptor!(cudnnRNNDescriptor_t: Network = None, cudnnCreateRNNDescriptor, cudnnDestroyRNNDescriptor);

/// The weights of one direction of one layer. Each matrix has the rows of all gates.
#[derive(Clone, Copy)]
pub struct Weights {
    pub input: Option<Tensor>,
    pub recurrent: Tensor,
    pub projection: Option<Tensor>,
    /// For the input and for the state, each as one row.
    pub biases: [Option<Tensor>; 2],
}

impl Network {
    pub fn gates(&self) -> i64 {
        match self.cell {
            CUDNN_LSTM => 4,
            CUDNN_GRU => 3,
            _ => 1,
        }
    }

    pub fn directions(&self) -> i64 {
        if self.direction == CUDNN_BIDIRECTIONAL { 2 } else { 1 }
    }

    pub fn inputs_of(&self, layer: i64) -> i64 {
        if layer == 0 { self.inputs } else { self.directions() * self.projected }
    }

    pub fn has_projection(&self) -> bool {
        self.projected != self.hidden
    }

    pub unsafe fn dropout(&self) -> Dropout {
        self.dropout.value().copied().unwrap_or(NO_DROPOUT)
    }

    pub fn checked(self) -> Result<Self> {
        const MOST_WEIGHTS: f64 = (1u64 << 44) as f64;
        const MOST_LAYERS: i64 = 1 << 16;
        let Self { inputs, hidden, projected, layers, .. } = self;
        require(inputs > 0 && hidden > 0 && projected > 0 && (1..=MOST_LAYERS).contains(&layers))?;
        require((inputs + hidden) as f64 * hidden as f64 * (layers as f64) < MOST_WEIGHTS)?;
        require(self.input_mode == CUDNN_LINEAR_INPUT || inputs == hidden)?;
        if projected > hidden || (self.cell != CUDNN_LSTM && self.has_projection()) {
            return Err(Error::unsupported("only an LSTM's state can be projected, and only to a smaller size"));
        }
        self.element.floating("a recurrent network").map(|_| self)
    }

    /// Lays the weights out as cuDNN does, from `start`: each direction's matrices, and after all of them each one's
    /// biases. Also gives the number of elements.
    pub fn weights(&self, start: *const c_void, element: Element) -> (Vec<Weights>, i64) {
        let mut count = 0;
        let mut take = |rows: i64, columns: i64| {
            let place = start.wrapping_byte_add((count * element.size()) as usize);
            count += rows * columns;
            Shape::packed(element, &[rows, columns]).placed(place)
        };
        let (rows, mut all) = (self.gates() * self.hidden, Vec::new());
        for layer in (0..self.layers * self.directions()).map(|at| at / self.directions()) {
            all.push(Weights {
                input: (layer > 0 || self.input_mode == CUDNN_LINEAR_INPUT).then(|| take(rows, self.inputs_of(layer))),
                recurrent: take(rows, self.projected),
                projection: self.has_projection().then(|| take(self.projected, self.hidden)),
                biases: [None; 2],
            });
        }
        for weights in &mut all {
            let has = |single| self.bias == single || self.bias == CUDNN_RNN_DOUBLE_BIAS;
            weights.biases =
                [CUDNN_RNN_SINGLE_INP_BIAS, CUDNN_RNN_SINGLE_REC_BIAS].map(|it| has(it).then(|| take(1, rows)));
        }
        (all, count)
    }

    /// All the weights, as one vector.
    pub fn weight_shape(&self) -> Shape {
        Shape::packed(self.element, &[self.weights(null(), self.element).1])
    }

    pub fn weights_at(&self, start: *const c_void, bytes: usize) -> Result<Tensor> {
        let shape = self.weight_shape();
        require(bytes >= shape.bytes())?;
        shape.at(start)
    }

    /// One gate's matrix and bias, where there is one. `id` counts the input's gates, the state's, then the projection.
    pub fn gate(&self, start: *const c_void, pseudo_layer: i32, id: i32) -> Result<[Option<Tensor>; 2]> {
        let all = self.weights(start, self.element).0;
        let weights = usize::try_from(pseudo_layer).ok().and_then(|at| all.get(at)).ok_or(Error::InvalidValue)?;
        let (id, gates, hidden) = (i64::from(id), self.gates(), self.hidden);
        let parts = if self.cell == CUDNN_LSTM && id == 2 * gates {
            [weights.projection, None]
        } else {
            require((0..2 * gates).contains(&id))?;
            let (side, first) = ((id / gates) as usize, id % gates * hidden);
            let matrix = [weights.input, Some(weights.recurrent)][side].map(|matrix| matrix.narrow(0, first, hidden));
            [matrix, weights.biases[side].map(|bias| bias.swap(0, 1).narrow(0, first, hidden))]
        };
        Ok(parts.map(|part| part.map(|part| part.reshape(&[1, part.dims[0], part.dims[1]]))))
    }
}

#[rustfmt::skip]
pub unsafe fn cudnnSetRNNDescriptor_v8(
    network: cudnnRNNDescriptor_t, algorithm: cudnnRNNAlgo_t, cell: cudnnRNNMode_t, bias: cudnnRNNBiasMode_t,
    direction: cudnnDirectionMode_t, input_mode: cudnnRNNInputMode_t,
    data_type: cudnnDataType_t, precision: cudnnDataType_t, math: cudnnMathType_t,
    inputs: i32, hidden: i32, projected: i32, layers: i32, dropout: cudnnDropoutDescriptor_t, flags: u32,
) -> Result {
    let described = Network {
        algorithm: known(algorithm)?,
        cell: known(cell)?,
        bias: known(bias)?,
        direction: known(direction)?,
        input_mode: known(input_mode)?,
        element: Element::of(data_type)?,
        precision: known(precision)?,
        math: known(math)?,
        inputs: inputs.into(),
        hidden: hidden.into(),
        projected: projected.into(),
        layers: layers.into(),
        dropout,
        flags,
        clip: Clip { mode: CUDNN_RNN_CLIP_NONE, nan: CUDNN_PROPAGATE_NAN, bounds: [0.0; 2] },
    };
    network.set(described.checked()?)
}

#[rustfmt::skip]
pub unsafe fn cudnnGetRNNDescriptor_v8(
    network: cudnnRNNDescriptor_t, algorithm: *mut cudnnRNNAlgo_t, cell: *mut cudnnRNNMode_t, bias: *mut cudnnRNNBiasMode_t,
    direction: *mut cudnnDirectionMode_t, input_mode: *mut cudnnRNNInputMode_t,
    data_type: *mut cudnnDataType_t, precision: *mut cudnnDataType_t, math: *mut cudnnMathType_t,
    inputs: *mut i32, hidden: *mut i32, projected: *mut i32, layers: *mut i32,
    dropout: *mut cudnnDropoutDescriptor_t, flags: *mut u32,
) -> Result {
    let it = network.value()?;
    report!(
        algorithm => it.algorithm, cell => it.cell, bias => it.bias, direction => it.direction, input_mode => it.input_mode,
        data_type => it.element.data_type(), precision => it.precision, math => it.math,
        inputs => it.inputs as i32, hidden => it.hidden as i32, projected => it.projected as i32, layers => it.layers as i32,
        dropout => it.dropout, flags => it.flags,
    )
}

pub unsafe fn cudnnRNNSetClip_v8(
    network: cudnnRNNDescriptor_t,
    mode: cudnnRNNClipMode_t,
    nan: cudnnNanPropagation_t,
    least: f64,
    most: f64,
) -> Result {
    require(least <= most)?;
    let clip = Clip { mode: known(mode)?, nan: known(nan)?, bounds: [least, most] };
    network.value_mut().map(|network| network.clip = clip)
}

pub unsafe fn cudnnRNNSetClip_v9(
    network: cudnnRNNDescriptor_t,
    mode: cudnnRNNClipMode_t,
    least: f64,
    most: f64,
) -> Result {
    cudnnRNNSetClip_v8(network, mode, CUDNN_PROPAGATE_NAN, least, most)
}

pub unsafe fn cudnnRNNGetClip_v8(
    network: cudnnRNNDescriptor_t,
    mode: *mut cudnnRNNClipMode_t,
    nan: *mut cudnnNanPropagation_t,
    least: *mut f64,
    most: *mut f64,
) -> Result {
    let clip = network.value()?.clip;
    report!(mode => clip.mode, nan => clip.nan, least => clip.bounds[0], most => clip.bounds[1])
}

pub unsafe fn cudnnRNNGetClip_v9(
    network: cudnnRNNDescriptor_t,
    mode: *mut cudnnRNNClipMode_t,
    least: *mut f64,
    most: *mut f64,
) -> Result {
    cudnnRNNGetClip_v8(network, mode, null_mut(), least, most)
}

pub unsafe fn cudnnGetRNNWeightSpaceSize(
    handle: cudnnHandle_t,
    network: cudnnRNNDescriptor_t,
    size: *mut usize,
) -> Result {
    get(handle)?;
    put(size, network.value()?.weight_shape().bytes())
}

#[rustfmt::skip]
pub unsafe fn cudnnGetRNNWeightParams(
    handle: cudnnHandle_t, network: cudnnRNNDescriptor_t, pseudo_layer: i32, bytes: usize, start: *const c_void, id: i32,
    matrix_shape: cudnnTensorDescriptor_t, matrix: *mut *mut c_void, bias_shape: cudnnTensorDescriptor_t, bias: *mut *mut c_void,
) -> Result {
    get(handle)?;
    let network = network.value()?;
    require(bytes >= network.weight_shape().bytes())?;
    for (part, (shape, address)) in network.gate(start, pseudo_layer, id)?.iter().zip([(matrix_shape, matrix), (bias_shape, bias)]) {
        if let Ok(slot) = shape.slot() {
            *slot = part.map(|part| part.shape);
        }
        put_optional(address, part.map_or(null_mut(), |part| part.data));
    }
    Ok(())
}
