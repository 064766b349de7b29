//! The types that table entries read and write, and how they lie in registers.

use std::marker::PhantomData;

use super::Variant;
use crate::{
    isa::{
        narrow::{from_bfloat, from_half, to_bfloat, to_half},
        syntax::Place,
    },
    machine::Row,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Unsigned,
    Signed,
    /// An integer result that the `clamp` modifier saturates.
    Saturating,
    Float,
    /// A float that the denormal mode does not touch.
    FloatBits,
    /// Two halves, or two bfloats.
    Halves,
    Bfloats,
    /// One bit of a scalar register.
    Mask,
}

/// What decoding needs to know of a [`Format`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Kind {
    pub bits: u32,
    pub class: Class,
}

impl Kind {
    pub fn is_wide(self) -> bool {
        self.bits == 64
    }

    /// The bits that a constant stands for in an operand of this kind.
    pub fn constant(self, place: Place) -> Option<u64> {
        let is_float = matches!(self.class, Class::Float | Class::FloatBits);
        Some(match place {
            Place::Nothing => 0,
            Place::Integer(value) => value as u64,
            Place::Literal(bits) if self.is_wide() && bits >> 32 == 0 && is_float => bits << 32,
            Place::Literal(bits) if bits >> 32 == 0 && self.class == Class::Signed => bits as i32 as u64,
            Place::Literal(bits) => bits,
            Place::Float(value) if self.is_wide() => value.to_bits(),
            Place::Float(value) if self.class == Class::Bfloats => to_bfloat(value as f32).into(),
            Place::Float(value) if self.class == Class::Halves || is_float && self.bits == 16 => to_half(value).into(),
            Place::Float(value) => (value as f32).to_bits().into(),
            Place::Scalar(_) | Place::Vector(_) => return None,
        })
    }
}

pub trait Format {
    type Value;
    const KIND: Kind;

    fn decode(bits: u64) -> Self::Value;
    fn encode(value: Self::Value) -> u64;

    #[inline(always)]
    fn read(rows: &[Row; 2], lane: usize) -> Self::Value {
        let high = if Self::KIND.bits == 64 { rows[1].0[lane] } else { 0 };
        Self::decode(rows[0].0[lane] as u64 | (high as u64) << 32)
    }
}

/// A half, computed as `f64`. That is wide enough for every operation to round only once.
pub struct F16;
pub struct Bf16;
pub struct Halves;
pub struct Bfloats;
pub struct Mask;
/// The bits of a float of this width.
pub struct Bits<const WIDTH: u32>;

#[inline(always)]
pub fn pack(low: u16, high: u16) -> u32 {
    u32::from(low) | u32::from(high) << 16
}

macro_rules! formats {
    ($($format:ty: $value:ty, $width:literal $class:ident, |$from:ident| $decode:expr, |$to:ident| $encode:expr;)*) => {$(
        impl Format for $format {
            type Value = $value;
            const KIND: Kind = Kind { bits: $width, class: Class::$class };

            #[inline(always)]
            fn decode($from: u64) -> $value {
                $decode
            }

            #[inline(always)]
            fn encode($to: $value) -> u64 {
                $encode.into()
            }
        }
    )*};
}

formats! {
    u16: u16, 16 Unsigned, |bits| bits as u16, |value| value;
    i16: i16, 16 Signed, |bits| bits as i16, |value| value as u16;
    u32: u32, 32 Unsigned, |bits| bits as u32, |value| value;
    i32: i32, 32 Signed, |bits| bits as i32, |value| value as u32;
    u64: u64, 64 Unsigned, |bits| bits, |value| value;
    i64: i64, 64 Signed, |bits| bits as i64, |value| value as u64;
    F16: f64, 16 Float, |bits| from_half(bits as u16), |value| to_half(value);
    f32: f32, 32 Float, |bits| f32::from_bits(bits as u32), |value| value.to_bits();
    f64: f64, 64 Float, |bits| f64::from_bits(bits), |value| value.to_bits();
    Bf16: f32, 16 Bfloats, |bits| from_bfloat(bits as u16), |value| to_bfloat(value);
    Bits<16>: u64, 16 FloatBits, |bits| bits & 0xffff, |value| value;
    Bits<32>: u64, 32 FloatBits, |bits| bits & 0xffff_ffff, |value| value;
    Bits<64>: u64, 64 FloatBits, |bits| bits, |value| value;
    Mask: bool, 32 Mask, |bits| bits != 0, |value| value;
    Halves: [f64; 2], 32 Halves,
        |bits| [from_half(bits as u16), from_half((bits >> 16) as u16)], |value| pack(to_half(value[0]), to_half(value[1]));
    Bfloats: [f32; 2], 32 Bfloats,
        |bits| [from_bfloat(bits as u16), from_bfloat((bits >> 16) as u16)], |value| pack(to_bfloat(value[0]), to_bfloat(value[1]));
}

/// What a table entry may return.
pub(super) trait Output {
    type Value;
    const KIND: Option<Kind>;
    const HAS_FLAG: bool = false;

    fn write(rows: &mut [Row; 3], lane: usize, value: Self::Value, variant: Variant);
}

impl<F: Format> Output for F {
    type Value = F::Value;
    const KIND: Option<Kind> = Some(F::KIND);

    #[inline(always)]
    fn write(rows: &mut [Row; 3], lane: usize, value: F::Value, _: Variant) {
        let bits = F::encode(value);
        rows[0].0[lane] = bits as u32;
        if F::KIND.bits == 64 {
            rows[1].0[lane] = (bits >> 32) as u32;
        }
    }
}

/// Only a bit for each lane.
pub struct Flag;

impl Output for Flag {
    type Value = bool;
    const KIND: Option<Kind> = None;
    const HAS_FLAG: bool = true;

    #[inline(always)]
    fn write(rows: &mut [Row; 3], lane: usize, value: bool, _: Variant) {
        rows[2].0[lane] = value as u32;
    }
}

pub struct Flagged<O>(PhantomData<O>);

impl<O: Output> Output for Flagged<O> {
    type Value = (O::Value, bool);
    const KIND: Option<Kind> = O::KIND;
    const HAS_FLAG: bool = true;

    #[inline(always)]
    fn write(rows: &mut [Row; 3], lane: usize, (value, flag): Self::Value, variant: Variant) {
        O::write(rows, lane, value, variant);
        Flag::write(rows, lane, flag, variant);
    }
}

/// An exact integer that wraps or saturates to fit `F`.
pub struct Fit<F>(PhantomData<F>);

impl<F: Format> Output for Fit<F> {
    type Value = i64;
    const KIND: Option<Kind> = Some(Kind { bits: F::KIND.bits, class: Class::Saturating });

    #[inline(always)]
    fn write(rows: &mut [Row; 3], lane: usize, value: i64, variant: Variant) {
        let all = (1 << F::KIND.bits) - 1;
        let lowest = if matches!(F::KIND.class, Class::Signed) { -1 << (F::KIND.bits - 1) } else { 0 };
        let fitted = if variant.saturates { value.max(lowest).min(lowest + all) } else { value };
        rows[0].0[lane] = (fitted & all) as u32;
    }
}
