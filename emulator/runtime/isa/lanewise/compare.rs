//! Comparisons: `v_cmp_RELATION_TYPE`, and `v_cmpx_`, which also sets `EXEC`.

use super::{
    Entry, entries, find,
    format::{Bits, F16, Flag},
};
use crate::isa::float::{EQUAL, Float, GREATER, LESS, class};

/// The outcomes that a relation's name accepts. Its position in this list has a bit for each.
pub fn relations(name: &str) -> Option<u8> {
    const NAMES: [&str; 16] =
        ["f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"];
    let name = match name {
        "ne" => "lg",
        "t" => "tru",
        other => other,
    };
    NAMES.iter().position(|&known| known == name).map(|position| position as u8)
}

/// The entry, the accepted outcomes and whether `EXEC` is set.
pub fn parse(name: &str) -> Option<(&'static Entry, u8, bool)> {
    let (form, rest) = name.strip_prefix("v_cmp")?.split_once('_')?;
    let (relation, format) = rest.split_once('_')?;
    let (entry, accepted) = if relation == "class" { (find(rest)?, 0) } else { (find(format)?, relations(relation)?) };
    Some((entry, accepted, form == "x"))
}

#[inline(always)]
fn holds<T: Ord>(a: T, b: T, accepted: u8) -> bool {
    (a < b) & (accepted & LESS != 0) | (a == b) & (accepted & EQUAL != 0) | (a > b) & (accepted & GREATER != 0)
}

pub const ENTRIES: &[Entry] = entries! {
    "u16" (a: u16, b: u16; variant) -> Flag = holds(a, b, variant.selector);
    "i16" (a: i16, b: i16; variant) -> Flag = holds(a, b, variant.selector);
    "u32" (a: u32, b: u32; variant) -> Flag = holds(a, b, variant.selector);
    "i32" (a: i32, b: i32; variant) -> Flag = holds(a, b, variant.selector);
    "u64" (a: u64, b: u64; variant) -> Flag = holds(a, b, variant.selector);
    "i64" (a: i64, b: i64; variant) -> Flag = holds(a, b, variant.selector);
    "f16" (a: F16, b: F16; variant) -> Flag = a.relation(b) & variant.selector != 0;
    "f32" (a: f32, b: f32; variant) -> Flag = a.relation(b) & variant.selector != 0;
    "f64" (a: f64, b: f64; variant) -> Flag = a.relation(b) & variant.selector != 0;
    "class_f16" (a: Bits<16>, classes: u16) -> Flag = class(a, 16, 10) & u32::from(classes) != 0;
    "class_f32" (a: Bits<32>, classes: u32) -> Flag = class(a, 32, 23) & classes != 0;
    "class_f64" (a: Bits<64>, classes: u32) -> Flag = class(a, 64, 52) & classes != 0;
};
