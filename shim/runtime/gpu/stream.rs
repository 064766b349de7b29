//! The default streams, captures, attributes and callbacks.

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

/// Whether `stream` is being captured, or any stream that the null stream waits for: asking about that one then fails.
pub unsafe fn is_capture_under_way(stream: CUstream) -> bool {
    let status = |stream| fetch(|status| hipStreamIsCapturing(stream, status));
    [stream, null_mut()].into_iter().any(|stream| !matches!(status(stream), Ok(hipStreamCaptureStatusNone)))
}

/// HIP leaves a stream unusable after a capture that has failed, until another one has succeeded.
pub unsafe fn end_capture(stream: CUstream, graph: *mut CUgraph) -> Result {
    let result = hipStreamEndCapture(stream, graph);
    if matches!(result, Err(Error::Hip(hipErrorStreamCaptureInvalidated)))
        && hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed).is_ok()
    {
        hipGraphDestroy(fetch(|empty| hipStreamEndCapture(stream, empty))?)?;
    }
    result
}

/// HIP does not answer for the null stream.
pub unsafe fn flags(stream: CUstream, flags: *mut u32) -> Result {
    if stream.is_null() { put(flags, 0) } else { hipStreamGetFlags(stream, flags) }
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
