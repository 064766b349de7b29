//! Brings operands into the plain rows that table entries read, and their results back into registers.

use super::format::{Class, Kind};
use crate::{
    isa::{
        narrow::widen_halves,
        scalar::Scalar,
        syntax::{Operand, Place},
    },
    machine::{MAX_LANES, Row, Wave, has_lane},
};

/// A byte or a half of a register, or all of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub first: u32,
    pub bits: u32,
}

impl Field {
    pub const ALL: Self = Self { first: 0, bits: 32 };

    pub fn half(is_high: bool) -> Self {
        Self { first: 16 * u32::from(is_high), bits: 16 }
    }

    pub fn byte(index: u32) -> Self {
        Self { first: 8 * index, bits: 8 }
    }

    /// Parses an SDWA selector such as `BYTE_2`.
    pub fn parse(selector: &str) -> Option<Self> {
        match selector.split_once('_') {
            Some(("BYTE", index)) => Some(Self::byte(index.parse().ok()?)),
            Some(("WORD", index)) => Some(Self::half(index == "1")),
            _ => (selector == "DWORD").then_some(Self::ALL),
        }
    }

    fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits) << self.first
    }

    #[inline(always)]
    fn extract(self, word: u32, is_signed: bool) -> u32 {
        let (top, rest) = (word << (32 - self.bits - self.first), 32 - self.bits);
        if is_signed { (top as i32 >> rest) as u32 } else { top >> rest }
    }
}

#[derive(Clone, Copy)]
pub enum Origin {
    Vector(usize),
    Scalar(u8),
    Constant(u64),
    /// A scalar register with a bit for each lane.
    Mask(u8),
    ConstantMask(u64),
}

#[derive(Clone, Copy)]
pub struct Source {
    pub origin: Origin,
    pub kind: Kind,
    pub field: Field,
    pub sign_extend: bool,
    /// The field holds a half that is wanted as an `f32`.
    pub widens: bool,
    /// For a source that is two halves, whether each comes from the register's upper one.
    pub halves: Option<[bool; 2]>,
    /// Sign bits to clear, then to flip, in the uppermost register.
    pub clear: u32,
    pub flip: u32,
}

impl Source {
    pub fn new(operand: &Operand, kind: Kind) -> Option<Self> {
        let origin = match (operand.place, kind.class) {
            (Place::Scalar(register), Class::Mask) => Origin::Mask(register),
            (place, Class::Mask) => Origin::ConstantMask(kind.constant(place)?),
            (Place::Vector(row), _) => Origin::Vector(row),
            (Place::Scalar(register), _) => Origin::Scalar(register),
            (place, _) => Origin::Constant(kind.constant(place)?),
        };
        let sign = |is_set: bool| u32::from(is_set) << (kind.bits.min(32) - 1);
        Some(Self {
            origin,
            kind,
            field: if operand.high { Field::half(true) } else { Field::ALL },
            sign_extend: operand.sign_extend,
            widens: false,
            halves: None,
            clear: sign(operand.absolute),
            flip: sign(operand.negate),
        })
    }

    pub fn is_modified(&self) -> bool {
        let ignores_field = self.field.first == 0 && self.field.bits >= self.kind.bits.min(32);
        !ignores_field || self.halves.is_some() || self.clear | self.flip != 0
    }

    /// The row that a table entry can read as it is.
    pub fn plain_row(&self) -> Option<usize> {
        match self.origin {
            Origin::Vector(row) if !self.is_modified() => Some(row),
            _ => None,
        }
    }

    /// The value that all lanes can read as it is.
    pub fn plain_scalar(&self) -> Option<Scalar> {
        match self.origin {
            _ if self.is_modified() => None,
            Origin::Scalar(register) => Some(Scalar::Register(register)),
            Origin::Constant(value) => Some(Scalar::Constant(value)),
            _ => None,
        }
    }

    /// Copies the unmodified value into `row`, and the next if it is wide.
    #[inline(always)]
    pub fn fetch(&self, wave: &mut Wave, row: usize) {
        let uniform = match self.origin {
            Origin::Constant(value) => value,
            Origin::Scalar(register) => wave.pair(register),
            Origin::Mask(register) => return expand(wave.mask(register), u64::MAX, &mut wave.vectors[row]),
            Origin::ConstantMask(mask) => return expand(mask, u64::MAX, &mut wave.vectors[row]),
            Origin::Vector(from) => {
                wave.vectors[row] = wave.vectors[from];
                if self.kind.is_wide() {
                    wave.vectors[row + 1] = wave.vectors[from + 1];
                }
                return;
            }
        };
        wave.vectors[row] = Row([uniform as u32; MAX_LANES]);
        if self.kind.is_wide() {
            wave.vectors[row + 1] = Row([(uniform >> 32) as u32; MAX_LANES]);
        }
    }

    /// Applies the modifiers to what [`Self::fetch`] put into `row`.
    #[inline(always)]
    pub fn modify(self, wave: &mut Wave, row: usize) {
        let words = &mut wave.vectors[row + usize::from(self.kind.is_wide())].0;
        if self.widens {
            *words = widen_halves(|lane| (words[lane] >> self.field.first) as u16).map(f32::to_bits);
        }
        if let Some([low, high]) = self.halves.map(|halves| halves.map(Field::half)) {
            words.iter_mut().for_each(|word| *word = low.extract(*word, false) | high.extract(*word, false) << 16);
        }
        let field = if self.widens { Field::ALL } else { self.field };
        words.iter_mut().for_each(|word| *word = field.extract(*word, self.sign_extend) & !self.clear ^ self.flip);
    }
}

/// Gives each of `lanes` its bit of `mask`.
#[inline(always)]
pub fn expand(mask: u64, lanes: u64, row: &mut Row) {
    row.update(lanes, |lane, _| has_lane(mask, lane).into());
}

/// What becomes of the bits outside a result's field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unused {
    Zero,
    SignExtend,
    Keep,
}

#[derive(Clone, Copy)]
pub struct Destination {
    pub row: usize,
    pub kind: Kind,
    pub field: Field,
    pub unused: Unused,
}

impl Destination {
    /// Writes `wave.results[slot]` to the lanes in `mask`.
    #[inline(always)]
    pub fn write(&self, wave: &mut Wave, slot: usize, mask: u64) {
        if self.field != Field::ALL {
            return self.write_field(wave, slot, mask);
        }
        wave.vectors[self.row].merge(&wave.results[slot][0], mask);
        if self.kind.is_wide() {
            wave.vectors[self.row + 1].merge(&wave.results[slot][1], mask);
        }
    }

    #[inline(never)]
    fn write_field(self, wave: &mut Wave, slot: usize, mask: u64) {
        let (low, is_signed) = (Field { first: 0, ..self.field }, self.unused == Unused::SignExtend);
        let result = &mut wave.results[slot][0];
        result.update(mask, |_, word| low.extract(word, is_signed) << self.field.first);
        let bits = if self.unused == Unused::Keep { self.field.mask() } else { u32::MAX };
        wave.vectors[self.row].merge_bits(result, mask, bits);
    }
}
