//! Cuts a kernel at every place where a thread may wait, and joins the pieces in one loop.
//!
//! ```text
//! head:   go to the piece that this thread may run now, or else to the latch
//! piece:  … note the next piece and what it waits for; go to the latch
//! latch:  all lanes together decide who may go on; leave when every thread has ended
//! ```

use std::collections::{HashMap, HashSet};

use super::{
    hazards::Analysis,
    sites::{MEET, PERMUTE, VOTE, is_barrier, is_cross_lane},
    slots,
};
use crate::ir::{Block, Function, Instruction, Module, text::plain_value};

pub const DECLARATIONS: [&str; 2] = [
    "declare i32 @__hipify_take_turn(i32, i32, i32) convergent",
    "declare void @__hipify_exchange(ptr, ptr, ptr, ptr, ptr) convergent",
];

/// The `wait` of `hipify/ptx/schedule.h`.
#[derive(Clone, Copy)]
enum Wait {
    Nothing,
    Write,
    Warp,
    Join,
    Block,
    Ended,
}

const STATE: [&str; 3] = ["%turn.wait", "%turn.detail", "%turn.piece"];
/// The parameters of `__hipify_exchange`, each with room for an `i64`.
const EXCHANGE: [&str; 5] = ["%turn.source", "%turn.word", "%turn.read", "%turn.vote", "%turn.votes"];

/// What is special about a block of the kernel.
struct Role {
    /// Its lanes may have left a spin loop at different times.
    is_scattered: bool,
    /// Before this instruction, they wait for the whole wavefront.
    gathering_point: Option<usize>,
    /// Its warp functions may have partners in other blocks.
    is_split: bool,
    /// Arms that pause end here, inside this many others.
    join_depth: Option<usize>,
}

#[derive(Default)]
struct Pieces {
    blocks: Vec<Block<'static>>,
    /// The blocks that a thread can resume at. Their numbers start at 1.
    starts: Vec<String>,
    exchanges: bool,
}

/// The new blocks of `function`.
pub fn take_turns(module: &Module, function: &Function, analysis: &Analysis) -> Vec<Block<'static>> {
    let mut pieces = Pieces::default();
    let is_allocation = |instruction: &&Instruction| instruction.opcode() == "alloca";
    // Numbers must rise through a function, so the moved allocations get names.
    let allocations: HashSet<_> =
        function.blocks[0].instructions.iter().filter(is_allocation).filter_map(Instruction::result).collect();
    let renamed =
        |name: &str| allocations.contains(name).then(|| format!("%turn.local.{}", name[1..].replace('"', "")));
    pieces.open("%turn.entry".into());
    STATE.iter().for_each(|name| pieces.push(format!("{name} = alloca i32, addrspace(5)")));
    for name in EXCHANGE {
        pieces.push(format!("{name}.private = alloca i64, addrspace(5)"));
        pieces.push(format!("{name} = addrspacecast ptr addrspace(5) {name}.private to ptr"));
        pieces.push(format!("store i64 0, ptr {name}"));
    }
    for allocation in function.blocks[0].instructions.iter().filter(is_allocation) {
        let name = allocation.result().and_then(renamed).unwrap_or_default();
        pieces.push(format!("{name} = alloca {}", allocation.rest()));
    }
    pieces.starts.push(function.blocks[0].label.clone());
    pieces.note(Wait::Nothing, "0");
    pieces.push("br label %turn.head".into());

    // For each edge, the block that it now leaves from.
    let (mut ends, mut detours) = (HashMap::new(), HashMap::new());
    for (place, (block, role)) in function.blocks.iter().zip(roles(function, analysis)).enumerate() {
        let is_kept = |it: &Instruction| !is_dropped(it) && !it.result().is_some_and(|name| allocations.contains(name));
        let kept = block.instructions.iter().enumerate().filter(|(_, instruction)| is_kept(instruction));
        pieces.open(block.label.clone());
        pieces.cut(kept.map(|(index, instruction)| (index, instruction.with_uses(renamed))), role);
        let end = pieces.blocks.len() - 1;
        ends.insert(block.label.as_str(), pieces.blocks[end].label.clone());
        for spin in analysis.spins.iter().filter(|spin| spin.cycle.latch == place) {
            let header = function.blocks[spin.cycle.header].label.as_str();
            detours.insert((block.label.as_str(), header), pieces.detour(end, header));
        }
    }
    for Block { label, instructions } in &mut pieces.blocks {
        for phi in instructions.iter_mut().filter(|instruction| instruction.opcode() == "phi") {
            *phi = phi.with_uses(|from| detours.get(&(from, label.as_str())).or(ends.get(from)).cloned());
        }
    }
    slots::demote(module, &mut pieces.blocks);
    let place = function.instructions().map(Instruction::debug_suffix).find(|place| !place.is_empty());
    pieces.join(&place.unwrap_or_default())
}

/// Neither holds once the pieces take turns.
fn is_dropped(instruction: &Instruction) -> bool {
    let is_note = |callee: &str| callee.starts_with("@llvm.lifetime.") || callee.starts_with("@llvm.dbg.");
    instruction.text().starts_with("#dbg_") || instruction.callee().is_some_and(is_note)
}

fn roles(function: &Function, analysis: &Analysis) -> Vec<Role> {
    let meets = |block: &usize| function.blocks[*block].instructions.iter().any(|it| it.callee() == Some(MEET));
    let arms: Vec<_> = analysis.branches.iter().filter(|(_, region)| region.iter().any(meets)).collect();
    let joins: HashSet<_> = arms.iter().filter_map(|(branch, _)| analysis.flow.meeting_point(**branch)).collect();
    let (scattered, before_barrier) = (analysis.after_spins(|block| meets(&block)), analysis.after_spins(|_| false));
    let role = |block| Role {
        is_scattered: scattered.contains(&block),
        gathering_point: before_barrier.contains(&block).then(|| analysis.gathering_point(block)).flatten(),
        is_split: analysis.split_meetings.iter().any(|(_, region)| region.contains(&block)),
        join_depth: joins.contains(&block).then(|| arms.iter().filter(|(_, region)| region.contains(&block)).count()),
    };
    (0..function.blocks.len()).map(role).collect()
}

impl Pieces {
    fn open(&mut self, label: String) {
        self.blocks.push(Block { label, instructions: Vec::new() });
    }

    fn push(&mut self, instruction: String) {
        self.blocks.last_mut().expect("a block is open").instructions.push(instruction.into());
    }

    /// Notes that the thread goes on at the latest start.
    fn note(&mut self, wait: Wait, detail: &str) {
        let values = [(wait as u8).to_string(), detail.to_owned(), self.starts.len().to_string()];
        STATE
            .iter()
            .zip(values)
            .for_each(|(name, value)| self.push(format!("store i32 {value}, ptr addrspace(5) {name}")));
    }

    /// Ends the open block, and opens the one that the thread resumes at.
    fn pause(&mut self, wait: Wait, detail: &str) {
        let label = format!("%turn.resume.{}", self.starts.len());
        self.starts.push(label.clone());
        self.note(wait, detail);
        self.push("br label %turn.latch".into());
        self.open(label);
    }

    fn cut(&mut self, instructions: impl Iterator<Item = (usize, Instruction<'static>)>, role: Role) {
        let Role { mut is_scattered, gathering_point, is_split, mut join_depth } = role;
        for (index, instruction) in instructions {
            if let Some(depth) = join_depth.take_if(|_| instruction.opcode() != "phi") {
                self.pause(Wait::Join, &(depth + 1).to_string());
            }
            if gathering_point == Some(index) {
                self.pause(Wait::Join, "0");
                is_scattered = false;
            }
            if is_barrier(&instruction) {
                self.pause(Wait::Block, "0");
                is_scattered = false;
            } else if instruction.callee() == Some(MEET) {
                self.pause(Wait::Warp, plain_value(instruction.arguments()[0]));
                is_scattered = false;
            } else if instruction.opcode() == "ret" {
                self.note(Wait::Ended, "0");
                self.push("br label %turn.latch".into());
            } else {
                // A warp function that names no lanes means them all.
                if is_cross_lane(&instruction) && std::mem::take(&mut is_scattered) {
                    self.pause(Wait::Warp, "-1");
                }
                match instruction.callee() {
                    Some(PERMUTE) if is_split => self.exchange(&instruction, &EXCHANGE[..3], "i32"),
                    Some(VOTE) if is_split => self.exchange(&instruction, &EXCHANGE[3..], "i64"),
                    _ => self.push(instruction.text().into()),
                }
            }
        }
    }

    /// Has the latch do what `call` does. Its arguments go into `slots`, and the last of these gets its result.
    fn exchange(&mut self, call: &Instruction, slots: &[&str], result_type: &str) {
        for (slot, argument) in slots.iter().zip(call.arguments()) {
            self.push(format!("store i32 {}, ptr {slot}", plain_value(argument)));
        }
        self.pause(Wait::Nothing, "0");
        let (result, slot) = (call.result().unwrap_or_default(), slots[slots.len() - 1]);
        self.push(format!("{result} = load {result_type}, ptr {slot}"));
        self.exchanges = true;
    }

    /// Leads the way back from the block at `latch` to `header` through a pause. Returns the block that now ends it.
    fn detour(&mut self, latch: usize, header: &str) -> String {
        let label = format!("%turn.spin.{}", self.starts.len());
        let branch = self.blocks[latch].instructions.last_mut().expect("the block has been closed");
        *branch = branch.with_uses(|name| (name == header).then(|| label.clone()));
        // A `phi` has one entry for each edge, and a `switch` may have had several.
        let edges = branch.successors().filter(|&name| name == label).count();
        self.open(label);
        self.pause(Wait::Write, "0");
        let cases: String = (1..edges).map(|case| format!("i32 {case}, label {header} ")).collect();
        self.push(format!("switch i32 0, label {header} [ {cases}]"));
        self.starts[self.starts.len() - 1].clone()
    }

    fn join(mut self, debug_place: &str) -> Vec<Block<'static>> {
        let cases: String =
            self.starts.iter().zip(1..).map(|(label, number)| format!("i32 {number}, label {label} ")).collect();
        self.open("%turn.head".into());
        self.push("%turn.now = phi i32 [ 1, %turn.entry ], [ %turn.next, %turn.latch ]".into());
        self.push(format!("switch i32 %turn.now, label %turn.latch [ {cases}]"));
        self.open("%turn.latch".into());
        STATE.iter().for_each(|name| self.push(format!("{name}.value = load i32, ptr addrspace(5) {name}")));
        if self.exchanges {
            self.push(format!("call void @__hipify_exchange(ptr {}){debug_place}", EXCHANGE.join(", ptr ")));
        }
        let arguments = STATE.map(|name| format!("i32 {name}.value")).join(", ");
        self.push(format!("%turn.next = call i32 @__hipify_take_turn({arguments}){debug_place}"));
        self.push("%turn.is_over = icmp slt i32 %turn.next, 0".into());
        self.push("br i1 %turn.is_over, label %turn.end, label %turn.head".into());
        self.open("%turn.end".into());
        self.push("ret void".into());
        self.blocks
    }
}
