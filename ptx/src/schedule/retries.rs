//! Tells a lock-free update from a lock, though both repeat a compare-and-swap.

use super::spins::Search;
use crate::ir::{Instruction, flow::reach, text::value_of};

/// How many operations a condition may be away from the test of the swap.
const MOST_LOGIC: usize = 6;

impl<'f> Search<'_, 'f> {
    /// A swap that expects what was read last and is repeated only if it fails: one lane wins each round.
    pub(super) fn is_lock_free_retry(&self, block: usize, swap: &'f Instruction<'f>) -> bool {
        swap.opcode() == "cmpxchg" && self.was_read(value_of(swap.operand(1))) && !self.repeats_success(block, swap)
    }

    fn was_read(&self, value: &'f str) -> bool {
        let is_copy =
            |it: &Instruction| matches!(it.opcode(), "phi" | "bitcast" | "freeze" | "extractvalue" | "select");
        let is_read = |it: &Instruction| matches!(it.opcode(), "load" | "cmpxchg");
        let origins = self.sources(vec![value], is_copy, false);
        origins.iter().any(|it| is_read(it)) && origins.iter().all(|it| is_read(it) || is_copy(it))
    }

    fn repeats_success(&self, start: usize, swap: &Instruction) -> bool {
        let may_go = |from: usize, to: usize| {
            let branch = self.function.blocks[from].terminator();
            let taken = branch.condition().and_then(|condition| self.after_success(condition, swap, MOST_LOGIC));
            let target = taken.and_then(|taken| branch.successors().nth(usize::from(!taken)));
            target.is_none_or(|label| label == self.function.blocks[to].label)
        };
        let (header, latch) = (self.cycle.header, self.cycle.latch);
        let is_closed = |from| from != latch && self.cycle.blocks.contains(&from);
        let passed = reach(&self.flow.successors, [start], |to| {
            to == start || to != header && self.flow.predecessors[to].iter().any(|&it| is_closed(it) && may_go(it, to))
        });
        passed.contains(&latch) && may_go(latch, header)
    }

    /// What `condition` is once `swap` has succeeded, if that settles it.
    fn after_success(&self, condition: &'f str, swap: &Instruction, depth: usize) -> Option<bool> {
        let Some(&(_, test)) = self.definitions.get(condition) else { return condition.parse().ok() };
        let depth = depth.checked_sub(1)?;
        let value = |index| value_of(test.operand(index));
        let operand = |index| self.after_success(value(index), swap, depth);
        let either = |wanted| [operand(0), operand(1)].contains(&Some(wanted)).then_some(wanted);
        let has_predicate = |names: [&str; 3]| names.iter().any(|name| test.has_flag(name));
        match test.opcode() {
            "extractvalue" => (Some(value(0)) == swap.result() && value(1) == "1").then_some(true),
            "icmp" | "fcmp" if self.was_read(value(0)) && self.was_read(value(1)) => {
                let is_equal = has_predicate(["eq", "oeq", "ueq"]);
                (is_equal || has_predicate(["ne", "one", "une"])).then_some(is_equal)
            }
            "freeze" => operand(0),
            "xor" => Some(operand(0)? ^ operand(1)?),
            "and" => either(false),
            "or" => either(true),
            "select" => match operand(0) {
                Some(is_first) => operand(if is_first { 1 } else { 2 }),
                None => operand(1).filter(|&first| operand(2) == Some(first)),
            },
            _ => None,
        }
    }
}
