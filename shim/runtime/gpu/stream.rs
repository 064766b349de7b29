//! The default streams, attributes and callbacks.

use super::launch;
use crate::{
    prelude::*,
    status::{self, Status},
};

const LEGACY: CUstream = 1 as CUstream;
const PER_THREAD: CUstream = 2 as CUstream;

/// HIP has the same handle for the legacy stream, but not all of its functions accept it.
pub fn ordinary_stream(stream: CUstream) -> CUstream {
    if stream == LEGACY { null_mut() } else { stream }
}

/// What `stream` means to code that was compiled with `--default-stream per-thread`.
pub fn per_thread_stream(stream: CUstream) -> CUstream {
    if stream.is_null() { PER_THREAD } else { stream }
}

/// A stream's attributes are hints. Only the priority that it was created with is in effect, and the others read as zero.
pub unsafe fn attribute<Value>(stream: CUstream, attribute: impl Enumeration, value: *mut Value) -> Result {
    let priority = fetch(|priority| hipStreamGetPriority(stream, priority))?;
    match CUlaunchAttributeID_enum(attribute.number()) {
        CU_LAUNCH_ATTRIBUTE_PRIORITY => put(value.cast(), priority),
        attribute if launch::is_hint(attribute) => put(value, zeroed()),
        _ => Err(Error::InvalidValue),
    }
}

/// Has `callback` called with the stream's status in its own library's terms.
pub unsafe fn add_callback<S: Status>(
    stream: CUstream,
    callback: Option<unsafe extern "C" fn(CUstream, S, *mut c_void)>,
    data: *mut c_void,
    flags: u32,
) -> Result {
    type Pending<S> = (unsafe extern "C" fn(CUstream, S, *mut c_void), CUstream, *mut c_void);

    unsafe extern "C" fn convert<S: Status>(_: hipStream_t, status: hipError_t, pending: *mut c_void) {
        let (callback, stream, data) = *Box::from_raw(pending.cast::<Pending<S>>());
        callback(stream, status::status_of(&status.into()), data);
    }

    let pending: *mut Pending<S> = Box::into_raw(Box::new((callback.ok_or(Error::InvalidValue)?, stream, data)));
    hipStreamAddCallback(stream, Some(convert::<S>), pending.cast(), flags)
        .inspect_err(|_| drop(Box::from_raw(pending)))
}
