//! Matrix products, on hipBLAS.

use super::{miopen::narrowed, prelude::*};

/// A matrix, or a batch of them, as hipBLAS reads it. Its matrices are column-major, so it sees ours transposed.
struct Matrices {
    data: *mut c_void,
    operation: hipblasOperation_t,
    leading: i64,
    batch_stride: i64,
}

impl Matrices {
    /// Unless the tensor has no axis with adjacent elements.
    fn of(tensor: Tensor) -> Option<Self> {
        let (rows, columns) = (tensor.axis(tensor.rank - 2), tensor.axis(tensor.rank - 1));
        let leading = |(lines, between): (i64, i64), (length, within): (i64, i64)| {
            let between = if lines == 1 { length } else { between };
            ((within == 1 || length == 1) && between >= length).then_some(between)
        };
        let plain = leading(rows, columns).map(|leading| (HIPBLAS_OP_N, leading));
        let (operation, leading) = plain.or(leading(columns, rows).map(|leading| (HIPBLAS_OP_T, leading)))?;
        let batch_stride = if tensor.rank > 2 && tensor.dims[0] > 1 { tensor.strides[0] } else { 0 };
        (batch_stride >= 0).then_some(Self { data: tensor.data, operation, leading, batch_stride })
    }
}

fn blas_type(element: Element) -> hipDataType {
    match element {
        Element::Double => HIP_R_64F,
        Element::Half => HIP_R_16F,
        Element::Bfloat => HIP_R_16BF,
        _ => HIP_R_32F,
    }
}

/// Whether `a` times `b` has the shape of `c`. The axes before the last two are a batch, and may be broadcast.
pub fn are_factors(a: &Shape, b: &Shape, c: &Shape) -> bool {
    let Some(at) = c.rank.checked_sub(2).filter(|_| a.rank == c.rank && b.rank == c.rank) else { return false };
    let fits = |factor: &Shape| (0..at).all(|axis| [1, c.dims[axis]].contains(&factor.dims[axis]));
    fits(a) && fits(b) && [a.dims[at], a.dims[at + 1], b.dims[at + 1]] == [c.dims[at], b.dims[at], c.dims[at + 1]]
}

impl Session {
    pub unsafe fn matmul(&mut self, a: Tensor, b: Tensor, c: Output) -> Result {
        require(are_factors(&a, &b, &c))?;
        if c.rank > 3 {
            let part = |tensor: Tensor, at: i64| tensor.index(at.min(tensor.dims[0] - 1));
            return (0..c.dims[0]).try_for_each(|at| self.matmul(part(a, at), part(b, at), c.with(c.index(at))));
        }
        let is_double = [a.element.floating("a matrix product")?, b.element, c.element].contains(&Element::Double);
        let real = if is_double { Element::Double } else { Element::Float };
        let input = if a.element == b.element && !is_double { a.element } else { real };
        let (a_matrices, b_matrices) = (self.matrices(a, input)?, self.matrices(b, input)?);
        let is_writable = |it: &Matrices| it.operation == HIPBLAS_OP_N && [input, real].contains(&c.element);
        let Some(result) = Matrices::of(c.tensor).filter(is_writable) else {
            let written = self.scratch(c.repacked(real, false))?;
            self.matmul(a, b, written.overwritten())?;
            return self.copy(written, c);
        };

        let (singles, doubles) = ([c.alpha as f32, c.beta as f32], [c.alpha, c.beta]);
        let factor =
            |at: usize| if is_double { (&raw const doubles[at]).cast() } else { (&raw const singles[at]).cast() };
        let compute_type = if is_double { HIPBLAS_COMPUTE_64F } else { HIPBLAS_COMPUTE_32F };
        let (last, batch) = (c.rank - 1, if c.rank > 2 { c.dims[0] } else { 1 });
        let sizes = narrowed(&[c.dims[last], c.dims[last - 1], a.dims[last], batch])?;
        let (a, b, input) = (a_matrices, b_matrices, blas_type(input));
        let leading = narrowed(&[b.leading, a.leading, result.leading])?;
        #[rustfmt::skip]
        return hipblasGemmStridedBatchedEx(
            self.blas()?, b.operation, a.operation, sizes[0], sizes[1], sizes[2],
            factor(0), b.data, input, leading[0], b.batch_stride, a.data, input, leading[1], a.batch_stride,
            factor(1), result.data, blas_type(c.element), leading[2], result.batch_stride,
            sizes[3], compute_type, HIPBLAS_GEMM_DEFAULT,
        );
    }

    unsafe fn matrices(&mut self, tensor: Tensor, element: Element) -> Result<Matrices> {
        match Matrices::of(tensor).filter(|_| tensor.element == element && !tensor.data.is_null()) {
            Some(matrices) => Ok(matrices),
            None => Matrices::of(self.staged(tensor, tensor.repacked(element, false))?).ok_or(Error::Internal),
        }
    }
}
