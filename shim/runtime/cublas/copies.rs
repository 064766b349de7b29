//! Copies with 64-bit sizes between host and device, and between full and packed triangles.

use super::stream;
use crate::prelude::*;

pub unsafe fn cublasSetMatrixAsync_64(
    rows: i64,
    columns: i64,
    element: i64,
    from: *const c_void,
    from_ld: i64,
    to: *mut c_void,
    to_ld: i64,
    stream: CUstream,
) -> Result {
    if rows < 0 || columns < 0 || element < 1 || from_ld.min(to_ld) < rows.max(1) {
        return Err(Error::InvalidValue);
    }
    if rows == 0 || columns == 0 {
        return Ok(());
    }
    let bytes = |count: i64| count.checked_mul(element).map(|bytes| bytes as usize).ok_or(Error::InvalidValue);
    hipMemcpy2DAsync(to, bytes(to_ld)?, from, bytes(from_ld)?, bytes(rows)?, columns as usize, hipMemcpyDefault, stream)
}

pub unsafe fn cublasSetMatrix_64(
    rows: i64,
    columns: i64,
    element: i64,
    from: *const c_void,
    from_ld: i64,
    to: *mut c_void,
    to_ld: i64,
) -> Result {
    cublasSetMatrixAsync_64(rows, columns, element, from, from_ld, to, to_ld, null_mut())?;
    hipStreamSynchronize(null_mut())
}

pub unsafe fn cublasSetVectorAsync_64(
    length: i64,
    element: i64,
    from: *const c_void,
    from_step: i64,
    to: *mut c_void,
    to_step: i64,
    stream: CUstream,
) -> Result {
    match (from_step, to_step) {
        (1, 1) => cublasSetMatrixAsync_64(length, 1, element, from, length.max(1), to, length.max(1), stream),
        _ => cublasSetMatrixAsync_64(1, length, element, from, from_step, to, to_step, stream),
    }
}

pub unsafe fn cublasSetVector_64(
    length: i64,
    element: i64,
    from: *const c_void,
    from_step: i64,
    to: *mut c_void,
    to_step: i64,
) -> Result {
    cublasSetVectorAsync_64(length, element, from, from_step, to, to_step, null_mut())?;
    hipStreamSynchronize(null_mut())
}

/// For each column of a triangle: where its part begins in the full matrix and in the packed one, and its length.
fn columns(fill: cublasFillMode_t, order: i32, ld: i32) -> Result<impl Iterator<Item = [usize; 3]>> {
    if !matches!(fill, CUBLAS_FILL_MODE_LOWER | CUBLAS_FILL_MODE_UPPER) || order < 0 || ld < order.max(1) {
        return Err(Error::InvalidValue);
    }
    let (order, ld, mut packed) = (order as usize, ld as usize, 0);
    Ok((0..order).map(move |column| {
        let (first_row, length) =
            if fill == CUBLAS_FILL_MODE_LOWER { (column, order - column) } else { (0, column + 1) };
        packed += length;
        [column * ld + first_row, packed - length, length]
    }))
}

unsafe fn copy<T>(to: *mut T, from: *const T, length: usize, stream: CUstream) -> Result {
    hipMemcpyAsync(to.cast(), from.cast(), length * size_of::<T>(), hipMemcpyDeviceToDevice, stream)
}

pub unsafe fn unpack<T>(
    handle: cublasHandle_t,
    fill: cublasFillMode_t,
    order: i32,
    packed: *const T,
    full: *mut T,
    ld: i32,
) -> Result {
    let stream = stream(handle)?;
    columns(fill, order, ld)?.try_for_each(|[to, from, length]| copy(full.add(to), packed.add(from), length, stream))
}

pub unsafe fn pack<T>(
    handle: cublasHandle_t,
    fill: cublasFillMode_t,
    order: i32,
    full: *const T,
    ld: i32,
    packed: *mut T,
) -> Result {
    let stream = stream(handle)?;
    columns(fill, order, ld)?.try_for_each(|[from, to, length]| copy(packed.add(to), full.add(from), length, stream))
}

pub use self::{
    cublasSetMatrix_64 as cublasGetMatrix_64, cublasSetMatrixAsync_64 as cublasGetMatrixAsync_64,
    cublasSetVector_64 as cublasGetVector_64, cublasSetVectorAsync_64 as cublasGetVectorAsync_64, pack as cublasStrttp,
    pack as cublasDtrttp, pack as cublasCtrttp, pack as cublasZtrttp, unpack as cublasStpttr, unpack as cublasDtpttr,
    unpack as cublasCtpttr, unpack as cublasZtpttr,
};
