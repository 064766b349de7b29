//! The state of one wave: up to 64 threads that share a program counter.

use std::sync::{Arc, Mutex};

use super::row::{Row, first_lane};
use crate::{
    os::Pages,
    regions::{Region, Writers},
};

/// Flat addresses with these upper halves mean the workgroup's and the thread's own memory. No host address has them.
pub const SHARED_APERTURE: u64 = 0x1000_0000 << 32;
pub const PRIVATE_APERTURE: u64 = 0x2000_0000 << 32;

/// Scalar registers with a special meaning, by their numbers in machine code.
pub const VCC: u8 = 106;
pub const M0: u8 = 124;
pub const EXEC: u8 = 126;
pub const VCCZ: u8 = 251;
pub const EXECZ: u8 = 252;
pub const SCC: u8 = 253;
/// Takes what is written to `null`.
pub const DISCARD: u8 = 128;

/// Rows of the vector register file. The accumulators follow the ordinary registers, and then come rows for operands
/// that had to be converted.
pub const ACCUMULATORS: usize = 256;
pub const STAGING: usize = 512;
pub const ROWS: usize = STAGING + 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum State {
    Running,
    /// Gives up the rest of its turn.
    Sleeping,
    AtBarrier,
    Ended,
}

/// Which accesses are reported that hardware would let pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    Hardware,
    /// For the kernels of ROCm's libraries, which read past their data on purpose.
    GlobalWrites,
    Full,
}

/// The hardware barrier that cooperative launches use across workgroups.
#[derive(Default)]
pub struct GridBarrier {
    pub arrived: u32,
    pub round: u64,
}

pub struct Wave {
    pub scalars: [u32; 256],
    pub vectors: Pages<Row>,
    /// Results wait here until they are merged into the active lanes. Some instructions have two.
    pub results: [[Row; 3]; 2],
    pub pc: u64,
    /// The `MODE` register: rounding, denormals and more.
    pub mode: u32,
    pub is_wide: bool,
    pub state: State,
    /// The compute unit that it seems to run on.
    pub compute_unit: u32,
    /// The address of the kernel's arguments.
    pub arguments: u64,
    /// The workgroup's memory, at its host address.
    pub shared: Region,
    /// The threads' own memory: `private_bytes` each, `private_stride` apart.
    pub private: Pages<u8>,
    pub private_bytes: u64,
    pub private_stride: u64,
    pub strictness: Strictness,
    /// The regions used last, which hold while `regions::generation()` is `generation`.
    pub recent_regions: [Region; 8],
    pub generation: u64,
    /// Set by what a wave does when it waits for another: atomics, volatile loads, fences and sleeps.
    pub has_polled: bool,
    /// Who could change the memory that it has touched lately.
    pub depends_on: Writers,
    pub grid_barrier: Arc<Mutex<GridBarrier>>,
    /// The round of the grid barrier that it waits in.
    pub grid_round: Option<u64>,
}

impl Wave {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            scalars: [0; 256],
            // SAFETY: rows are numbers.
            vectors: unsafe { Pages::zeroed(ROWS) },
            results: [[Row::ZERO; 3]; 2],
            pc: 0,
            mode: 0,
            is_wide: true,
            state: State::Ended,
            compute_unit: 0,
            arguments: 0,
            shared: Region::default(),
            private: Pages::bytes(0),
            private_bytes: 0,
            private_stride: 0,
            strictness: Strictness::Full,
            recent_regions: Default::default(),
            generation: 0,
            has_polled: false,
            depends_on: Writers::Nobody,
            grid_barrier: Arc::default(),
            grid_round: None,
        })
    }

    #[inline(always)]
    pub fn lanes(&self) -> usize {
        if self.is_wide { 64 } else { 32 }
    }

    #[inline(always)]
    pub fn scalar(&self, register: u8) -> u32 {
        self.scalars[usize::from(register)]
    }

    #[inline(always)]
    pub fn set_scalar(&mut self, register: u8, value: u32) {
        self.scalars[usize::from(register)] = value;
    }

    #[inline(always)]
    pub fn pair(&self, register: u8) -> u64 {
        u64::from(self.scalar(register)) | u64::from(self.scalar(register.wrapping_add(1))) << 32
    }

    #[inline(always)]
    pub fn set_pair(&mut self, register: u8, value: u64) {
        self.set_scalar(register, value as u32);
        self.set_scalar(register.wrapping_add(1), (value >> 32) as u32);
    }

    /// A bit for each lane, from one register or two.
    #[inline(always)]
    pub fn mask(&self, register: u8) -> u64 {
        if self.is_wide { self.pair(register) } else { self.scalar(register).into() }
    }

    #[inline(always)]
    pub fn set_mask(&mut self, register: u8, mask: u64) {
        if self.is_wide { self.set_pair(register, mask) } else { self.set_scalar(register, mask as u32) }
    }

    /// The active lanes.
    #[inline(always)]
    pub fn exec(&self) -> u64 {
        self.mask(EXEC)
    }

    /// The lowest active lane, or lane 0 if there is none.
    pub fn first_lane(&self) -> usize {
        first_lane(self.exec())
    }
}
