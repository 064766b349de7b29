//! The `Ex` forms of level 1 that hipBLAS lacks, through its functions for each type.

use super::Integer;
use crate::prelude::*;

/// Calls the function for the data type `kind`. Each pointer among the arguments takes the type that it needs there.
macro_rules! by_type {
    ($kind:expr, $arguments:tt, $($pattern:ident => $function:ident),*) => {
        match $kind {
            $($pattern => $function $arguments,)*
            kind => Err(Error::unsupported(format!("vectors of {}\nhelp: convert them to float", kind.describe()))),
        }
    };
}

fn common_type(kinds: &[cudaDataType]) -> Result<cudaDataType> {
    let is_common = kinds.iter().all(|kind| *kind == kinds[0]);
    is_common.then_some(kinds[0]).ok_or_else(|| Error::unsupported("a mixture of data types"))
}

pub unsafe fn cublasCopyEx<I: Integer>(
    handle: cublasHandle_t,
    n: I,
    x: *const c_void,
    x_type: cudaDataType,
    x_step: I,
    y: *mut c_void,
    y_type: cudaDataType,
    y_step: I,
) -> Result {
    by_type!(
        common_type(&[x_type, y_type])?, (handle.cast(), n.into(), x.cast(), x_step.into(), y.cast(), y_step.into()),
        CUDA_R_32F => hipblasScopy_64, CUDA_R_64F => hipblasDcopy_64,
        CUDA_C_32F => hipblasCcopy_64, CUDA_C_64F => hipblasZcopy_64
    )
}

pub unsafe fn cublasSwapEx<I: Integer>(
    handle: cublasHandle_t,
    n: I,
    x: *mut c_void,
    x_type: cudaDataType,
    x_step: I,
    y: *mut c_void,
    y_type: cudaDataType,
    y_step: I,
) -> Result {
    by_type!(
        common_type(&[x_type, y_type])?, (handle.cast(), n.into(), x.cast(), x_step.into(), y.cast(), y_step.into()),
        CUDA_R_32F => hipblasSswap_64, CUDA_R_64F => hipblasDswap_64,
        CUDA_C_32F => hipblasCswap_64, CUDA_C_64F => hipblasZswap_64
    )
}

/// The index has the width of the other integers, so each width has functions of its own.
macro_rules! index_of_extreme {
    ($($name:ident($integer:ty): $s:ident $d:ident $c:ident $z:ident;)*) => {$(
        pub unsafe fn $name(
            handle: cublasHandle_t,
            n: $integer,
            x: *const c_void,
            kind: cudaDataType,
            step: $integer,
            index: *mut $integer,
        ) -> Result {
            by_type!(
                kind, (handle.cast(), n, x.cast(), step, index),
                CUDA_R_32F => $s, CUDA_R_64F => $d, CUDA_C_32F => $c, CUDA_C_64F => $z
            )
        }
    )*};
}

index_of_extreme! {
    cublasIamaxEx(i32): hipblasIsamax hipblasIdamax hipblasIcamax hipblasIzamax;
    cublasIaminEx(i32): hipblasIsamin hipblasIdamin hipblasIcamin hipblasIzamin;
    cublasIamaxEx_64(i64): hipblasIsamax_64 hipblasIdamax_64 hipblasIcamax_64 hipblasIzamax_64;
    cublasIaminEx_64(i64): hipblasIsamin_64 hipblasIdamin_64 hipblasIcamin_64 hipblasIzamin_64;
}

fn real_type(kind: cudaDataType) -> cudaDataType {
    match kind {
        CUDA_C_32F => CUDA_R_32F,
        CUDA_C_64F => CUDA_R_64F,
        real => real,
    }
}

pub unsafe fn cublasAsumEx<I: Integer>(
    handle: cublasHandle_t,
    n: I,
    x: *const c_void,
    kind: cudaDataType,
    step: I,
    sum: *mut c_void,
    sum_type: cudaDataType,
    execution_type: cudaDataType,
) -> Result {
    common_type(&[real_type(kind), sum_type])?;
    by_type!(
        common_type(&[kind, execution_type])?, (handle.cast(), n.into(), x.cast(), step.into(), sum.cast()),
        CUDA_R_32F => hipblasSasum_64, CUDA_R_64F => hipblasDasum_64,
        CUDA_C_32F => hipblasScasum_64, CUDA_C_64F => hipblasDzasum_64
    )
}

pub unsafe fn cublasRotgEx(
    handle: cublasHandle_t,
    a: *mut c_void,
    b: *mut c_void,
    kind: cudaDataType,
    cosine: *mut c_void,
    sine: *mut c_void,
    angle_type: cudaDataType,
    execution_type: cudaDataType,
) -> Result {
    by_type!(
        common_type(&[kind, angle_type, execution_type])?,
        (handle.cast(), a.cast(), b.cast(), cosine.cast(), sine.cast()),
        CUDA_R_32F => hipblasSrotg, CUDA_R_64F => hipblasDrotg
    )
}

pub unsafe fn cublasRotmEx<I: Integer>(
    handle: cublasHandle_t,
    n: I,
    x: *mut c_void,
    x_type: cudaDataType,
    x_step: I,
    y: *mut c_void,
    y_type: cudaDataType,
    y_step: I,
    rotation: *const c_void,
    rotation_type: cudaDataType,
    execution_type: cudaDataType,
) -> Result {
    by_type!(
        common_type(&[x_type, y_type, rotation_type, execution_type])?,
        (handle.cast(), n.into(), x.cast(), x_step.into(), y.cast(), y_step.into(), rotation.cast()),
        CUDA_R_32F => hipblasSrotm_64, CUDA_R_64F => hipblasDrotm_64
    )
}

pub unsafe fn cublasRotmgEx(
    handle: cublasHandle_t,
    d1: *mut c_void,
    d1_type: cudaDataType,
    d2: *mut c_void,
    d2_type: cudaDataType,
    x: *mut c_void,
    x_type: cudaDataType,
    y: *const c_void,
    y_type: cudaDataType,
    rotation: *mut c_void,
    rotation_type: cudaDataType,
    execution_type: cudaDataType,
) -> Result {
    by_type!(
        common_type(&[d1_type, d2_type, x_type, y_type, rotation_type, execution_type])?,
        (handle.cast(), d1.cast(), d2.cast(), x.cast(), y.cast(), rotation.cast()),
        CUDA_R_32F => hipblasSrotmg, CUDA_R_64F => hipblasDrotmg
    )
}

pub use self::{
    cublasAsumEx as cublasAsumEx_64, cublasCopyEx as cublasCopyEx_64, cublasRotmEx as cublasRotmEx_64,
    cublasSwapEx as cublasSwapEx_64,
};
