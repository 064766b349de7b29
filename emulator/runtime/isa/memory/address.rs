//! How each kind of instruction computes its lanes' flat addresses.

use crate::{
    fault::{Fault, Outcome},
    isa::{
        Instruction,
        scalar::Scalar,
        syntax::{Operand, Place},
    },
    machine::{M0, PRIVATE_APERTURE, Row, SHARED_APERTURE, Wave, first_lane, lanes_where},
    target::Family,
};

/// Bits of a buffer descriptor's last word.
const ADDS_LANE: u32 = 1 << 23;
/// The descriptor through which gfx90a reaches private memory. Offsets added to its base count bytes of a whole wave.
pub const PRIVATE_BUFFER: [u32; 4] = [0, 1 << 31, u32::MAX, ADDS_LANE];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Flat,
    Global,
    Private,
    Buffer,
}

#[derive(Clone, Copy)]
pub enum Address {
    /// A 64-bit address in each lane.
    Whole {
        row: usize,
        offset: i64,
    },
    /// One 64-bit base, and a 32-bit offset in each lane.
    Based {
        base: u8,
        row: usize,
        offset: i64,
    },
    /// A 32-bit address in shared or private memory.
    Local {
        aperture: u64,
        base: Scalar,
        row: Option<usize>,
        offset: u32,
    },
    /// Consecutive words of shared memory, from where M0 says.
    SharedByLane {
        offset: u32,
    },
    Buffer(Buffer),
}

#[derive(Clone, Copy)]
pub struct Buffer {
    descriptor: u8,
    index_row: Option<usize>,
    offset_row: Option<usize>,
    scalar_offset: Scalar,
    offset: u32,
    /// Where this part of the access starts in the whole.
    part: u64,
    family: Family,
}

/// Lanes whose addresses are a common base plus an offset each. Usually that is all of a wave.
pub struct Cluster {
    pub lanes: u64,
    pub base: u64,
    /// Those of `lanes` that are outside a buffer. They read zeros and write nothing.
    pub dropped: u64,
    /// Some lane has words on both sides of a buffer's end, so each word must go by itself.
    pub straddles: bool,
}

impl Cluster {
    fn new(lanes: u64, base: u64) -> Self {
        Self { lanes, base, dropped: 0, straddles: false }
    }
}

impl Address {
    pub fn new(instruction: &Instruction, space: Space, operands: &[Operand]) -> Option<Self> {
        let offset = instruction.number("offset").unwrap_or(0);
        let row = operands.first()?.vector();
        Some(match (space, operands.get(1).map(|operand| operand.place)) {
            (Space::Flat, None) | (Space::Global, Some(Place::Nothing)) => Self::Whole { row: row?, offset },
            (Space::Global, Some(Place::Scalar(base))) => Self::Based { base, row: row?, offset },
            (Space::Private, Some(_)) => Self::Local {
                aperture: PRIVATE_APERTURE,
                base: Scalar::untyped(&operands[1])?,
                row,
                offset: offset as u32,
            },
            (Space::Buffer, Some(Place::Scalar(descriptor))) => {
                let has_index = instruction.has("idxen");
                Self::Buffer(Buffer {
                    descriptor,
                    index_row: row.filter(|_| has_index),
                    offset_row: row.filter(|_| instruction.has("offen")).map(|row| row + usize::from(has_index)),
                    scalar_offset: Scalar::untyped(operands.get(2)?)?,
                    offset: offset as u32,
                    part: 0,
                    family: instruction.family,
                })
            }
            _ => return None,
        })
    }

    pub fn shared(row: usize, offset: u32) -> Self {
        Self::Local { aperture: SHARED_APERTURE, base: Scalar::Constant(0), row: Some(row), offset }
    }

    /// The `word`th word of a buffer access.
    pub fn word(self, word: usize) -> Self {
        match self {
            Self::Buffer(buffer) => Self::Buffer(Buffer { part: 4 * word as u64, ..buffer }),
            other => other,
        }
    }

    /// The cluster of the first of `lanes`, for an access of `bytes`.
    #[inline(always)]
    pub fn cluster(&self, wave: &Wave, lanes: u64, bytes: u64, offsets: &mut Row) -> Outcome<Cluster> {
        Ok(match *self {
            Self::Whole { row, offset } => {
                shift(offsets, lanes, &wave.vectors[row], 0);
                let highs = &wave.vectors[row + 1];
                let high = highs[first_lane(lanes)];
                Cluster::new(
                    lanes_where(lanes, |lane| highs[lane] == high),
                    (u64::from(high) << 32).wrapping_add_signed(offset),
                )
            }
            Self::Based { base, row, offset } => {
                shift(offsets, lanes, &wave.vectors[row], 0);
                Cluster::new(lanes, wave.pair(base).wrapping_add_signed(offset))
            }
            Self::Local { aperture, base, row, offset } => {
                shift(offsets, lanes, row_or_zeros(wave, row), (base.read(wave) as u32).wrapping_add(offset));
                Cluster::new(lanes, aperture)
            }
            Self::SharedByLane { offset } => {
                *offsets = Row::from_fn(|lane| 4 * lane as u32);
                Cluster::new(lanes, SHARED_APERTURE + u64::from((wave.scalar(M0) & 0xffff).wrapping_add(offset)))
            }
            Self::Buffer(buffer) => buffer.cluster(wave, lanes, bytes, offsets)?,
        })
    }
}

#[inline(always)]
fn row_or_zeros(wave: &Wave, row: Option<usize>) -> &Row {
    row.map_or(&Row::ZERO, |row| &wave.vectors[row])
}

#[inline(always)]
fn shift(offsets: &mut Row, lanes: u64, from: &Row, amount: u32) {
    offsets.update(lanes, |lane, _| from[lane].wrapping_add(amount));
}

/// The base address and the size of the buffer whose descriptor starts at `register`.
pub fn buffer_extent(wave: &Wave, register: u8) -> (u64, u64) {
    (wave.pair(register) & 0xffff_ffff_ffff, wave.scalar(register + 2).into())
}

impl Buffer {
    #[inline(never)]
    fn cluster(&self, wave: &Wave, lanes: u64, bytes: u64, offsets: &mut Row) -> Outcome<Cluster> {
        let (base, records) = buffer_extent(wave, self.descriptor);
        let (layout, flags) = (wave.scalar(self.descriptor + 1), wave.scalar(self.descriptor + 3));
        let scalar_offset = u64::from(self.scalar_offset.read(wave) as u32);
        if (layout, flags) == (PRIVATE_BUFFER[1], PRIVATE_BUFFER[3]) {
            let start = (base + scalar_offset) as u32 / wave.lanes() as u32;
            shift(offsets, lanes, row_or_zeros(wave, self.offset_row), start.wrapping_add(self.offset));
            return Ok(Cluster::new(lanes, PRIVATE_APERTURE));
        }
        if layout >> 31 != 0 || flags & ADDS_LANE != 0 {
            return Err(Fault::new("the emulator does not have swizzled buffers"));
        }

        // The two offsets add up in 32 bits, and compilers count on it: the register's may be negative.
        let mut own = Row::ZERO;
        shift(&mut own, lanes, row_or_zeros(wave, self.offset_row), self.offset);
        let (stride, indices) = (layout >> 16 & 0x3fff, row_or_zeros(wave, self.index_row));
        offsets.update(lanes, |lane, _| own[lane].wrapping_add(indices[lane].wrapping_mul(stride)));
        // The size counts records or bytes. RDNA's descriptor says which, and CDNA goes by the use of an index.
        let any = 1 << 40;
        let (index_limit, offset_limit) = match (self.family, flags >> 28 & 3) {
            (Family::Rdna3, 0) => (records, stride.into()),
            (Family::Rdna3, 1) => (records, any),
            (Family::Rdna3, 2) => (if records == 0 { 0 } else { any }, any),
            (Family::Cdna2 | Family::Cdna3, _) if stride != 0 && self.index_row.is_some() => (records, any),
            _ => (any, records.saturating_sub(scalar_offset)),
        };
        let at_most = |row: &Row, highest: Option<u64>| {
            highest.map_or(0, |highest| lanes_where(lanes, |lane| row[lane] <= highest.min(u32::MAX.into()) as u32))
        };
        let indexed = at_most(indices, index_limit.checked_sub(1));
        let fitting = |bytes: u64| indexed & at_most(&own, offset_limit.checked_sub(self.part + bytes));
        // CDNA looks only at where each word starts.
        let first_word = if self.family == Family::Rdna3 { bytes.min(4) } else { 1 };
        let whole = fitting(bytes.saturating_sub(4) + first_word);
        let (base, straddles) = (base + scalar_offset + self.part, whole != lanes && whole != fitting(first_word));
        Ok(Cluster { lanes, base, dropped: lanes & !whole, straddles })
    }
}
