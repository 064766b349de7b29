//! A convolution as MIOpen runs it, in its immediate mode, which needs no search first.

use std::rc::Rc;

use super::{Pass, Problem};
use crate::{
    cudnn::{
        handle::{NO_WORKSPACE, Workspace},
        miopen::{self, Owned, narrowed},
        prelude::*,
    },
    gpu::per_device::outside_capture,
};

/// How many of MIOpen's solutions a search times.
const CANDIDATES: usize = 4;

pub struct Plan {
    pass: Pass,
    /// How MIOpen wants `[x, w, y]` stored: packed, in one layout and one type.
    shapes: [Shape; 3],
    tensors: [Owned<miopenTensorDescriptor>; 3],
    convolution: Owned<miopenConvolutionDescriptor>,
    pub solution: miopenConvSolution_t,
}

impl Plan {
    /// Chosen when the handle first sees the problem.
    pub unsafe fn of(session: &mut Session, problem: &Problem) -> Result<Rc<Self>> {
        if let Some(plan) = session.plans.get(problem) {
            return Ok(plan.clone());
        }
        let mut plan = Self::unsolved(problem)?;
        plan.solution = plan.solutions(session)?[0];
        Ok(plan.keep(session, problem))
    }

    /// Times the likeliest solutions on scratch memory, and keeps the fastest.
    pub unsafe fn search(session: &mut Session, problem: &Problem) -> Result<Rc<Self>> {
        let mut plan = Self::unsolved(problem)?;
        let [x, w, y] = plan.shapes;
        let tensors = [session.scratch(x)?, session.scratch(w)?, session.scratch(y)?];
        tensors.iter().try_for_each(|&tensor| session.fill(tensor, 0.0))?;
        let mut solutions = plan.solutions(session)?;
        for solution in &mut solutions {
            plan.solution = *solution;
            let output = tensors[plan.pass as usize].overwritten();
            solution.time = milliseconds(session, &|session| plan.run(session, tensors, output, NO_WORKSPACE))?;
        }
        plan.solution = solutions.into_iter().min_by(|a, b| a.time.total_cmp(&b.time)).ok_or(Error::Internal)?;
        Ok(plan.keep(session, problem))
    }

    fn keep(self, session: &mut Session, problem: &Problem) -> Rc<Self> {
        let plan = Rc::new(self);
        session.plans.insert(*problem, plan.clone());
        plan
    }

    unsafe fn unsolved(problem: &Problem) -> Result<Self> {
        problem.check()?;
        let (geometry, [x, w, y]) = (&problem.geometry, &problem.shapes);
        let element = if x.element == w.element && x.element == y.element { x.element } else { Element::Float };
        let channels_last = x.has_channels_last() || y.has_channels_last();
        // MIOpen has no convolution over one axis, so that gets a second of size 1.
        let rank = geometry.rank.max(2);
        let describe = |shape: &Shape| miopen::describe(element, &shape.dims[..rank + 2], channels_last);

        let convolution = Owned::new(miopenCreateConvolutionDescriptor, miopenDestroyConvolutionDescriptor)?;
        let (padding, step, dilation) =
            (narrowed(&geometry.padding)?, narrowed(&geometry.step)?, narrowed(&geometry.dilation)?);
        let (raw, mode) = (convolution.raw, miopenConvolution);
        miopenInitConvolutionNdDescriptor(raw, rank as i32, padding.as_ptr(), step.as_ptr(), dilation.as_ptr(), mode)?;
        miopenSetConvolutionGroupCount(raw, geometry.groups as i32)?;
        miopenSetConvolutionAttribute(raw, MIOPEN_CONVOLUTION_ATTRIB_DETERMINISTIC, problem.is_deterministic.into())?;
        Ok(Self {
            pass: problem.pass,
            shapes: problem.shapes.map(|shape| shape.repacked(element, channels_last)),
            tensors: [describe(x)?, describe(w)?, describe(y)?],
            convolution,
            solution: zeroed(),
        })
    }

    fn descriptors(&self) -> [miopenTensorDescriptor_t; 3] {
        [self.tensors[0].raw, self.tensors[1].raw, self.tensors[2].raw]
    }

    /// At least one, the likeliest to be fast first.
    unsafe fn solutions(&self, session: &mut Session) -> Result<Vec<miopenConvSolution_t>> {
        let (handle, [x, w, y], convolution) = (session.miopen()?, self.descriptors(), self.convolution.raw);
        let mut solutions = vec![zeroed(); CANDIDATES];
        let list = solutions.as_mut_ptr();
        let count = outside_capture(|| {
            fetch(|count| match self.pass {
                Pass::Forward => {
                    miopenConvolutionForwardGetSolution(handle, w, x, convolution, y, CANDIDATES, count, list)
                }
                Pass::Data => {
                    miopenConvolutionBackwardDataGetSolution(handle, y, w, convolution, x, CANDIDATES, count, list)
                }
                Pass::Filter => {
                    miopenConvolutionBackwardWeightsGetSolution(handle, y, x, convolution, w, CANDIDATES, count, list)
                }
            })
        })?;
        solutions.truncate(count);
        if solutions.is_empty() {
            let [x, w, _] = self.shapes.each_ref().map(Shape::sizes);
            return Err(Error::unsupported(format!(
                "MIOpen has no kernel that convolves {x:?} with {w:?} on this GPU"
            )));
        }
        Ok(solutions)
    }

    pub unsafe fn run(
        &self,
        session: &mut Session,
        mut tensors: [Tensor; 3],
        output: Output,
        workspace: Workspace,
    ) -> Result {
        let written = self.pass as usize;
        for (at, (tensor, &shape)) in tensors.iter_mut().zip(&self.shapes).enumerate() {
            *tensor =
                if at == written { session.destination(output, shape)? } else { session.staged(*tensor, shape)? };
        }
        let (bytes, id) = (self.solution.workspace_size, self.solution.solution_id);
        let (handle, memory, c) = (session.miopen()?, session.workspace(workspace, bytes)?, self.convolution.raw);
        let ([xd, wd, yd], [x, w, y]) = (self.descriptors(), [tensors[0].data, tensors[1].data, tensors[2].data]);
        match self.pass {
            Pass::Forward => miopenConvolutionForwardImmediate(handle, wd, w, xd, x, c, yd, y, memory, bytes, id),
            Pass::Data => miopenConvolutionBackwardDataImmediate(handle, yd, y, wd, w, c, xd, x, memory, bytes, id),
            Pass::Filter => {
                miopenConvolutionBackwardWeightsImmediate(handle, yd, y, xd, x, c, wd, w, memory, bytes, id)
            }
        }?;
        session.deliver(tensors[written], output)
    }
}

/// The GPU's time for `work`, once its kernels are compiled.
pub unsafe fn milliseconds(session: &mut Session, work: &dyn Fn(&mut Session) -> Result) -> Result<f32> {
    let (start, end) = (Owned::new(hipEventCreate, hipEventDestroy)?, Owned::new(hipEventCreate, hipEventDestroy)?);
    work(session)?;
    hipEventRecord(start.raw, session.stream)?;
    work(session)?;
    hipEventRecord(end.raw, session.stream)?;
    hipEventSynchronize(end.raw)?;
    fetch(|time| hipEventElapsedTime(time, start.raw, end.raw))
}
