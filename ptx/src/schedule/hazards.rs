//! Where a lane may wait for another lane of its wavefront.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{
    Calls,
    divergence::{self, Branches, Definitions},
    indices, meetings,
    sites::{MEET, Memory, is_barrier, is_signal, is_trace_of_meeting, spans_wavefront},
    spins::{self, Poll, Spin},
};
use crate::ir::{
    Function, Instruction,
    flow::{Flow, Loop, reach},
};

pub struct Analysis<'f> {
    function: &'f Function<'f>,
    definitions: Definitions<'f>,
    pub flow: Flow,
    pub spins: Vec<Spin<'f>>,
    pub branches: Branches,
    /// Each with the blocks that its branch keeps apart.
    pub split_meetings: Vec<(&'f Instruction<'f>, HashSet<usize>)>,
    /// The first barrier of each block that has one. A call of a function with a barrier counts as one.
    barriers: BTreeMap<usize, usize>,
    calls_with_barrier: Vec<&'f Instruction<'f>>,
}

fn branches_inside_warps(function: &Function, flow: &Flow) -> Branches {
    divergence::divergent_branches(function, flow, &indices::warp_numbers(function, flow))
}

/// Whether only some lanes of a warp may get to a warp function. `function` has not been exposed.
pub fn may_split_a_warp(function: &Function) -> bool {
    let mut apart = branches_inside_warps(function, &Flow::of(function)).into_values().flatten();
    apart.any(|block| function.blocks[block].instructions.iter().any(is_trace_of_meeting))
}

impl<'f> Analysis<'f> {
    pub fn of(function: &'f Function, calls: &Calls) -> Self {
        let (flow, definitions) = (Flow::of(function), divergence::definitions(function));
        let mut spins = spins::find(function, &flow, &definitions, calls);
        let is_site = |instruction: &Instruction| calls.is_or_has_barrier(instruction);
        let blocks = function.blocks.iter().enumerate();
        let barriers: BTreeMap<_, _> =
            blocks.filter_map(|(block, it)| Some((block, it.instructions.iter().position(is_site)?))).collect();
        let calls_with_barrier = function.instructions().filter(|it| is_site(it) && !is_barrier(it)).collect();

        let meets = function.instructions().any(|it| it.callee() == Some(MEET));
        let split = |(branch, region)| Some((meetings::split_by(function, &flow, branch, &region)?, region));
        let inside_warps = if meets { branches_inside_warps(function, &flow) } else { Branches::new() };
        let split_meetings: Vec<_> = inside_warps.into_iter().filter_map(split).collect();
        let branches = match spins.is_empty() && barriers.is_empty() && split_meetings.is_empty() {
            true => Branches::new(),
            false => divergence::divergent_branches(function, &flow, &HashSet::new()),
        };
        let mut analysis = Self {
            function,
            definitions,
            flow,
            spins: Vec::new(),
            branches,
            split_meetings,
            barriers,
            calls_with_barrier,
        };
        spins.retain(|spin| spin.kind != Poll::MovesOn || analysis.may_be_a_lock(spin));
        analysis.spins = spins;
        analysis
    }

    /// A barrier, a warp function or a polling read at which that can happen.
    pub fn hazard(&self) -> Option<&'f Instruction<'f>> {
        // Outside a kernel, the lanes of a caller are held up too, and we cannot see what they will write.
        let is_hazard = |spin: &&Spin| !self.function.is_kernel() || self.holds_up_a_writer(spin);
        let spin = self.spins.iter().find(is_hazard).map(|spin| spin.poll);
        spin.or_else(|| self.split_without_spins())
    }

    /// The same, but without the loops that only look like waiting. These are not reason enough to refuse a function.
    pub fn certain_hazard(&self) -> Option<&'f Instruction<'f>> {
        let spin = self.spins.iter().find(|spin| spin.kind == Poll::Stays).map(|spin| spin.poll);
        spin.or_else(|| self.split_without_spins())
    }

    pub fn call_with_barrier(&self) -> Option<&'f Instruction<'f>> {
        self.calls_with_barrier.first().copied()
    }

    fn split_without_spins(&self) -> Option<&'f Instruction<'f>> {
        self.split_barrier().or(self.split_meetings.first().map(|(meeting, _)| *meeting))
    }

    /// Whether lanes that the loop keeps waiting may have yet to write what it, or another loop, waits for.
    fn holds_up_a_writer(&self, spin: &Spin) -> bool {
        let is_awaited = |memory: Memory| self.spins.iter().any(|spin| memory.may_overlap(spin.memory));
        self.reaches_before_barrier(self.held_up_by(&spin.cycle), |it| Memory::written_by(it).is_some_and(is_awaited))
    }

    /// Whether the lanes that a search holds up may signal something in the object that it searches.
    fn may_be_a_lock(&self, spin: &Spin<'f>) -> bool {
        let releases = |it: &'f Instruction| it.text() != spin.poll.text() && self.may_release(it, spin);
        !self.function.is_kernel() || self.reaches_before_barrier(self.held_up_by(&spin.cycle), releases)
    }

    fn may_release(&self, instruction: &'f Instruction, spin: &Spin<'f>) -> bool {
        let objects = |it: &'f Instruction| divergence::objects(it.address().unwrap_or_default(), &self.definitions);
        match instruction.opcode() {
            "call" => Memory::written_by(instruction).is_some() && !instruction.text().contains("@llvm."),
            _ => {
                is_signal(instruction)
                    && (spin.kind == Poll::Call || !objects(instruction).is_disjoint(&objects(spin.poll)))
            }
        }
    }

    /// The first instruction of `block` that needs the whole wavefront and can wait for it, because no spin loop waits
    /// for what lies between there and the next barrier.
    pub fn gathering_point(&self, block: usize) -> Option<usize> {
        let (instructions, barrier) = (&self.function.blocks[block].instructions, self.barriers.get(&block));
        let instructions = &instructions[..barrier.copied().unwrap_or(instructions.len())];
        let releases = |it: &'f Instruction| self.spins.iter().any(|spin| self.may_release(it, spin));
        let start = instructions.iter().rposition(releases).unwrap_or(0);
        let point = start + instructions[start..].iter().position(spans_wavefront)?;
        (barrier.is_some() || !self.reaches_before_barrier(self.flow.successors[block].clone(), releases))
            .then_some(point)
    }

    /// The blocks that lanes may enter at different times, having left a spin loop, until a block `gathers` them.
    pub fn after_spins(&self, gathers: impl Fn(usize) -> bool) -> HashSet<usize> {
        let (successors, headers) = (&self.flow.successors, self.spins.iter().map(|spin| spin.cycle.header));
        let passed = reach(successors, headers, |block| !self.barriers.contains_key(&block) && !gathers(block));
        passed.iter().flat_map(|&block| &successors[block]).chain(&passed).copied().collect()
    }

    /// The blocks at which lanes stand while others go round `cycle`.
    fn held_up_by(&self, cycle: &Loop) -> Vec<usize> {
        let successors = &self.flow.successors;
        let mut waiting: Vec<usize> = Vec::new();
        if cycle.blocks.iter().any(|block| self.branches.contains_key(block)) {
            waiting.extend(
                cycle.blocks.iter().flat_map(|&block| &successors[block]).filter(|next| !cycle.blocks.contains(next)),
            );
        }
        for (&branch, region) in &self.branches {
            if region.contains(&cycle.header) && !cycle.blocks.contains(&branch) {
                let is_inside = |block| block != branch && region.contains(&block);
                let enters = reach(&self.flow.predecessors, [cycle.header], is_inside);
                // Of several sides that lead to the loop, some may also lead past it.
                let sides = &successors[branch];
                let shares_the_loop = sides.iter().filter(|side| enters.contains(side)).count() > 1;
                waiting.extend(sides.iter().filter(|side| shares_the_loop || !enters.contains(side)));
            }
        }
        waiting
    }

    fn reaches_before_barrier(&self, starts: Vec<usize>, is_wanted: impl Fn(&'f Instruction<'f>) -> bool) -> bool {
        let passed = reach(&self.flow.successors, starts.iter().copied(), |block| !self.barriers.contains_key(&block));
        let stops = passed.iter().flat_map(|&block| &self.flow.successors[block]).chain(&starts);
        passed.iter().chain(stops).any(|block| {
            let instructions = &self.function.blocks[*block].instructions;
            // A call may write before it gets to its barrier.
            let end = self.barriers.get(block).map_or(instructions.len(), |barrier| barrier + 1);
            instructions[..end].iter().any(&is_wanted)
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
                || self.reaches_before_barrier(ending, |it| Memory::written_by(it) == Some(Memory::Shared));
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
