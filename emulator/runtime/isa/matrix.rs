//! Matrix multiply-adds: CDNA's MFMA and RDNA's WMMA. Their names give shape and types, so there is no table.
//!
//! Products are added in the order of k, each with one rounding. AMD does not say how hardware rounds, so sums that are
//! not exact can differ in the last bits.

use super::{
    Decoded, Instruction,
    float::Float,
    lanewise::{Bf16, F16, Format, Kind},
    narrow::{BF8, FP8, from_bfloat, from_half, to_bfloat, to_half},
    syntax::Operand,
};
use crate::{
    machine::{MAX_LANES, Row, Wave},
    target::Family,
};

/// The deepest product: k of `v_mfma_i32_16x16x32_i8`.
const MAX_DEPTH: usize = 32;

/// The type that sums are kept in.
trait Sum: Copy + Default + 'static {
    fn add_product(self, a: Self, b: Self) -> Self;
}

impl Sum for f32 {
    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        a.mul_add(b, self)
    }
}

/// Also serves for integers, which it holds exactly.
impl Sum for f64 {
    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        a.mul_add(b, self)
    }
}

/// How the items of an operand lie in a lane's registers.
#[derive(Clone, Copy)]
struct Element<T> {
    bits: usize,
    /// Takes the item at bit `shift` of each lane's registers.
    unpack: fn(rows: &[Row], shift: usize, items: &mut [T; MAX_LANES]),
}

macro_rules! element {
    ($bits:literal, |$item:ident| $value:expr) => {
        Element {
            bits: $bits,
            unpack: |rows, shift, items| {
                let (low, high) = (&rows[0], &rows[usize::from($bits == 64)]);
                for lane in 0..MAX_LANES {
                    let $item = u64::from(low[lane] >> shift) | u64::from(high[lane]) << 32;
                    items[lane] = $value;
                }
            },
        }
    };
}

fn single_element(name: &str, family: Family) -> Option<Element<f32>> {
    // gfx90a takes subnormal 16-bit inputs for zero.
    let flushes = family == Family::Cdna2;
    Some(match name {
        "f32" => element!(32, |item| f32::decode(item)),
        "xf32" => element!(32, |item| f32::decode(item & !0x1fff)),
        "f16" if flushes => {
            element!(16, |item| from_half(item as u16 & if item & 0x7c00 == 0 { 0x8000 } else { !0 }) as f32)
        }
        "f16" => element!(16, |item| from_half(item as u16) as f32),
        "bf16" if flushes => element!(16, |item| from_bfloat(item as u16).flushed()),
        "bf16" => element!(16, |item| from_bfloat(item as u16)),
        "fp8" => element!(8, |item| FP8.decode(item as u8)),
        "bf8" => element!(8, |item| BF8.decode(item as u8)),
        _ => return None,
    })
}

fn double_element(name: &str, is_signed: bool) -> Option<Element<f64>> {
    Some(match (name, is_signed) {
        ("f64", false) => element!(64, |item| f64::decode(item)),
        ("f64", true) => element!(64, |item| -f64::decode(item)),
        ("i32", _) => element!(32, |item| (item as i32).into()),
        ("i8", _) | ("iu8", true) => element!(8, |item| (item as i8).into()),
        ("iu8", false) => element!(8, |item| (item as u8).into()),
        ("iu4", true) => element!(4, |item| ((item as i8) << 4 >> 4).into()),
        ("iu4", false) => element!(4, |item| (item as u8 & 15).into()),
        _ => return None,
    })
}

/// Where the items of A, B and D lie.
#[derive(Clone, Copy)]
struct Layout {
    /// M and N, which are equal.
    size: usize,
    depth: usize,
    /// How many independent products there are.
    blocks: usize,
    /// How many rows of D follow each other in a lane's registers. Zero for WMMA.
    stack: usize,
    /// Groups of this many blocks all use the A of their member `broadcast_from`.
    broadcast: usize,
    broadcast_from: usize,
    /// MFMA's `blgp`: which lanes supply B.
    b_pattern: usize,
}

impl Layout {
    /// How many lanes it takes to hold one k of A or B. Further lanes hold further ks.
    fn span(&self) -> usize {
        if self.stack == 0 { MAX_LANES } else { self.size * self.blocks }
    }

    /// For the `group`th run of `size` lanes in register `register` of D, the lane with its A and the first with its B.
    fn factors(&self, register: usize, group: usize, lanes: usize) -> (usize, usize) {
        let (size, groups) = (self.size, lanes / self.size);
        let (block, row) = match (self.stack, size) {
            // Each run of 16 lanes has its own copy of A and B.
            (0, _) => (group, register * groups + group),
            (1, 4) => (group % 4, group / 4),
            (stack, _) => {
                let stacked = (register / stack * groups + group) * stack + register % stack;
                (stacked / size, stacked % size)
            }
        };
        ((block - block % self.broadcast + self.broadcast_from) * size + row, block * size)
    }

    fn b_lane(&self, lane: usize) -> usize {
        match self.b_pattern {
            0 => lane,
            1 | 2 => lane % 32 + 32 * (self.b_pattern - 1),
            3 => (lane + 16) % 64,
            pattern => lane % 16 + 16 * (pattern - 4),
        }
    }
}

struct Multiply<T> {
    layout: Layout,
    /// A, B and C.
    elements: [Element<T>; 3],
    a: usize,
    b: usize,
    /// A register, or the bits of a constant.
    c: Result<usize, u64>,
    d: usize,
    /// The bit at which 16-bit items of C and D lie.
    shift: usize,
    encode: fn(T) -> u64,
    /// [`Layout::factors`] of each register and run of lanes, for 32 and for 64 lanes.
    factors: [Vec<(usize, usize)>; 2],
}

impl<T: Sum> Multiply<T> {
    /// `table[k][lane]` becomes that lane's item of column `k` of A or row `k` of B.
    fn unpack(&self, rows: &[Row], element: Element<T>, is_b: bool, table: &mut [[T; MAX_LANES]; MAX_DEPTH]) {
        let span = self.layout.span();
        let per_lane = self.layout.depth * span / MAX_LANES;
        for item in 0..per_lane {
            let first_bit = item * element.bits;
            (element.unpack)(&rows[first_bit / 32..], first_bit % 32, &mut table[item]);
            if is_b && self.layout.b_pattern != 0 {
                table[item] = std::array::from_fn(|lane| table[item][self.layout.b_lane(lane)]);
            }
            for part in 1..MAX_LANES / span {
                let whole = table[item];
                table[part * per_lane + item][..span].copy_from_slice(&whole[part * span..][..span]);
            }
        }
    }

    fn run<const SIZE: usize>(&self, wave: &mut Wave) {
        let [mut a, mut b] = [[[T::default(); MAX_LANES]; MAX_DEPTH]; 2];
        self.unpack(&wave.vectors[self.a..], self.elements[0], false, &mut a);
        self.unpack(&wave.vectors[self.b..], self.elements[1], true, &mut b);
        let (lanes, sum) = (wave.lanes(), self.elements[2]);
        let rows_per_item = sum.bits.div_ceil(32);
        let registers = self.factors[usize::from(wave.is_wide)].chunks(lanes / SIZE);
        let count = registers.len() * rows_per_item;
        // C may overlap D.
        let mut rows = match self.c {
            Ok(first) => wave.vectors[first..][..count].to_vec(),
            Err(bits) => (0..count).map(|row| Row([(bits >> (row % rows_per_item * 32)) as u32; MAX_LANES])).collect(),
        };
        for (factors, rows) in registers.zip(rows.chunks_mut(rows_per_item)) {
            let mut sums = [T::default(); MAX_LANES];
            (sum.unpack)(rows, self.shift, &mut sums);
            for (run, &(a_lane, b_lane)) in sums.as_chunks_mut::<SIZE>().0.iter_mut().zip(factors) {
                let mut totals = *run;
                for (a, b) in a.iter().zip(&b).take(self.layout.depth) {
                    let (a, b) = (a[a_lane], &b[b_lane..][..SIZE]);
                    (0..SIZE).for_each(|column| totals[column] = totals[column].add_product(a, b[column]));
                }
                *run = totals;
            }
            for (lane, &total) in sums[..lanes].iter().enumerate() {
                let bits = (self.encode)(total) << self.shift;
                rows.iter_mut().zip([bits, bits >> 32]).for_each(|(row, word)| row[lane] = word as u32);
            }
        }
        let bits = if sum.bits == 16 { 0xffff << self.shift } else { u32::MAX };
        // MFMA ignores `EXEC`, and WMMA needs all of it.
        wave.vectors[self.d..].iter_mut().zip(&rows).for_each(|(to, row)| to.merge_bits(row, u64::MAX, bits));
    }
}

pub fn decode(instruction: &Instruction) -> Option<Decoded> {
    let (unit, rest) = instruction.name.strip_prefix("v_")?.split_once('_')?;
    let (result, rest) = rest.split_once('_')?;
    let (shape, types) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit() && letter != 'x')?);
    let [size, _, depth] = shape.split('x').map(|side| side.parse().ok()).collect::<Option<Vec<usize>>>()?[..] else {
        return None;
    };
    // Block counts such as `4b`, and `1k`, say nothing that the rest does not.
    let mut types = types.split('_').filter(|part| part.starts_with(|letter: char| letter.is_ascii_alphabetic()));
    let a = types.next()?;
    let names = [a, types.next().unwrap_or(a), result];
    let is_double = result == "f64";
    let number = |name| instruction.number(name).unwrap_or(0) as usize;
    let sums_per_lane = instruction.operand(0)?.count / if is_double { 2 } else { 1 };
    let (blocks, stack) = match unit {
        "mfma" => (sums_per_lane * MAX_LANES / (size * size), if is_double { 1 } else { 4 }),
        "wmma" => (1, 0),
        _ => return None,
    };
    let (broadcast, broadcast_from, b_pattern) = (1 << number("cbsz"), number("abid"), number("blgp"));
    let layout = Layout { size, depth, blocks, stack, broadcast, broadcast_from, b_pattern };
    if depth > MAX_DEPTH || broadcast > blocks || broadcast_from >= broadcast {
        return None;
    }

    if is_double || result == "i32" {
        let is_signed = |index| instruction.flag(if is_double { "neg" } else { "neg_lo" }, index).unwrap_or(false);
        let [a, b, c] = [0, 1, 2].map(|index| double_element(names[index], is_signed(index)));
        let (kind, encode): (_, fn(f64) -> u64) = match (is_double, instruction.has("clamp")) {
            (true, _) => (f64::KIND, f64::encode),
            (false, true) => (i32::KIND, |sum| i32::encode(sum as i32)),
            (false, false) => (i32::KIND, |sum| sum as i64 as u64),
        };
        bind(instruction, layout, [a?, b?, c?], kind, encode)
    } else {
        let [a, b, c] = names.map(|name| single_element(name, instruction.family));
        let (kind, encode): (_, fn(f32) -> u64) = match result {
            "f16" => (F16::KIND, |sum| to_half(sum.into()).into()),
            "bf16" => (Bf16::KIND, |sum| to_bfloat(sum).into()),
            _ => (f32::KIND, f32::encode),
        };
        bind(instruction, layout, [a?, b?, c?], kind, encode)
    }
}

fn bind<T: Sum>(
    instruction: &Instruction,
    layout: Layout,
    elements: [Element<T>; 3],
    kind: Kind,
    encode: fn(T) -> u64,
) -> Option<Decoded> {
    let [d, a, b, c]: [Operand; 4] = instruction.operands[..].try_into().ok()?;
    let shift = 16 * usize::from(kind.bits == 16 && instruction.flag("op_sel", 2).unwrap_or(false));
    let factors = [32, 64].map(|lanes| {
        let groups = lanes / layout.size;
        (0..layout.size * layout.blocks).map(|run| layout.factors(run / groups, run % groups, lanes)).collect()
    });
    let c = match c.vector() {
        Some(row) => Ok(row),
        None => Err(kind.constant(c.place)? << shift),
    };
    let multiply =
        Multiply { layout, elements, a: a.vector()?, b: b.vector()?, c, d: d.vector()?, shift, encode, factors };
    let run = match layout.size {
        4 => Multiply::run::<4>,
        16 => Multiply::run::<16>,
        32 => Multiply::run::<32>,
        _ => return None,
    };
    Some(Decoded::plain(move |wave| run(&multiply, wave)))
}
