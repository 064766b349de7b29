//! Values that differ between the warps of a wavefront at most, such as `threadIdx.x / 32`.
//!
//! This takes a block's rows to be whole warps, and a product that is added to `threadIdx.x` to count whole rows.

use std::collections::HashSet;

use crate::ir::{Function, flow::Flow, text::value_of};

const WARP: i64 = 32;

pub fn warp_numbers<'f>(function: &'f Function, flow: &Flow) -> HashSet<&'f str> {
    // An index counts up through a warp, from a multiple of its size.
    let (mut indices, mut products, mut numbers) = (HashSet::new(), HashSet::new(), HashSet::new());
    for instruction in flow.order().iter().flat_map(|&block| &function.blocks[block].instructions) {
        let Some(result) = instruction.result() else { continue };
        let [first, second] = [0, 1].map(|index| value_of(instruction.operand(index)));
        let (is_on_index, constant) = (indices.contains(first), second.parse::<i64>().ok());
        let ends_in = |low_bits| is_on_index && constant.is_some_and(|it| it.rem_euclid(WARP) == low_bits);
        let has_predicate = |names: [&str; 2]| names.iter().any(|name| instruction.has_flag(name));
        let is_called = |name| instruction.callee().is_some_and(|callee| callee.starts_with(name));
        let is_in_rows =
            is_on_index && products.contains(second) || indices.contains(second) && products.contains(first);
        let kind = match instruction.opcode() {
            "call" if is_called("@llvm.amdgcn.workitem.id.x") || is_called("@llvm.amdgcn.mbcnt") => &mut indices,
            "zext" | "sext" | "trunc" if instruction.uses().any(|name| indices.contains(name)) => &mut indices,
            "add" | "or" if ends_in(0) || is_in_rows => &mut indices,
            "and" if ends_in(WARP - 1) => &mut indices,
            "mul" | "shl" if !is_on_index && !indices.contains(second) => &mut products,
            "lshr" | "ashr" if is_on_index && constant >= Some(WARP.ilog2().into()) => &mut numbers,
            "and" | "udiv" | "sdiv" if ends_in(0) => &mut numbers,
            "icmp" if ends_in(0) && has_predicate(["ult", "slt"]) => &mut numbers,
            "icmp" if ends_in(WARP - 1) && has_predicate(["ugt", "sgt"]) => &mut numbers,
            _ => continue,
        };
        kind.insert(result);
    }
    numbers
}
