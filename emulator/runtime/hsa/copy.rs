//! The copy engines.

use super::{Answer, Status, agent::Agent, signal::Signal};
use crate::os::{self, c_array};

/// Runs `copy` once all of `dependencies` are zero.
fn schedule(dependencies: &[&'static Signal], done: &'static Signal, copy: impl FnOnce() + Send + 'static) -> Status {
    let pending: Vec<_> = dependencies.iter().copied().filter(|signal| signal.load() != 0).collect();
    let is_ready = pending.is_empty();
    let work = move || {
        pending.iter().for_each(|signal| signal.wait_until(|value| value == 0));
        done.begin();
        copy();
        done.complete();
    };
    // A thread each, so that a copy that waits holds up no other stream.
    if is_ready {
        work()
    } else {
        os::spawn("gpu-copy", work)
    }
    Status::SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_memory_copy(to: usize, from: usize, size: usize) -> Status {
    unsafe { (to as *mut u8).copy_from(from as *const u8, size) };
    Status::SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_async_copy(
    to: usize,
    _: Agent,
    from: usize,
    _: Agent,
    size: usize,
    dependency_count: u32,
    dependencies: *const &'static Signal,
    done: &'static Signal,
) -> Status {
    unsafe {
        schedule(c_array(dependencies, dependency_count as usize), done, move || _ = hsa_memory_copy(to, from, size))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_async_copy_on_engine(
    to: usize,
    to_agent: Agent,
    from: usize,
    from_agent: Agent,
    size: usize,
    dependency_count: u32,
    dependencies: *const &'static Signal,
    done: &'static Signal,
    _engine: u32,
    _force: bool,
) -> Status {
    unsafe { hsa_amd_memory_async_copy(to, to_agent, from, from_agent, size, dependency_count, dependencies, done) }
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Pitched {
    base: usize,
    pitch: usize,
    slice: usize,
}

impl Pitched {
    fn row(self, [x, y, z]: [u32; 3], row: u32, slice: u32) -> usize {
        self.base + x as usize + (y + row) as usize * self.pitch + (z + slice) as usize * self.slice
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_async_copy_rect(
    &to: &Pitched,
    &to_corner: &[u32; 3],
    &from: &Pitched,
    &from_corner: &[u32; 3],
    &[width, rows, slices]: &[u32; 3],
    _: Agent,
    _direction: u32,
    dependency_count: u32,
    dependencies: *const &'static Signal,
    done: &'static Signal,
) -> Status {
    schedule(unsafe { c_array(dependencies, dependency_count as usize) }, done, move || {
        for slice in 0..slices {
            for row in 0..rows {
                unsafe {
                    hsa_memory_copy(to.row(to_corner, row, slice), from.row(from_corner, row, slice), width as usize)
                };
            }
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_copy_engine_status(_to: Agent, _from: Agent, free_engines: Answer) -> Status {
    free_engines.give(0b11u32)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_get_preferred_copy_engine(_to: Agent, _from: Agent, engines: Answer) -> Status {
    engines.give(0u32)
}
