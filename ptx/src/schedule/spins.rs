//! Loops that go round until another thread writes something.

use std::collections::HashSet;

use super::{
    divergence::Definitions,
    sites::{Memory, is_barrier, is_coherent_read, is_fence},
};
use crate::ir::{
    Function, Instruction,
    flow::{Flow, Loop},
    text::value_of,
};

pub struct Spin<'f> {
    pub cycle: Loop,
    /// The read that decides whether to go round again.
    pub poll: &'f Instruction<'f>,
    pub memory: Memory,
}

pub fn find<'f>(function: &'f Function, flow: &Flow, definitions: &Definitions<'f>) -> Vec<Spin<'f>> {
    let spin = |cycle: Loop| {
        let poll = Search { function, flow, definitions, cycle: &cycle }.poll()?;
        Some(Spin { cycle, poll, memory: Memory::of(poll.address()?) })
    };
    flow.loops().into_iter().filter_map(spin).collect()
}

struct Search<'s, 'f> {
    function: &'f Function<'f>,
    flow: &'s Flow,
    definitions: &'s Definitions<'f>,
    cycle: &'s Loop,
}

impl<'f> Search<'_, 'f> {
    fn poll(&self) -> Option<&'f Instruction<'f>> {
        let has_fence = self.instructions().any(|(_, instruction)| is_fence(instruction));
        let is_poll = |read: &&Instruction| {
            let memory = read.address().map(Memory::of);
            (is_coherent_read(read) || has_fence && read.opcode() == "load")
                && memory != Some(Memory::Private)
                && self.may_stay(read)
                && !self.draws_tickets(read)
        };
        let mut deciding = self.sources(self.exit_conditions(), |_| true, true);
        deciding.retain(is_poll);
        let poll = *deciding.first()?;
        let mut in_every_round = self.instructions().filter(|&(block, _)| self.flow.dominates(block, self.cycle.latch));
        (!in_every_round.any(|(_, it)| is_barrier(it) || self.is_lock_free_retry(it))).then_some(poll)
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
    fn sources(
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

    /// Whether the next round may read the same address. A loop that always moves on is a search, not a wait.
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

    /// A compare-and-swap that expects what was read last and is repeated only if it fails: one lane wins each round.
    fn is_lock_free_retry(&self, swap: &'f Instruction<'f>) -> bool {
        let is_copy =
            |it: &Instruction| matches!(it.opcode(), "phi" | "bitcast" | "freeze" | "extractvalue" | "select");
        let was_read = |value: &'f str| {
            let origins = self.sources(vec![value], is_copy, false);
            let is_read = |it: &Instruction| matches!(it.opcode(), "load" | "cmpxchg");
            origins.iter().any(|it| is_read(it)) && origins.iter().all(|it| is_read(it) || is_copy(it))
        };
        let tests_success = |test: &&'f Instruction<'f>| match test.opcode() {
            "extractvalue" => test.operand(1) == "1" && test.uses().any(|name| Some(name) == swap.result()),
            "icmp" | "fcmp" => [test.operand(0), test.operand(1)].into_iter().map(value_of).all(was_read),
            _ => false,
        };
        let is_logic = |it: &Instruction| matches!(it.opcode(), "and" | "or" | "xor" | "select" | "phi" | "freeze");
        swap.opcode() == "cmpxchg"
            && was_read(value_of(swap.operand(1)))
            && self.sources(self.exit_conditions(), is_logic, false).iter().any(tests_success)
    }
}
