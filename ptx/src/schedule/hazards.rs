//! Where a lane may wait for another lane of its wavefront.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{
    divergence, is_or_calls,
    sites::{Memory, is_barrier},
    spins::{self, Spin},
};
use crate::ir::{
    Function, Instruction,
    flow::{Flow, Loop, reach},
};

pub struct Analysis<'f> {
    function: &'f Function<'f>,
    pub flow: Flow,
    pub spins: Vec<Spin<'f>>,
    /// The first barrier of each block that has one. A call of a function with a barrier counts as one.
    barriers: BTreeMap<usize, usize>,
    branches: BTreeMap<usize, HashSet<usize>>,
    calls_with_barrier: Vec<&'f Instruction<'f>>,
}

impl<'f> Analysis<'f> {
    pub fn of(function: &'f Function, with_barrier: &HashSet<&str>) -> Self {
        let flow = Flow::of(function);
        let spins = spins::find(function, &flow, &divergence::definitions(function));
        let is_site = |instruction: &Instruction| is_or_calls(instruction, is_barrier, with_barrier);
        let blocks = function.blocks.iter().enumerate();
        let barriers: BTreeMap<_, _> =
            blocks.filter_map(|(block, it)| Some((block, it.instructions.iter().position(is_site)?))).collect();
        let can_wait = !spins.is_empty() || !barriers.is_empty();
        let branches = if can_wait { divergence::divergent_branches(function, &flow) } else { BTreeMap::new() };
        let calls_with_barrier = function.instructions().filter(|it| is_site(it) && !is_barrier(it)).collect();
        Self { function, flow, spins, barriers, branches, calls_with_barrier }
    }

    /// A barrier or a polling read at which that can happen.
    pub fn hazard(&self) -> Option<&'f Instruction<'f>> {
        let spin = self.spins.iter().find(|spin| self.holds_up_a_writer(spin)).map(|spin| spin.poll);
        spin.or_else(|| self.split_barrier())
    }

    pub fn call_with_barrier(&self) -> Option<&'f Instruction<'f>> {
        self.calls_with_barrier.first().copied()
    }

    /// Whether lanes that the loop keeps waiting may have yet to write what it waits for.
    fn holds_up_a_writer(&self, spin: &Spin) -> bool {
        // The lanes of a caller are held up too, and we cannot see what they will write.
        if !self.function.is_kernel() {
            return true;
        }
        let (cycle, successors) = (&spin.cycle, &self.flow.successors);
        let mut waiting: Vec<usize> = Vec::new();
        if cycle.blocks.iter().any(|block| self.branches.contains_key(block)) {
            waiting.extend(
                cycle.blocks.iter().flat_map(|&block| &successors[block]).filter(|next| !cycle.blocks.contains(next)),
            );
        }
        for (&branch, region) in &self.branches {
            if region.contains(&cycle.header) && !cycle.blocks.contains(&branch) {
                let enters =
                    reach(&self.flow.predecessors, [cycle.header], |block| block != branch && region.contains(&block));
                waiting.extend(successors[branch].iter().filter(|side| !enters.contains(side)));
            }
        }
        self.writes_before_barrier(waiting, |memory| memory.may_overlap(spin.memory))
    }

    fn writes_before_barrier(&self, starts: Vec<usize>, matters: impl Fn(Memory) -> bool) -> bool {
        let passed = reach(&self.flow.successors, starts.iter().copied(), |block| !self.barriers.contains_key(&block));
        let stops = passed.iter().flat_map(|&block| &self.flow.successors[block]).chain(&starts);
        passed.iter().chain(stops).any(|block| {
            let instructions = &self.function.blocks[*block].instructions;
            let end = self.barriers.get(block).copied().unwrap_or(instructions.len());
            instructions[..end].iter().filter_map(Memory::written_by).any(&matters)
        })
    }

    /// A barrier that some lanes reach while others are on their way to another, or to the same in another round.
    fn split_barrier(&self) -> Option<&'f Instruction<'f>> {
        let mut loops = self.flow.loops();
        loops.retain(|cycle| cycle.blocks.iter().any(|block| self.barriers.contains_key(block)));
        self.branches.iter().find_map(|(&branch, region)| {
            let (&block, &index) = self.barriers.iter().find(|(block, _)| region.contains(block))?;
            let sides =
                self.flow.successors[branch].iter().map(|&side| (side, self.next_barriers(branch, side, &loops)));
            let (ending, going_on): (Vec<_>, Vec<_>) = sides.partition(|(_, barriers)| barriers.is_empty());
            // A barrier also waits for threads to end, and so for what they write until then.
            let ending = ending.into_iter().map(|(side, _)| side).collect();
            let is_split = going_on.iter().any(|(_, barriers)| *barriers != going_on[0].1)
                || self.writes_before_barrier(ending, |memory| memory == Memory::Shared);
            is_split.then(|| &self.function.blocks[block].instructions[index])
        })
    }

    /// The blocks with a barrier that can come next, each with whether a loop around `branch` has gone round by then.
    fn next_barriers(&self, branch: usize, side: usize, loops: &[Loop]) -> BTreeSet<(usize, bool)> {
        let goes_round =
            |from, to| loops.iter().any(|it| (it.latch, it.header) == (from, to) && it.blocks.contains(&branch));
        let (mut pending, mut seen, mut found) =
            (vec![(side, goes_round(branch, side))], HashSet::new(), BTreeSet::new());
        while let Some(state @ (block, has_gone_round)) = pending.pop() {
            if self.barriers.contains_key(&block) {
                found.insert(state);
            } else if seen.insert(state) {
                pending.extend(
                    self.flow.successors[block].iter().map(|&next| (next, has_gone_round || goes_round(block, next))),
                );
            }
        }
        found
    }
}
