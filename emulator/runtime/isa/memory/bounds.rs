//! Checks flat addresses, and turns them into the host's.

use std::arch::x86_64::*;

use super::address::Address;
use crate::{
    fault::{Fault, Outcome},
    machine::{PRIVATE_APERTURE, Row, SHARED_APERTURE, Strictness, Wave, first_lane, lanes_where},
    os::PAGE,
    regions::{self, Region, Writers},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub intent: Intent,
    pub bytes: u64,
}

/// Lanes whose accesses have been checked.
pub struct Checked<'a> {
    pub lanes: u64,
    base: u64,
    offsets: &'a Row,
    lane_stride: u64,
}

impl Checked<'_> {
    #[inline(always)]
    pub fn host_address(&self, lane: usize) -> u64 {
        self.base.wrapping_add(self.offsets[lane].into()) + lane as u64 * self.lane_stride
    }

    /// Reads a word for each of 16 lanes at once, wherever they all want one of 16 neighbouring words. That is how
    /// kernels read rows and tiles, and far quicker than the host's gather instruction. Returns the other lanes.
    ///
    /// # Safety
    /// The accesses must have been checked for four bytes.
    #[inline]
    #[target_feature(enable = "avx512f")]
    pub unsafe fn read_neighbours(&self, row: &mut Row) -> u64 {
        let mut left = self.lanes;
        let groups = self.offsets.as_chunks::<16>().0.iter().zip(row.as_chunks_mut::<16>().0);
        for (first, (offsets, words)) in (0..).step_by(16).zip(groups) {
            let lanes = (self.lanes >> first) as u16;
            if lanes == 0 || self.lane_stride != 0 {
                continue;
            }
            let start = offsets[lanes.trailing_zeros() as usize];
            let address = self.base.wrapping_add(start.into());
            let (offsets, words) = (offsets.as_ptr().cast::<__m512i>(), words.as_mut_ptr().cast::<__m512i>());
            // SAFETY: rows are aligned, and the words that nobody wants are in the same page as one that is checked.
            unsafe {
                let distances = _mm512_sub_epi32(*offsets, _mm512_set1_epi32(start as i32));
                let are_near = _mm512_mask_test_epi32_mask(lanes, distances, _mm512_set1_epi32(!60)) == 0;
                if are_near && address % PAGE <= PAGE - 64 && start <= u32::MAX - 64 {
                    let near = _mm512_loadu_epi32(address as *const i32);
                    *words = _mm512_mask_permutexvar_epi32(*words, lanes, _mm512_srli_epi32::<2>(distances), near);
                    left &= !(0xffff << first);
                }
            }
        }
        left
    }

    /// How many lanes there are, if they are the first 32 or all 64.
    #[inline(always)]
    pub fn full_width(&self) -> Option<usize> {
        match self.lanes {
            u64::MAX => Some(64),
            0xffff_ffff => Some(32),
            _ => None,
        }
    }

    /// Whether each of the first `count` lanes has its address `step` bytes after that of the lane before.
    #[inline(always)]
    pub fn is_evenly_spaced(&self, count: usize, step: usize) -> bool {
        let expected = |lane: usize| self.offsets[0].wrapping_add((lane * step) as u32);
        self.lane_stride == 0
            && u64::from(self.offsets[count - 1]) == u64::from(self.offsets[0]) + ((count - 1) * step) as u64
            && lanes_where(self.lanes, |lane| self.offsets[lane] != expected(lane)) == 0
    }
}

/// What is left to do after [`Access::visit`].
pub enum Rest {
    /// These lanes reach no memory, where hardware reads zeros and drops writes.
    Dropped(u64),
    /// Nothing was done, because the access must go word by word.
    EachWord,
}

/// A range of flat addresses that is contiguous on the host.
struct Window {
    start: u64,
    /// The highest offset at which the access fits.
    last: u64,
    host: u64,
    /// How much further each lane's own memory lies.
    lane_stride: u64,
}

fn aperture(address: u64) -> u64 {
    address & !0xffff_ffff
}

fn is_local(address: u64) -> bool {
    matches!(aperture(address), SHARED_APERTURE | PRIVATE_APERTURE)
}

impl Access {
    /// The window of `region`, which appears at `start`, if the access fits there at `address`.
    #[inline(always)]
    fn fit(self, region: &Region, start: u64, address: u64, is_strict: bool) -> Option<Window> {
        // Compilers widen loads of a few bytes to the word that holds them.
        let padding = if self.intent == Intent::Read && self.bytes >= 4 { region.end().wrapping_neg() % 4 } else { 0 };
        let last =
            (region.size + if is_strict { padding } else { region.slack.max(padding) }).checked_sub(self.bytes)?;
        (address.wrapping_sub(start) <= last).then_some(Window { start, last, host: region.start, lane_stride: 0 })
    }

    #[inline(always)]
    fn local_window(self, wave: &Wave, address: u64) -> Option<Window> {
        let is_strict = wave.strictness == Strictness::Full;
        if aperture(address) == SHARED_APERTURE {
            return self.fit(&wave.shared, SHARED_APERTURE, address, is_strict);
        }
        let slack = wave.private_stride - wave.private_bytes;
        let region = Region { start: wave.private.address(), size: wave.private_bytes, slack, ..Region::default() };
        Some(Window { lane_stride: wave.private_stride, ..self.fit(&region, PRIVATE_APERTURE, address, is_strict)? })
    }

    /// The window in which the access fits at `address`.
    #[inline(always)]
    fn window(self, wave: &mut Wave, address: u64) -> Option<Window> {
        if is_local(address) {
            return self.local_window(wave, address);
        }
        let is_strict = match wave.strictness {
            Strictness::Hardware => false,
            Strictness::GlobalWrites => self.intent != Intent::Read,
            Strictness::Full => true,
        };
        let global = |region: &Region| Some((self.fit(region, region.start, address, is_strict)?, region.writers));
        let recent = wave.recent_regions.iter().filter(|region| region.reaches(address)).find_map(global);
        let (window, writers) = recent.or_else(|| global(&look_up(wave, address)?))?;
        wave.depends_on = wave.depends_on.max(writers);
        Some(window)
    }

    /// Checks the active lanes and hands them to `transfer`, as many at a time as lie in one window.
    #[inline(always)]
    pub fn visit(
        self,
        address: &Address,
        wave: &mut Wave,
        mut transfer: impl FnMut(&mut Wave, &Checked) -> Outcome,
    ) -> Outcome<Rest> {
        // Most accesses are to shared or private memory, and in bounds.
        if let Address::Local { aperture, .. } = *address
            && let Some(window) = self.local_window(wave, aperture)
        {
            let (lanes, mut offsets) = (wave.exec(), Row::ZERO);
            address.cluster(wave, lanes, self.bytes, &mut offsets)?;
            if lanes_where(lanes, |lane| offsets[lane] > window.last as u32) == 0 {
                transfer(
                    wave,
                    &Checked { lanes, base: window.host, offsets: &offsets, lane_stride: window.lane_stride },
                )?;
                return Ok(Rest::Dropped(0));
            }
        }
        self.visit_clusters(address, wave, transfer)
    }

    #[inline(never)]
    fn visit_clusters(
        self,
        address: &Address,
        wave: &mut Wave,
        mut transfer: impl FnMut(&mut Wave, &Checked) -> Outcome,
    ) -> Outcome<Rest> {
        let (mut waiting, mut dropped, mut offsets) = (wave.exec(), 0, Row::ZERO);
        while waiting != 0 {
            let cluster = address.cluster(wave, waiting, self.bytes, &mut offsets)?;
            if cluster.straddles {
                return Ok(Rest::EachWord);
            }
            waiting &= !cluster.lanes;
            dropped |= cluster.dropped;
            let mut left = cluster.lanes & !cluster.dropped;
            while left != 0 {
                let (lane, offset) = (first_lane(left), offsets[first_lane(left)]);
                let first = cluster.base.wrapping_add(offset.into());
                let Some(window) = self.window(wave, first) else {
                    self.allow_dropping(wave, first).map_err(|fault| fault.in_lane(lane))?;
                    (left, dropped) = (left & !(1 << lane), dropped | 1 << lane);
                    continue;
                };
                let before = first - window.start;
                let lowest = u64::from(offset).saturating_sub(before) as u32;
                let span = (u64::from(offset) + window.last - before).min(u32::MAX.into()) as u32 - lowest;
                let lanes = lanes_where(left, |lane| offsets[lane].wrapping_sub(lowest) <= span);
                let base = (window.host + before).wrapping_sub(offset.into());
                transfer(wave, &Checked { lanes, base, offsets: &offsets, lane_stride: window.lane_stride })?;
                left &= !lanes;
            }
        }
        Ok(Rest::Dropped(dropped))
    }

    /// The host address of a scalar access, or `None` where hardware drops it.
    #[inline(always)]
    pub fn locate(self, wave: &mut Wave, address: u64) -> Outcome<Option<u64>> {
        match self.window(wave, address) {
            Some(window) => Ok(Some(window.host + (address - window.start))),
            None => self.allow_dropping(wave, address).map(|()| None),
        }
    }

    /// For an address that lies in no window.
    fn allow_dropping(self, wave: &Wave, address: u64) -> Outcome {
        if is_local(address) && wave.strictness != Strictness::Full { Ok(()) } else { Err(self.fault(wave, address)) }
    }

    #[cold]
    pub fn fault(self, wave: &Wave, address: u64) -> Box<Fault> {
        let verb = match self.intent {
            Intent::Read => "read",
            Intent::Write => "write",
            Intent::Atomic => "atomic update",
        };
        let (bytes, offset) = (self.bytes, address as i32);
        let fault = match aperture(address) {
            SHARED_APERTURE => Fault::new(format!(
                "{verb} of {bytes} bytes at offset {offset} of shared memory, of which the block has {} bytes",
                wave.shared.size
            )),
            PRIVATE_APERTURE => Fault::new(format!(
                "{verb} of {bytes} bytes at offset {offset} of local memory, of which the thread has {} bytes",
                wave.private_bytes
            ))
            .with_help("if the kernel recurses, raise the limit on its stack size"),
            _ => Fault::new(format!("{verb} of {bytes} bytes at {address:#x}, {}", regions::describe(address, bytes))),
        };
        if aperture(address) == SHARED_APERTURE || regions::find(address).is_some_and(|region| region.slack > 0) {
            return fault
                .with_help("a GPU may not notice this. To let it pass here, set CARGO_HIPIFY_EMULATOR_CHECKS=0");
        }
        fault
    }
}

#[cold]
fn look_up(wave: &mut Wave, address: u64) -> Option<Region> {
    let mut region = regions::find(address)?;
    if let Some(next) = regions::find(region.end()).filter(|next| next.start == region.end()) {
        // One access may span two pieces that are mapped side by side.
        region.size += next.size;
        region.slack = next.slack;
    }
    if region.reaches(wave.arguments) {
        // It is host memory, but all that changes there during a launch is the counter of a grid barrier.
        region.writers = Writers::Kernels;
    }
    wave.recent_regions.rotate_right(1);
    wave.recent_regions[0] = region;
    Some(region)
}
