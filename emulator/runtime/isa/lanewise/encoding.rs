//! Binds an instruction's operands and modifiers to a table entry.

use super::{
    Entry, Variant, compare,
    dpp::Dpp,
    find,
    format::{Class, F16, Format, Kind},
    mode::Finish,
    operand::{Destination, Field, Origin, Source, Unused},
    operation::Operation,
};
use crate::{
    isa::{
        Decoded, Instruction,
        syntax::{Operand, Place},
    },
    machine::{DISCARD, EXEC, VCC},
    target::Family,
};

pub fn decode(instruction: &Instruction) -> Option<Decoded> {
    if let Some(name) = instruction.name.strip_prefix("v_pk_") {
        let entry = find(&format!("v_{name}"))?;
        return Some(both(packed_half(instruction, entry, false)?, packed_half(instruction, entry, true)?));
    }
    let operation = single(instruction, instruction.name)?.prepare();
    Some(Decoded::fallible(move |wave| operation.run(wave)))
}

/// Two instructions that are issued as one.
pub fn decode_dual(first: &Instruction, second: &Instruction) -> Option<Decoded> {
    let half = |instruction: &Instruction| {
        single(instruction, &instruction.name.replace("v_dual_", "v_")).filter(|_| instruction.is_understood())
    };
    Some(both(half(first)?, half(second)?))
}

fn both(first: Operation, second: Operation) -> Decoded {
    let (first, second) = (first.prepare(), second.prepare());
    Decoded::fallible(move |wave| first.run_with(&second, wave))
}

fn single(instruction: &Instruction, name: &str) -> Option<Operation> {
    if let Some((entry, selector, writes_exec)) = compare::parse(name) {
        return bind(instruction, entry, &instruction.operands, writes_exec).and_then(|mut operation| {
            operation.variant.selector = selector;
            select_fields(instruction, operation)
        });
    }
    let mut operation = bind(instruction, find(name)?, &instruction.operands, false)?;
    if let Some(destination) = &mut operation.destination
        && destination.kind.bits == 16
        && keeps_other_half(instruction, operation.sources.len())
    {
        (destination.field, destination.unused) = (Field::half(instruction.operand(0)?.high), Unused::Keep);
    }
    if name.contains("_mix") {
        mix(instruction, operation)
    } else if name.starts_with("v_dot") {
        dot(instruction, operation)
    } else {
        select_fields(instruction, operation)
    }
}

/// Whether a 16-bit result leaves the rest of its register alone. The older instructions of CDNA clear it.
fn keeps_other_half(instruction: &Instruction, sources: usize) -> bool {
    let name = instruction.name;
    instruction.family == Family::Rdna3
        || sources == 3 && !name.contains("legacy") && name != "v_mac_f16"
        || matches!(name, "v_add_i16" | "v_sub_i16" | "v_cvt_pk_fp8_f32" | "v_cvt_pk_bf8_f32")
}

/// Takes the operands in their printed order: destination, flag, sources.
fn bind(instruction: &Instruction, entry: &Entry, operands: &[Operand], writes_exec: bool) -> Option<Operation> {
    let mut rest = operands.iter();
    let destination = match entry.result {
        Some(kind) => Some(Destination { row: rest.next()?.vector()?, kind, field: Field::ALL, unused: Unused::Zero }),
        None => None,
    };
    let flag = match entry.has_flag {
        true if writes_exec && instruction.family == Family::Rdna3 => Some(EXEC),
        true => Some(rest.next()?.scalar()?).filter(|&register| register != DISCARD || writes_exec),
        false => None,
    };
    let vcc = Operand::new(Place::Scalar(VCC));
    let source = |&kind: &Kind| {
        let implied = if kind.class == Class::Mask { Some(&vcc) } else { operands.first() };
        Source::new(rest.next().or(implied)?, kind)
    };
    let sources = entry.sources.iter().map(source).collect::<Option<_>>()?;

    let class = entry.result.map(|kind| kind.class);
    let finish = matches!(class, Some(Class::Float | Class::Halves)).then(|| Finish {
        factor: instruction.number("mul").unwrap_or(1) as f64 / instruction.number("div").unwrap_or(1) as f64,
        clamps: instruction.has("clamp"),
    });
    if finish.is_none() && entry.sources.first().is_some_and(|kind| kind.class == Class::Float) {
        // On a comparison or a conversion to an integer, it only asks for exceptions.
        instruction.has("clamp");
    }
    rest.next().is_none().then(|| Operation {
        compute: entry.compute,
        variant: Variant { saturates: class == Some(Class::Saturating) && instruction.has("clamp"), selector: 0 },
        sources,
        dpp: Dpp::parse(instruction).map(Box::new),
        finish: finish.filter(|finish| finish.clamps || finish.factor != 1.0),
        destination,
        flag,
        flags_become_exec: writes_exec,
    })
}

/// Applies SDWA's and `op_sel`'s choices of bytes and halves.
fn select_fields(instruction: &Instruction, mut operation: Operation) -> Option<Operation> {
    // The bits for three sources and the destination. The text leaves some out.
    let op_sel = if instruction.has("op_sel") { instruction.word >> 11 & 0xf } else { 0 };
    let accumulates = instruction.name.contains("mac_");
    for (index, source) in operation.sources.iter_mut().enumerate().take(3) {
        let bit = if accumulates && index == 2 { 3 } else { index };
        if let Some(selector) = instruction.modifier(["src0_sel", "src1_sel", "src2_sel"][index]) {
            source.field = Field::parse(selector)?;
        } else if op_sel >> bit & 1 != 0 && source.kind.bits == 16 {
            source.field = Field::half(true);
        }
    }
    if let Some(destination) = &mut operation.destination {
        if let Some(selector) = instruction.modifier("dst_sel") {
            destination.field = Field::parse(selector)?;
            destination.unused = match instruction.modifier("dst_unused")? {
                "UNUSED_PAD" => Unused::Zero,
                "UNUSED_SEXT" => Unused::SignExtend,
                _ => Unused::Keep,
            };
        } else if instruction.name.starts_with("v_cvt_sr_") {
            (destination.field, destination.unused) = (Field::byte(op_sel >> 2), Unused::Keep);
        } else if op_sel & 8 != 0 && destination.kind.bits == 16 {
            (destination.field, destination.unused) = (Field::half(true), Unused::Keep);
        }
    }
    Some(operation)
}

/// Mixed precision: each source is an `f32` or either half of a register.
fn mix(instruction: &Instruction, mut operation: Operation) -> Option<Operation> {
    for (index, source) in operation.sources.iter_mut().enumerate() {
        let is_high = instruction.flag("op_sel", index).unwrap_or(false);
        if instruction.flag("op_sel_hi", index).unwrap_or(false) {
            let origin = Source::new(instruction.operand(index + 1)?, F16::KIND)?.origin;
            *source = Source { origin, field: Field::half(is_high), widens: true, ..*source };
        }
    }
    if instruction.name.contains("_mixhi") {
        operation.destination.as_mut()?.field = Field::half(true);
    }
    Some(operation)
}

fn dot(instruction: &Instruction, mut operation: Operation) -> Option<Operation> {
    let is_narrow = operation.destination?.kind.bits == 16;
    for (index, source) in operation.sources.iter_mut().enumerate() {
        if index < 2 && !is_narrow && instruction.name.starts_with("v_dot2") {
            let halves = [("op_sel", false), ("op_sel_hi", true)];
            let chosen = halves.map(|(name, usual)| instruction.flag(name, index).unwrap_or(usual));
            source.halves = (chosen != [false, true]).then_some(chosen);
        }
        let [low, high] = ["neg_lo", "neg_hi"].map(|name| u32::from(instruction.flag(name, index).unwrap_or(false)));
        match source.kind.class {
            Class::Halves | Class::Bfloats if source.kind.bits == 32 => source.flip ^= low << 15 | high << 31,
            Class::Float => source.flip ^= low << 31,
            // Here the modifier says that the source is signed.
            _ => operation.variant.selector |= (low as u8) << index,
        }
    }
    if is_narrow { select_fields(instruction, operation) } else { Some(operation) }
}

/// One half of a packed instruction, which is an ordinary one on the halves that the modifiers pick.
fn packed_half(instruction: &Instruction, entry: &Entry, is_high: bool) -> Option<Operation> {
    let (select, negate) = if is_high { ("op_sel_hi", "neg_hi") } else { ("op_sel", "neg_lo") };
    let mut operands = instruction.operands.clone();
    let mut selections: Vec<_> = (0..3).map(|index| instruction.flag(select, index).unwrap_or(is_high)).collect();
    if instruction.name == "v_pk_mov_b32" {
        // Each half of the result has a source of its own.
        selections[0] = instruction.flag("op_sel", is_high.into()).unwrap_or(false);
        operands.remove(if is_high { 1 } else { 2 });
    }
    let mut operation = bind(instruction, entry, &operands, false)?;
    let is_narrow = entry.result?.bits == 16;
    for (index, (source, takes_high)) in operation.sources.iter_mut().zip(selections).enumerate() {
        source.flip ^= u32::from(instruction.flag(negate, index).unwrap_or(false)) << (source.kind.bits - 1);
        match &mut source.origin {
            _ if is_narrow => source.field = Field::half(takes_high),
            Origin::Vector(row) => *row += usize::from(takes_high),
            Origin::Scalar(register) => *register += u8::from(takes_high),
            _ => {}
        }
    }
    let destination = operation.destination.as_mut()?;
    if is_narrow {
        (destination.field, destination.unused) = (Field::half(is_high), Unused::Keep);
    } else {
        destination.row += usize::from(is_high);
    }
    Some(operation)
}
