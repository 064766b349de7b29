//! Floating-point operations whose special cases are AMD's own. Halves are computed as `f64`.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, TAU};

use super::narrow::power_of_two;

mod libm {
    unsafe extern "C" {
        pub safe fn ldexp(value: f64, exponent: i32) -> f64;
    }
}

pub trait Float: Sized {
    /// Zero in place of a subnormal.
    fn flushed(self) -> Self;
    /// These ignore a quiet NaN, return a signalling one, and put -0 below +0.
    fn lesser(self, other: Self) -> Self;
    fn greater(self, other: Self) -> Self;
    fn median(self, second: Self, third: Self) -> Self;
    /// One of the bits [`LESS`], [`EQUAL`], [`GREATER`] and [`UNORDERED`].
    fn relation(self, other: Self) -> u8;
    /// The first step of a division. It moves `self`, which is one of the other two, away from overflow and underflow,
    /// and tells whether that scales the quotient.
    fn scale_for_division(self, denominator: Self, numerator: Self) -> (Self, bool);
    /// The last refinement, `self * reciprocal + quotient`, which also undoes the scaling and rounds only once.
    fn finish_division(self, reciprocal: Self, quotient: Self, is_scaled: bool) -> Self;
    /// Replaces the quotient `self` where the operands are special.
    fn fix_division(self, denominator: Self, numerator: Self) -> Self;
}

pub const LESS: u8 = 1;
pub const EQUAL: u8 = 2;
pub const GREATER: u8 = 4;
pub const UNORDERED: u8 = 8;

macro_rules! float {
    ($float:ident, division_scale: $scale:literal, widest_gap: $gap:literal, tiny_exponent: $tiny:literal) => {
        const _: () = {
            const MANTISSA_BITS: u32 = $float::MANTISSA_DIGITS - 1;
            const UP: $float = power_of_two($scale) as $float;
            const DOWN: $float = power_of_two(-$scale) as $float;

            #[inline(always)]
            fn exponent(value: $float) -> i32 {
                (value.abs().to_bits() >> MANTISSA_BITS) as i32
            }

            #[inline(always)]
            fn quieted(value: $float) -> $float {
                $float::from_bits(value.to_bits() | 1 << (MANTISSA_BITS - 1))
            }

            #[inline(always)]
            fn choose(a: $float, b: $float, prefers_a: bool) -> $float {
                let is_signalling = |value: $float| value.is_nan() & (value.to_bits() != quieted(value).to_bits());
                let ordinary = if b.is_nan() | prefers_a { a } else { b };
                if is_signalling(a) {
                    quieted(a)
                } else if is_signalling(b) {
                    quieted(b)
                } else {
                    ordinary
                }
            }

            impl Float for $float {
                #[inline(always)]
                fn flushed(self) -> Self {
                    if exponent(self) == 0 { Self::copysign(0.0, self) } else { self }
                }

                #[inline(always)]
                fn lesser(self, other: Self) -> Self {
                    choose(self, other, (self < other) | (self == other) & self.is_sign_negative())
                }

                #[inline(always)]
                fn greater(self, other: Self) -> Self {
                    choose(self, other, (self > other) | (self == other) & self.is_sign_positive())
                }

                #[inline(always)]
                fn median(self, second: Self, third: Self) -> Self {
                    let (low, high) = (self.lesser(second), self.greater(second));
                    let has_nan = self.is_nan() | second.is_nan() | third.is_nan();
                    if has_nan { low.lesser(third) } else { high.lesser(third).greater(low) }
                }

                #[inline(always)]
                fn relation(self, other: Self) -> u8 {
                    if self < other {
                        LESS
                    } else if self == other {
                        EQUAL
                    } else if self > other {
                        GREATER
                    } else {
                        UNORDERED
                    }
                }

                #[inline(always)]
                fn scale_for_division(self, denominator: Self, numerator: Self) -> (Self, bool) {
                    let tiny_reciprocal = denominator.abs() > 1.0 / Self::MIN_POSITIVE;
                    let tiny_quotient = (numerator / denominator).abs() < Self::MIN_POSITIVE;
                    let only = |operand: Self, factor: Self| if self == operand { factor } else { 1.0 };
                    let (factor, is_scaled) = if numerator == 0.0 || denominator == 0.0 {
                        (Self::NAN, false)
                    } else if exponent(numerator) - exponent(denominator) >= $gap {
                        (only(denominator, UP), true)
                    } else if exponent(denominator) == 0 {
                        (UP, false)
                    } else if tiny_reciprocal {
                        (if tiny_quotient { only(denominator, DOWN) } else { DOWN }, tiny_quotient)
                    } else if tiny_quotient {
                        (only(numerator, UP), true)
                    } else {
                        (if exponent(numerator) <= $tiny { UP } else { 1.0 }, false)
                    };
                    (self * factor, is_scaled)
                }

                #[inline(always)]
                fn finish_division(self, reciprocal: Self, quotient: Self, is_scaled: bool) -> Self {
                    const HALF_STEP: $float = $float::from_bits(1) * UP / 2.0;
                    let sum = self.mul_add(reciprocal, quotient);
                    // Scaling down to a subnormal rounds again. What the first rounding lost must break a tie.
                    let lost = self.mul_add(reciprocal, quotient - sum);
                    let is_tie = (sum - sum * DOWN * UP).abs() == HALF_STEP && lost != 0.0;
                    let scaled_down = if is_tie { sum + HALF_STEP.copysign(lost) } else { sum } * DOWN;
                    if !is_scaled {
                        sum
                    } else if quotient.abs() >= 1.0 {
                        sum * UP
                    } else {
                        scaled_down
                    }
                }

                #[inline(always)]
                fn fix_division(self, denominator: Self, numerator: Self) -> Self {
                    let is_special = |value: Self| value == 0.0 || !value.is_finite();
                    let underflows =
                        exponent(numerator) - exponent(denominator) < Self::MIN_EXP - MANTISSA_BITS as i32 - 2;
                    let exact = numerator / denominator;
                    if is_special(numerator) || is_special(denominator) || underflows || !self.is_finite() {
                        exact
                    } else {
                        self.copysign(exact)
                    }
                }
            }
        };
    };
}

float!(f32, division_scale: 64, widest_gap: 96, tiny_exponent: 23);
float!(f64, division_scale: 128, widest_gap: 768, tiny_exponent: 53);

/// The bit that `v_cmp_class` tests for a float of `width` bits.
#[inline(always)]
pub fn class(bits: u64, width: u32, mantissa_bits: u32) -> u32 {
    let sign = 1 << (width - 1);
    let (magnitude, smallest_normal) = (bits & (sign - 1), 1 << mantissa_bits);
    let infinity = sign - smallest_normal;
    let rank = u32::from(magnitude > 0) + u32::from(magnitude >= smallest_normal) + u32::from(magnitude == infinity);
    let number = if bits & sign != 0 { 5 - rank } else { 6 + rank };
    1 << if magnitude > infinity { u32::from(magnitude & smallest_normal >> 1 != 0) } else { number }
}

/// `value - floor(value)`, kept below one where rounding to `mantissa_bits` would reach it.
#[inline(always)]
pub fn fraction(value: f64, mantissa_bits: i32) -> f64 {
    let (exact, limit) = (value - value.floor(), 1.0 - power_of_two(-mantissa_bits - 1));
    if exact > limit { limit } else { exact }
}

pub fn scale(value: f64, exponent: i32) -> f64 {
    libm::ldexp(value, exponent)
}

/// [`scale`] for a narrower float, for which it is exact.
#[inline(always)]
pub fn scale_narrow(value: f64, exponent: i32) -> f64 {
    value * power_of_two(exponent.clamp(-400, 400))
}

/// A mantissa in [0.5, 1) and an exponent. Zeros, infinities and NaNs stay as they are, with exponent 0.
#[inline(always)]
pub fn split(value: f64) -> (f64, i32) {
    let (normal, gained) = if value.abs() < f64::MIN_POSITIVE { (value * power_of_two(64), 64) } else { (value, 0) };
    let (mantissa, exponent) = split_from(0.5, normal.abs());
    if value == 0.0 || !value.is_finite() { (value, 0) } else { (mantissa.copysign(value), exponent - gained) }
}

/// A positive normal `value` as a mantissa in [`lowest`, 2 × `lowest`) and an exponent.
#[inline(always)]
fn split_from(lowest: f64, value: f64) -> (f64, i32) {
    let exponent = value.to_bits().wrapping_sub(lowest.to_bits()) as i64 >> 52;
    (f64::from_bits(value.to_bits().wrapping_sub((exponent << 52) as u64)), exponent as i32)
}

/// This and [`log2`] are right to 36 bits. Unlike the C library's, they vectorise and are the same on every host.
#[inline(always)]
pub fn exp2(value: f64) -> f64 {
    /// Adding it leaves the nearest integer in the low bits.
    const ROUNDER: f64 = 1.5 * power_of_two(52);
    const TAYLOR: [f64; 10] =
        [1.0, 1.0, 0.5, 1. / 6., 1. / 24., 1. / 120., 1. / 720., 1. / 5040., 1. / 40320., 1. / 362880.];
    let limited = value.clamp(-400.0, 400.0);
    let whole = limited + ROUNDER;
    let scale = f64::from_bits(whole.to_bits().wrapping_add(1023) << 52);
    polynomial(TAYLOR, (limited - (whole - ROUNDER)) * LN_2) * scale
}

#[inline(always)]
pub fn log2(value: f64) -> f64 {
    const ARTANH: [f64; 7] = [1.0, 1. / 3., 1. / 5., 1. / 7., 1. / 9., 1. / 11., 1. / 13.];
    let (mantissa, exponent) = split_from(FRAC_1_SQRT_2, value);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let ordinary = polynomial(ARTANH, ratio * ratio) * ratio * (2.0 * LOG2_E) + f64::from(exponent);
    let special = if value == 0.0 {
        f64::NEG_INFINITY
    } else if value < 0.0 {
        -f64::NAN
    } else {
        value
    };
    if (value > 0.0) & (value < f64::INFINITY) { ordinary } else { special }
}

#[inline(always)]
fn polynomial<const N: usize>(coefficients: [f64; N], at: f64) -> f64 {
    coefficients[..N - 1].iter().rfold(coefficients[N - 1], |sum, coefficient| sum * at + coefficient)
}

/// For a direction, the face of a cube map that it points at, the two coordinates there, and twice the major one.
#[inline(always)]
pub fn cube_map(x: f32, y: f32, z: f32) -> [f32; 4] {
    let flipped = |value: f32, by: f32| if by < 0.0 { -value } else { value };
    let (first_face, s, t, major) = if z.abs() >= x.abs() && z.abs() >= y.abs() {
        (4.0, flipped(x, z), -y, z)
    } else if y.abs() >= x.abs() {
        (2.0, x, flipped(z, y), y)
    } else {
        (0.0, flipped(-z, x), -y, x)
    };
    [first_face + f32::from(major < 0.0), s, t, 2.0 * major]
}

/// The sine of an angle in whole turns.
pub fn sine(turns: f64) -> f64 {
    let reduced = if turns.abs() > 0.5 { turns - turns.round_ties_even() } else { turns };
    let mirrored = if reduced.abs() > 0.25 { 0.5f64.copysign(reduced) - reduced } else { reduced };
    (mirrored * TAU).sin()
}

pub fn cosine(turns: f64) -> f64 {
    sine(0.25 - (turns - turns.round_ties_even()).abs())
}

/// The `segment`th 53 bits of 2/π that matter for reducing `angle`.
pub fn two_over_pi(angle: f64, segment: u32) -> f64 {
    #[rustfmt::skip]
    const BITS: [u64; 19] = [
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
        0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
        0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
        0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
    ];
    let exponent = (angle.abs().to_bits() >> 52) as usize;
    let first = segment as usize % 32 * 53 + exponent.saturating_sub(1077);
    let word = |index: usize| u128::from(BITS.get(first / 64 + index).copied().unwrap_or(0));
    let digits = (word(0) << 64 | word(1)) << (first % 64) >> (128 - 53);
    scale(digits as f64, if exponent >= 1968 { 128 } else { 0 } - 53 - first as i32)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Runs the steps that clang emits for a division.
    macro_rules! divides_exactly {
        ($test:ident, $float:ident, $bits:ident, $refinements:literal) => {
            #[test]
            fn $test() {
                let mut random = Rng::with_seed(1);
                for round in 0..300_000 {
                    let [numerator, any] = [(); 2].map(|()| $float::from_bits(random.$bits(..)));
                    // Every third quotient is subnormal, and close to a tie.
                    let tie = (random.u32(..1 << (round % 23)) * 2 + 1) as $float;
                    let denominator = if round % 3 == 0 { numerator / tie * 2.0 / $float::from_bits(1) } else { any };

                    let (bottom, _) = denominator.scale_for_division(denominator, numerator);
                    let (top, is_scaled) = numerator.scale_for_division(denominator, numerator);
                    let refine =
                        |reciprocal: $float, _| (-bottom).mul_add(reciprocal, 1.0).mul_add(reciprocal, reciprocal);
                    let reciprocal = (0..$refinements).fold(bottom.recip().flushed(), refine);
                    let residue = |quotient: $float| (-bottom).mul_add(quotient, top);
                    let estimate = residue(top * reciprocal).mul_add(reciprocal, top * reciprocal);
                    let quotient = residue(estimate).finish_division(reciprocal, estimate, is_scaled);

                    let (found, exact) = (quotient.fix_division(denominator, numerator), numerator / denominator);
                    let agree = found.to_bits() == exact.to_bits() || found.is_nan() && exact.is_nan();
                    assert!(agree, "{numerator:e} / {denominator:e} gave {found:e}");
                }
            }
        };
    }
    divides_exactly!(single_division_is_exact, f32, u32, 1);
    divides_exactly!(double_division_is_exact, f64, u64, 2);

    #[test]
    fn powers_logarithms_and_mantissas_agree_with_the_host() {
        let mut random = Rng::with_seed(1);
        let is_close = |found: f64, exact: f64| (found - exact).abs() <= exact.abs() * power_of_two(-36);
        for _ in 0..20_000 {
            let (power, any) =
                (random.f64() * 300.0 - 150.0, f64::from_bits(random.u64(1..f64::MAX.to_bits()) >> random.u32(..12)));
            assert!(is_close(exp2(power), power.exp2()), "{power}");
            assert!(
                [power.exp2(), 1.0 + power / 1e6].iter().all(|&value| is_close(log2(value), value.log2())),
                "{power}"
            );
            let (mantissa, exponent) = split(-any);
            assert!((0.5..1.0).contains(&-mantissa) && scale(mantissa, exponent) == -any, "{any:e}");
        }
        let narrowed = |function: fn(f64) -> f64| move |value| function(value) as f32;
        assert_eq!([0.0, -3.0, f64::INFINITY, f64::NEG_INFINITY].map(narrowed(exp2)), [1.0, 0.125, f32::INFINITY, 0.0]);
        assert_eq!([1.0, 8.0, -0.0, f64::INFINITY].map(narrowed(log2)), [0.0, 3.0, f32::NEG_INFINITY, f32::INFINITY]);
        assert!([exp2(f64::NAN), log2(f64::NAN), log2(-1.0)].iter().all(|value| value.is_nan()));
    }

    #[test]
    fn minima_order_zeros_and_pass_over_quiet_nans() {
        let signalling = f32::from_bits(0x7f80_0001);
        assert!(0f32.lesser(-0.0).is_sign_negative() && (-0f32).greater(0.0).is_sign_positive());
        assert_eq!([f32::NAN.lesser(2.0), 2f32.greater(f32::NAN), 3f32.median(f32::NAN, 2.0)], [2.0; 3]);
        assert_eq!(2f32.lesser(signalling).to_bits(), 0x7fc0_0001);
    }

    #[test]
    fn classes_are_in_order() {
        let halves = [0x7c01, 0xfe00, 0xfc00, 0xbc00, 0x8001, 0x8000, 0, 0x03ff, 0x0400, 0x7c00];
        assert_eq!(halves.map(|bits| class(bits, 16, 10).ilog2()), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    }
}
