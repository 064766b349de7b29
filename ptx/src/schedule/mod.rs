//! Threads that wait for each other inside one wavefront.
//!
//! NVIDIA's threads advance on their own. A wavefront runs one side of a branch to its end before it starts the other,
//! so a thread that waits there for a thread on the other side would wait for ever. A kernel where that can happen is
//! cut at its barriers, spin loops and warp functions, and becomes one loop in which every thread takes its next step
//! (see `hipify/ptx/schedule.h`). All other kernels stay as they are.
//!
//! The steps: if the module [`may_wait`], optimise it. If it then [`is_needed`], start again: [`expose`] the waits,
//! optimise, [`apply`], link the routines in, and optimise once more.

mod divergence;
mod hazards;
mod sites;
mod slots;
mod spins;
#[cfg(test)]
mod tests;
mod turns;

use std::collections::HashSet;

use hazards::Analysis;
use sites::{MEET, is_barrier, is_from_rocm, is_shared_access};

use crate::{
    Lowered, Problem, Refusal,
    ir::{Function, Instruction, Module, flow::Flow},
};

/// Defined while routines are compiled for IR that has been exposed.
pub const EXPOSED_MACRO: &str = "__HIPIFY_MEETINGS_EXPOSED__";

fn functions_with<'a>(module: &Module<'a>, is_wanted: fn(&Instruction) -> bool) -> HashSet<&'a str> {
    module.functions_reaching(|function, instruction| !is_from_rocm(function) && is_wanted(instruction))
}

fn is_or_calls(instruction: &Instruction, is_wanted: fn(&Instruction) -> bool, functions: &HashSet<&str>) -> bool {
    is_wanted(instruction) || instruction.callee().is_some_and(|callee| functions.contains(callee))
}

/// A quick look at IR that has not been optimised: is any barrier conditional, or any shared access repeated?
pub fn may_wait(ir: &str) -> bool {
    if !["s.barrier", " atomic", "cmpxchg ", " volatile ", "fence ", " asm "].iter().any(|word| ir.contains(word)) {
        return false;
    }
    let module = Module::parse(ir);
    let (with_barrier, with_access) = (functions_with(&module, is_barrier), functions_with(&module, is_shared_access));
    let is_suspect = |function: &Function| {
        let flow = Flow::of(function);
        let has = |block: usize, is_wanted, functions| {
            function.blocks[block].instructions.iter().any(|it| is_or_calls(it, is_wanted, functions))
        };
        let always: HashSet<_> = std::iter::successors(Some(0), |&block| flow.meeting_point(block)).collect();
        let repeated: HashSet<_> = flow.loops().into_iter().flat_map(|cycle| cycle.blocks).collect();
        flow.order().iter().any(|block| match repeated.contains(block) {
            true => has(*block, is_barrier, &with_barrier) || has(*block, is_shared_access, &with_access),
            false => !always.contains(block) && has(*block, is_barrier, &with_barrier),
        })
    };
    let can_wait = |function: &&Function| with_barrier.contains(function.name) || with_access.contains(function.name);
    module.functions.iter().filter(|function| !is_from_rocm(function)).filter(can_wait).any(is_suspect)
}

/// Each function in which threads of a wavefront may wait for each other, with its analysis.
fn hazardous<'m>(module: &'m Module) -> impl Iterator<Item = (usize, Analysis<'m>)> {
    let (with_barrier, with_access) = (functions_with(module, is_barrier), functions_with(module, is_shared_access));
    let functions = module.functions.iter().enumerate().filter(|(_, function)| !is_from_rocm(function));
    functions.filter_map(move |(index, function)| {
        let can_wait = with_barrier.contains(function.name) || with_access.contains(function.name);
        let analysis = can_wait.then(|| Analysis::of(function, &with_barrier))?;
        analysis.hazard().is_some().then_some((index, analysis))
    })
}

/// Whether optimised IR has a function in which threads of a wavefront may wait for each other.
pub fn is_needed(ir: &str) -> bool {
    hazardous(&Module::parse(ir)).next().is_some()
}

/// Prepares IR that has not been optimised: all that can wait will be inlined, and warp functions will keep their masks.
pub fn expose(ir: &str) -> String {
    let mut module = Module::parse(ir);
    let waiting = functions_with(&module, |it| {
        is_barrier(it) || is_shared_access(it) || it.callee() == Some(MEET) || it.assembly().is_some()
    });
    module.force_inlining(|function| waiting.contains(function.name) && !is_from_rocm(function));
    if let Some(index) = module.functions.iter().position(|function| function.name == MEET) {
        module.functions.remove(index);
        module.add_line(format!("declare void {MEET}(i32) convergent nounwind"));
    }
    module.to_string()
}

/// `ir` must have been exposed, then optimised.
pub fn apply(ir: &str) -> Result<Lowered, Vec<Refusal>> {
    let mut module = Module::parse(ir);
    let (mut scheduled, mut refusals) = (Vec::new(), Vec::new());
    for (index, analysis) in hazardous(&module) {
        let function = &module.functions[index];
        match if function.is_kernel() { analysis.call_with_barrier() } else { analysis.hazard() } {
            Some(instruction) => refusals.push(module.refusal(function, instruction, not_inlined())),
            None => scheduled.push((index, turns::take_turns(&module, function, &analysis))),
        }
    }
    if !refusals.is_empty() {
        return Err(refusals);
    }
    for (index, blocks) in scheduled {
        module.functions[index].blocks = blocks;
    }
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        block.instructions.retain(|instruction| instruction.callee() != Some(MEET));
    }
    module.add_line(turns::DECLARATION.into());
    module.forget_unused_inputs();
    Ok(Lowered { ir: module.to_string(), routines: "#include <hipify/ptx/schedule.h>\n".into() })
}

fn not_inlined() -> Problem {
    Problem::new(
        "threads that share a wavefront may wait for each other here, which works only in code that is inlined into \
         its kernel",
        "do not reach this barrier or loop through recursion or a function pointer",
    )
}
