//! Loads, stores and atomics.
//!
//! Whatever the instruction, each lane gets a flat address ([`address`]), which is checked and turned into a host
//! address ([`bounds`]) before the data moves ([`transfer`], [`atomic`]).

mod address;
mod atomic;
mod bounds;
mod scalar;
mod transfer;

pub use address::PRIVATE_BUFFER;
use address::{Address, Space};
use atomic::Atomic;
use transfer::{Load, Store, Width};

use super::{Decoded, Instruction, syntax::Operand};
use crate::target::Family;

pub fn decode(instruction: &Instruction) -> Option<Decoded> {
    let (prefix, name) = instruction.name.split_once('_')?;
    let space = match prefix {
        "flat" => Space::Flat,
        "global" => Space::Global,
        "scratch" => Space::Private,
        "buffer" => Space::Buffer,
        "ds" => return shared(instruction, name),
        "s" => return scalar::decode(instruction, name),
        _ => return None,
    };
    let (verb, name) = name.split_once('_')?;
    let mut operands = instruction.operands.clone();
    let hints = CacheHints::new(instruction);
    // The data comes first for buffers, and otherwise after the address.
    let data_position = usize::from(space != Space::Buffer);
    match verb {
        "load" if name.starts_with("lds_") || instruction.has("lds") => {
            let address = Address::new(instruction, space, &operands)?;
            Some(transfer::load_to_shared(address, Width::parse(name)?, instruction.number("offset").unwrap_or(0)))
        }
        "load" => {
            let row = take(&mut operands, 0)?;
            let load =
                Load::new(Address::new(instruction, space, &operands)?, Width::parse(name)?, row, instruction.family);
            Some(Decoded::fallible(move |wave| {
                wave.has_polled |= hints.is_volatile;
                load.run(wave)
            }))
        }
        "store" => {
            let row = take(&mut operands, data_position)?;
            let store = Store::new(Address::new(instruction, space, &operands)?, Width::parse(name)?, row);
            Some(Decoded::fallible(move |wave| store.run(wave)))
        }
        "atomic" => {
            let separate = if hints.returns && space != Space::Buffer { Some(take(&mut operands, 0)?) } else { None };
            let data = take(&mut operands, data_position)?;
            let atomic = Atomic::parse(name, instruction.family == Family::Cdna2)?;
            let result = separate.or(hints.returns.then_some(data));
            Some(atomic.bind(Address::new(instruction, space, &operands)?, [data, data + atomic.registers()], result))
        }
        _ => None,
    }
}

/// What the cache-control modifiers mean where there are no caches.
#[derive(Clone, Copy)]
struct CacheHints {
    /// An atomic returns the old value.
    returns: bool,
    /// A load must see other workgroups' stores, so it may be part of a wait.
    is_volatile: bool,
}

impl CacheHints {
    fn new(instruction: &Instruction) -> Self {
        let [glc, sc0, sc1, ..] = ["glc", "sc0", "sc1", "slc", "dlc", "nt", "scc"].map(|name| instruction.has(name));
        Self { returns: glc || sc0, is_volatile: glc || sc0 || sc1 }
    }
}

/// Removes an operand that must be a vector register.
fn take(operands: &mut Vec<Operand>, position: usize) -> Option<usize> {
    let row = operands.get(position)?.vector()?;
    operands.remove(position);
    Some(row)
}

/// The `ds_` instructions. CDNA and RDNA spell their verbs differently.
fn shared(instruction: &Instruction, name: &str) -> Option<Decoded> {
    let row = |index| instruction.operand(index)?.vector();
    let offset = |name| instruction.number(name).unwrap_or(0) as u32;
    if let "append" | "consume" = name {
        return Some(atomic::count_lanes(row(0)?, offset("offset"), name == "append", instruction.family));
    }
    let (verb, rest) = name.split_once('_')?;
    let is_load = verb.starts_with("read") || verb == "load";
    if !is_load && !verb.starts_with("write") && verb != "store" {
        let result = name.contains("_rtn").then(|| row(0)).flatten();
        let first = usize::from(result.is_some());
        let mut data = [row(first + 1)?, row(first + 2).unwrap_or(0)];
        if verb == "cmpst" {
            data.reverse();
        }
        let atomic = Atomic::parse(&name.replace("_rtn", ""), false)?;
        return Some(atomic.bind(Address::shared(row(first)?, offset("offset")), data, result));
    }

    let (width, family) = (Width::parse(rest)?, instruction.family);
    // Only the address of a load comes second.
    let base = row(is_load.into());
    if verb.contains('2') || rest.starts_with("2addr") {
        let step = width.bytes as u32 * if name.contains("st64") || name.contains("stride64") { 64 } else { 1 };
        let [first, second] = ["offset0", "offset1"].map(|name| Some(Address::shared(base?, offset(name) * step)));
        return Some(if is_load {
            let mut loads = [
                Load::new(first?, width, row(0)?, family),
                Load::new(second?, width, row(0)? + width.registers(), family),
            ];
            // The one that overwrites the address must come last.
            if (row(0)?..row(0)? + width.registers()).contains(&base?) {
                loads.reverse();
            }
            Decoded::fallible(move |wave| loads.iter().try_for_each(|load| load.run(wave)))
        } else {
            let stores = [Store::new(first?, width, row(1)?), Store::new(second?, width, row(2)?)];
            Decoded::fallible(move |wave| stores.iter().try_for_each(|store| store.run(wave)))
        });
    }
    let by_lane = rest.starts_with("addtid");
    let address = if by_lane {
        Address::SharedByLane { offset: offset("offset") }
    } else {
        Address::shared(base?, offset("offset"))
    };
    Some(if is_load {
        let load = Load::new(address, width, row(0)?, family);
        Decoded::fallible(move |wave| load.run(wave))
    } else {
        let store = Store::new(address, width, row((!by_lane).into())?);
        Decoded::fallible(move |wave| store.run(wave))
    })
}
