//! Which branches the lanes of a wavefront may take differently.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::sites::{VOTE, is_intrinsic};
use crate::ir::{
    Function, Instruction,
    flow::{Flow, reach},
    text,
};

/// Each value's block and instruction.
pub type Definitions<'f> = HashMap<&'f str, (usize, &'f Instruction<'f>)>;

pub fn placed<'f>(function: &'f Function) -> impl Iterator<Item = (usize, &'f Instruction<'f>)> {
    function
        .blocks
        .iter()
        .enumerate()
        .flat_map(|(block, it)| it.instructions.iter().map(move |instruction| (block, instruction)))
}

pub fn definitions<'f>(function: &'f Function) -> Definitions<'f> {
    placed(function).filter_map(|(block, instruction)| Some((instruction.result()?, (block, instruction)))).collect()
}

/// The parameters, variables and loaded pointers that `address` may point into.
pub fn objects<'f>(address: &'f str, definitions: &Definitions<'f>) -> HashSet<&'f str> {
    let names = |operand| text::names(operand, b'%').chain(text::names(operand, b'@'));
    let (mut pending, mut seen, mut found) = (Vec::from_iter(names(address)), HashSet::new(), HashSet::new());
    while let Some(name) = pending.pop() {
        match definitions.get(name).map(|(_, definition)| (definition.opcode(), *definition)) {
            _ if !seen.insert(name) => {}
            Some(("getelementptr", step)) => pending.extend(names(step.operand(1))),
            Some(("addrspacecast", cast)) => pending.extend(names(cast.operand(0))),
            Some(("select", choice)) => pending.extend([1, 2].into_iter().flat_map(|it| names(choice.operand(it)))),
            Some(("phi", phi)) => pending.extend(phi.incoming().flat_map(|(value, _)| names(value))),
            _ => _ = found.insert(name),
        }
    }
    found
}

fn differs_by_lane(instruction: &Instruction) -> bool {
    let by_intrinsic = |name: &str| name.starts_with("amdgcn.workitem.id") || name.starts_with("amdgcn.mbcnt");
    match instruction.opcode() {
        "call" => instruction.callee().and_then(|callee| callee.strip_prefix("@llvm.")).is_none_or(by_intrinsic),
        opcode => matches!(opcode, "alloca" | "atomicrmw" | "cmpxchg"),
    }
}

fn is_same_in_all_lanes(instruction: &Instruction) -> bool {
    instruction.callee() == Some(VOTE) || is_intrinsic(instruction, &["ballot", "readfirstlane", "readlane"])
}

/// The blocks that end in such a branch, each with the blocks that follow until the lanes meet again.
pub type Branches = BTreeMap<usize, HashSet<usize>>;

/// The values in `same` count as the same in all lanes.
pub fn divergent_branches(function: &Function, flow: &Flow, same: &HashSet<&str>) -> Branches {
    let mut users = HashMap::<_, Vec<_>>::new();
    for user @ (_, instruction) in placed(function) {
        instruction.uses().for_each(|name| users.entry(name).or_default().push(user));
    }
    let users_of = |name| users.get(name).into_iter().flatten().copied();
    let mut pending: Vec<_> = placed(function).filter(|(_, instruction)| differs_by_lane(instruction)).collect();
    pending.extend(function.parameters().filter(|_| !function.is_kernel()).flat_map(users_of));

    let (mut values, mut branches) = (HashSet::new(), BTreeMap::new());
    while let Some((block, instruction)) = pending.pop() {
        if let Some(result) = instruction.result() {
            if !is_same_in_all_lanes(instruction) && !same.contains(result) && values.insert(result) {
                pending.extend(users_of(result));
            }
        } else if instruction.condition().is_some() && !branches.contains_key(&block) {
            let region = flow.region(block);
            let instructions = |block: usize| function.blocks[block].instructions.iter().map(move |it| (block, it));
            pending.extend(
                joins(flow, block, &region).into_iter().flat_map(instructions).filter(|(_, it)| it.opcode() == "phi"),
            );
            // Lanes leave a loop in different rounds, so what it computed differs afterwards.
            let cycle = reach(&flow.predecessors, [block], |other| region.contains(&other));
            let results = cycle.iter().copied().flat_map(instructions).filter_map(|(_, it)| it.result());
            pending.extend(results.flat_map(users_of).filter(|(user, _)| !cycle.contains(user)));
            branches.insert(block, region);
        }
    }
    branches
}

/// The blocks that lanes can enter from different sides of `branch`.
fn joins(flow: &Flow, branch: usize, region: &HashSet<usize>) -> Vec<usize> {
    let later = region.iter().copied().filter(|&block| flow.rank(block) > flow.rank(branch));
    let mut order: Vec<_> = later.chain([branch]).collect();
    order.sort_by_key(|&block| flow.rank(block));
    // A block has the side of the branch that leads to it, or is a side of its own if several do.
    let (mut sides, mut joins) = (HashMap::new(), Vec::new());
    for block in order {
        let Some(side) = sides.get(&block).copied().or((block == branch).then_some(branch)) else { continue };
        for &next in &flow.successors[block] {
            let side = if block == branch { next + flow.successors.len() } else { side };
            if *sides.entry(next).or_insert(side) != side {
                sides.insert(next, next);
                joins.push(next);
            }
        }
    }
    joins
}
