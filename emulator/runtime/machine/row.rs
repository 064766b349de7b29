//! Vector registers, and masks with a bit for each of their lanes.

use std::{
    arch::x86_64::*,
    iter,
    mem::transmute,
    ops::{Deref, DerefMut},
};

pub const MAX_LANES: usize = 64;

/// One vector register.
#[repr(align(64))]
#[derive(Clone, Copy)]
pub struct Row(pub [u32; MAX_LANES]);

impl Deref for Row {
    type Target = [u32; MAX_LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Row {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Whether `lane` is in `mask`, in the form that the compiler vectorises best.
#[inline(always)]
pub fn has_lane(mask: u64, lane: usize) -> bool {
    (if lane < 32 { mask as u32 } else { (mask >> 32) as u32 }) & 1 << (lane % 32) != 0
}

/// The lowest lane in `mask`, or lane 0 if there is none.
#[inline(always)]
pub fn first_lane(mask: u64) -> usize {
    mask.trailing_zeros() as usize % MAX_LANES
}

/// The lanes in `mask`, in rising order.
#[inline(always)]
pub fn lanes_in(mut mask: u64) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let lane = (mask != 0).then(|| first_lane(mask));
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Whether `mask` has lanes beyond the first 32. If not, work on those is saved, and so is their room in the cache.
#[inline(always)]
pub fn has_upper_lanes(mask: u64) -> bool {
    mask >> 32 != 0
}

/// The lanes in `mask` that pass `test`.
#[inline(always)]
pub fn lanes_where(mask: u64, test: impl Fn(usize) -> bool) -> u64 {
    #[inline(always)]
    fn half(first: usize, test: &impl Fn(usize) -> bool) -> u64 {
        let mut words = [0; 32];
        for (lane, word) in words.iter_mut().enumerate() {
            *word = if test(first + lane) { u32::MAX } else { 0 };
        }
        u64::from(sign_bits(words)) << first
    }
    mask & (half(0, &test) | if has_upper_lanes(mask) { half(32, &test) } else { 0 })
}

/// The compiler does not find these instructions by itself.
#[inline(always)]
fn sign_bits(words: [u32; 32]) -> u32 {
    // SAFETY: vectors are plain numbers, and the build has the features that are used.
    unsafe {
        if cfg!(target_feature = "avx512dq") {
            let [low, high] = transmute::<[u32; 32], [__m512i; 2]>(words);
            u32::from(_mm512_movepi32_mask(low)) | u32::from(_mm512_movepi32_mask(high)) << 16
        } else {
            let parts = transmute::<[u32; 32], [__m128; 8]>(words);
            parts.into_iter().rfold(0, |bits, part| bits << 4 | _mm_movemask_ps(part) as u32)
        }
    }
}

impl Row {
    pub const ZERO: Self = Self([0; MAX_LANES]);

    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> u32) -> Self {
        let mut row = Self::ZERO;
        for lane in 0..MAX_LANES {
            row[lane] = value(lane);
        }
        row
    }

    /// Gives the lanes in `mask` their `value`, which is told the old one. Other lanes may get theirs too.
    #[inline(always)]
    pub fn update(&mut self, mask: u64, value: impl Fn(usize, u32) -> u32) {
        for lane in 0..32 {
            self[lane] = value(lane, self[lane]);
        }
        if has_upper_lanes(mask) {
            for lane in 32..MAX_LANES {
                self[lane] = value(lane, self[lane]);
            }
        }
    }

    /// Takes the lanes in `mask` from `new`.
    #[inline(always)]
    pub fn merge(&mut self, new: &Self, mask: u64) {
        match mask {
            u64::MAX => *self = *new,
            0xffff_ffff => self[..32].copy_from_slice(&new[..32]),
            _ => self.merge_bits(new, mask, u32::MAX),
        }
    }

    /// Takes the given `bits` of the lanes in `mask` from `new`.
    #[inline(never)]
    pub fn merge_bits(&mut self, new: &Self, mask: u64, bits: u32) {
        self.update(mask, |lane, old| old ^ (old ^ new[lane]) & if has_lane(mask, lane) { bits } else { 0 });
    }
}
