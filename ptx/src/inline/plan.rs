//! Reads the statements of one function in the order in which they run.

use std::collections::{BTreeMap, HashSet};

use super::{calls::Planned, statement::Statement};
use crate::{
    Problem,
    ir::{Function, Instruction, Module, flow::Flow},
    routine::Routine,
    scopes::Scopes,
};

/// A block, and an instruction in it.
pub type Place = (usize, usize);

pub struct Plan<'f> {
    pub statements: BTreeMap<Place, Result<Planned<'f>, Problem>>,
    /// It ends with a scope open, or with registers that it declared outside any.
    leaves_registers: bool,
    flow: Flow,
}

pub fn understand<'i>(
    module: &Module,
    instruction: &'i Instruction,
    scopes: &mut Scopes,
) -> Option<Result<Planned<'i>, Problem>> {
    let statement = Statement::of(instruction)?;
    let result_type = module.result_type(instruction)?;
    Some(statement.operands(module, &result_type).and_then(|operands| {
        let routine = Routine::generate(&statement.text(&operands), operands.len(), scopes)?;
        Ok(Planned { routine, operands, result_type, clobbers_memory: statement.clobbers_memory() })
    }))
}

impl<'f> Plan<'f> {
    pub fn of(module: &Module, function: &'f Function) -> Self {
        let (flow, mut statements, mut leaves_registers) = (Flow::of(function), BTreeMap::new(), false);
        let mut at_start = vec![None; function.blocks.len()];
        for &block in flow.order() {
            let mut scopes: Scopes = at_start[block].take().unwrap_or_default();
            for (index, instruction) in function.blocks[block].instructions.iter().enumerate() {
                statements
                    .extend(understand(module, instruction, &mut scopes).map(|planned| ((block, index), planned)));
                leaves_registers |= instruction.opcode() == "ret" && !scopes.is_empty();
            }
            for &next in &flow.successors[block] {
                at_start[next].get_or_insert_with(|| scopes.clone());
            }
        }
        Self { statements, leaves_registers, flow }
    }

    /// Whether the function makes sense only as a part of its callers.
    pub fn needs_callers(&self) -> bool {
        let needs_them = |planned: &Result<Planned, Problem>| match planned {
            Ok(planned) => planned.routine.needs_kernel(),
            Err(problem) => problem.needs_context,
        };
        self.leaves_registers || self.statements.values().any(needs_them)
    }

    /// The functions across whose entry or return `function` expects the carry flag to last.
    pub fn carry_crossings(&self, function: &'f Function, setters: &HashSet<&str>) -> Vec<&'f str> {
        let is_setter = |instruction: &'f Instruction| instruction.callee().filter(|callee| setters.contains(callee));
        let calls = function.blocks.iter().enumerate().flat_map(|(block, it)| {
            let calls = it.instructions.iter().enumerate();
            calls.filter_map(move |(index, instruction)| Some((is_setter(instruction)?, (block, index + 1))))
        });
        let crossings = [(function.name, (0, 0))].into_iter().chain(calls);
        crossings.filter(|&(_, start)| self.reads_carry_from(start)).map(|(name, _)| name).collect()
    }

    /// Whether some way from `start` reads the carry before it sets it.
    fn reads_carry_from(&self, start: Place) -> bool {
        let (mut pending, mut seen) = (vec![start], HashSet::new());
        while let Some(place @ (block, _)) = pending.pop() {
            let mut rest =
                self.statements.range(place..(block + 1, 0)).filter_map(|(_, planned)| planned.as_ref().ok());
            match rest.find(|planned| planned.routine.uses_carry()) {
                Some(planned) if planned.routine.reads_carry => return true,
                Some(_) => {}
                None => pending.extend(
                    self.flow.successors[block].iter().filter(|&&next| seen.insert(next)).map(|&next| (next, 0)),
                ),
            }
        }
        false
    }
}
