//! Dropout. MIOpen's never advances its generator, so that every call would draw the same mask.

use super::{
    kernel::{Kernel, Source},
    map::formula,
    prelude::*,
};

#[derive(Clone, Copy)]
pub struct Dropout {
    pub rate: f32,
    state: *mut c_void,
    seed: u64,
}

const STATE_BYTES: usize = size_of::<u64>();
pub const NO_DROPOUT: Dropout = Dropout { rate: 0.0, state: null_mut(), seed: 0 };

descriptor!(
    cudnnDropoutDescriptor_t: Dropout = Some(NO_DROPOUT),
    cudnnCreateDropoutDescriptor,
    cudnnDestroyDropoutDescriptor
);

/// As in `dropout.hip`.
#[repr(C)]
struct Draw {
    state: *mut c_void,
    keeps: *mut c_void,
    count: i64,
    seed: u64,
    rate: f64,
}

/// A byte for each element, which says whether it is kept.
pub fn mask_shape(data: &Shape) -> Shape {
    data.repacked(Element::Uint8, false)
}

impl Dropout {
    unsafe fn launch(&self, session: &Session, name: &'static CStr, threads: i64, mask: Tensor) -> Result {
        let job =
            Draw { state: self.state, keeps: mask.data, count: mask.count(), seed: self.seed, rate: self.rate.into() };
        Kernel { source: Source::Dropout, name, real: Element::Float }.launch(session, threads, &job)
    }

    pub unsafe fn draw(&self, session: &Session, mask: Tensor) -> Result {
        if self.rate == 0.0 {
            return session.fill(mask, 1.0);
        }
        require(!self.state.is_null())?;
        self.launch(session, c"draw", mask.count(), mask)?;
        self.launch(session, c"advance", 1, mask)
    }

    /// Forward and backward are the same.
    pub unsafe fn apply(&self, session: &Session, mask: Tensor, from: Tensor, to: Tensor) -> Result {
        require(from.dims == to.dims)?;
        let scale = if self.rate < 1.0 { 1.0 / (1.0 - f64::from(self.rate)) } else { 0.0 };
        session.map(formula("product"), &[from, mask], to.blended(scale, 0.0))
    }
}

pub unsafe fn cudnnDropoutGetStatesSize(handle: cudnnHandle_t, size: *mut usize) -> Result {
    get(handle)?;
    put(size, STATE_BYTES)
}

pub unsafe fn cudnnDropoutGetReserveSpaceSize(x: cudnnTensorDescriptor_t, size: *mut usize) -> Result {
    // Callers keep it in arrays of wider types.
    put(size, mask_shape(x.value()?).bytes().next_multiple_of(size_of::<u64>()))
}

/// Without a state, this changes only the rate.
pub unsafe fn cudnnSetDropoutDescriptor(
    dropout: cudnnDropoutDescriptor_t,
    handle: cudnnHandle_t,
    rate: f32,
    state: *mut c_void,
    state_bytes: usize,
    seed: u64,
) -> Result {
    if state.is_null() {
        let before = *dropout.value()?;
        return cudnnRestoreDropoutDescriptor(dropout, handle, rate, before.state, STATE_BYTES, before.seed);
    }
    cudnnRestoreDropoutDescriptor(dropout, handle, rate, state, state_bytes, seed)?;
    dropout.value()?.launch(&*session(handle)?, c"start", 1, Tensor::constant(0.0))
}

pub unsafe fn cudnnRestoreDropoutDescriptor(
    dropout: cudnnDropoutDescriptor_t,
    handle: cudnnHandle_t,
    rate: f32,
    state: *mut c_void,
    state_bytes: usize,
    seed: u64,
) -> Result {
    get(handle)?;
    require((0.0..=1.0).contains(&rate) && (state.is_null() || state_bytes >= STATE_BYTES))?;
    dropout.set(Dropout { rate, state, seed })
}

pub unsafe fn cudnnGetDropoutDescriptor(
    dropout: cudnnDropoutDescriptor_t,
    _: cudnnHandle_t,
    rate: *mut f32,
    state: *mut *mut c_void,
    seed: *mut u64,
) -> Result {
    let dropout = dropout.value()?;
    report!(rate => dropout.rate, state => dropout.state, seed => dropout.seed)
}

unsafe fn mask_in(reserve: *mut c_void, bytes: usize, data: cudnnTensorDescriptor_t) -> Result<Tensor> {
    let shape = mask_shape(data.value()?);
    require(bytes >= shape.bytes())?;
    shape.at(reserve)
}

pub unsafe fn cudnnDropoutForward(
    handle: cudnnHandle_t,
    dropout: cudnnDropoutDescriptor_t,
    x_shape: cudnnTensorDescriptor_t,
    x: *const c_void,
    y_shape: cudnnTensorDescriptor_t,
    y: *mut c_void,
    reserve: *mut c_void,
    reserve_bytes: usize,
) -> Result {
    dropout.value()?.draw(&*session(handle)?, mask_in(reserve, reserve_bytes, x_shape)?)?;
    cudnnDropoutBackward(handle, dropout, x_shape, x, y_shape, y, reserve, reserve_bytes)
}

pub unsafe fn cudnnDropoutBackward(
    handle: cudnnHandle_t,
    dropout: cudnnDropoutDescriptor_t,
    dy_shape: cudnnTensorDescriptor_t,
    dy: *const c_void,
    dx_shape: cudnnTensorDescriptor_t,
    dx: *mut c_void,
    reserve: *mut c_void,
    reserve_bytes: usize,
) -> Result {
    let mask = mask_in(reserve, reserve_bytes, dy_shape)?;
    dropout.value()?.apply(&*session(handle)?, mask, tensor(dy_shape, dy)?, tensor(dx_shape, dx)?)
}
