//! The few calls into the C library that `std` does not wrap.

use std::{
    ffi::{CStr, c_char, c_int, c_void},
    fs::File,
    ops::{Deref, DerefMut},
    os::fd::{AsRawFd, FromRawFd},
    ptr::{self, NonNull},
    slice,
    sync::LazyLock,
    thread,
    time::Instant,
};

use crate::fault::end_run;

pub const PAGE: u64 = 4096;

const PROT_NONE: c_int = 0;
const PROT_READ_WRITE: c_int = 3;
const MAP_PRIVATE_ANONYMOUS_NORESERVE: c_int = 0x4022;
const MAP_FIXED: c_int = 0x10;
const MAP_SHARED: c_int = 1;
const MADV_HUGEPAGE: c_int = 14;
const MFD_CLOEXEC: u32 = 1;
const RTLD_LAZY: c_int = 1;

unsafe extern "C" {
    fn mmap(address: u64, length: u64, protection: c_int, flags: c_int, file: c_int, offset: i64) -> i64;
    fn munmap(address: u64, length: u64) -> c_int;
    fn madvise(address: u64, length: u64, advice: c_int) -> c_int;
    fn backtrace(addresses: *mut usize, room: c_int) -> c_int;
    fn dladdr(address: usize, file_and_more: &mut [*const c_char; 4]) -> c_int;
    fn memfd_create(name: *const c_char, flags: u32) -> c_int;
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    fn fflush(stream: *mut c_void) -> c_int;
    pub safe fn atexit(function: extern "C" fn()) -> c_int;
    safe fn _exit(status: c_int) -> !;
}

/// Zeroed memory that costs nothing until it is touched.
pub struct Mapping {
    pub start: u64,
    pub length: u64,
}

impl Mapping {
    pub fn new(length: u64) -> Option<Self> {
        let length = length.max(1).checked_next_multiple_of(PAGE)?;
        // SAFETY: a new anonymous mapping disturbs nothing.
        let start = unsafe { mmap(0, length, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS_NORESERVE, -1, 0) };
        (start != -1).then(|| Self { start: start as u64, length })
    }

    /// Gives the memory back, but keeps its addresses from being used again.
    pub fn retire(&mut self) {
        self.replace(self.start, self.length, None);
    }

    /// Puts a file's bytes from some offset on, or nothing accessible, in place of a part.
    pub fn replace(&mut self, start: u64, length: u64, content: Option<(&File, u64)>) -> Option<()> {
        let (protection, flags, file, offset) = match content {
            Some((file, offset)) => (PROT_READ_WRITE, MAP_SHARED, file.as_raw_fd(), offset as i64),
            None => (PROT_NONE, MAP_PRIVATE_ANONYMOUS_NORESERVE, -1, 0),
        };
        let is_ours = start.checked_sub(self.start)?.checked_add(length)? <= self.length;
        // SAFETY: replaces only our own mapping.
        (is_ours && unsafe { mmap(start, length, protection, flags | MAP_FIXED, file, offset) } != -1).then_some(())
    }
}

/// A file of zeros that lives in memory.
pub fn memory_file(size: u64) -> Option<File> {
    // SAFETY: the descriptor is new, so it is ours.
    let file = unsafe {
        let descriptor = memfd_create(c"emulated-gpu".as_ptr(), MFD_CLOEXEC);
        (descriptor >= 0).then(|| File::from_raw_fd(descriptor))?
    };
    file.set_len(size).ok().map(|()| file)
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours.
        unsafe { munmap(self.start, self.length) };
    }
}

/// A slice in a [`Mapping`].
pub struct Pages<T> {
    items: *mut [T],
    mapping: Mapping,
}

// SAFETY: `Pages` owns its items, as a `Box` would.
unsafe impl<T: Send> Send for Pages<T> {}
unsafe impl<T: Sync> Sync for Pages<T> {}

impl<T> Pages<T> {
    /// # Safety
    /// Zero bytes must be a valid `T`.
    pub unsafe fn zeroed(count: usize) -> Self {
        let bytes = (count * size_of::<T>()) as u64;
        let mapping = Mapping::new(bytes)
            .unwrap_or_else(|| end_run(&format!("error: the emulator cannot get {bytes} bytes of address space")));
        Self { items: ptr::slice_from_raw_parts_mut(mapping.start as *mut T, count), mapping }
    }

    pub fn address(&self) -> u64 {
        self.items.cast::<T>() as u64
    }

    /// Saves page faults where all of it is going to be written.
    pub fn prefer_large_pages(&self) {
        // SAFETY: the advice changes no content, and may be ignored.
        unsafe { madvise(self.mapping.start, self.mapping.length, MADV_HUGEPAGE) };
    }
}

impl Pages<u8> {
    pub fn bytes(count: usize) -> Self {
        // SAFETY: zero is a byte.
        unsafe { Self::zeroed(count) }
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the mapping lives as long as we do.
        unsafe { &*self.items }
    }
}

impl<T> DerefMut for Pages<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above.
        unsafe { &mut *self.items }
    }
}

/// A shared library, which stays loaded.
#[derive(Clone, Copy)]
pub struct Library(NonNull<c_void>);

impl Library {
    pub fn open(name: &CStr) -> Option<Self> {
        // SAFETY: only ROCm's own libraries are named.
        NonNull::new(unsafe { dlopen(name.as_ptr(), RTLD_LAZY) }).map(Self)
    }

    /// # Safety
    /// `F` must be the function's pointer type.
    pub unsafe fn function<F: Copy>(self, name: &CStr) -> Option<F> {
        unsafe { NonNull::new(dlsym(self.0.as_ptr(), name.as_ptr())).map(|found| std::mem::transmute_copy(&found)) }
    }
}

/// The file name of the program or library of each function that this call comes from.
pub fn callers() -> impl Iterator<Item = String> {
    let mut addresses = [0; 64];
    // SAFETY: it is told how much room there is.
    let count = unsafe { backtrace(addresses.as_mut_ptr(), addresses.len() as c_int) };
    addresses.into_iter().take(count as usize).filter_map(|address| {
        let mut found = [ptr::null(); 4];
        // SAFETY: `Dl_info` is four pointers, of which the first is a path.
        let path = unsafe { (dladdr(address, &mut found) != 0).then(|| CStr::from_ptr(found[0]))? };
        path.to_string_lossy().rsplit('/').next().map(String::from)
    })
}

/// A C array as a slice. C allows an empty one to be null.
///
/// # Safety
/// `items` must point to `count` items that outlive the slice.
pub unsafe fn c_array<'a, T>(items: *const T, count: usize) -> &'a [T] {
    if count == 0 { &[] } else { unsafe { slice::from_raw_parts(items, count) } }
}

/// Ends the process without running exit handlers, which would wait for the GPU.
pub fn exit_now(status: c_int) -> ! {
    // SAFETY: null means every stream.
    unsafe { fflush(ptr::null_mut()) };
    _exit(status)
}

/// Starts a thread that nobody joins.
pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) {
    if let Err(error) = thread::Builder::new().name(name.into()).spawn(work) {
        end_run(&format!("error: the emulator cannot start a thread: {error}"));
    }
}

/// The time on the one clock that host and device share.
pub fn nanoseconds() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    // HIP takes a time of zero to mean "not yet".
    START.elapsed().as_nanos() as u64 + 1_000_000_000
}
