//! Loops that go round until another thread writes something.

use std::collections::HashSet;

use super::{
    Calls,
    divergence::Definitions,
    sites::{Memory, is_barrier, is_coherent_read, is_fence},
};
use crate::ir::{
    Function, Instruction,
    flow::{Flow, Loop},
    text::value_of,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Poll {
    /// It may read the same place again, and change nothing.
    Stays,
    /// A function that reads, which has not been inlined.
    Call,
    /// It goes on to the next place or counts, as a search or a queue of work does. But so do some locks.
    MovesOn,
}

pub struct Spin<'f> {
    pub cycle: Loop,
    /// The read that decides whether to go round again.
    pub poll: &'f Instruction<'f>,
    pub kind: Poll,
    pub memory: Memory,
}

pub fn find<'f>(function: &'f Function, flow: &Flow, definitions: &Definitions<'f>, calls: &Calls) -> Vec<Spin<'f>> {
    let spin = |cycle: Loop| {
        let (kind, poll) = Search { function, flow, definitions, cycle: &cycle }.poll(calls)?;
        Some(Spin { cycle, poll, kind, memory: poll.address().map_or(Memory::Any, Memory::of) })
    };
    flow.loops().into_iter().filter_map(spin).collect()
}

pub struct Search<'s, 'f> {
    pub function: &'f Function<'f>,
    pub flow: &'s Flow,
    pub definitions: &'s Definitions<'f>,
    pub cycle: &'s Loop,
}

impl<'f> Search<'_, 'f> {
    fn poll(&self, calls: &Calls) -> Option<(Poll, &'f Instruction<'f>)> {
        let has_fence = self.instructions().any(|(_, instruction)| is_fence(instruction));
        let deciding = self.sources(self.exit_conditions(), |_| true, true);
        let reads = deciding.into_iter().filter_map(|read| Some((self.kind_of(read, has_fence)?, read)));
        let calls = self.instructions().filter(|(_, it)| calls.may_poll(it)).map(|(_, call)| (Poll::Call, call));
        let poll = reads.chain(calls).min_by_key(|(kind, read)| (*kind, read.text()))?;
        let mut in_every_round = self.instructions().filter(|&(block, _)| self.flow.dominates(block, self.cycle.latch));
        (!in_every_round.any(|(block, it)| is_barrier(it) || self.is_lock_free_retry(block, it))).then_some(poll)
    }

    fn kind_of(&self, read: &'f Instruction<'f>, has_fence: bool) -> Option<Poll> {
        let address = read.address().filter(|address| Memory::of(address) != Memory::Private)?;
        if !(is_coherent_read(read) || has_fence && read.opcode() == "load") {
            return None;
        }
        if self.may_stay(read) && !self.draws_tickets(read) {
            return Some(Poll::Stays);
        }
        let sources = self.sources(vec![value_of(address)], |_| true, false);
        let follows_links = sources.iter().any(|source| source.result() == read.result());
        (is_coherent_read(read) && !follows_links).then_some(Poll::MovesOn)
    }

    fn instructions(&self) -> impl Iterator<Item = (usize, &'f Instruction<'f>)> {
        self.cycle
            .blocks
            .iter()
            .flat_map(|&block| self.function.blocks[block].instructions.iter().map(move |it| (block, it)))
    }

    fn condition(&self, block: usize) -> Option<&'f str> {
        self.function.blocks[block].terminator().condition()
    }

    fn exit_conditions(&self) -> Vec<&'f str> {
        let leaves =
            |block: &&usize| self.flow.successors[**block].iter().any(|next| !self.cycle.blocks.contains(next));
        let mut conditions: Vec<_> =
            self.cycle.blocks.iter().filter(leaves).filter_map(|&block| self.condition(block)).collect();
        conditions.sort_unstable();
        conditions
    }

    /// The instructions of the loop that `values` come from, looking through those that are `transparent`.
    pub fn sources(
        &self,
        mut values: Vec<&'f str>,
        is_transparent: impl Fn(&Instruction) -> bool,
        follows_branches: bool,
    ) -> Vec<&'f Instruction<'f>> {
        let (mut seen, mut found) = (HashSet::new(), Vec::new());
        while let Some(value) = values.pop() {
            let Some(&(block, instruction)) = self.definitions.get(value) else { continue };
            if !self.cycle.blocks.contains(&block) || !seen.insert(value) {
                continue;
            }
            found.push(instruction);
            if is_transparent(instruction) {
                values.extend(instruction.uses());
            }
            if follows_branches && instruction.opcode() == "phi" && block != self.cycle.header {
                let choosers = self.flow.predecessors[block].iter().copied().chain(self.flow.dominator(block));
                values.extend(choosers.filter_map(|block| self.condition(block)));
            }
        }
        found
    }

    /// Whether the next round may read the same address.
    fn may_stay(&self, read: &'f Instruction<'f>) -> bool {
        let is_carried = |it: &Instruction| {
            it.opcode() == "phi" && it.result().is_some_and(|name| self.definitions[name].0 == self.cycle.header)
        };
        let may_keep_its_value = |phi: &'f Instruction<'f>| {
            let latch = &self.function.blocks[self.cycle.latch].label;
            let next = phi.incoming().filter(|(_, from)| from == latch).map(|(value, _)| value).collect();
            let choices = self.sources(next, |it| matches!(it.opcode(), "phi" | "select") && !is_carried(it), false);
            choices.iter().any(|choice| choice.result() == phi.result())
        };
        let address = read.address().map(value_of).into_iter().collect();
        self.sources(address, |it| !is_carried(it), false)
            .into_iter()
            .filter(|it| is_carried(it))
            .all(may_keep_its_value)
    }

    /// `while (atomicAdd(next, 1) < n)` gets on by itself, unless the loop also takes back what it added.
    fn draws_tickets(&self, read: &Instruction) -> bool {
        let counts = ["add", "sub", "uinc_wrap", "udec_wrap"].iter().any(|operation| read.has_flag(operation));
        let accesses = self.instructions().filter(|(_, other)| other.address() == read.address());
        counts && read.operand(1).split(' ').nth(1) != Some("0") && accesses.count() == 1
    }
}
