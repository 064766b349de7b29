//! The host and the emulated GPUs, as HIP sees them.

use std::sync::atomic::AtomicU32;

use super::{Answer, Status, UserData, pool, visit_each};
use crate::{
    settings::SETTINGS,
    target::{COMPUTE_UNITS, Family, WALL_CLOCK_HERTZ, WAVES_PER_COMPUTE_UNIT},
};

/// The host is 1 and the GPUs follow.
#[repr(transparent)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Agent(pub u64);

impl Agent {
    pub const HOST: Self = Self(1);

    fn node(self) -> u32 {
        self.0 as u32 - 1
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_iterate_agents(visit: extern "C" fn(Agent, UserData) -> Status, data: UserData) -> Status {
    visit_each(1..=1 + SETTINGS.devices as u64, |handle| visit(Agent(handle), data))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_agent_get_info(agent: Agent, attribute: u32, answer: Answer) -> Status {
    /// Stands in for the registers that HIP writes to flush the bus.
    static FLUSH_REGISTER: AtomicU32 = AtomicU32::new(0);
    let target = SETTINGS.target;
    let simds = if target.family == Family::Rdna3 { 2u32 } else { 4 };
    match attribute {
        0 => answer.give_c_string(target.name),
        1 => answer.give_c_string("AMD"),
        4 => answer.give(0u32),                             // profile: base
        6 => answer.give(target.lanes),                     // wavefront size
        7 => answer.give([1024u16; 3]),                     // largest workgroup, by dimension
        8 => answer.give(1024u32),                          // largest workgroup
        9 => answer.give([i32::MAX as u32, 65535, 65535]),  // largest grid, by dimension
        10 => answer.give(u32::MAX),                        // largest grid
        14 => answer.give(1u32 << 17),                      // largest queue
        16 | 0xa004 | 0xa112 => answer.give(agent.node()),  // node, by three numberings
        17 => answer.give(u32::from(agent != Agent::HOST)), // device type
        18 => answer.give([32u32 << 10, 4 << 20, 0, 0]),    // cache sizes
        19 => answer.give(1u64),                            // instruction set
        20 => answer.give([0u8; 128]),                      // extensions: no images
        21 | 22 => answer.give(1u16),                       // version, major and minor
        0xa000 => answer.give(target.pci_device),           // chip
        0xa001 => answer.give(64u32),                       // cache line
        0xa002 | 0xa014 => answer.give(COMPUTE_UNITS),      // all, and for cooperative launches
        0xa003 | 0xa008 => answer.give(1000u32),            // core and memory clocks in MHz
        0xa005 => answer.give(4u32),                        // watch points
        0xa006 => answer.give(agent.node() << 8),           // PCI bus, device and function
        0xa007 => answer.give(64u32),                       // memory bus width
        0xa009 => answer.give_c_string(&format!("Emulated {}", target.name)),
        0xa00a => answer.give(WAVES_PER_COMPUTE_UNIT),
        0xa00b => answer.give(simds),
        0xa00c | 0xa00d | 0xa111 => answer.give(1u32), // shader engines, arrays and dies
        0xa00e => answer.give([FLUSH_REGISTER.as_ptr(); 2]),
        0xa00f | 0xa012 | 0xa10b => answer.give(0u32), // PCI domain, revision, peer copy engines
        0xa010 => answer.give(true),                   // cooperative queues
        0xa011 => answer.give_c_string(&format!("GPU-e0e0e0e0e0e0e0{:02x}", agent.node())),
        0xa013 => answer.give(false), // direct host access
        0xa015 => answer.give(pool::available_bytes(agent)),
        0xa016 => answer.give(WALL_CLOCK_HERTZ),
        0xa10a => answer.give(2u32),                // copy engines
        0xa113 => answer.give(Agent::HOST),         // nearest CPU
        0xa114 | 0xa115 => answer.give([0u8; 8]),   // memory properties, packet extensions
        0xa116 | 0xa117 => answer.give(1u64 << 30), // scratch limits
        _ => Status::INVALID_ARGUMENT,
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_agent_extension_supported(
    _extension: u16,
    _: Agent,
    _major: u16,
    _minor: u16,
    answer: Answer,
) -> Status {
    answer.give(false)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_agent_iterate_isas(
    _: Agent,
    visit: extern "C" fn(u64, UserData) -> Status,
    data: UserData,
) -> Status {
    visit(1, data)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_isa_get_info_alt(_isa: u64, attribute: u32, answer: Answer) -> Status {
    let name = SETTINGS.target.isa_name();
    match attribute {
        0 => answer.give(name.len() as u32),
        1 => answer.give_bytes(&name),
        _ => Status::INVALID_ARGUMENT,
    }
}
