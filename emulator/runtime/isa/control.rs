//! Branches, barriers, messages, clocks and hardware registers.

use std::sync::atomic::{Ordering, fence};

use super::{Decoded, Instruction, scalar::Scalar};
use crate::{
    fault::Fault,
    hsa,
    machine::{M0, PRIVATE_APERTURE, SCC, SHARED_APERTURE, State, VCC, Wave},
    os,
    regions::Writers,
    target::{Family, WALL_CLOCK_HERTZ},
};

/// The bit of `MODE` that makes M0 offset the numbers of vector registers.
pub const MODE_INDEXING: u32 = 1 << 27;

pub fn decode(instruction: &Instruction) -> Option<Decoded> {
    let target = || instruction.next.wrapping_add_signed(i64::from(instruction.immediate() as i16) * 4);
    let destination = || instruction.operand(0)?.scalar();
    let source = |index| Scalar::untyped(instruction.operand(index)?);
    let next = instruction.next;
    Some(match instruction.name {
        // Every instruction finishes before the next starts, and there are no caches.
        "s_nop"
        | "v_nop"
        | "ds_nop"
        | "s_waitcnt"
        | "s_waitcnt_vscnt"
        | "s_waitcnt_vmcnt"
        | "s_waitcnt_lgkmcnt"
        | "s_waitcnt_expcnt"
        | "s_waitcnt_depctr"
        | "s_wait_idle"
        | "s_delay_alu"
        | "s_clause"
        | "s_setprio"
        | "s_set_inst_prefetch_distance"
        | "s_icache_inv"
        | "s_wakeup"
        | "s_version"
        | "s_incperflevel"
        | "s_decperflevel"
        | "s_ttracedata"
        | "s_ttracedata_imm"
        | "v_pipeflush"
        | "v_clrexcp"
        | "s_atc_probe"
        | "s_atc_probe_buffer"
        | "s_dcache_discard"
        | "s_dcache_discard_x2" => {
            instruction.immediate();
            Decoded::Nothing
        }
        // Fences are made of these.
        "buffer_wbl2" | "buffer_inv" | "buffer_invl2" | "buffer_wbinvl1" | "buffer_wbinvl1_vol" | "buffer_gl0_inv"
        | "buffer_gl1_inv" | "s_dcache_inv" | "s_dcache_inv_vol" | "s_dcache_wb" | "s_dcache_wb_vol" | "s_gl1_inv" => {
            instruction.immediate();
            Decoded::plain(|wave| {
                wave.has_polled = true;
                fence(Ordering::SeqCst);
            })
        }

        "s_branch" => branch(target(), |_| true),
        "s_cbranch_scc0" => branch(target(), |wave| wave.scalar(SCC) == 0),
        "s_cbranch_scc1" => branch(target(), |wave| wave.scalar(SCC) != 0),
        "s_cbranch_vccz" => branch(target(), |wave| wave.mask(VCC) == 0),
        "s_cbranch_vccnz" => branch(target(), |wave| wave.mask(VCC) != 0),
        "s_cbranch_execz" => branch(target(), |wave| wave.exec() == 0),
        "s_cbranch_execnz" => branch(target(), |wave| wave.exec() != 0),
        "s_setpc_b64" => call(source(0)?, None, next),
        "s_swappc_b64" => call(source(1)?, Some(destination()?), next),
        "s_call_b64" => call(Scalar::Constant(target()), Some(destination()?), next),
        "s_getpc_b64" => read_pair(destination()?, move |_| next),

        "s_endpgm" => stop(State::Ended),
        "s_barrier" => stop(State::AtBarrier),
        "s_sleep" => stop(State::Sleeping),
        "s_trap" => trap(instruction.immediate()),
        "ds_gws_init" if instruction.has("gds") => Decoded::Nothing,
        "ds_gws_barrier" if instruction.has("gds") => grid_barrier(instruction.operand(0)?.vector()?, next - 8),

        "s_memtime" => read_pair(destination()?, cycles),
        "s_memrealtime" => read_pair(destination()?, wall_clock),
        "s_sendmsg" => match instruction.immediate() {
            INTERRUPT => Decoded::plain(|wave| hsa::interrupt(wave.scalar(M0))),
            RELEASE_REGISTERS => Decoded::Nothing,
            _ => return None,
        },
        "s_sendmsg_rtn_b64" if instruction.immediate() as u8 == GET_REAL_TIME => read_pair(destination()?, wall_clock),

        "s_getreg_b32" => get_register(destination()?, instruction)?,
        "s_setreg_b32" | "s_setreg_imm32_b32" => {
            let (register, first, mask) = register_field(instruction.immediate());
            (register == MODE).then_some(set_mode(first, mask, Scalar::untyped(instruction.operands.last()?)?))?
        }
        "s_round_mode" => set_mode(0, 0xf, source(0)?),
        "s_denorm_mode" => set_mode(4, 0xf, source(0)?),
        "s_set_gpr_idx_on" => {
            let (index, operands) = (source(0)?, u32::from(instruction.immediate()) >> 8 & 0xf);
            Decoded::plain(move |wave| {
                wave.mode |= MODE_INDEXING;
                wave.set_scalar(M0, wave.scalar(M0) & !0xf0ff | operands << 12 | index.read(wave) as u32 & 0xff);
            })
        }
        "s_set_gpr_idx_idx" => {
            let index = source(0)?;
            Decoded::plain(move |wave| wave.set_scalar(M0, wave.scalar(M0) & !0xff | index.read(wave) as u32 & 0xff))
        }
        "s_set_gpr_idx_mode" => {
            let operands = u32::from(instruction.immediate()) & 0xf;
            Decoded::plain(move |wave| wave.set_scalar(M0, wave.scalar(M0) & !0xf000 | operands << 12))
        }
        "s_set_gpr_idx_off" => Decoded::plain(|wave| wave.mode &= !MODE_INDEXING),
        _ => return None,
    })
}

/// Messages.
const INTERRUPT: u16 = 1;
const RELEASE_REGISTERS: u16 = 3;
const GET_REAL_TIME: u8 = 0x83;

fn branch(target: u64, is_taken: impl Fn(&Wave) -> bool + Send + Sync + 'static) -> Decoded {
    Decoded::last(move |wave| {
        if is_taken(wave) {
            wave.pc = target;
        }
        Ok(())
    })
}

fn call(target: Scalar, link: Option<u8>, next: u64) -> Decoded {
    Decoded::last(move |wave| {
        wave.pc = target.read(wave);
        link.inspect(|&link| wave.set_pair(link, next));
        Ok(())
    })
}

fn stop(state: State) -> Decoded {
    Decoded::last(move |wave| {
        wave.state = state;
        wave.has_polled |= state == State::Sleeping;
        Ok(())
    })
}

fn trap(number: u16) -> Decoded {
    const BREAKPOINT: u16 = 3;
    if number == BREAKPOINT {
        // It is ignored when no debugger is attached.
        return Decoded::Nothing;
    }
    Decoded::last(|_| {
        Err(Box::new(Fault { is_trap: true, ..*Fault::new("the kernel trapped or failed an assertion") }))
    })
}

/// Register `others` says how many other waves take part. A wave that has to wait comes back to `address`.
fn grid_barrier(others: usize, address: u64) -> Decoded {
    Decoded::last(move |wave| {
        let others = wave.vectors[others][wave.first_lane()];
        let mut barrier = wave.grid_barrier.lock().unwrap();
        let round = *wave.grid_round.get_or_insert_with(|| {
            barrier.arrived += 1;
            barrier.round
        });
        if barrier.arrived > others {
            (barrier.arrived, barrier.round) = (0, barrier.round + 1);
        }
        if barrier.round == round {
            (wave.pc, wave.state, wave.has_polled) = (address, State::Sleeping, true);
            wave.depends_on = wave.depends_on.max(Writers::Kernels);
        } else {
            wave.grid_round = None;
        }
        Ok(())
    })
}

fn read_pair(destination: u8, value: impl Fn(&mut Wave) -> u64 + Send + Sync + 'static) -> Decoded {
    Decoded::plain(move |wave| {
        let value = value(wave);
        wave.set_pair(destination, value);
    })
}

/// The core clock runs at 1 GHz.
fn cycles(wave: &mut Wave) -> u64 {
    // A wave that waits for a time is not stuck.
    wave.depends_on = Writers::Host;
    os::nanoseconds()
}

fn wall_clock(wave: &mut Wave) -> u64 {
    cycles(wave) / (1_000_000_000 / WALL_CLOCK_HERTZ)
}

const MODE: u16 = 1;

/// A hardware register's number, and the first bit and the mask of a field in it.
fn register_field(immediate: u16) -> (u16, u32, u32) {
    (immediate & 63, u32::from(immediate >> 6 & 31), u32::MAX >> (31 - (immediate >> 11)))
}

fn set_mode(first: u32, mask: u32, value: Scalar) -> Decoded {
    Decoded::plain(move |wave| wave.mode = wave.mode & !(mask << first) | (value.read(wave) as u32 & mask) << first)
}

fn get_register(destination: u8, instruction: &Instruction) -> Option<Decoded> {
    const HW_ID: u16 = 4;
    const SH_MEM_BASES: u16 = 15;
    const XCC_ID: u16 = 20;
    const HW_ID1: u16 = 23;
    const SHADER_CYCLES: u16 = 29;
    let (register, first, mask) = register_field(instruction.immediate());
    let read: fn(&mut Wave) -> u32 = match (register, instruction.family) {
        (MODE, _) => |wave| wave.mode,
        (SH_MEM_BASES, _) => |_| (SHARED_APERTURE >> 48 << 16 | PRIVATE_APERTURE >> 48) as u32,
        (HW_ID, Family::Cdna2 | Family::Cdna3) => |wave| wave.compute_unit << 8,
        (XCC_ID, Family::Cdna3) => |_| 0,
        // Compute units come in pairs here.
        (HW_ID1, Family::Rdna3) => |wave| (wave.compute_unit / 2) << 10,
        (SHADER_CYCLES, Family::Rdna3) => |wave| cycles(wave) as u32 & 0xf_ffff,
        _ => return None,
    };
    Some(Decoded::plain(move |wave| {
        let value = read(wave);
        wave.set_scalar(destination, value >> first & mask);
    }))
}
