//! Rounding and denormal modes, and the modifiers that scale and clamp a float result.

use std::arch::asm;

use super::{
    format::{Class, F16, Format, Halves, Kind},
    operation::Operation,
};
use crate::{
    fault::{Fault, Outcome},
    machine::{MAX_LANES, Row},
};

/// Fields of the `MODE` register. Doubles and halves share theirs, two bits above those of `f32`.
const ROUNDING: u32 = 0b11;
const KEEPS_SUBNORMAL_SOURCES: u32 = 1 << 4;
const KEEPS_SUBNORMAL_RESULTS: u32 = 1 << 5;
const CLAMPS_NAN: u32 = 1 << 8;
const IEEE: u32 = 1 << 9;
const SATURATES_HALVES: u32 = 1 << 23;

/// Round to nearest, keep subnormals and honour signalling NaNs, as the host does.
pub const USUAL: u32 = 0xf0 | IEEE;

fn shift(kind: Kind) -> u32 {
    if kind.bits == 32 { 0 } else { 2 }
}

fn float_kinds(operation: &Operation) -> impl Iterator<Item = Kind> {
    let result = operation.destination.map(|destination| destination.kind);
    operation.sources.iter().map(|source| source.kind).chain(result).filter(|kind| kind.class == Class::Float)
}

pub fn relevant_bits(operation: &Operation) -> u32 {
    let own = ROUNDING | KEEPS_SUBNORMAL_SOURCES | KEEPS_SUBNORMAL_RESULTS;
    float_kinds(operation).fold(0, |bits, kind| bits | own << shift(kind) | IEEE | SATURATES_HALVES)
}

/// Calls `compute` with the host rounding as `mode` asks of `operation`.
pub fn with_rounding(operation: &Operation, mode: u32, compute: impl FnOnce()) {
    const HOST_DEFAULT: u32 = 0x1f80;
    // Nearest, up, down and toward zero, in the host's numbering.
    const HOST_MODES: [u32; 4] = [0, 2, 1, 3];
    let set = |control: u32| {
        // SAFETY: only the rounding changes, and only for `compute`. That is a call through a pointer, so the compiler
        // can move no arithmetic into or out of it, and table entries do none on constants alone.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &control, options(nostack)) }
    };
    match float_kinds(operation).map(shift).max().map_or(0, |shift| mode >> shift & ROUNDING) {
        0 => compute(),
        rounding => {
            set(HOST_DEFAULT | HOST_MODES[rounding as usize] << 13);
            compute();
            set(HOST_DEFAULT);
        }
    }
}

/// The exponent's bits within a float's uppermost register.
fn exponent_mask(kind: Kind) -> u32 {
    match kind.bits {
        16 => 0x7c00,
        32 => 0x7f80_0000,
        _ => 0x7ff0_0000,
    }
}

fn flush(kind: Kind, rows: &mut [Row]) {
    let (top, exponent, sign) = (usize::from(kind.is_wide()), exponent_mask(kind), 1 << (kind.bits.min(32) - 1));
    let upper = rows[top];
    for (index, row) in rows[..=top].iter_mut().enumerate() {
        let kept = if index == top { sign } else { 0 };
        for lane in 0..MAX_LANES {
            row[lane] &= if upper[lane] & exponent == 0 { kept } else { u32::MAX };
        }
    }
}

pub fn adjust_source(kind: Kind, mode: u32, rows: &mut [Row]) {
    if kind.class != Class::Float {
        return;
    }
    if mode >> shift(kind) & KEEPS_SUBNORMAL_SOURCES == 0 {
        flush(kind, rows);
    }
    if mode & IEEE == 0 {
        // Signalling NaNs count as quiet ones.
        let exponent = exponent_mask(kind);
        let quiet = 1 << (exponent.trailing_zeros() - 1);
        for word in rows[usize::from(kind.is_wide())].iter_mut() {
            *word |= if *word & exponent == exponent && *word & (quiet - 1) != 0 { quiet } else { 0 };
        }
    }
}

pub fn adjust_result(kind: Kind, mode: u32, rows: &mut [Row]) -> Outcome {
    if kind == F16::KIND && mode & SATURATES_HALVES != 0 {
        return Err(Fault::new("the emulator does not have the FP16_OVFL mode"));
    }
    if kind.class == Class::Float && mode >> shift(kind) & KEEPS_SUBNORMAL_RESULTS == 0 {
        flush(kind, rows);
    }
    Ok(())
}

/// The `omod` and `clamp` modifiers.
#[derive(Clone, Copy)]
pub struct Finish {
    pub factor: f64,
    pub clamps: bool,
}

impl Finish {
    #[inline(never)]
    pub fn apply(self, kind: Kind, mode: u32, rows: &mut [Row; 3]) {
        // Hardware ignores the factor in IEEE mode, and where results may be subnormal.
        if self.factor != 1.0
            && kind.class == Class::Float
            && mode & (IEEE | KEEPS_SUBNORMAL_RESULTS << shift(kind)) == 0
        {
            map(kind, rows, |value| value * self.factor + 0.0);
            flush(kind, rows);
        }
        if self.clamps {
            let keeps_nan = mode & CLAMPS_NAN == 0;
            map(kind, rows, |value| {
                if value > 1.0 {
                    1.0
                } else if value > 0.0 || value.is_nan() && keeps_nan {
                    value
                } else {
                    0.0
                }
            });
        }
    }
}

fn map(kind: Kind, [lows, highs, ..]: &mut [Row; 3], change: impl Fn(f64) -> f64) {
    for (low, high) in lows.iter_mut().zip(highs.iter_mut()) {
        let bits = u64::from(*low) | u64::from(*high) << 32;
        let changed = match kind.bits {
            _ if kind == Halves::KIND => Halves::encode(Halves::decode(bits).map(&change)),
            16 => F16::encode(change(F16::decode(bits))),
            32 => f32::encode(change(f32::decode(bits).into()) as f32),
            _ => f64::encode(change(f64::decode(bits))),
        };
        (*low, *high) = (changed as u32, (changed >> 32) as u32);
    }
}
