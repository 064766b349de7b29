//! Convolution as its definition says, for doubles: a sum of products of two views, whose windows overlap in memory.
//!
//! The views' axes are image, group, filter and channel, then for each spatial axis the position and the filter's tap.

use super::{Pass, Problem};
use crate::cudnn::{
    map::{Fold, formula},
    prelude::*,
};

const ABSENT: (i64, i64) = (1, 0);

pub unsafe fn run(session: &mut Session, problem: &Problem, [x, w, y]: [Tensor; 3], output: Output) -> Result {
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
    let padded = |axis: usize| x.dims[axis + 2] + 2 * geometry.padding[axis];
    let product = formula("product");

    if problem.pass == Pass::Data {
        // The gradient, spread out to the padded input's positions and read backwards from each.
        let dims = list([y.dims[0], y.dims[1]], &|axis| geometry.reach(&w, axis) + padded(axis));
        let (first, step) = (list([0, 0], &|axis| geometry.reach(&w, axis)), list([1, 1], &|axis| geometry.step[axis]));
        let mut spread = session.spread(y, &dims, &first, &step)?;
        for axis in spatial.clone() {
            spread = spread.narrow(axis + 2, first[axis + 2] + geometry.padding[axis], x.dims[axis + 2]);
        }
        let windows = view(spread, of_output(spread), &|axis| {
            [spread.axis(axis + 2), (w.dims[axis + 2], -geometry.dilation[axis] * spread.strides[axis + 2])]
        });
        let dx = view(x, of_input(x), &|axis| [x.axis(axis + 2), ABSENT]);
        return session.fold(Fold::Sum, product, &[windows, taps], output.with(dx));
    }

    let (dims, first) = (list([x.dims[0], x.dims[1]], &padded), list([0, 0], &|axis| geometry.padding[axis]));
    let padded = session.spread(x, &dims, &first, &list([1, 1], &|_| 1))?;
    let windows = view(padded, of_input(padded), &|axis| {
        let stride = padded.strides[axis + 2];
        [(y.dims[axis + 2], geometry.step[axis] * stride), (w.dims[axis + 2], geometry.dilation[axis] * stride)]
    });
    let places = view(y, of_output(y), &|axis| [y.axis(axis + 2), ABSENT]);
    let (factor, result) = if problem.pass == Pass::Forward { (taps, places) } else { (places, taps) };
    session.fold(Fold::Sum, product, &[windows, factor], output.with(result))
}
