//! Convolution, forward and in both backward passes.

mod algorithms;
mod descriptor;
mod plan;
mod sums;

use std::cmp::Ordering;

pub use self::{algorithms::*, descriptor::*, plan::Plan, sums::cudnnIm2Col};
use super::{handle::Workspace, map::Formula, miopen, prelude::*, tensor::blended};

/// Which of the tensors `[x, w, y]` is written, by its place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pass {
    Data,
    Filter,
    Forward,
}

/// Everything that decides how a convolution is run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Problem {
    pub pass: Pass,
    pub is_deterministic: bool,
    /// Of the input, the filter and the output, or of their gradients.
    pub shapes: [Shape; 3],
    pub geometry: Geometry,
}

impl Ord for Problem {
    /// Every call ends its search at an equal problem, and equality is much quicker to find than order.
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other { Ordering::Equal } else { self.parts().cmp(&other.parts()) }
    }
}

impl PartialOrd for Problem {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Problem {
    fn parts(&self) -> (Pass, bool, &[Shape; 3], &Geometry) {
        (self.pass, self.is_deterministic, &self.shapes, &self.geometry)
    }

    pub fn check(&self) -> Result {
        let [x, w, y] = &self.shapes;
        require(self.geometry.output_dims(x, w)? == y.sizes())?;
        if self.pass == Pass::Forward {
            return Ok(());
        }
        self.shapes.iter().try_for_each(|shape| shape.element.floating("a convolution's gradient").map(drop))
    }

    /// MIOpen has no convolution of doubles, and does not round or saturate integers as cuDNN does.
    fn is_for_miopen(&self) -> bool {
        self.shapes.iter().all(|shape| matches!(shape.element, Element::Float | Element::Half | Element::Bfloat))
    }

    /// The bytes of workspace that [`run`](Self::run) can use.
    unsafe fn workspace_size(&self, session: &mut Session) -> Result<usize> {
        if !self.is_for_miopen() {
            return self.check().map(|()| 0);
        }
        Ok(Plan::of(session, self)?.solution().map_or(0, |solution| solution.workspace_size))
    }

    /// Computes the tensor that the pass writes from the other two, and blends it with `alpha` and `beta`.
    #[inline(always)]
    pub unsafe fn run(
        &self,
        session: &mut Session,
        data: [*const c_void; 3],
        [alpha, beta]: [f64; 2],
        workspace: Workspace,
    ) -> Result {
        require(!data.contains(&null()))?;
        if self.is_for_miopen() {
            let plan = Plan::of(session, self)?;
            while let Some(solution) = plan.solution() {
                let result = match plan.is_direct && alpha == 1.0 && beta == 0.0 {
                    true => plan.launch(session, solution, data.map(<*const _>::cast_mut), workspace),
                    false => plan.run_staged(session, solution, self, data, [alpha, beta], workspace),
                };
                let Err(Error::Miopen(_)) = result else { return result };
                plan.discard(session, solution);
            }
            miopen::note_failure();
        }
        sums::run(session, self, data, [alpha, beta])
    }

    /// `[x, w, y]` for a cross-correlation, and the one that is written.
    fn views(&self, data: [*const c_void; 3], [alpha, beta]: [f64; 2]) -> ([Tensor; 3], Output) {
        let mut tensors = [0, 1, 2].map(|at| self.shapes[at].placed(data[at]));
        if self.geometry.flips_filter {
            tensors[1] = (2..tensors[1].rank).fold(tensors[1], Tensor::flip);
        }
        (tensors, tensors[self.pass as usize].blended(alpha, beta))
    }

    #[inline(always)]
    unsafe fn call(
        &self,
        handle: cudnnHandle_t,
        data: [*const c_void; 3],
        [alpha, beta]: [*const c_void; 2],
        workspace: Workspace,
    ) -> Result {
        let element = self.shapes[self.pass as usize].element;
        self.run(&mut *session(handle)?, data, [element.factor(alpha)?, element.factor(beta)?], workspace)
    }
}

#[rustfmt::skip]
pub unsafe fn cudnnConvolutionForward(
    handle: cudnnHandle_t, alpha: *const c_void, x_shape: cudnnTensorDescriptor_t, x: *const c_void,
    w_shape: cudnnFilterDescriptor_t, w: *const c_void, convolution: cudnnConvolutionDescriptor_t,
    algorithm: cudnnConvolutionFwdAlgo_t, workspace: *mut c_void, workspace_bytes: usize,
    beta: *const c_void, y_shape: cudnnTensorDescriptor_t, y: *mut c_void,
) -> Result {
    let problem = FORWARD.problem(algorithm.0, (x_shape, w_shape, convolution, y_shape))?;
    problem.call(handle, [x, w, y], [alpha, beta], (workspace, workspace_bytes))
}

#[rustfmt::skip]
pub unsafe fn cudnnConvolutionBackwardData(
    handle: cudnnHandle_t, alpha: *const c_void, w_shape: cudnnFilterDescriptor_t, w: *const c_void,
    dy_shape: cudnnTensorDescriptor_t, dy: *const c_void, convolution: cudnnConvolutionDescriptor_t,
    algorithm: cudnnConvolutionBwdDataAlgo_t, workspace: *mut c_void, workspace_bytes: usize,
    beta: *const c_void, dx_shape: cudnnTensorDescriptor_t, dx: *mut c_void,
) -> Result {
    let problem = DATA.problem(algorithm.0, (dx_shape, w_shape, convolution, dy_shape))?;
    problem.call(handle, [dx, w, dy], [alpha, beta], (workspace, workspace_bytes))
}

#[rustfmt::skip]
pub unsafe fn cudnnConvolutionBackwardFilter(
    handle: cudnnHandle_t, alpha: *const c_void, x_shape: cudnnTensorDescriptor_t, x: *const c_void,
    dy_shape: cudnnTensorDescriptor_t, dy: *const c_void, convolution: cudnnConvolutionDescriptor_t,
    algorithm: cudnnConvolutionBwdFilterAlgo_t, workspace: *mut c_void, workspace_bytes: usize,
    beta: *const c_void, dw_shape: cudnnFilterDescriptor_t, dw: *mut c_void,
) -> Result {
    let problem = FILTER.problem(algorithm.0, (x_shape, dw_shape, convolution, dy_shape))?;
    problem.call(handle, [x, dw, dy], [alpha, beta], (workspace, workspace_bytes))
}

/// `y = activation(alpha * convolution + z_factor * z + bias)`, where `z` may be `y`.
#[rustfmt::skip]
pub unsafe fn cudnnConvolutionBiasActivationForward(
    handle: cudnnHandle_t, alpha: *const c_void, x_shape: cudnnTensorDescriptor_t, x: *const c_void,
    w_shape: cudnnFilterDescriptor_t, w: *const c_void, convolution: cudnnConvolutionDescriptor_t,
    algorithm: cudnnConvolutionFwdAlgo_t, workspace: *mut c_void, workspace_bytes: usize,
    z_factor: *const c_void, z_shape: cudnnTensorDescriptor_t, z: *const c_void,
    bias_shape: cudnnTensorDescriptor_t, bias: *const c_void, activation: cudnnActivationDescriptor_t,
    y_shape: cudnnTensorDescriptor_t, y: *mut c_void,
) -> Result {
    let mut problem = FORWARD.problem(algorithm.0, (x_shape, w_shape, convolution, y_shape))?;
    let Output { tensor: y, alpha, beta: z_factor } = blended(alpha, z_factor, tensor(y_shape, y)?)?;
    let z = if z_factor == 0.0 { Tensor::constant(0.0) } else { tensor(z_shape, z)? };
    let (bias, activation, session) = (tensor(bias_shape, bias)?, activation.value()?, &mut *session(handle)?);
    if !y.element.is_floating() {
        // Only the final result is rounded and saturated.
        problem.shapes[2].element = Element::Float;
    }
    let convolved = if z.data == y.data || !y.element.is_floating() { session.scratch(problem.shapes[2])? } else { y };
    problem.run(session, [x, w, convolved.data], [1.0, 0.0], (workspace, workspace_bytes))?;
    session.map(Formula("add_with_bias", [alpha, z_factor, 0.0]), &[convolved, z, bias], y.overwritten())?;
    match activation.mode {
        CUDNN_ACTIVATION_IDENTITY => Ok(()),
        _ => session.map(activation.formulas()?[0], &[y], y.overwritten()),
    }
}
