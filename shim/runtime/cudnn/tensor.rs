//! Tensor and filter descriptors.

use super::{
    descriptor::{numbers, put_each, put_numbers},
    prelude::*,
};

descriptor!(cudnnTensorDescriptor_t: Shape = None, cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
descriptor!(cudnnFilterDescriptor_t: Filter = None, cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor);

pub struct Filter {
    pub shape: Shape,
    pub format: cudnnTensorFormat_t,
}

pub unsafe fn tensor(descriptor: cudnnTensorDescriptor_t, data: *const c_void) -> Result<Tensor> {
    descriptor.value()?.at(data)
}

pub unsafe fn output(
    alpha: *const c_void,
    beta: *const c_void,
    descriptor: cudnnTensorDescriptor_t,
    data: *mut c_void,
) -> Result<Output> {
    blended(alpha, beta, tensor(descriptor, data)?)
}

pub unsafe fn blended(alpha: *const c_void, beta: *const c_void, tensor: Tensor) -> Result<Output> {
    Ok(tensor.blended(tensor.element.factor(alpha)?, tensor.element.factor(beta)?))
}

/// A descriptor that holds nothing has no axes.
unsafe fn shape_or_empty(tensor: cudnnTensorDescriptor_t) -> Result<Shape> {
    get(tensor).map(|_| tensor.value().copied().unwrap_or(Shape::packed(Element::Float, &[])))
}

fn strided(data_type: cudnnDataType_t, dims: &[i64], strides: &[i64]) -> Result<Shape> {
    // Only the graph API has 64-bit integers.
    require(data_type != CUDNN_DATA_INT64 && dims.len() >= 2)?;
    require(dims.iter().zip(strides).all(|(&size, &stride)| stride != 0 || size == 1))?;
    Shape::checked(Element::of(data_type)?, dims, strides)
}

fn packed(data_type: cudnnDataType_t, format: cudnnTensorFormat_t, dims: &[i64]) -> Result<Shape> {
    if known(format)? == CUDNN_TENSOR_NCHW_VECT_C {
        return Err(Error::unsupported(format!("{}; use NCHW or NHWC", format.describe())));
    }
    let shape = strided(data_type, dims, &vec![1; dims.len()])?;
    Ok(shape.repacked(shape.element, format == CUDNN_TENSOR_NHWC))
}

pub unsafe fn cudnnSetTensor4dDescriptor(
    tensor: cudnnTensorDescriptor_t,
    format: cudnnTensorFormat_t,
    data_type: cudnnDataType_t,
    n: i32,
    c: i32,
    h: i32,
    w: i32,
) -> Result {
    cudnnSetTensorNdDescriptorEx(tensor, format, data_type, 4, [n, c, h, w].as_ptr())
}

pub unsafe fn cudnnSetTensor4dDescriptorEx(
    tensor: cudnnTensorDescriptor_t,
    data_type: cudnnDataType_t,
    n: i32,
    c: i32,
    h: i32,
    w: i32,
    n_stride: i32,
    c_stride: i32,
    h_stride: i32,
    w_stride: i32,
) -> Result {
    let strides = [n_stride, c_stride, h_stride, w_stride];
    cudnnSetTensorNdDescriptor(tensor, data_type, 4, [n, c, h, w].as_ptr(), strides.as_ptr())
}

pub unsafe fn cudnnSetTensorNdDescriptor(
    tensor: cudnnTensorDescriptor_t,
    data_type: cudnnDataType_t,
    rank: i32,
    dims: *const i32,
    strides: *const i32,
) -> Result {
    tensor.set(strided(data_type, &numbers(dims, rank, 1)?, &numbers(strides, rank, i32::MIN)?)?)
}

pub unsafe fn cudnnSetTensorNdDescriptorEx(
    tensor: cudnnTensorDescriptor_t,
    format: cudnnTensorFormat_t,
    data_type: cudnnDataType_t,
    rank: i32,
    dims: *const i32,
) -> Result {
    tensor.set(packed(data_type, format, &numbers(dims, rank, 1)?)?)
}

pub unsafe fn cudnnGetTensor4dDescriptor(
    tensor: cudnnTensorDescriptor_t,
    data_type: *mut cudnnDataType_t,
    n: *mut i32,
    c: *mut i32,
    h: *mut i32,
    w: *mut i32,
    n_stride: *mut i32,
    c_stride: *mut i32,
    h_stride: *mut i32,
    w_stride: *mut i32,
) -> Result {
    let shape = shape_or_empty(tensor)?;
    put_each(&[n, c, h, w], shape.sizes());
    put_each(&[n_stride, c_stride, h_stride, w_stride], &shape.strides);
    report!(data_type => shape.element.data_type())
}

pub unsafe fn cudnnGetTensorNdDescriptor(
    tensor: cudnnTensorDescriptor_t,
    capacity: i32,
    data_type: *mut cudnnDataType_t,
    rank: *mut i32,
    dims: *mut i32,
    strides: *mut i32,
) -> Result {
    let shape = shape_or_empty(tensor)?;
    put_numbers(dims, capacity, shape.sizes());
    put_numbers(strides, capacity, &shape.strides[..shape.rank]);
    report!(data_type => shape.element.data_type(), rank => shape.rank as i32)
}

pub unsafe fn cudnnGetTensorSizeInBytes(tensor: cudnnTensorDescriptor_t, size: *mut usize) -> Result {
    put(size, tensor.value()?.bytes())
}

pub unsafe fn cudnnSetFilter4dDescriptor(
    filter: cudnnFilterDescriptor_t,
    data_type: cudnnDataType_t,
    format: cudnnTensorFormat_t,
    k: i32,
    c: i32,
    h: i32,
    w: i32,
) -> Result {
    cudnnSetFilterNdDescriptor(filter, data_type, format, 4, [k, c, h, w].as_ptr())
}

pub unsafe fn cudnnSetFilterNdDescriptor(
    filter: cudnnFilterDescriptor_t,
    data_type: cudnnDataType_t,
    format: cudnnTensorFormat_t,
    rank: i32,
    dims: *const i32,
) -> Result {
    filter.set(Filter { shape: packed(data_type, format, &numbers(dims, rank, 1)?)?, format })
}

pub unsafe fn cudnnGetFilter4dDescriptor(
    filter: cudnnFilterDescriptor_t,
    data_type: *mut cudnnDataType_t,
    format: *mut cudnnTensorFormat_t,
    k: *mut i32,
    c: *mut i32,
    h: *mut i32,
    w: *mut i32,
) -> Result {
    put_each(&[k, c, h, w], filter.value().map_or(&[], |filter| filter.shape.sizes()));
    cudnnGetFilterNdDescriptor(filter, 0, data_type, format, null_mut(), null_mut())
}

pub unsafe fn cudnnGetFilterNdDescriptor(
    filter: cudnnFilterDescriptor_t,
    capacity: i32,
    data_type: *mut cudnnDataType_t,
    format: *mut cudnnTensorFormat_t,
    rank: *mut i32,
    dims: *mut i32,
) -> Result {
    get(filter)?;
    let empty = Filter { shape: Shape::packed(Element::Float, &[]), format: CUDNN_TENSOR_NCHW };
    let filter = filter.value().unwrap_or(&empty);
    put_numbers(dims, capacity, filter.shape.sizes());
    report!(data_type => filter.shape.element.data_type(), format => filter.format, rank => filter.shape.rank as i32)
}

pub unsafe fn cudnnGetFilterSizeInBytes(filter: cudnnFilterDescriptor_t, size: *mut usize) -> Result {
    put(size, filter.value()?.shape.bytes())
}
