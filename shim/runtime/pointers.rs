//! The caller's pointers. Null, where a value is needed, is an invalid value.

use std::slice;

use crate::prelude::*;

pub unsafe fn get<'a, T>(source: *const T) -> Result<&'a T> {
    source.as_ref().ok_or(Error::InvalidValue)
}

pub unsafe fn put<T>(destination: *mut T, value: T) -> Result {
    if destination.is_null() {
        return Err(Error::InvalidValue);
    }
    destination.write_unaligned(value);
    Ok(())
}

/// Stores a result that the caller may decline.
pub unsafe fn put_optional<T>(destination: *mut T, value: T) {
    let _ = put(destination, value);
}

/// An empty array may be null.
pub unsafe fn array<'a, T>(start: *const T, length: impl TryInto<usize>) -> Result<&'a [T]> {
    match length.try_into().map_err(|_| Error::InvalidValue)? {
        0 => Ok(&[]),
        length => get(start).map(|_| slice::from_raw_parts(start, length)),
    }
}

pub unsafe fn put_array<T: Copy>(destination: *mut T, values: &[T]) -> Result {
    get(destination)?;
    destination.copy_from(values.as_ptr(), values.len());
    Ok(())
}

pub unsafe fn text<'a>(start: *const c_char) -> Result<&'a CStr> {
    get(start)?;
    Ok(CStr::from_ptr(start))
}

/// What `call` writes through the pointer that it is given.
pub unsafe fn fetch<T>(call: impl FnOnce(*mut T) -> Result) -> Result<T> {
    let mut value = zeroed();
    call(&mut value)?;
    Ok(value)
}
