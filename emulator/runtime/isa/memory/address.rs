//! How each kind of instruction computes its lanes' flat addresses.

use crate::{
    fault::{Fault, Outcome},
    isa::{
        Instruction,
        scalar::Scalar,
        syntax::{Operand, Place},
    },
    machine::{M0, MAX_LANES, PRIVATE_APERTURE, Row, SHARED_APERTURE, Wave},
    target::Family,
};

#[repr(align(64))]
pub struct Addresses(pub [u64; MAX_LANES]);

impl Addresses {
    #[inline(always)]
    pub fn new() -> Self {
        Self([0; MAX_LANES])
    }

    #[inline(always)]
    fn set(&mut self, lanes: usize, address: impl Fn(usize) -> u64) {
        for lane in 0..lanes {
            self.0[lane] = address(lane);
        }
    }
}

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
    family: Family,
}

/// The lanes that an access reaches. Those outside a buffer read zeros and write nothing.
pub enum Reach {
    Lanes(u64),
    /// Some lane has words on both sides of a buffer's end, so each word must go by itself.
    Straddles,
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
                    family: instruction.family,
                })
            }
            _ => return None,
        })
    }

    pub fn shared(row: usize, offset: u32) -> Self {
        Self::Local { aperture: SHARED_APERTURE, base: Scalar::Constant(0), row: Some(row), offset }
    }

    pub fn shared_by_lane(offset: u32) -> Self {
        Self::SharedByLane { offset }
    }

    /// The `word`th word of a buffer access.
    pub fn word(self, word: usize) -> Self {
        match self {
            Self::Buffer(buffer) => Self::Buffer(Buffer { offset: buffer.offset + 4 * word as u32, ..buffer }),
            other => other,
        }
    }

    #[inline(always)]
    pub fn compute(&self, wave: &Wave, bytes: u64, addresses: &mut Addresses) -> Outcome<Reach> {
        let lanes = wave.lanes();
        match *self {
            Self::Whole { row, offset } => {
                let (low, high) = (&wave.vectors[row], &wave.vectors[row + 1]);
                addresses.set(lanes, |lane| {
                    (u64::from(low[lane]) | u64::from(high[lane]) << 32).wrapping_add_signed(offset)
                });
            }
            Self::Based { base, row, offset } => {
                let (base, offsets) = (wave.pair(base).wrapping_add_signed(offset), &wave.vectors[row]);
                addresses.set(lanes, |lane| base.wrapping_add(offsets[lane].into()));
            }
            Self::Local { aperture, base, row, offset } => {
                let (base, offsets) = ((base.read(wave) as u32).wrapping_add(offset), row_or_zero(wave, row));
                addresses.set(lanes, |lane| aperture | u64::from(base.wrapping_add(offsets[lane])));
            }
            Self::SharedByLane { offset } => {
                let base = SHARED_APERTURE + u64::from((wave.scalar(M0) & 0xffff).wrapping_add(offset));
                addresses.set(lanes, |lane| base + 4 * lane as u64);
            }
            Self::Buffer(buffer) => return buffer.compute(wave, bytes, addresses),
        }
        Ok(Reach::Lanes(wave.exec()))
    }
}

#[inline(always)]
fn row_or_zero(wave: &Wave, row: Option<usize>) -> &Row {
    row.map_or(&Row::ZERO, |row| &wave.vectors[row])
}

/// The base address and the size of the buffer whose descriptor starts at `register`.
pub fn buffer_extent(wave: &Wave, register: u8) -> (u64, u64) {
    (wave.pair(register) & 0xffff_ffff_ffff, wave.scalar(register + 2).into())
}

impl Buffer {
    #[inline(never)]
    fn compute(&self, wave: &Wave, bytes: u64, addresses: &mut Addresses) -> Outcome<Reach> {
        let (base, records) = buffer_extent(wave, self.descriptor);
        let (layout, flags) = (wave.scalar(self.descriptor + 1), wave.scalar(self.descriptor + 3));
        let scalar_offset = u64::from(self.scalar_offset.read(wave) as u32);
        let (lanes, offsets) = (wave.lanes(), row_or_zero(wave, self.offset_row));
        if (layout, flags) == (PRIVATE_BUFFER[1], PRIVATE_BUFFER[3]) {
            let start = ((base + scalar_offset) as u32 / lanes as u32).wrapping_add(self.offset);
            addresses.set(lanes, |lane| PRIVATE_APERTURE | u64::from(start.wrapping_add(offsets[lane])));
            return Ok(Reach::Lanes(wave.exec()));
        }
        if layout >> 31 != 0 || flags & ADDS_LANE != 0 {
            return Err(Fault::new("the emulator does not have swizzled buffers"));
        }

        let (stride, indices) = (u64::from(layout >> 16 & 0x3fff), row_or_zero(wave, self.index_row));
        let offset = |lane: usize| u64::from(offsets[lane]) + u64::from(self.offset);
        addresses.set(lanes, |lane| base + scalar_offset + offset(lane) + u64::from(indices[lane]) * stride);
        // The size counts records or bytes. RDNA's descriptor says which, and CDNA goes by the use of an index.
        let any = u64::MAX;
        let (index_limit, offset_limit) = match (self.family, flags >> 28 & 3) {
            (Family::Rdna3, 0) => (records, stride),
            (Family::Rdna3, 1) => (records, any),
            (Family::Rdna3, 2) => (if records == 0 { 0 } else { any }, any),
            (Family::Cdna2 | Family::Cdna3, _) if stride != 0 && self.index_row.is_some() => (records, any),
            _ => (any, records.saturating_sub(scalar_offset)),
        };
        let fitting = |bytes: u64| {
            let fits = |lane: usize| (u64::from(indices[lane]) < index_limit) & (offset(lane) + bytes <= offset_limit);
            Row::from_fn(|lane| fits(lane).into()).nonzero_lanes() & wave.exec()
        };
        // CDNA looks only at where each word starts.
        let first_word = if self.family == Family::Rdna3 { bytes.min(4) } else { 1 };
        let whole = fitting(bytes.saturating_sub(4) + first_word);
        Ok(if whole == wave.exec() || whole == fitting(first_word) { Reach::Lanes(whole) } else { Reach::Straddles })
    }
}
