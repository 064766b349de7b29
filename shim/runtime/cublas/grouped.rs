//! Grouped products, as one batched product for each group.

use super::{Integer, stream};
use crate::{gpu::scratch::Scratch, prelude::*};

pub unsafe fn cublasGemmGroupedBatchedEx<I: Integer>(
    handle: cublasHandle_t,
    a_operations: *const cublasOperation_t,
    b_operations: *const cublasOperation_t,
    m: *const I,
    n: *const I,
    k: *const I,
    alphas: *const c_void,
    a: *const *const c_void,
    a_type: cudaDataType,
    lda: *const I,
    b: *const *const c_void,
    b_type: cudaDataType,
    ldb: *const I,
    betas: *const c_void,
    c: *const *mut c_void,
    c_type: cudaDataType,
    ldc: *const I,
    groups: I,
    sizes: *const I,
    compute_type: cublasComputeType_t,
) -> Result {
    let (stream, groups, compute_type) = (stream(handle)?, groups.into(), compute_type.to_rocm()?);
    let scalar_bytes = match (compute_type, c_type) {
        (HIPBLAS_COMPUTE_32F, CUDA_R_16F | CUDA_R_16BF | CUDA_R_32F) => size_of::<f32>(),
        (HIPBLAS_COMPUTE_64F, CUDA_R_64F) => size_of::<f64>(),
        _ => return Err(Error::unsupported("groups of other than real floating-point matrices, as in cuBLAS")),
    };
    let sizes = array(sizes, groups)?.iter().map(|&size| usize::try_from(size.into()).map_err(|_| Error::InvalidValue));
    let sizes = sizes.collect::<Result<Vec<_>>>()?;
    let total = sizes.iter().try_fold(0, |total: usize, &size| total.checked_add(size)).ok_or(Error::InvalidValue)?;
    if total == 0 {
        return Ok(());
    }
    let [a, b, c] = [a, b, c.cast()].map(|pointers| on_device(pointers, total, stream));
    let (pointers, mut first) = ([a?, b?, c?], 0);
    for (group, size) in sizes.into_iter().enumerate() {
        let number = |numbers: *const I| Ok::<i64, Error>(array(numbers, groups)?[group].into());
        let operation = |operations| array::<cublasOperation_t>(operations, groups)?[group].to_rocm();
        let [alpha, beta] = [alphas, betas].map(|scalars| get(scalars).map(|_| scalars.byte_add(group * scalar_bytes)));
        let [a, b, c] = pointers.each_ref().map(|pointers| pointers.pointer.cast::<*const c_void>().add(first));
        hipblasGemmBatchedEx_64(
            handle.cast(),
            operation(a_operations)?,
            operation(b_operations)?,
            number(m)?,
            number(n)?,
            number(k)?,
            alpha?,
            a,
            a_type.to_rocm()?,
            number(lda)?,
            b,
            b_type.to_rocm()?,
            number(ldb)?,
            beta?,
            c.cast(),
            c_type.to_rocm()?,
            number(ldc)?,
            size as i64,
            compute_type,
            HIPBLAS_GEMM_DEFAULT,
        )?;
        first += size;
    }
    Ok(())
}

/// Programs also pass these arrays in host memory, which AMD's GPUs cannot read.
unsafe fn on_device(pointers: *const *const c_void, count: usize, stream: CUstream) -> Result<Scratch> {
    let bytes = count.checked_mul(size_of::<usize>()).ok_or(Error::InvalidValue)?;
    let copy = Scratch::new(bytes, stream)?;
    hipMemcpyAsync(copy.pointer, pointers.cast(), bytes, hipMemcpyDefault, stream)?;
    Ok(copy)
}

/// `T` is float or double.
pub unsafe fn cublasSgemmGroupedBatched<I: Integer, T>(
    handle: cublasHandle_t,
    a_operations: *const cublasOperation_t,
    b_operations: *const cublasOperation_t,
    m: *const I,
    n: *const I,
    k: *const I,
    alphas: *const T,
    a: *const *const T,
    lda: *const I,
    b: *const *const T,
    ldb: *const I,
    betas: *const T,
    c: *const *mut T,
    ldc: *const I,
    groups: I,
    sizes: *const I,
) -> Result {
    let is_float = size_of::<T>() == size_of::<f32>();
    let (kind, compute_type) =
        if is_float { (CUDA_R_32F, CUBLAS_COMPUTE_32F) } else { (CUDA_R_64F, CUBLAS_COMPUTE_64F) };
    cublasGemmGroupedBatchedEx(
        handle,
        a_operations,
        b_operations,
        m,
        n,
        k,
        alphas.cast(),
        a.cast(),
        kind,
        lda,
        b.cast(),
        kind,
        ldb,
        betas.cast(),
        c.cast(),
        kind,
        ldc,
        groups,
        sizes,
        compute_type,
    )
}

pub use self::{
    cublasGemmGroupedBatchedEx as cublasGemmGroupedBatchedEx_64,
    cublasSgemmGroupedBatched as cublasDgemmGroupedBatched, cublasSgemmGroupedBatched as cublasSgemmGroupedBatched_64,
    cublasSgemmGroupedBatched as cublasDgemmGroupedBatched_64,
};
