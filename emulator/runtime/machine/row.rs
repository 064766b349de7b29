//! Vector registers, and masks with a bit for each of their lanes.

use std::{
    arch::x86_64::*,
    iter,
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

/// The lanes that pass `test`.
#[inline(always)]
pub fn lanes_where(test: impl Fn(usize) -> bool) -> u64 {
    Row::from_fn(|lane| test(lane).into()).nonzero_lanes()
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
        for lane in 0..MAX_LANES {
            self[lane] ^= (self[lane] ^ new[lane]) & if has_lane(mask, lane) { bits } else { 0 };
        }
    }

    /// The compiler does not find these instructions by itself.
    #[inline(always)]
    pub fn nonzero_lanes(&self) -> u64 {
        let mut mask = 0;
        // SAFETY: a row is aligned and a whole number of vectors, and the build has the features that are used.
        unsafe {
            if cfg!(target_feature = "avx512f") {
                for (index, &part) in self.align_to::<__m512i>().1.iter().enumerate() {
                    mask |= u64::from(_mm512_test_epi32_mask(part, part)) << (16 * index);
                }
            } else {
                for (index, &part) in self.align_to::<__m128i>().1.iter().enumerate() {
                    let zeros = _mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(part, _mm_setzero_si128())));
                    mask |= (zeros as u64 ^ 0xf) << (4 * index);
                }
            }
        }
        mask
    }
}
