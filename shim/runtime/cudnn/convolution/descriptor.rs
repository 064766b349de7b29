//! The convolution descriptor.

use crate::cudnn::{
    descriptor::{numbers, put_each, put_numbers},
    prelude::*,
};

const MOST_AXES: usize = 3;

/// Past `rank`, the lists say what leaves an axis of size 1 as it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Geometry {
    pub rank: usize,
    pub padding: [i64; MOST_AXES],
    pub step: [i64; MOST_AXES],
    pub dilation: [i64; MOST_AXES],
    pub groups: i64,
    /// A true convolution, rather than a cross-correlation.
    pub flips_filter: bool,
}

#[derive(Clone, Copy)]
pub struct Convolution {
    pub geometry: Geometry,
    compute_type: cudnnDataType_t,
    pub math: cudnnMathType_t,
    reorder: cudnnReorderType_t,
}

const UNSET: Geometry = Geometry {
    rank: 0,
    padding: [0; MOST_AXES],
    step: [1; MOST_AXES],
    dilation: [1; MOST_AXES],
    groups: 1,
    flips_filter: true,
};

descriptor!(
    cudnnConvolutionDescriptor_t: Convolution = Some(Convolution {
        geometry: UNSET,
        compute_type: CUDNN_DATA_FLOAT,
        math: CUDNN_DEFAULT_MATH,
        reorder: CUDNN_DEFAULT_REORDER,
    }),
    cudnnCreateConvolutionDescriptor,
    cudnnDestroyConvolutionDescriptor
);

impl Convolution {
    /// Refuses types that cuDNN does not convolve together, or not in this precision.
    pub fn check_types(&self, [x, w, y]: [Element; 3]) -> Result {
        let precision = self.compute_type;
        let fits = match x {
            Element::Float | Element::Double => precision == x.data_type(),
            Element::Half | Element::Bfloat => precision == CUDNN_DATA_FLOAT || precision == x.data_type(),
            _ => precision == CUDNN_DATA_INT32,
        };
        if fits && (!x.is_floating() || (x == w && x == y)) {
            return Ok(());
        }
        let precision = precision.describe();
        Err(Error::unsupported(format!("convolving {x:?} with {w:?} into {y:?} in {precision}, as in cuDNN")))
    }
}

impl Geometry {
    pub fn new(
        padding: &[i64],
        step: &[i64],
        dilation: &[i64],
        groups: i64,
        mode: cudnnConvolutionMode_t,
    ) -> Result<Self> {
        let (rank, flips_filter) = (padding.len(), known(mode)? == CUDNN_CONVOLUTION);
        if rank > MOST_AXES {
            return Err(Error::unsupported(format!("a convolution over {rank} axes; MIOpen has up to {MOST_AXES}")));
        }
        let mut geometry = Self { rank, groups, flips_filter, ..UNSET };
        let lists =
            [(&mut geometry.padding, padding, 0), (&mut geometry.step, step, 1), (&mut geometry.dilation, dilation, 1)];
        for (list, given, least) in lists {
            require(
                rank > 0
                    && given.len() == rank
                    && given.iter().all(|number| (least..=i32::MAX.into()).contains(number)),
            )?;
            list[..rank].copy_from_slice(given);
        }
        Ok(geometry)
    }

    /// How far the filter reaches past its first element on this spatial axis.
    pub fn reach(&self, filter: &Shape, axis: usize) -> i64 {
        (filter.dims[axis + 2] - 1).saturating_mul(self.dilation[axis])
    }

    /// The input's size on this spatial axis, with the padding.
    pub fn padded(&self, x: &Shape, axis: usize) -> i64 {
        x.dims[axis + 2] + 2 * self.padding[axis]
    }

    pub fn output_dims(&self, x: &Shape, w: &Shape) -> Result<Vec<i64>> {
        require(self.rank > 0 && x.rank == self.rank + 2 && w.rank == x.rank)?;
        require(self.groups > 0 && x.dims[1] == w.dims[1] * self.groups && w.dims[0] % self.groups == 0)?;
        let mut dims = vec![x.dims[0], w.dims[0]];
        for axis in 0..self.rank {
            let slack = self.padded(x, axis) - 1 - self.reach(w, axis);
            require(slack >= 0)?;
            dims.push(slack / self.step[axis] + 1);
        }
        Ok(dims)
    }
}

#[rustfmt::skip]
pub unsafe fn cudnnSetConvolution2dDescriptor(
    convolution: cudnnConvolutionDescriptor_t, pad_h: i32, pad_w: i32, step_h: i32, step_w: i32,
    dilation_h: i32, dilation_w: i32, mode: cudnnConvolutionMode_t, compute_type: cudnnDataType_t,
) -> Result {
    let (padding, step, dilation) = ([pad_h, pad_w], [step_h, step_w], [dilation_h, dilation_w]);
    cudnnSetConvolutionNdDescriptor(convolution, 2, padding.as_ptr(), step.as_ptr(), dilation.as_ptr(), mode, compute_type)
}

pub unsafe fn cudnnSetConvolutionNdDescriptor(
    convolution: cudnnConvolutionDescriptor_t,
    rank: i32,
    padding: *const i32,
    step: *const i32,
    dilation: *const i32,
    mode: cudnnConvolutionMode_t,
    compute_type: cudnnDataType_t,
) -> Result {
    require(compute_type != CUDNN_DATA_BFLOAT16)?;
    let before = *convolution.value()?;
    let (padding, step, dilation) = (numbers(padding, rank, 0)?, numbers(step, rank, 1)?, numbers(dilation, rank, 1)?);
    let geometry = Geometry::new(&padding, &step, &dilation, before.geometry.groups, mode)?;
    convolution.set(Convolution { geometry, compute_type: known(compute_type)?, ..before })
}

#[rustfmt::skip]
pub unsafe fn cudnnGetConvolution2dDescriptor(
    convolution: cudnnConvolutionDescriptor_t, pad_h: *mut i32, pad_w: *mut i32, step_h: *mut i32, step_w: *mut i32,
    dilation_h: *mut i32, dilation_w: *mut i32, mode: *mut cudnnConvolutionMode_t, compute_type: *mut cudnnDataType_t,
) -> Result {
    let Geometry { rank, padding, step, dilation, .. } = convolution.value()?.geometry;
    put_each(&[pad_h, pad_w], &padding[..rank]);
    put_each(&[step_h, step_w], &step[..rank]);
    put_each(&[dilation_h, dilation_w], &dilation[..rank]);
    cudnnGetConvolutionNdDescriptor(convolution, 0, null_mut(), null_mut(), null_mut(), null_mut(), mode, compute_type)
}

pub unsafe fn cudnnGetConvolutionNdDescriptor(
    convolution: cudnnConvolutionDescriptor_t,
    capacity: i32,
    rank: *mut i32,
    padding: *mut i32,
    step: *mut i32,
    dilation: *mut i32,
    mode: *mut cudnnConvolutionMode_t,
    compute_type: *mut cudnnDataType_t,
) -> Result {
    let it = convolution.value()?;
    let geometry = &it.geometry;
    for (destination, list) in [(padding, geometry.padding), (step, geometry.step), (dilation, geometry.dilation)] {
        put_numbers(destination, capacity, &list[..geometry.rank]);
    }
    put_optional(mode, if geometry.flips_filter { CUDNN_CONVOLUTION } else { CUDNN_CROSS_CORRELATION });
    report!(rank => geometry.rank as i32, compute_type => it.compute_type)
}

pub unsafe fn cudnnSetConvolutionGroupCount(convolution: cudnnConvolutionDescriptor_t, groups: i32) -> Result {
    require(groups > 0)?;
    convolution.value_mut().map(|it| it.geometry.groups = groups.into())
}

pub unsafe fn cudnnGetConvolutionGroupCount(convolution: cudnnConvolutionDescriptor_t, groups: *mut i32) -> Result {
    put(groups, convolution.value()?.geometry.groups as i32)
}

pub unsafe fn cudnnSetConvolutionMathType(convolution: cudnnConvolutionDescriptor_t, math: cudnnMathType_t) -> Result {
    convolution.set(Convolution { math: known(math)?, ..*convolution.value()? })
}

pub unsafe fn cudnnGetConvolutionMathType(
    convolution: cudnnConvolutionDescriptor_t,
    math: *mut cudnnMathType_t,
) -> Result {
    put(math, convolution.value()?.math)
}

pub unsafe fn cudnnSetConvolutionReorderType(
    convolution: cudnnConvolutionDescriptor_t,
    reorder: cudnnReorderType_t,
) -> Result {
    convolution.set(Convolution { reorder: known(reorder)?, ..*convolution.value()? })
}

pub unsafe fn cudnnGetConvolutionReorderType(
    convolution: cudnnConvolutionDescriptor_t,
    reorder: *mut cudnnReorderType_t,
) -> Result {
    put(reorder, convolution.value()?.reorder)
}

pub unsafe fn cudnnGetConvolution2dForwardOutputDim(
    convolution: cudnnConvolutionDescriptor_t,
    x: cudnnTensorDescriptor_t,
    filter: cudnnFilterDescriptor_t,
    n: *mut i32,
    c: *mut i32,
    h: *mut i32,
    w: *mut i32,
) -> Result {
    let output = convolution.value()?.geometry.output_dims(x.value()?, &filter.value()?.shape)?;
    require(output.len() == 4).map(|()| put_each(&[n, c, h, w], &output))
}

pub unsafe fn cudnnGetConvolutionNdForwardOutputDim(
    convolution: cudnnConvolutionDescriptor_t,
    x: cudnnTensorDescriptor_t,
    filter: cudnnFilterDescriptor_t,
    rank: i32,
    dims: *mut i32,
) -> Result {
    let output = convolution.value()?.geometry.output_dims(x.value()?, &filter.value()?.shape)?;
    require(rank == output.len() as i32 && !dims.is_null()).map(|()| put_numbers(dims, rank, &output))
}
