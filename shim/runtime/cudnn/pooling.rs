//! Pooling. MIOpen's drops NaN, cannot blend, and takes its gradient from indices that cuDNN's callers do not keep.

use super::{
    descriptor::{numbers, put_each, put_numbers},
    kernel::{Kernel, Operand, Source, Target},
    prelude::*,
};

/// The lists have a number for each spatial axis.
pub struct Pooling {
    pub mode: cudnnPoolingMode_t,
    pub nan: cudnnNanPropagation_t,
    pub window: Vec<i64>,
    pub padding: Vec<i64>,
    pub end_padding: Vec<i64>,
    pub step: Vec<i64>,
}

const UNSET: Pooling = Pooling {
    mode: CUDNN_POOLING_MAX,
    nan: CUDNN_NOT_PROPAGATE_NAN,
    window: Vec::new(),
    padding: Vec::new(),
    end_padding: Vec::new(),
    step: Vec::new(),
};

descriptor!(cudnnPoolingDescriptor_t: Pooling = Some(UNSET), cudnnCreatePoolingDescriptor, cudnnDestroyPoolingDescriptor);

/// As in `pooling.hip`.
#[repr(i64)]
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Maximum,
    AverageOfWindow,
    AverageOfValues,
    PlaceOfMaximum,
}

/// As in `pooling.hip`.
#[repr(C)]
struct Job {
    count: i64,
    large: [i64; 5],
    small: [i64; 5],
    window: [i64; 3],
    padding: [i64; 3],
    end_padding: [i64; 3],
    step: [i64; 3],
    mode: Mode,
    keeps_nan: i64,
    source: Operand,
    places: Operand,
    target: Target,
}

fn extended<const N: usize>(numbers: &[i64], filler: i64) -> [i64; N] {
    std::array::from_fn(|at| numbers.get(at).copied().unwrap_or(filler))
}

impl Pooling {
    fn output_dims(&self, input: &Shape) -> Result<Vec<i64>> {
        require(input.rank == self.window.len() + 2)?;
        let mut dims = input.sizes().to_vec();
        for (axis, size) in dims[2..].iter_mut().enumerate() {
            let slack = *size + self.padding[axis] + self.end_padding[axis] - self.window[axis];
            require(slack >= 0)?;
            *size = slack / self.step[axis] + 1;
        }
        Ok(dims)
    }

    /// The output's size is the caller's: with one more window than fits, it rounds up.
    fn job(&self, large: &Shape, small: &Shape, source: Tensor, target: Output) -> Result<Job> {
        require(large.rank == self.window.len() + 2 && small.rank == large.rank && large.dims[..2] == small.dims[..2])?;
        if large.rank > 5 {
            return Err(Error::unsupported("pooling over more than three axes"));
        }
        Ok(Job {
            count: target.count(),
            large: extended(large.sizes(), 1),
            small: extended(small.sizes(), 1),
            window: extended(&self.window, 1),
            padding: extended(&self.padding, 0),
            end_padding: extended(&self.end_padding, 0),
            step: extended(&self.step, 1),
            mode: match self.mode {
                CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING => Mode::AverageOfWindow,
                CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING => Mode::AverageOfValues,
                _ => Mode::Maximum,
            },
            keeps_nan: (self.nan == CUDNN_PROPAGATE_NAN).into(),
            source: source.into(),
            places: Tensor::constant(0.0).into(),
            target: target.into(),
        })
    }

    pub unsafe fn forward(&self, session: &Session, x: Tensor, y: Output) -> Result {
        self.job(&x, &y, x, y)?.launch(session, c"forward", x.element)
    }

    /// Only a maximum needs `x`.
    pub unsafe fn backward(&self, session: &mut Session, x: Option<Tensor>, dy: Tensor, dx: Output) -> Result {
        let mut job = self.job(&dx, &dy, dy, dx)?;
        if job.mode == Mode::Maximum {
            let x = x.filter(|x| x.dims == dx.dims).ok_or(Error::InvalidValue)?;
            let places = session.scratch(dy.repacked(Element::Int64, dy.has_channels_last()))?;
            job.places = places.into();
            let search =
                Job { mode: Mode::PlaceOfMaximum, places: job.places, ..self.job(&x, &dy, x, places.overwritten())? };
            search.launch(session, c"forward", x.element)?;
        }
        job.launch(session, c"backward", dy.element)
    }
}

impl Job {
    unsafe fn launch(&self, session: &Session, name: &'static CStr, element: Element) -> Result {
        Kernel { source: Source::Pooling, name, real: element.real() }.launch(session, self.count, self)
    }
}

pub unsafe fn cudnnSetPooling2dDescriptor(
    pooling: cudnnPoolingDescriptor_t,
    mode: cudnnPoolingMode_t,
    nan: cudnnNanPropagation_t,
    height: i32,
    width: i32,
    pad_h: i32,
    pad_w: i32,
    step_h: i32,
    step_w: i32,
) -> Result {
    let (window, padding, step) = ([height, width], [pad_h, pad_w], [step_h, step_w]);
    cudnnSetPoolingNdDescriptor(pooling, mode, nan, 2, window.as_ptr(), padding.as_ptr(), step.as_ptr())
}

pub unsafe fn cudnnSetPoolingNdDescriptor(
    pooling: cudnnPoolingDescriptor_t,
    mode: cudnnPoolingMode_t,
    nan: cudnnNanPropagation_t,
    rank: i32,
    window: *const i32,
    padding: *const i32,
    step: *const i32,
) -> Result {
    require((1..=CUDNN_DIM_MAX as i32 - 2).contains(&rank))?;
    let (window, padding, step) = (numbers(window, rank, 1)?, numbers(padding, rank, 0)?, numbers(step, rank, 1)?);
    pooling.set(Pooling { mode: known(mode)?, nan: known(nan)?, window, end_padding: padding.clone(), padding, step })
}

pub unsafe fn cudnnGetPooling2dDescriptor(
    pooling: cudnnPoolingDescriptor_t,
    mode: *mut cudnnPoolingMode_t,
    nan: *mut cudnnNanPropagation_t,
    height: *mut i32,
    width: *mut i32,
    pad_h: *mut i32,
    pad_w: *mut i32,
    step_h: *mut i32,
    step_w: *mut i32,
) -> Result {
    let it = pooling.value()?;
    put_each(&[height, width], &it.window);
    put_each(&[pad_h, pad_w], &it.padding);
    put_each(&[step_h, step_w], &it.step);
    report!(mode => it.mode, nan => it.nan)
}

pub unsafe fn cudnnGetPoolingNdDescriptor(
    pooling: cudnnPoolingDescriptor_t,
    capacity: i32,
    mode: *mut cudnnPoolingMode_t,
    nan: *mut cudnnNanPropagation_t,
    rank: *mut i32,
    window: *mut i32,
    padding: *mut i32,
    step: *mut i32,
) -> Result {
    let it = pooling.value()?;
    put_numbers(window, capacity, &it.window);
    put_numbers(padding, capacity, &it.padding);
    put_numbers(step, capacity, &it.step);
    report!(mode => it.mode, nan => it.nan, rank => it.window.len() as i32)
}

pub unsafe fn cudnnGetPooling2dForwardOutputDim(
    pooling: cudnnPoolingDescriptor_t,
    input: cudnnTensorDescriptor_t,
    n: *mut i32,
    c: *mut i32,
    h: *mut i32,
    w: *mut i32,
) -> Result {
    let output = pooling.value()?.output_dims(input.value()?)?;
    require(output.len() == 4).map(|()| put_each(&[n, c, h, w], &output))
}

pub unsafe fn cudnnGetPoolingNdForwardOutputDim(
    pooling: cudnnPoolingDescriptor_t,
    input: cudnnTensorDescriptor_t,
    rank: i32,
    dims: *mut i32,
) -> Result {
    let output = pooling.value()?.output_dims(input.value()?)?;
    require(rank == output.len() as i32 && !dims.is_null()).map(|()| put_numbers(dims, rank, &output))
}

pub unsafe fn cudnnPoolingForward(
    handle: cudnnHandle_t,
    pooling: cudnnPoolingDescriptor_t,
    alpha: *const c_void,
    x_shape: cudnnTensorDescriptor_t,
    x: *const c_void,
    beta: *const c_void,
    y_shape: cudnnTensorDescriptor_t,
    y: *mut c_void,
) -> Result {
    let (x, y) = (tensor(x_shape, x)?, output(alpha, beta, y_shape, y)?);
    require(x.element == y.element)?;
    pooling.value()?.forward(&*session(handle)?, x, y)
}

pub unsafe fn cudnnPoolingBackward(
    handle: cudnnHandle_t,
    pooling: cudnnPoolingDescriptor_t,
    alpha: *const c_void,
    _y_shape: cudnnTensorDescriptor_t,
    _y: *const c_void,
    dy_shape: cudnnTensorDescriptor_t,
    dy: *const c_void,
    x_shape: cudnnTensorDescriptor_t,
    x: *const c_void,
    beta: *const c_void,
    dx_shape: cudnnTensorDescriptor_t,
    dx: *mut c_void,
) -> Result {
    let (x, dy, dx) = (tensor(x_shape, x).ok(), tensor(dy_shape, dy)?, output(alpha, beta, dx_shape, dx)?);
    require(dy.element == dx.element)?;
    pooling.value()?.backward(&mut *session(handle)?, x, dy, dx)
}
