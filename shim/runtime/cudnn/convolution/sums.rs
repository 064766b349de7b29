//! Convolution as its definition says: a sum of products of two views, whose windows overlap in memory. It is for
//! doubles and integers, and for when MIOpen has no kernel that runs.
//!
//! The views' axes are image, group, filter and channel, then for each spatial axis the position and the filter's tap.

use super::{Geometry, Pass, Problem};
use crate::cudnn::{prelude::*, shape::MAX_RANK};

const ABSENT: (i64, i64) = (1, 0);
const GROUP_AXIS: usize = 1;
/// Images are taken in batches whose windows have about this many elements, since those are copied.
const BATCH_ELEMENTS: i64 = 1 << 26;

#[inline(never)]
pub unsafe fn run(session: &mut Session, problem: &Problem, data: [*const c_void; 3], factors: [f64; 2]) -> Result {
    problem.check()?;
    let ([x, w, y], output) = problem.views(data, factors);
    let geometry = &problem.geometry;
    let (groups, spatial) = (geometry.groups, 0..geometry.rank);
    let (filters, channels) = (w.dims[0] / groups, w.dims[1]);
    let view = |tensor: Tensor, leading: [(i64, i64); 4], place_and_tap: &dyn Fn(usize) -> [(i64, i64); 2]| {
        tensor.view(&[&leading[..], &spatial.clone().flat_map(place_and_tap).collect::<Vec<_>>()].concat())
    };
    let of_input = |x: Tensor| [x.axis(0), (groups, channels * x.strides[1]), ABSENT, (channels, x.strides[1])];
    let of_output = |y: Tensor| [y.axis(0), (groups, filters * y.strides[1]), (filters, y.strides[1]), ABSENT];
    let of_filter = [ABSENT, (groups, filters * w.strides[0]), (filters, w.strides[0]), w.axis(1)];
    let taps = view(w, of_filter, &|axis| [ABSENT, w.axis(axis + 2)]);
    let list = |leading: [i64; 2], each: &dyn Fn(usize) -> i64| {
        [leading.to_vec(), spatial.clone().map(each).collect()].concat()
    };

    if problem.pass == Pass::Data {
        // The gradient, spread out to the padded input's positions and read backwards from each.
        let dims = list([y.dims[0], y.dims[1]], &|axis| geometry.reach(&w, axis) + geometry.padded(&x, axis));
        let (first, step) = (list([0, 0], &|axis| geometry.reach(&w, axis)), list([1, 1], &|axis| geometry.step[axis]));
        let mut spread = session.spread(y, &dims, &first, &step)?;
        for axis in spatial.clone() {
            spread = spread.narrow(axis + 2, first[axis + 2] + geometry.padding[axis], x.dims[axis + 2]);
        }
        let windows = view(spread, of_output(spread), &|axis| {
            [spread.axis(axis + 2), (w.dims[axis + 2], -geometry.dilation[axis] * spread.strides[axis + 2])]
        });
        let dx = view(x, of_input(x), &|axis| [x.axis(axis + 2), ABSENT]);
        return sum_products(session, windows, taps, output.with(dx));
    }

    let padded = pad(session, geometry, x)?;
    let windows = view(padded, of_input(padded), &|axis| window_axes(geometry, &padded, &w, y.dims[axis + 2], axis));
    let places = view(y, of_output(y), &|axis| [y.axis(axis + 2), ABSENT]);
    let (factor, result) = if problem.pass == Pass::Forward { (taps, places) } else { (places, taps) };
    sum_products(session, windows, factor, output.with(result))
}

unsafe fn sum_products(session: &mut Session, windows: Tensor, factor: Tensor, output: Output) -> Result {
    let images = windows.dims[0];
    let batch = (BATCH_ELEMENTS / (windows.count() / images)).max(1);
    (0..images).step_by(batch as usize).try_for_each(|first| {
        let part = |it: Tensor| if it.dims[0] > 1 { it.narrow(0, first, batch.min(images - first)) } else { it };
        // The filter's gradient has no axis of images, so each batch adds to it.
        let beta = if first > 0 && output.dims[0] == 1 { 1.0 } else { output.beta };
        let output = part(output.tensor).blended(output.alpha, beta);
        session.with_own_scratch(|session| multiply(session, part(windows), part(factor), output))
    })
}

/// Sums `a * b` along the axes that `output` lacks, as one matrix product for each group.
unsafe fn multiply(session: &mut Session, a: Tensor, b: Tensor, output: Output) -> Result {
    // Doubles hold sums of integers exactly.
    let real = if a.element.is_floating() { a.element.real() } else { Element::Double };
    let (kept, inner): (Vec<_>, Vec<_>) =
        (0..output.rank).filter(|&axis| axis != GROUP_AXIS).partition(|&axis| output.dims[axis] > 1);
    let (rows, columns): (Vec<_>, Vec<_>) = kept.into_iter().partition(|&axis| a.dims[axis] > 1);
    // A view with its axes in the matrices' order, and their sizes.
    let arranged = |tensor: Tensor, rows: &[usize], columns: &[usize]| {
        let parts = [&[GROUP_AXIS], rows, columns];
        let axes: Vec<_> = parts.concat().into_iter().map(|axis| tensor.axis(axis)).collect();
        (tensor.view(&axes), parts.map(|axes| axes.iter().map(|&axis| tensor.dims[axis]).product()))
    };
    let mut matrices = |(view, dims): (Tensor, [i64; 3])| {
        session.staged(view, view.repacked(real, false)).map(|packed| packed.reshape(&dims))
    };
    let (a, b) = (matrices(arranged(a, &rows, &inner))?, matrices(arranged(b, &inner, &columns))?);
    let (result, dims) = arranged(output.tensor, &rows, &columns);
    let product = session.scratch(Shape::packed(real, &dims))?;
    session.matmul(a, b, product.overwritten())?;
    session.copy(product.reshape(result.sizes()), output.with(result))
}

/// A copy of `x` with zeros around it.
unsafe fn pad(session: &mut Session, geometry: &Geometry, x: Tensor) -> Result<Tensor> {
    let (mut dims, mut first) = (x.sizes().to_vec(), [0; MAX_RANK]);
    for axis in 0..geometry.rank {
        (dims[axis + 2], first[axis + 2]) = (geometry.padded(&x, axis), geometry.padding[axis]);
    }
    session.spread(x, &dims, &first, &[1; MAX_RANK])
}

/// One spatial axis of the padded input as two: the `places` of the filter `w`, and its taps.
fn window_axes(geometry: &Geometry, padded: &Shape, w: &Shape, places: i64, axis: usize) -> [(i64, i64); 2] {
    let stride = padded.strides[axis + 2];
    [(places, geometry.step[axis] * stride), (w.dims[axis + 2], geometry.dilation[axis] * stride)]
}

/// Writes the windows as a matrix, with a row for each channel and tap, and a column for each image and place.
pub unsafe fn cudnnIm2Col(
    handle: cudnnHandle_t,
    x_shape: cudnnTensorDescriptor_t,
    x: *const c_void,
    filter: cudnnFilterDescriptor_t,
    convolution: cudnnConvolutionDescriptor_t,
    matrix: *mut c_void,
) -> Result {
    let (x, w, geometry) = (tensor(x_shape, x)?, &filter.value()?.shape, &convolution.value()?.geometry);
    let (places, session) = (geometry.output_dims(&x, w)?, &mut *session(handle)?);
    let padded = pad(session, geometry, x)?;
    let (mut rows, mut columns) = (vec![padded.axis(1)], vec![padded.axis(0)]);
    for axis in 0..geometry.rank {
        let [place, tap] = window_axes(geometry, &padded, w, places[axis + 2], axis);
        columns.push(place);
        rows.push(tap);
    }
    let mut windows = padded.view(&[rows, columns].concat());
    if geometry.flips_filter {
        windows = (1..=geometry.rank).fold(windows, Tensor::flip);
    }
    session.copy(windows, windows.repacked(x.element, false).at(matrix)?.overwritten())
}
