//! Descriptors and their attributes. Each fits the space that a program may set aside for it.

use std::mem::offset_of;

use crate::prelude::*;

/// An attribute's number, and the offset and size of its field.
type Place = (i32, usize, usize);

/// The type that C knows a descriptor by.
pub trait Opaque: Copy {
    type Content: Copy;
    const PLACES: &[Place];
}

macro_rules! descriptor {
    ($name:ident in $opaque:ident { $($attribute:ident => $field:ident: $ty:ty = $default:expr,)* }) => {
        #[derive(Clone, Copy)]
        #[allow(dead_code, reason = "a hint is kept only for its getter")]
        pub struct $name {
            $(pub $field: $ty,)*
        }

        impl $name {
            pub const DEFAULT: Self = Self { $($field: $default,)* };
        }

        impl Opaque for $opaque {
            type Content = $name;
            const PLACES: &[Place] = &[$(($attribute.0, offset_of!($name, $field), size_of::<$ty>()),)*];
        }

        const _: () = assert!(size_of::<$name>() <= size_of::<$opaque>());
    };
}

/// A data type that follows from the others.
pub const IMPLIED: cudaDataType = cudaDataType_t(-1);
const SCALAR: cublasLtMatmulMatrixScale_t = CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F;

descriptor!(Layout in cublasLtMatrixLayoutOpaque_t {
    CUBLASLT_MATRIX_LAYOUT_TYPE => kind: cudaDataType = IMPLIED,
    CUBLASLT_MATRIX_LAYOUT_ORDER => order: cublasLtOrder_t = CUBLASLT_ORDER_COL,
    CUBLASLT_MATRIX_LAYOUT_ROWS => rows: i64 = 0,
    CUBLASLT_MATRIX_LAYOUT_COLS => columns: i64 = 0,
    CUBLASLT_MATRIX_LAYOUT_LD => ld: i64 = 0,
    CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT => batches: i32 = 1,
    CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET => batch_step: i64 = 0,
    CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET => plane_offset: i64 = 0,
    CUBLASLT_MATRIX_LAYOUT_BATCH_MODE => batch_mode: cublasLtBatchMode_t = CUBLASLT_BATCH_MODE_STRIDED,
});

descriptor!(Operation in cublasLtMatmulDescOpaque_t {
    CUBLASLT_MATMUL_DESC_COMPUTE_TYPE => compute_type: cublasComputeType_t = CUBLAS_COMPUTE_32F,
    CUBLASLT_MATMUL_DESC_SCALE_TYPE => scale_type: cudaDataType = IMPLIED,
    CUBLASLT_MATMUL_DESC_POINTER_MODE => pointer_mode: cublasLtPointerMode_t = CUBLASLT_POINTER_MODE_HOST,
    CUBLASLT_MATMUL_DESC_TRANSA => a_operation: cublasOperation_t = CUBLAS_OP_N,
    CUBLASLT_MATMUL_DESC_TRANSB => b_operation: cublasOperation_t = CUBLAS_OP_N,
    CUBLASLT_MATMUL_DESC_TRANSC => c_operation: cublasOperation_t = CUBLAS_OP_N,
    CUBLASLT_MATMUL_DESC_FILL_MODE => fill: cublasFillMode_t = CUBLAS_FILL_MODE_FULL,
    CUBLASLT_MATMUL_DESC_EPILOGUE => epilogue: cublasLtEpilogue_t = CUBLASLT_EPILOGUE_DEFAULT,
    CUBLASLT_MATMUL_DESC_BIAS_POINTER => bias: *const c_void = null(),
    CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE => bias_batch_step: i64 = 0,
    CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE => bias_type: cudaDataType = IMPLIED,
    CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER => aux: *const c_void = null(),
    CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD => aux_ld: i64 = 0,
    CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE => aux_batch_step: i64 = 0,
    CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE => aux_type: cudaDataType = IMPLIED,
    CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER => aux_scale: *const c_void = null(),
    CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_MODE => aux_scale_mode: cublasLtMatmulMatrixScale_t = SCALAR,
    CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER => aux_largest: *mut c_void = null_mut(),
    CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE => alpha_batch_step: i64 = 0,
    CUBLASLT_MATMUL_DESC_A_SCALE_POINTER => a_scale: *const c_void = null(),
    CUBLASLT_MATMUL_DESC_B_SCALE_POINTER => b_scale: *const c_void = null(),
    CUBLASLT_MATMUL_DESC_C_SCALE_POINTER => c_scale: *const c_void = null(),
    CUBLASLT_MATMUL_DESC_D_SCALE_POINTER => d_scale: *const c_void = null(),
    CUBLASLT_MATMUL_DESC_A_SCALE_MODE => a_scale_mode: cublasLtMatmulMatrixScale_t = SCALAR,
    CUBLASLT_MATMUL_DESC_B_SCALE_MODE => b_scale_mode: cublasLtMatmulMatrixScale_t = SCALAR,
    CUBLASLT_MATMUL_DESC_C_SCALE_MODE => c_scale_mode: cublasLtMatmulMatrixScale_t = SCALAR,
    CUBLASLT_MATMUL_DESC_D_SCALE_MODE => d_scale_mode: cublasLtMatmulMatrixScale_t = SCALAR,
    CUBLASLT_MATMUL_DESC_D_OUT_SCALE_POINTER => block_scales: *mut c_void = null_mut(),
    CUBLASLT_MATMUL_DESC_D_OUT_SCALE_MODE => block_scale_mode: cublasLtMatmulMatrixScale_t = SCALAR,
    CUBLASLT_MATMUL_DESC_AMAX_D_POINTER => d_largest: *mut c_void = null_mut(),
    CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET => sm_count_target: i32 = 0,
    CUBLASLT_MATMUL_DESC_FAST_ACCUM => fast_accumulation: i8 = 0,
});

descriptor!(Preference in cublasLtMatmulPreferenceOpaque_t {
    CUBLASLT_MATMUL_PREF_SEARCH_MODE => search_mode: u32 = 0,
    CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES => workspace_bytes: usize = 0,
    CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK => reductions: i32 = CUBLASLT_REDUCTION_SCHEME_MASK.0,
    CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES => a_alignment: u32 = 256,
    CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES => b_alignment: u32 = 256,
    CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES => c_alignment: u32 = 256,
    CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES => d_alignment: u32 = 256,
    CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT => waves: f32 = 0.0,
    CUBLASLT_MATMUL_PREF_IMPL_MASK => implementations: u64 = u64::MAX,
});

descriptor!(Transform in cublasLtMatrixTransformDescOpaque_t {
    CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE => scale_type: cudaDataType = IMPLIED,
    CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE => pointer_mode: cublasLtPointerMode_t = CUBLASLT_POINTER_MODE_HOST,
    CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA => a_operation: cublasOperation_t = CUBLAS_OP_N,
    CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB => b_operation: cublasOperation_t = CUBLAS_OP_N,
});

descriptor!(Algorithm in cublasLtMatmulAlgo_t {
    CUBLASLT_ALGO_CONFIG_ID => id: i32 = 0,
    CUBLASLT_ALGO_CONFIG_TILE_ID => tile: u32 = 0,
    CUBLASLT_ALGO_CONFIG_SPLITK_NUM => splits: i32 = 1,
    CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME => reduction: u32 = 0,
    CUBLASLT_ALGO_CONFIG_CTA_SWIZZLING => swizzling: u32 = 0,
    CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION => option: u32 = 0,
    CUBLASLT_ALGO_CONFIG_STAGES_ID => stages: u32 = 0,
    CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID => inner_shape: u16 = 0,
    CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID => cluster_shape: u16 = 0,
});

pub unsafe fn content<'a, T: Opaque>(descriptor: *const T) -> Result<&'a T::Content> {
    get(descriptor.cast())
}

/// Fills the program's own space of `room` bytes. The gaps between fields are zero, so equal contents have equal bytes.
pub unsafe fn initialise<T: Opaque>(descriptor: *mut T, room: usize, content: T::Content) -> Result {
    if room < size_of::<T::Content>() {
        return Err(CUBLAS_STATUS_ALLOC_FAILED.into());
    }
    get(descriptor)?;
    let (from, to) = ((&raw const content).cast::<u8>(), descriptor.cast::<u8>());
    to.write_bytes(0, size_of::<T::Content>());
    T::PLACES.iter().for_each(|&(_, offset, size)| to.add(offset).copy_from(from.add(offset), size));
    Ok(())
}

unsafe fn create<T: Opaque>(descriptor: *mut *mut T, initialise: impl FnOnce(*mut T, usize) -> Result) -> Result {
    get(descriptor)?;
    let created = fetch(|created| initialise(created, size_of::<T>()))?;
    put(descriptor, Box::into_raw(Box::new(created)))
}

pub unsafe fn destroy<T>(descriptor: *mut T) -> Result {
    if !descriptor.is_null() {
        drop(Box::from_raw(descriptor));
    }
    Ok(())
}

unsafe fn field<T: Opaque>(descriptor: *const T, attribute: impl Enumeration) -> Result<(*mut u8, usize)> {
    get(descriptor)?;
    match T::PLACES.iter().find(|place| place.0 == attribute.number()) {
        Some(&(_, offset, size)) => Ok((descriptor.cast::<u8>().add(offset).cast_mut(), size)),
        None if attribute.name().is_some() => Err(Error::unsupported(attribute.describe())),
        None => Err(Error::InvalidValue),
    }
}

pub unsafe fn set_attribute<T: Opaque>(
    descriptor: *mut T,
    attribute: impl Enumeration,
    value: *const c_void,
    size: usize,
) -> Result {
    match field(descriptor, attribute)? {
        (field, room) if room == size => put_array(field, array(value.cast(), size)?),
        _ => Err(Error::InvalidValue),
    }
}

pub unsafe fn get_attribute<T: Opaque>(
    descriptor: *const T,
    attribute: impl Enumeration,
    value: *mut c_void,
    room: usize,
    written: *mut usize,
) -> Result {
    let (field, size) = field(descriptor, attribute)?;
    answer(array(field, size)?, value, room, written)
}

/// With no room, the caller asks for the size alone.
pub unsafe fn answer(bytes: &[u8], value: *mut c_void, room: usize, written: *mut usize) -> Result {
    match room {
        0 => put(written, bytes.len()),
        _ if room == bytes.len() => put_array(value.cast(), bytes).map(|()| put_optional(written, room)),
        _ => Err(Error::InvalidValue),
    }
}

pub unsafe fn cublasLtMatrixLayoutInit_internal(
    layout: cublasLtMatrixLayout_t,
    room: usize,
    kind: cudaDataType,
    rows: u64,
    columns: u64,
    ld: i64,
) -> Result {
    initialise(layout, room, Layout { kind, rows: rows as i64, columns: columns as i64, ld, ..Layout::DEFAULT })
}

pub unsafe fn cublasLtMatrixLayoutCreate(
    layout: *mut cublasLtMatrixLayout_t,
    kind: cudaDataType,
    rows: u64,
    columns: u64,
    ld: i64,
) -> Result {
    create(layout, |layout, room| cublasLtMatrixLayoutInit_internal(layout, room, kind, rows, columns, ld))
}

pub unsafe fn cublasLtMatmulDescInit_internal(
    operation: cublasLtMatmulDesc_t,
    room: usize,
    compute_type: cublasComputeType_t,
    scale_type: cudaDataType,
) -> Result {
    initialise(operation, room, Operation { compute_type, scale_type, ..Operation::DEFAULT })
}

pub unsafe fn cublasLtMatmulDescCreate(
    operation: *mut cublasLtMatmulDesc_t,
    compute_type: cublasComputeType_t,
    scale_type: cudaDataType,
) -> Result {
    create(operation, |operation, room| cublasLtMatmulDescInit_internal(operation, room, compute_type, scale_type))
}

pub unsafe fn cublasLtMatmulPreferenceInit_internal(preference: cublasLtMatmulPreference_t, room: usize) -> Result {
    initialise(preference, room, Preference::DEFAULT)
}

pub unsafe fn cublasLtMatmulPreferenceCreate(preference: *mut cublasLtMatmulPreference_t) -> Result {
    create(preference, |preference, room| cublasLtMatmulPreferenceInit_internal(preference, room))
}

pub unsafe fn cublasLtMatrixTransformDescInit_internal(
    transform: cublasLtMatrixTransformDesc_t,
    room: usize,
    scale_type: cudaDataType,
) -> Result {
    initialise(transform, room, Transform { scale_type, ..Transform::DEFAULT })
}

pub unsafe fn cublasLtMatrixTransformDescCreate(
    transform: *mut cublasLtMatrixTransformDesc_t,
    scale_type: cudaDataType,
) -> Result {
    create(transform, |transform, room| cublasLtMatrixTransformDescInit_internal(transform, room, scale_type))
}

pub use self::{
    destroy as cublasLtMatrixLayoutDestroy, destroy as cublasLtMatmulDescDestroy,
    destroy as cublasLtMatmulPreferenceDestroy, destroy as cublasLtMatrixTransformDescDestroy,
    get_attribute as cublasLtMatrixLayoutGetAttribute, get_attribute as cublasLtMatmulDescGetAttribute,
    get_attribute as cublasLtMatmulPreferenceGetAttribute, get_attribute as cublasLtMatrixTransformDescGetAttribute,
    get_attribute as cublasLtMatmulAlgoConfigGetAttribute, set_attribute as cublasLtMatrixLayoutSetAttribute,
    set_attribute as cublasLtMatmulDescSetAttribute, set_attribute as cublasLtMatmulPreferenceSetAttribute,
    set_attribute as cublasLtMatrixTransformDescSetAttribute, set_attribute as cublasLtMatmulAlgoConfigSetAttribute,
};
