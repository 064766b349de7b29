//! Decoded code, and the loop that runs it.

use std::{
    ptr,
    sync::{
        Mutex,
        atomic::{AtomicPtr, Ordering},
    },
};

use super::wave::{State, Wave};
use crate::{
    code_object::CodeObject,
    comgr,
    fault::{Fault, Outcome},
    isa::{self, Action, Decoded},
    os::Pages,
    regions,
    settings::SETTINGS,
};

/// How many instructions a wave runs before the next one has its turn.
const TURN: u64 = 2048;
/// A wave that polls is probably waiting for another, so its turn is shorter.
const POLLING_TURN: u64 = 64;

/// Instructions up to and including the next that may jump or stop.
struct Block {
    /// Each with its address. Those that do nothing here are left out.
    actions: Vec<(Action, u64)>,
    instructions: u64,
    end: u64,
}

/// The blocks of one code object, decoded when a wave first reaches them.
pub struct Program {
    /// One for each four bytes of the image.
    starts: Pages<AtomicPtr<Block>>,
    /// Owns what `starts` points to.
    #[expect(clippy::vec_box, reason = "blocks must not move")]
    blocks: Mutex<Vec<Box<Block>>>,
}

impl Program {
    pub fn new(image_bytes: usize) -> Self {
        // SAFETY: zero is the null pointer.
        Self { starts: unsafe { Pages::zeroed(image_bytes / 4) }, blocks: Mutex::default() }
    }
}

impl CodeObject {
    /// Gives `wave` a turn and returns how many instructions it ran. After a fault, `pc` is at the culprit.
    pub fn run(&self, wave: &mut Wave) -> Outcome<u64> {
        let generation = regions::generation();
        if wave.generation != generation {
            (wave.generation, wave.recent_regions) = (generation, Default::default());
        }
        let mut instructions = 0;
        while wave.state == State::Running && instructions < if wave.has_polled { POLLING_TURN } else { TURN } {
            let block = self.block_at(wave.pc)?;
            wave.pc = block.end;
            for (action, address) in &block.actions {
                action(wave).inspect_err(|_| wave.pc = *address)?;
            }
            instructions += block.instructions;
        }
        Ok(instructions)
    }

    #[inline]
    fn block_at(&self, pc: u64) -> Outcome<&Block> {
        let Some(start) = self.program.starts.get(pc.wrapping_sub(self.image.address()) as usize / 4) else {
            return Err(Fault::new(format!("jump to {pc:#x}, which is outside the kernel's code")));
        };
        if start.load(Ordering::Acquire).is_null() {
            self.decode_into(start, pc);
        }
        // SAFETY: it points into `blocks`, which only grows.
        Ok(unsafe { &*start.load(Ordering::Acquire) })
    }

    #[cold]
    fn decode_into(&self, start: &AtomicPtr<Block>, pc: u64) {
        let mut blocks = self.program.blocks.lock().unwrap();
        if start.load(Ordering::Acquire).is_null() {
            blocks.push(Box::new(self.decode_block(pc)));
            start.store(ptr::from_ref(&*blocks[blocks.len() - 1]).cast_mut(), Ordering::Release);
        }
    }

    fn decode_block(&self, start: u64) -> Block {
        let mut block = Block { actions: Vec::new(), instructions: 0, end: start };
        loop {
            let address = block.end;
            let code = self.bytes_at(address).unwrap_or_default();
            let (text, length) = comgr::disassemble(code).unwrap_or_else(|| ("(not an instruction)".into(), 4));
            block.end += length as u64;
            block.instructions += 1;
            let word = code.first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes));
            match isa::decode(&text, word, block.end, SETTINGS.target.family).unwrap_or_else(|| unknown(text)) {
                Decoded::Nothing => {}
                Decoded::Plain(action) => block.actions.push((action, address)),
                Decoded::Last(action) => {
                    block.actions.push((action, address));
                    return block;
                }
            }
        }
    }
}

fn unknown(text: String) -> Decoded {
    Decoded::last(move |_| {
        Err(Fault::new(format!("the emulator does not know the instruction `{text}`"))
            .with_help("this is a gap in the emulator, not a fault of the kernel: run it on a real GPU"))
    })
}
