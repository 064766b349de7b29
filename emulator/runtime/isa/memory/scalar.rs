//! Loads, stores and atomics of scalar registers.

use super::{
    CacheHints,
    address::buffer_extent,
    atomic::Atomic,
    bounds::{Access, Intent},
};
use crate::{
    fault::Outcome,
    isa::{Decoded, Instruction, scalar::Scalar, syntax::Place},
    machine::Wave,
};

#[derive(Clone, Copy)]
struct Address {
    /// A pointer, or a buffer's descriptor.
    base: u8,
    is_buffer: bool,
    offset_register: Scalar,
    offset: i64,
}

impl Address {
    /// The host address, and how many of the `words` are not beyond a buffer's end.
    #[inline(always)]
    fn locate(self, wave: &mut Wave, intent: Intent, words: usize) -> Outcome<(*mut u32, usize)> {
        let offset = u64::from(self.offset_register.read(wave) as u32).wrapping_add_signed(self.offset);
        let (base, size) = if self.is_buffer { buffer_extent(wave, self.base) } else { (wave.pair(self.base), 0) };
        let words = if self.is_buffer { words.min(size.saturating_sub(offset).div_ceil(4) as usize) } else { words };
        let (address, bytes) = (base.wrapping_add(offset) & !3, words as u64 * 4);
        // Compilers round the size of a load up to a power of two, and to a whole word.
        let needed = if intent == Intent::Read { words as u64 / 2 * 4 + 1 } else { bytes };
        let host = match words {
            0 => None,
            _ => Access { intent, bytes: needed }
                .locate(wave, address)
                .map_err(|_| Access { intent, bytes }.fault(wave, address))?,
        };
        Ok((host.unwrap_or(0) as *mut u32, host.map_or(0, |_| words)))
    }
}

/// `name` is what follows `s_`.
pub fn decode(instruction: &Instruction, name: &str) -> Option<Decoded> {
    let (verb, rest) = name.trim_start_matches("buffer_").split_once('_')?;
    let [data, base, offset] = instruction.operands[..] else { return None };
    let (offset_register, offset) = match offset.place {
        Place::Literal(offset) => (Scalar::Constant(0), offset as i64),
        Place::Integer(offset) => (Scalar::Constant(0), offset),
        _ => (Scalar::untyped(&offset)?, instruction.number("offset").unwrap_or(0)),
    };
    let address = Address { base: base.scalar()?, is_buffer: name.starts_with("buffer_"), offset_register, offset };
    let (first, count, hints) = (data.scalar()?, data.count, CacheHints::new(instruction));
    let registers = usize::from(first)..usize::from(first) + count;
    // SAFETY, in each: `locate` has checked the address.
    Some(match verb {
        "load" => Decoded::fallible(move |wave| {
            wave.has_polled |= hints.is_volatile;
            let (host, words) = address.locate(wave, Intent::Read, count)?;
            for (index, register) in wave.scalars[registers.clone()].iter_mut().enumerate() {
                *register = if index < words { unsafe { host.add(index).read_volatile() } } else { 0 };
            }
            Ok(())
        }),
        "store" => Decoded::fallible(move |wave| {
            let (host, words) = address.locate(wave, Intent::Write, count)?;
            for (index, &value) in wave.scalars[registers.clone()].iter().enumerate().take(words) {
                unsafe { host.add(index).write_volatile(value) };
            }
            Ok(())
        }),
        "atomic" => {
            let atomic = Atomic::parse(rest, false)?;
            Decoded::fallible(move |wave| {
                wave.has_polled = true;
                let (host, words) = address.locate(wave, Intent::Atomic, atomic.registers())?;
                let operands = [wave.pair(first), wave.pair(first + atomic.registers() as u8)];
                let old = if words == atomic.registers() { unsafe { atomic.apply(host as u64, operands) }? } else { 0 };
                if hints.returns {
                    (0..atomic.registers() as u8)
                        .for_each(|index| wave.set_scalar(first + index, (old >> (32 * index)) as u32));
                }
                Ok(())
            })
        }
        _ => return None,
    })
}
