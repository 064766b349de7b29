//! Queues of packets, each served in order by a thread of its own.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU16, AtomicU64, Ordering::SeqCst},
};

use super::{
    Answer, Status, UserData,
    agent::Agent,
    executable,
    signal::{Condition, Signal},
};
use crate::{
    machine::{self, Launch, PRIVATE_APERTURE, SHARED_APERTURE},
    os::{self, Pages},
    regions::{self, Region, Writers},
};

const VENDOR_SPECIFIC: u16 = 0;
const INVALID: u16 = 1;
const KERNEL_DISPATCH: u16 = 2;
const BARRIER_AND: u16 = 3;
/// The format byte of the one vendor-specific packet that HIP sends.
const BARRIER_VALUE: u8 = 2;

#[repr(C)]
struct Packet {
    header: AtomicU16,
    format: u8,
    body: [u8; 53],
    done: Option<&'static Signal>,
}

#[repr(C)]
struct DispatchPacket {
    header: u32,
    workgroup_size: [u16; 3],
    grid_size: [u32; 3],
    private_bytes: u32,
    shared_bytes: u32,
    descriptor: u64,
    arguments: u64,
}

#[repr(C)]
struct BarrierPacket {
    header: u64,
    dependencies: [Option<&'static Signal>; 5],
}

#[repr(C)]
struct BarrierValuePacket {
    header: u64,
    signal: Option<&'static Signal>,
    reference: i64,
    mask: i64,
    condition: Condition,
}

/// Starts as `amd_queue_t` does, since HIP and kernels reach into it.
#[repr(C, align(64))]
struct Queue {
    kind: u32,
    features: u32,
    ring_address: u64,
    doorbell: &'static Signal,
    size: u32,
    id: u64,
    reserved: [u32; 4],
    write_index: AtomicU64,
    apertures: [u32; 2],
    more_reserved: [u32; 14],
    read_index: AtomicU64,
    scratch_settings: [u64; 15],
    ring: Pages<Packet>,
    is_destroyed: AtomicBool,
}

type ErrorCallback = extern "C" fn(Status, &Queue, UserData);

impl Queue {
    fn serve(&self, on_error: Option<ErrorCallback>, data: UserData) {
        for index in 0.. {
            let packet = &self.ring[index as usize % self.ring.len()];
            let kind = || packet.header.load(SeqCst) & 0xff;
            let is_ready = || self.write_index.load(SeqCst) > index && kind() != INVALID;
            self.doorbell.wait_until(|_| is_ready() || self.is_destroyed.load(SeqCst));
            if !is_ready() {
                break;
            }
            let done = packet.done.inspect(|done| done.begin());
            // SAFETY: the header says what the packet holds.
            let status = unsafe { self.process(kind(), packet, index) };
            if status != Status::SUCCESS
                && let Some(on_error) = on_error
            {
                on_error(status, self, data);
            }
            packet.header.store(INVALID, SeqCst);
            self.read_index.store(index + 1, SeqCst);
            done.inspect(|done| done.complete());
        }
    }

    unsafe fn process(&self, kind: u16, packet: &Packet, index: u64) -> Status {
        let body = &raw const *packet;
        match kind {
            KERNEL_DISPATCH => return self.launch(unsafe { &*body.cast() }, index),
            BARRIER_AND => {
                let barrier: &BarrierPacket = unsafe { &*body.cast() };
                barrier.dependencies.iter().flatten().for_each(|signal| signal.wait_until(|value| value == 0));
            }
            VENDOR_SPECIFIC if packet.format == BARRIER_VALUE => {
                let &BarrierValuePacket { signal, reference, mask, condition, .. } = unsafe { &*body.cast() };
                signal.inspect(|signal| signal.wait_until(|value| condition.holds(value & mask, reference)));
            }
            _ => return Status::INVALID_PACKET_FORMAT,
        }
        Status::SUCCESS
    }

    fn launch(&self, packet: &DispatchPacket, index: u64) -> Status {
        const COOPERATIVE: u32 = 2;
        let Some(kernel) = executable::kernel_at(packet.descriptor) else { return Status::INVALID_CODE_OBJECT };
        if packet.workgroup_size.contains(&0) {
            return Status::INVALID_PACKET_FORMAT;
        }
        let launch = Launch {
            kernel,
            workgroup_size: packet.workgroup_size.map(u32::from),
            grid_size: packet.grid_size,
            private_bytes: packet.private_bytes,
            shared_bytes: packet.shared_bytes,
            arguments: packet.arguments,
            packet: &raw const *packet as u64,
            queue: &raw const *self as u64,
            index,
            is_cooperative: self.kind == COOPERATIVE,
        };
        if machine::run(launch).is_ok() { Status::SUCCESS } else { Status::EXCEPTION }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        regions::release(self.ring_address);
        regions::release(&raw const *self as u64);
        self.doorbell.recycle();
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_create(
    _: Agent,
    size: u32,
    kind: u32,
    on_error: Option<ErrorCallback>,
    data: UserData,
    _private_bytes: u32,
    _shared_bytes: u32,
    answer: Answer,
) -> Status {
    static NEXT_ID: AtomicU64 = AtomicU64::new(0);
    let Some(doorbell) = Signal::new(0) else { return Status::OUT_OF_RESOURCES };
    // SAFETY: a packet holds only numbers and an optional reference.
    let ring: Pages<Packet> = unsafe { Pages::zeroed(size as usize) };
    ring.iter().for_each(|packet| packet.header.store(INVALID, SeqCst));
    regions::expose(Region::new(ring.address(), size_of_val(&*ring) as u64, Writers::Nobody));
    let queue = Arc::new(Queue {
        kind,
        features: 1,
        ring_address: ring.address(),
        doorbell,
        size,
        id: NEXT_ID.fetch_add(1, SeqCst),
        reserved: [0; 4],
        write_index: AtomicU64::new(0),
        apertures: [SHARED_APERTURE, PRIVATE_APERTURE].map(|base| (base >> 32) as u32),
        more_reserved: [0; 14],
        read_index: AtomicU64::new(0),
        scratch_settings: [0; 15],
        ring,
        is_destroyed: AtomicBool::new(false),
    });
    regions::expose(Region::new(Arc::as_ptr(&queue) as u64, size_of::<Queue>() as u64, Writers::Nobody));
    let served = Arc::clone(&queue);
    os::spawn("gpu-queue", move || served.serve(on_error, data));
    answer.give(Arc::into_raw(queue))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_queue_destroy(queue: *const Queue) -> Status {
    let queue = unsafe { Arc::from_raw(queue) };
    queue.is_destroyed.store(true, SeqCst);
    queue.doorbell.announce();
    Status::SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_add_write_index_screlease(queue: &Queue, count: u64) -> u64 {
    queue.write_index.fetch_add(count, SeqCst)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_load_write_index_relaxed(queue: &Queue) -> u64 {
    queue.write_index.load(SeqCst)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_load_read_index_relaxed(queue: &Queue) -> u64 {
    queue.read_index.load(SeqCst)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_load_read_index_scacquire(queue: &Queue) -> u64 {
    queue.read_index.load(SeqCst)
}
