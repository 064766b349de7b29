//! Device memory for the steps within one call of a library.

use super::{device, per_device::PerDevice, stream::is_capture_under_way};
use crate::prelude::*;

/// It is valid for the work that is put on its stream until it is dropped. It comes from a pool that keeps its
/// memory, so a repeated call neither allocates nor waits, and can be captured into a graph.
pub struct Scratch {
    pub pointer: *mut c_void,
    stream: CUstream,
}

impl Scratch {
    pub unsafe fn new(bytes: usize, stream: CUstream) -> Result<Self> {
        static POOLS: PerDevice<usize> = PerDevice::new();
        // Creating a pool would end a capture in any mode, so the default pool serves until that is over.
        let pool = POOLS.get(|| if is_capture_under_way(stream) { Err(Error::NotSupported) } else { create_pool() });
        let pointer = fetch(|pointer| match pool {
            Ok(&pool) => hipMallocFromPoolAsync(pointer, bytes.max(1), pool as hipMemPool_t, stream),
            Err(_) => hipMallocAsync(pointer, bytes.max(1), stream),
        })?;
        Ok(Self { pointer, stream })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // A stream that has failed says so at its next use.
        let _ = unsafe { hipFreeAsync(self.pointer, self.stream) };
    }
}

unsafe fn create_pool() -> Result<usize> {
    let location = hipMemLocation { r#type: hipMemLocationTypeDevice, id: device::current()?.ordinal };
    let properties = hipMemPoolProps { allocType: hipMemAllocationTypePinned, location, ..zeroed() };
    let pool = fetch(|pool| hipMemPoolCreate(pool, &properties))?;
    let mut kept_bytes = u64::MAX;
    hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, (&raw mut kept_bytes).cast())?;
    Ok(pool as usize)
}
