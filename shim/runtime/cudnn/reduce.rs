//! Reductions. MIOpen's lack bfloat16, a double blend factor, one operator, and tensors with more than six axes.

use super::{
    map::{Fold, Formula, formula},
    prelude::*,
};

pub struct Reduction {
    op: cudnnReduceTensorOp_t,
    compute_type: cudnnDataType_t,
    nan: cudnnNanPropagation_t,
    indices: cudnnReduceTensorIndices_t,
    index_type: cudnnIndicesType_t,
}

descriptor!(
    cudnnReduceTensorDescriptor_t: Reduction = None,
    cudnnCreateReduceTensorDescriptor,
    cudnnDestroyReduceTensorDescriptor
);

/// How `op` folds, and what it does to each value first.
pub fn fold_of(op: cudnnReduceTensorOp_t, keeps_nan: bool, indices: *mut c_void) -> Result<(Fold, Formula)> {
    let extreme = |is_greatest| Fold::Extreme { is_greatest, keeps_nan, indices };
    let (fold, first) = match known(op)? {
        CUDNN_REDUCE_TENSOR_ADD => (Fold::Sum, "identity"),
        CUDNN_REDUCE_TENSOR_AVG => (Fold::Mean, "identity"),
        CUDNN_REDUCE_TENSOR_NORM1 => (Fold::Sum, "absolute"),
        CUDNN_REDUCE_TENSOR_NORM2 => (Fold::RootOfSum, "square"),
        CUDNN_REDUCE_TENSOR_MIN => (extreme(false), "identity"),
        CUDNN_REDUCE_TENSOR_MAX => (extreme(true), "identity"),
        CUDNN_REDUCE_TENSOR_AMAX => (extreme(true), "absolute"),
        CUDNN_REDUCE_TENSOR_MUL => (Fold::Product, "identity"),
        _ => (Fold::Product, "one_for_zero"),
    };
    Ok((fold, formula(first)))
}

impl Reduction {
    /// Checks the shapes too.
    fn index_bytes(&self, from: &Shape, to: &Shape) -> Result<usize> {
        require(to.broadcasts_to(from))?;
        let is_extreme = matches!(fold_of(self.op, false, null_mut())?.0, Fold::Extreme { .. });
        if !is_extreme || self.indices == CUDNN_REDUCE_TENSOR_NO_INDICES {
            return Ok(0);
        }
        if self.index_type != CUDNN_32BIT_INDICES {
            return Err(Error::unsupported(format!("{}; use CUDNN_32BIT_INDICES", self.index_type.describe())));
        }
        Ok(to.count() as usize * size_of::<u32>())
    }
}

pub unsafe fn cudnnSetReduceTensorDescriptor(
    reduction: cudnnReduceTensorDescriptor_t,
    op: cudnnReduceTensorOp_t,
    compute_type: cudnnDataType_t,
    nan: cudnnNanPropagation_t,
    indices: cudnnReduceTensorIndices_t,
    index_type: cudnnIndicesType_t,
) -> Result {
    let (op, compute_type, nan) = (known(op)?, known(compute_type)?, known(nan)?);
    reduction.set(Reduction { op, compute_type, nan, indices: known(indices)?, index_type: known(index_type)? })
}

pub unsafe fn cudnnGetReduceTensorDescriptor(
    reduction: cudnnReduceTensorDescriptor_t,
    op: *mut cudnnReduceTensorOp_t,
    compute_type: *mut cudnnDataType_t,
    nan: *mut cudnnNanPropagation_t,
    indices: *mut cudnnReduceTensorIndices_t,
    index_type: *mut cudnnIndicesType_t,
) -> Result {
    let it = reduction.value()?;
    report!(op => it.op, compute_type => it.compute_type, nan => it.nan, indices => it.indices, index_type => it.index_type)
}

pub unsafe fn cudnnGetReductionIndicesSize(
    handle: cudnnHandle_t,
    reduction: cudnnReduceTensorDescriptor_t,
    from: cudnnTensorDescriptor_t,
    to: cudnnTensorDescriptor_t,
    size: *mut usize,
) -> Result {
    get(handle)?;
    put(size, reduction.value()?.index_bytes(from.value()?, to.value()?)?)
}

pub unsafe fn cudnnGetReductionWorkspaceSize(
    handle: cudnnHandle_t,
    reduction: cudnnReduceTensorDescriptor_t,
    from: cudnnTensorDescriptor_t,
    to: cudnnTensorDescriptor_t,
    size: *mut usize,
) -> Result {
    cudnnGetReductionIndicesSize(handle, reduction, from, to, size)?;
    put(size, 0)
}

pub unsafe fn cudnnReduceTensor(
    handle: cudnnHandle_t,
    reduction: cudnnReduceTensorDescriptor_t,
    indices: *mut c_void,
    index_bytes: usize,
    _workspace: *mut c_void,
    _workspace_bytes: usize,
    alpha: *const c_void,
    a_shape: cudnnTensorDescriptor_t,
    a: *const c_void,
    beta: *const c_void,
    c_shape: cudnnTensorDescriptor_t,
    c: *mut c_void,
) -> Result {
    let (reduction, a, c) = (reduction.value()?, tensor(a_shape, a)?, output(alpha, beta, c_shape, c)?);
    let needed = reduction.index_bytes(&a, &c)?;
    // As in cuDNN, at least one axis must shrink.
    require(a.dims != c.dims)?;
    require(needed == 0 || (index_bytes >= needed && !indices.is_null()))?;
    let indices = if needed == 0 { null_mut() } else { indices };
    let (fold, first) = fold_of(reduction.op, reduction.nan == CUDNN_PROPAGATE_NAN, indices)?;
    session(handle)?.fold(fold, first, &[a], c)
}

pub unsafe fn cudnnConvolutionBackwardBias(
    handle: cudnnHandle_t,
    alpha: *const c_void,
    dy_shape: cudnnTensorDescriptor_t,
    dy: *const c_void,
    beta: *const c_void,
    db_shape: cudnnTensorDescriptor_t,
    db: *mut c_void,
) -> Result {
    let (dy, db) = (tensor(dy_shape, dy)?, output(alpha, beta, db_shape, db)?);
    require(db.dims[1] == dy.dims[1] && db.count() == dy.dims[1])?;
    session(handle)?.fold(Fold::Sum, formula("identity"), &[dy], db)
}
