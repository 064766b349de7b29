//! Kernels by handle. Both APIs accept each other's, and a handle that is none is an error and not a crash.

use std::{
    cell::Cell,
    collections::BTreeMap,
    sync::{
        Arc, PoisonError, RwLock,
        atomic::{AtomicU32, Ordering},
    },
};

use super::{
    device::{self, WARP_SIZE},
    image,
    module::{self, Library},
};
use crate::{prelude::*, settings};

pub enum Kernel {
    /// Compiled into the program. HIP knows it by the same handle. `targets` is empty if they are unknown.
    Compiled {
        binary: usize,
        targets: Arc<[String]>,
        name: CString,
    },
    /// The handle is HIP's function.
    OfModule {
        module: usize,
        name: CString,
    },
    OfLibrary {
        library: Arc<Library>,
        name: CString,
    },
}

/// A kernel as HIP takes it, for the current GPU.
#[derive(Clone, Copy)]
pub enum Entry {
    Host(*const c_void),
    Function(hipFunction_t),
}

/// What a launch needs to know about a kernel.
#[derive(Clone, Copy)]
pub struct Ready {
    pub entry: Entry,
    /// The most dynamic shared memory that it can have.
    pub free_shared_memory: usize,
}

/// A kernel's handle, a GPU's ordinal, and the value of `FORGOTTEN`.
type Key = (*const c_void, i32, u32);

/// A prime, so that handles that are a fixed distance apart get different slots.
const RECENT_KERNELS: usize = 127;

static KERNELS: RwLock<BTreeMap<usize, Kernel>> = RwLock::new(BTreeMap::new());
/// How often kernels were forgotten, whose handles others may then get.
static FORGOTTEN: AtomicU32 = AtomicU32::new(0);

thread_local! {
    /// Spares a launch the table and its lock, which would add a fifth to its time.
    static RECENT: [Cell<Option<(Key, Ready)>>; RECENT_KERNELS] = const { [const { Cell::new(None) }; RECENT_KERNELS] };
}

pub fn remember(handle: *const c_void, kernel: impl FnOnce() -> Kernel) {
    KERNELS.write().unwrap_or_else(PoisonError::into_inner).entry(handle as usize).or_insert_with(kernel);
}

pub fn forget(is_gone: impl Fn(&Kernel) -> bool) {
    KERNELS.write().unwrap_or_else(PoisonError::into_inner).retain(|_, kernel| !is_gone(kernel));
    FORGOTTEN.fetch_add(1, Ordering::Release);
}

#[inline(always)]
pub unsafe fn ready(handle: *const c_void) -> Result<Ready> {
    let key = (handle, device::current()?.ordinal, FORGOTTEN.load(Ordering::Acquire));
    let slot = handle as usize % RECENT_KERNELS;
    match RECENT.with(|recent| recent[slot].get()) {
        Some((known, ready)) if known == key => Ok(ready),
        _ => prepare(handle).inspect(|&ready| RECENT.with(|recent| recent[slot].set(Some((key, ready))))),
    }
}

#[cold]
unsafe fn prepare(handle: *const c_void) -> Result<Ready> {
    let (entry, limit) = (entry(handle)?, device::current()?.properties.sharedMemPerBlock);
    Ok(Ready { entry, free_shared_memory: limit.saturating_sub(entry.function()?.static_shared_memory()?) })
}

/// What `look` finds out about the kernel.
pub fn inspect<T>(handle: *const c_void, look: impl FnOnce(&Kernel) -> Result<T>) -> Result<T> {
    if handle.is_null() {
        return Err(hipErrorInvalidDeviceFunction.into());
    }
    look(KERNELS.read().unwrap_or_else(PoisonError::into_inner).get(&(handle as usize)).ok_or(hipErrorInvalidHandle)?)
}

/// The name stays valid for as long as the kernel does.
pub fn name(handle: *const c_void) -> Result<*const c_char> {
    inspect(
        handle,
        |(Kernel::Compiled { name, .. } | Kernel::OfModule { name, .. } | Kernel::OfLibrary { name, .. })| {
            Ok(name.as_ptr())
        },
    )
}

pub unsafe fn entry(handle: *const c_void) -> Result<Entry> {
    let gfx = &device::current()?.gfx;
    let mut in_library = None;
    let entry = inspect(handle, |kernel| match kernel {
        Kernel::Compiled { targets, .. } if targets.is_empty() || targets.contains(gfx) => Ok(Entry::Host(handle)),
        Kernel::Compiled { targets, .. } => Err(image::wrong_target(targets.iter().map(String::as_str), gfx)),
        Kernel::OfModule { .. } => Ok(Entry::Function(handle as hipFunction_t)),
        Kernel::OfLibrary { library, name } => {
            in_library = Some((library.clone(), name.clone()));
            Ok(Entry::Function(null_mut()))
        }
    })?;
    // Finding a library's function records it here, so the table must be unlocked by then.
    in_library.map_or(Ok(entry), |(library, name)| module::function(library.module()?, &name).map(Entry::Function))
}

impl Entry {
    /// What a graph's node takes, which may be either.
    pub fn address(self) -> *mut c_void {
        match self {
            Self::Host(address) => address.cast_mut(),
            Self::Function(function) => function.cast(),
        }
    }

    pub unsafe fn function(self) -> Result<Function> {
        match self {
            Self::Host(address) => fetch(|function| hipGetFuncBySymbol(function, address)).map(Function),
            Self::Function(function) => Ok(Function(function)),
        }
    }
}

/// A kernel that is loaded on the current GPU.
#[derive(Clone, Copy)]
pub struct Function(pub hipFunction_t);

impl Function {
    pub unsafe fn new(handle: *const c_void) -> Result<Self> {
        entry(handle)?.function()
    }

    /// A handle for the driver API.
    pub unsafe fn handle(kernel: *const c_void) -> Result<CUfunction> {
        let Self(function) = Self::new(kernel)?;
        let name = CStr::from_ptr(name(kernel)?);
        remember(function.cast(), || Kernel::OfModule { module: 0, name: name.into() });
        Ok(function)
    }

    pub unsafe fn attribute(self, attribute: CUfunction_attribute) -> Result<i32> {
        match attribute {
            CU_FUNC_ATTRIBUTE_PTX_VERSION | CU_FUNC_ATTRIBUTE_BINARY_VERSION => Ok(settings::architecture()),
            CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => Ok(CU_SHAREDMEM_CARVEOUT_DEFAULT.0),
            // The rest are about clusters, which no kernel here has.
            _ if attribute.name().is_some() && attribute.to_rocm().is_err() => Ok(0),
            _ => fetch(|value| hipFuncGetAttribute(value, attribute.to_rocm()?, self.0)),
        }
    }

    /// A kernel may use all shared memory without asking, so a request only has to fit.
    pub unsafe fn set_attribute(self, attribute: CUfunction_attribute, value: i32) -> Result {
        match attribute {
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => {
                self.check_shared_memory(value.try_into().map_err(|_| Error::InvalidValue)?)
            }
            CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT if (-1..=100).contains(&value) => Ok(()),
            _ => attribute.to_rocm().and(Err(Error::InvalidValue)),
        }
    }

    unsafe fn static_shared_memory(self) -> Result<usize> {
        Ok(self.attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize)
    }

    pub unsafe fn check_shared_memory(self, dynamic: usize) -> Result {
        device::current()?.check_shared_memory(self.static_shared_memory()?, dynamic)
    }

    /// How many blocks one multiprocessor holds at a time.
    pub unsafe fn active_blocks(self, block_size: i32, shared: usize) -> Result<i32> {
        if block_size <= 0 {
            return Err(Error::InvalidValue);
        }
        if block_size > self.attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?
            || self.check_shared_memory(shared).is_err()
        {
            return Ok(0);
        }
        fetch(|blocks| hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(blocks, self.0, block_size, shared))
    }

    /// The largest block size that keeps the most threads active, after the number of blocks that then fill the GPU.
    pub unsafe fn best_block_size(self, limit: i32, shared: impl Fn(i32) -> usize) -> Result<(i32, i32)> {
        let most = self.attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?;
        let mut size = if limit == 0 { most } else { limit.min(most) };
        let (mut best_blocks, mut best_size) = (0, 0);
        while size > 0 {
            let blocks = self.active_blocks(size, shared(size))?;
            if blocks * size > best_blocks * best_size {
                (best_blocks, best_size) = (blocks, size);
            }
            size = (size - 1) / WARP_SIZE * WARP_SIZE;
        }
        Ok((best_blocks * device::current()?.properties.multiProcessorCount, best_size))
    }

    /// The dynamic shared memory that each block may have if `blocks` of them are to share a multiprocessor.
    pub unsafe fn available_shared_memory(self, blocks: i32, block_size: i32) -> Result<usize> {
        if blocks <= 0 || blocks > self.active_blocks(block_size, 0)? {
            return Err(Error::InvalidValue);
        }
        let share = device::current()?.properties.sharedMemPerMultiprocessor / blocks as usize;
        Ok(share.saturating_sub(self.static_shared_memory()?))
    }
}
