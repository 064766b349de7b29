//! Moves values into memory, so that control flow can be changed freely. The optimiser moves them back.

use std::collections::{BTreeMap, HashMap};

use crate::ir::{Block, Instruction, Module};

/// Afterwards no block uses a value of another, but for the allocations of the first.
pub fn demote(module: &Module, blocks: &mut [Block<'static>]) {
    let slots = crossing_values(module, blocks);
    let mut loads = 0;
    let mut load = |name: &str, code: &mut Vec<Instruction>| {
        let Slot { number, ir_type, .. } = slots.get(name)?;
        loads += 1;
        code.push(format!("%turn.load.{loads} = load {ir_type}, ptr addrspace(5) %turn.slot.{number}").into());
        Some(format!("%turn.load.{loads}"))
    };
    let store = |instruction: &Instruction| -> Option<Instruction<'static>> {
        let (name, Slot { number, ir_type, .. }) = slots.get_key_value(instruction.result()?)?;
        Some(format!("store {ir_type} {name}, ptr addrspace(5) %turn.slot.{number}").into())
    };

    // A `phi` reads its values at the ends of the blocks that they come from.
    let (mut at_ends, mut loaded) = (HashMap::<String, Vec<_>>::new(), HashMap::new());
    for phi in blocks.iter_mut().flat_map(|block| &mut block.instructions).filter(|it| it.opcode() == "phi") {
        let mut from_blocks =
            phi.incoming().filter(|(value, _)| slots.contains_key(*value)).map(|(_, from)| from.to_owned());
        let edited = phi.with_uses(|name| {
            let from = slots.contains_key(name).then(|| from_blocks.next())??;
            let code = at_ends.entry(from.clone()).or_default();
            loaded.entry((from, name.to_owned())).or_insert_with(|| load(name, code)).clone()
        });
        drop(from_blocks);
        *phi = edited;
    }
    for (place, block) in blocks.iter_mut().enumerate() {
        let mut old = std::mem::take(&mut block.instructions);
        let others = old.split_off(old.iter().take_while(|it| it.opcode() == "phi").count());
        let stores: Vec<_> = old.iter().filter_map(store).collect();
        let code = &mut block.instructions;
        code.extend(old.into_iter().chain(stores));
        for instruction in others {
            let is_foreign = |name: &str| slots.get(name).is_some_and(|slot| slot.block != place);
            let edited = instruction.with_uses(|name| is_foreign(name).then(|| load(name, code))?);
            code.extend([Some(edited), store(&instruction)].into_iter().flatten());
        }
        let end = code.len() - 1;
        code.splice(end..end, at_ends.remove(&block.label).unwrap_or_default());
    }
    let allocations =
        slots.values().map(|it| format!("%turn.slot.{} = alloca {}, addrspace(5)", it.number, it.ir_type).into());
    blocks[0].instructions.splice(..0, allocations);
}

struct Slot {
    number: usize,
    ir_type: String,
    /// Where its value is defined.
    block: usize,
}

fn crossing_values(module: &Module, blocks: &[Block]) -> BTreeMap<String, Slot> {
    let placed =
        || blocks.iter().enumerate().flat_map(|(place, block)| block.instructions.iter().map(move |it| (place, it)));
    let definitions: HashMap<_, _> =
        placed().filter(|(place, _)| *place > 0).filter_map(|(place, it)| Some((it.result()?, (place, it)))).collect();
    let mut slots = BTreeMap::new();
    for (place, user) in placed() {
        for (name, &(block, definition)) in user.uses().filter_map(|name| definitions.get_key_value(name)) {
            if (block != place || user.opcode() == "phi") && !slots.contains_key(*name) {
                let ir_type = module.result_type(definition).expect("LLVM prints whole instructions");
                slots.insert(name.to_string(), Slot { number: slots.len(), ir_type, block });
            }
        }
    }
    slots
}
