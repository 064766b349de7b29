//! Conversions between formats.

use super::{
    Entry, entries,
    format::{F16, Halves, pack},
};
use crate::isa::narrow::{BF8, FP8, Float8, cut_to_half};

pub const ENTRIES: &[Entry] = entries! {
    "v_cvt_f16_f32" (a: f32) -> F16 = a.into();
    "v_cvt_f32_f16" (a: F16) -> f32 = a as f32;
    "v_cvt_f32_f64" (a: f64) -> f32 = a as f32;
    "v_cvt_f64_f32" (a: f32) -> f64 = a.into();
    "v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32" (a: f32, b: f32) -> Halves = [cut_to_half(a.into()), cut_to_half(b.into())];

    "v_cvt_f16_i16" (a: i16) -> F16 = a.into();
    "v_cvt_f16_u16" (a: u16) -> F16 = a.into();
    "v_cvt_f32_i32" (a: i32) -> f32 = a as f32;
    "v_cvt_f32_u32" (a: u32) -> f32 = a as f32;
    "v_cvt_f64_i32" (a: i32) -> f64 = a.into();
    "v_cvt_f64_u32" (a: u32) -> f64 = a.into();
    "v_cvt_f32_ubyte0" (a: u32) -> f32 = (a as u8).into();
    "v_cvt_f32_ubyte1" (a: u32) -> f32 = ((a >> 8) as u8).into();
    "v_cvt_f32_ubyte2" (a: u32) -> f32 = ((a >> 16) as u8).into();
    "v_cvt_f32_ubyte3" (a: u32) -> f32 = ((a >> 24) as u8).into();
    "v_cvt_off_f32_i4" (a: i32) -> f32 = (a << 28 >> 28) as f32 / 16.0;

    "v_cvt_i16_f16" (a: F16) -> i16 = a as i16;
    "v_cvt_u16_f16" (a: F16) -> u16 = a as u16;
    "v_cvt_i32_f32" (a: f32) -> i32 = to_i32(a.into());
    "v_cvt_u32_f32" (a: f32) -> u32 = to_u32(a.into());
    "v_cvt_i32_f64" (a: f64) -> i32 = to_i32(a);
    "v_cvt_u32_f64" (a: f64) -> u32 = to_u32(a);
    "v_cvt_flr_i32_f32 v_cvt_floor_i32_f32" (a: f32) -> i32 = to_i32(a.floor().into());
    "v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32" (a: f32) -> i32 = to_i32((a + 0.5).floor().into());
    "v_cvt_pk_i16_f32" (a: f32, b: f32) -> u32 = pack(a as i16 as u16, b as i16 as u16);
    "v_cvt_pk_u16_f32" (a: f32, b: f32) -> u32 = pack(a as u16, b as u16);
    "v_cvt_pk_u8_f32" (a: f32, byte: u32, old: u32) -> u32 = old & !(0xff << (byte % 4 * 8)) | u32::from(a.round_ties_even() as u8) << (byte % 4 * 8);
    "v_cvt_norm_i16_f16" (a: F16) -> u16 = signed_norm(a);
    "v_cvt_norm_u16_f16" (a: F16) -> u16 = unsigned_norm(a);
    "v_cvt_pknorm_i16_f16 v_cvt_pk_norm_i16_f16" (a: F16, b: F16) -> u32 = pack(signed_norm(a), signed_norm(b));
    "v_cvt_pknorm_u16_f16 v_cvt_pk_norm_u16_f16" (a: F16, b: F16) -> u32 = pack(unsigned_norm(a), unsigned_norm(b));
    "v_cvt_pknorm_i16_f32 v_cvt_pk_norm_i16_f32" (a: f32, b: f32) -> u32 = pack(signed_norm(a.into()), signed_norm(b.into()));
    "v_cvt_pknorm_u16_f32 v_cvt_pk_norm_u16_f32" (a: f32, b: f32) -> u32 = pack(unsigned_norm(a.into()), unsigned_norm(b.into()));

    "v_cvt_i32_i16" (a: i16) -> i32 = a.into();
    "v_cvt_u32_u16" (a: u16) -> u32 = a.into();
    "v_cvt_pk_i16_i32" (a: i32, b: i32) -> u32 = pack(a.clamp(-0x8000, 0x7fff) as u16, b.clamp(-0x8000, 0x7fff) as u16);
    "v_cvt_pk_u16_u32" (a: u32, b: u32) -> u32 = pack(a.min(0xffff) as u16, b.min(0xffff) as u16);
    "v_sat_pk_u8_i16" (a: i32) -> u16 = u16::from_le_bytes([(a as i16).clamp(0, 0xff) as u8, (a >> 16).clamp(0, 0xff) as u8]);

    "v_cvt_f32_fp8" (a: u32) -> f32 = FP8.decode(a as u8);
    "v_cvt_f32_bf8" (a: u32) -> f32 = BF8.decode(a as u8);
    "v_cvt_pk_f32_fp8" (a: u32) -> u64 = decode_two(FP8, a);
    "v_cvt_pk_f32_bf8" (a: u32) -> u64 = decode_two(BF8, a);
    "v_cvt_pk_fp8_f32" (a: f32, b: f32) -> u16 = u16::from_le_bytes([FP8.encode(a), FP8.encode(b)]);
    "v_cvt_pk_bf8_f32" (a: f32, b: f32) -> u16 = u16::from_le_bytes([BF8.encode(a), BF8.encode(b)]);
    "v_cvt_sr_fp8_f32" (a: f32, noise: u32) -> u32 = FP8.encode_stochastic(a, noise).into();
    "v_cvt_sr_bf8_f32" (a: f32, noise: u32) -> u32 = BF8.encode_stochastic(a, noise).into();
};

/// These two do what `as` does, in a form that the compiler can vectorise.
#[inline(always)]
fn to_i32(value: f64) -> i32 {
    // SAFETY: the value is in range.
    unsafe { within(value, i32::MIN.into(), i32::MAX.into()).to_int_unchecked() }
}

#[inline(always)]
fn to_u32(value: f64) -> u32 {
    // SAFETY: the value is in range.
    unsafe { within(value, 0.0, u32::MAX.into()).to_int_unchecked() }
}

#[inline(always)]
fn within(value: f64, low: f64, high: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value.clamp(low, high) }
}

fn signed_norm(value: f64) -> u16 {
    (within(value, -1.0, 1.0) * 32767.0).round_ties_even() as i16 as u16
}

fn unsigned_norm(value: f64) -> u16 {
    (value * 65535.0).round_ties_even() as u16
}

fn decode_two(format: Float8, bytes: u32) -> u64 {
    u64::from(format.decode(bytes as u8).to_bits()) | u64::from(format.decode((bytes >> 8) as u8).to_bits()) << 32
}
