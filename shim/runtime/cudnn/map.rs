//! One general operation: a formula of `formulas.hip`, applied to tensors of any type and layout, and perhaps folded.

use std::cmp::Reverse;

use super::{
    kernel::{BLOCK, Kernel, Operand, Source, Target},
    prelude::*,
    shape::MAX_RANK,
};

const MAX_INPUTS: usize = 6;

/// A name in `formulas.hip`, and its parameters.
#[derive(Clone, Copy)]
pub struct Formula(pub &'static str, pub [f64; 3]);

/// A formula that has no parameters.
pub const fn formula(name: &'static str) -> Formula {
    Formula(name, [0.0; 3])
}

/// How the values along the axes that the output lacks become one.
#[derive(Clone, Copy)]
pub enum Fold {
    Sum,
    Mean,
    RootOfSum,
    Product,
    /// `indices`, unless it is null, gets each extreme's place among the values that were folded.
    Extreme {
        is_greatest: bool,
        keeps_nan: bool,
        indices: *mut c_void,
    },
}

/// As in `map.hip`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Map {
    count: i64,
    rank: usize,
    dims: [i64; MAX_RANK],
    parameters: [f64; 3],
    inputs: [Operand; MAX_INPUTS],
    target: Target,
}

/// As in `map.hip`.
#[repr(C)]
struct Folding {
    map: Map,
    length: i64,
    lanes: i64,
    splits: i64,
    lanes_are_adjacent: i64,
    keeps_nan: i64,
    from: *mut c_void,
    to: *mut c_void,
    indices: *mut c_void,
}

const PARTIAL_BYTES: i64 = 16;
/// Runs are split among blocks until there are this many, which fills any GPU.
const ENOUGH_BLOCKS: i64 = 1024;

impl Map {
    /// Visits the positions of `whole` with the axes in `order`. Axes that every tensor steps through as one are merged,
    /// which saves the kernel a division each.
    fn new(
        formula: Formula,
        inputs: &[Tensor],
        output: Output,
        whole: &Shape,
        order: [usize; MAX_RANK],
    ) -> Result<Self> {
        require(inputs.iter().all(|input| input.broadcasts_to(whole)))?;
        let unused = Tensor::constant(0.0).into();
        let (count, parameters, target) = (whole.count(), formula.1, output.into());
        let mut map = Self { count, rank: 0, dims: [1; MAX_RANK], parameters, inputs: [unused; MAX_INPUTS], target };
        map.inputs.iter_mut().zip(inputs).for_each(|(operand, &input)| *operand = input.into());

        let mut operands: Vec<_> = map.inputs.iter_mut().zip(inputs).collect();
        operands.push((&mut map.target.operand, &output.tensor));
        for axis in order.into_iter().filter(|&axis| whole.dims[axis] > 1) {
            let size = whole.dims[axis];
            let stride = |tensor: &Tensor| if tensor.dims[axis] == 1 { 0 } else { tensor.strides[axis] };
            let continues = |last: usize| operands.iter().all(|(it, tensor)| it.strides[last] == size * stride(tensor));
            if !map.rank.checked_sub(1).is_some_and(continues) {
                map.rank += 1;
            }
            map.dims[map.rank - 1] *= size;
            operands.iter_mut().for_each(|(operand, tensor)| operand.strides[map.rank - 1] = stride(tensor));
        }
        map.rank = map.rank.max(1);
        Ok(map)
    }
}

fn kernel(formula: Formula, fold: Option<&'static str>, inputs: &[Tensor], output: Output) -> Kernel {
    let is_wide = |tensor: &Tensor| matches!(tensor.element, Element::Double | Element::Int32 | Element::Int64);
    Kernel {
        source: Source::Map { formula: formula.0, inputs: inputs.len(), fold },
        name: if fold.is_some() { c"fold" } else { c"map" },
        real: if is_wide(&output) || inputs.iter().any(is_wide) { Element::Double } else { Element::Float },
    }
}

fn axes_by(key: &dyn Fn(usize) -> Reverse<i64>) -> [usize; MAX_RANK] {
    let mut order = std::array::from_fn(|axis| axis);
    order.sort_by_key(|&axis| key(axis));
    order
}

impl Session {
    /// Applies `formula` at each position of `output`. An input's axes of size 1 are broadcast.
    pub unsafe fn map(&self, formula: Formula, inputs: &[Tensor], output: Output) -> Result {
        let map = Map::new(formula, inputs, output, &output, axes_by(&|axis| Reverse(output.strides[axis].abs())))?;
        kernel(formula, None, inputs, output).launch(self, map.count, &map)
    }

    /// Applies `formula` at each position of the inputs, and folds along the axes that have size 1 in `output`.
    pub unsafe fn fold(&mut self, fold: Fold, formula: Formula, inputs: &[Tensor], mut output: Output) -> Result {
        let mut whole = output.shape;
        whole.dims = std::array::from_fn(|axis| inputs.iter().map(|input| input.dims[axis]).fold(1, i64::max));
        require(output.broadcasts_to(&whole))?;
        let (runs, length) = (output.count(), whole.count() / output.count());
        let (name, keeps_nan, indices) = match fold {
            Fold::Sum | Fold::Mean => ("Sum", false, null_mut()),
            Fold::RootOfSum => ("RootOfSum", false, null_mut()),
            Fold::Product => ("Product", false, null_mut()),
            Fold::Extreme { is_greatest: true, keeps_nan, indices } => ("Greatest", keeps_nan, indices),
            Fold::Extreme { is_greatest: false, keeps_nan, indices } => ("Least", keeps_nan, indices),
        };
        if let Fold::Mean = fold {
            output = output.scaled(1.0 / length as f64);
        }
        let is_kept = |axis: usize| output.dims[axis] > 1;
        let map = Map::new(formula, inputs, output, &whole, axes_by(&|axis| Reverse(is_kept(axis).into())))?;

        // Neighbouring threads should read neighbouring elements, whether those are of one run or of several.
        let lanes_are_adjacent = !(0..MAX_RANK).any(|axis| is_kept(axis) && inputs[0].strides[axis] == 1);
        let lanes =
            ((length / 16) as u64).next_power_of_two().min(if lanes_are_adjacent { BLOCK as u64 } else { 8 }) as i64;
        let blocks = (runs * lanes + BLOCK - 1) / BLOCK;
        let splits = (length / lanes / 32).clamp(1, (ENOUGH_BLOCKS / blocks).max(1));
        let (lanes_are_adjacent, keeps_nan, none) = (lanes_are_adjacent.into(), keeps_nan.into(), null_mut());
        let mut job =
            Folding { map, length, lanes, splits, lanes_are_adjacent, keeps_nan, from: none, to: none, indices };
        let kernel = kernel(formula, Some(name), inputs, output);
        if splits > 1 {
            job.to = self.scratch_bytes((runs * splits * PARTIAL_BYTES) as usize)?;
            kernel.launch(self, blocks * splits * BLOCK, &job)?;
            (job.from, job.to) = (job.to, none);
        }
        kernel.launch(self, blocks * BLOCK, &job)
    }

    /// [`map`](Self::map), into scratch memory of this shape.
    pub unsafe fn mapped(&mut self, formula: Formula, inputs: &[Tensor], shape: Shape) -> Result<Tensor> {
        let result = self.scratch(shape)?;
        self.map(formula, inputs, result.overwritten()).map(|()| result)
    }

    /// [`fold`](Self::fold), into scratch memory of this shape.
    pub unsafe fn folded(&mut self, fold: Fold, formula: Formula, inputs: &[Tensor], shape: Shape) -> Result<Tensor> {
        let result = self.scratch(shape)?;
        self.fold(fold, formula, inputs, result.overwritten()).map(|()| result)
    }

    pub unsafe fn copy(&self, source: Tensor, output: Output) -> Result {
        self.map(formula("identity"), &[source], output)
    }

    pub unsafe fn fill(&self, tensor: Tensor, value: f64) -> Result {
        self.copy(Tensor::constant(value), tensor.overwritten())
    }

    /// `tensor` stored as `shape` says: itself if it is, and otherwise a copy.
    pub unsafe fn staged(&mut self, tensor: Tensor, shape: Shape) -> Result<Tensor> {
        require(tensor.dims == shape.dims)?;
        match tensor.is_stored_like(&shape) && !tensor.data.is_null() {
            true => shape.at(tensor.data),
            false => self.mapped(formula("identity"), &[tensor], shape),
        }
    }

    /// Where something that cannot blend, and writes only as `shape` says, should write. [`deliver`](Self::deliver)
    /// follows.
    pub unsafe fn destination(&mut self, output: Output, shape: Shape) -> Result<Tensor> {
        require(output.dims == shape.dims)?;
        if output.is_plain() && output.is_stored_like(&shape) { shape.at(output.data) } else { self.scratch(shape) }
    }

    pub unsafe fn deliver(&self, written: Tensor, output: Output) -> Result {
        if written.data == output.data { Ok(()) } else { self.copy(written, output) }
    }

    /// Zeros of these sizes, with `tensor`'s positions on each axis from `first` on, `step` apart.
    pub unsafe fn spread(&mut self, tensor: Tensor, dims: &[i64], first: &[i64], step: &[i64]) -> Result<Tensor> {
        let whole = self.scratch(Shape::packed(tensor.element, dims))?;
        let place = |part: Tensor, axis: usize| part.slice(axis, first[axis], tensor.dims[axis], step[axis]);
        self.fill(whole, 0.0)?;
        self.copy(tensor, (0..dims.len()).fold(whole, place).overwritten()).map(|()| whole)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The offsets in two tensors of every position, sorted.
    fn visits(dims: &[i64], strides: [&[i64]; 2]) -> Vec<[i64; 2]> {
        let mut visits = vec![[0, 0]];
        for (axis, &size) in dims.iter().enumerate() {
            let along =
                |[a, b]: [i64; 2]| (0..size).map(move |at| [a + at * strides[0][axis], b + at * strides[1][axis]]);
            visits = visits.into_iter().flat_map(along).collect();
        }
        visits.sort();
        visits
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn merging_axes_keeps_every_pair_of_offsets(
            axes in prop::collection::vec((1..4i64, any::<bool>(), any::<bool>()), 2..6),
            layouts: [bool; 2],
        ) {
            let dims: Vec<_> = axes.iter().map(|axis| axis.0).collect();
            let narrowed: Vec<_> = axes.iter().map(|&(size, is_broadcast, _)| if is_broadcast { 1 } else { size }).collect();
            let tensor = |dims, layout| Shape::packed(Element::Float, dims).repacked(Element::Float, layout).placed(null());
            let (mut input, output) = (tensor(&narrowed, layouts[0]), tensor(&dims, layouts[1]));
            for axis in (0..axes.len()).filter(|&axis| axes[axis].2) {
                input = input.flip(axis);
            }
            let order = axes_by(&|axis| Reverse(output.strides[axis]));
            let map = Map::new(formula("identity"), &[input], output.overwritten(), &output, order).ok().unwrap();
            let broadcast: Vec<_> = (0..dims.len()).map(|axis| input.strides[axis] * (narrowed[axis] - 1).min(1)).collect();
            prop_assert_eq!(
                visits(&map.dims[..map.rank], [&map.inputs[0].strides, &map.target.operand.strides]),
                visits(&dims, [&broadcast, &output.strides])
            );
            if input.is_stored_like(&output) {
                prop_assert_eq!(map.rank, 1);
            }
        }
    }
}
