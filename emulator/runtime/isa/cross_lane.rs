//! Moves between lanes, and between vector and scalar registers.

use super::{Decoded, Instruction, scalar::Scalar};
use crate::{
    machine::{M0, MAX_LANES, Row, STAGING, Wave, has_lane, lanes_in},
    target::Family,
};

pub fn decode(instruction: &Instruction) -> Option<Decoded> {
    let vector = |index| instruction.operand(index)?.vector();
    let scalar = |index| Scalar::untyped(instruction.operand(index)?);
    let offset = || instruction.number("offset").unwrap_or(0) as u32;
    // Permutes address lanes in bytes. RDNA's stay within each half of a wide wave.
    let span = if instruction.family == Family::Rdna3 { 32 } else { 64 };
    let addressed = move |lane: usize, address: u32| (lane & !(span - 1)) + address as usize / 4 % span;
    Some(match instruction.name {
        "v_readfirstlane_b32" => {
            let (to, from) = (instruction.operand(0)?.scalar()?, vector(1)?);
            Decoded::plain(move |wave| wave.set_scalar(to, wave.vectors[from][wave.first_lane()]))
        }
        "v_readlane_b32" => {
            let (to, from, lane) = (instruction.operand(0)?.scalar()?, vector(1)?, scalar(2)?);
            Decoded::plain(move |wave| wave.set_scalar(to, wave.vectors[from][lane.read(wave) as usize % wave.lanes()]))
        }
        "v_writelane_b32" => {
            let (to, value, lane) = (vector(0)?, scalar(1)?, scalar(2)?);
            Decoded::plain(move |wave| {
                let lane = lane.read(wave) as usize % wave.lanes();
                wave.vectors[to][lane] = value.read(wave) as u32;
            })
        }
        "ds_bpermute_b32" => {
            let (to, addresses, from, offset) = (vector(0)?, vector(1)?, vector(2)?, offset());
            Decoded::plain(move |wave| {
                let addresses = wave.vectors[addresses];
                gather(wave, to, from, wave.exec(), |lane| addressed(lane, addresses[lane].wrapping_add(offset)));
            })
        }
        "ds_permute_b32" => {
            let (to, addresses, from, offset) = (vector(0)?, vector(1)?, vector(2)?, offset());
            Decoded::plain(move |wave| {
                let (mut result, active) = (Row::ZERO, wave.exec());
                for lane in lanes_in(active) {
                    result[addressed(lane, wave.vectors[addresses][lane].wrapping_add(offset))] =
                        wave.vectors[from][lane];
                }
                wave.vectors[to].merge(&result, active);
            })
        }
        "ds_swizzle_b32" => {
            let (to, from, pattern) = (vector(0)?, vector(1)?, usize::from(instruction.immediate()));
            let lanes: [usize; MAX_LANES] = std::array::from_fn(|lane| lane & 32 | swizzle(pattern, lane % 32));
            Decoded::plain(move |wave| gather(wave, to, from, wave.exec(), |lane| lanes[lane]))
        }
        "v_permlane16_b32" | "v_permlanex16_b32" => {
            let (to, from, low, high) = (vector(0)?, vector(1)?, scalar(2)?, scalar(3)?);
            let other_row = if instruction.name.contains("x16") { 16 } else { 0 };
            let [reads_inactive, reads_zero] = [0, 1].map(|index| instruction.flag("op_sel", index).unwrap_or(false));
            Decoded::plain(move |wave| {
                let selectors = low.read(wave) & 0xffff_ffff | high.read(wave) << 32;
                let source = |lane: usize| (lane & !15 ^ other_row) | (selectors >> (lane % 16 * 4)) as usize & 15;
                let (old, readable) = (wave.vectors[to], if reads_inactive { u64::MAX } else { wave.exec() });
                gather(wave, to, from, readable, source);
                if !reads_zero {
                    let unread = (0..wave.lanes()).filter(|&lane| !has_lane(readable, source(lane)));
                    unread.for_each(|lane| wave.vectors[to][lane] = old[lane]);
                }
            })
        }
        "v_permlane64_b32" => {
            let (to, from) = (vector(0)?, vector(1)?);
            Decoded::plain(move |wave| {
                if wave.is_wide {
                    gather(wave, to, from, u64::MAX, |lane| lane ^ 32);
                }
            })
        }
        "v_swap_b32" | "v_swap_b16" => {
            let bits = if instruction.name.ends_with("16") { 0xffff } else { u32::MAX };
            let side = |index| Some((vector(index)?, 16 * u32::from(instruction.operand(index)?.high)));
            let sides = [side(0)?, side(1)?];
            Decoded::plain(move |wave| {
                let (active, old) =
                    (wave.exec(), sides.map(|(row, shift)| wave.vectors[row].map(|word| word >> shift)));
                for ((row, shift), other) in sides.into_iter().zip(old.iter().rev()) {
                    wave.vectors[row].merge_bits(&Row::from_fn(|lane| other[lane] << shift), active, bits << shift);
                }
            })
        }
        "v_movreld_b32" | "v_movrels_b32" | "v_movrelsd_b32" => {
            let (to, from, uniform) = (vector(0)?, vector(1), scalar(1).unwrap_or(Scalar::Constant(0)));
            let (offsets_to, offsets_from) = (instruction.name.contains('d'), instruction.name.contains('s'));
            Decoded::plain(move |wave| {
                let (active, m0) = (wave.exec(), wave.scalar(M0) as usize);
                let row = |row: usize, is_offset: bool| (row + m0 * usize::from(is_offset)) % STAGING;
                let value = from
                    .map_or(Row([uniform.read(wave) as u32; MAX_LANES]), |from| wave.vectors[row(from, offsets_from)]);
                wave.vectors[row(to, offsets_to)].merge(&value, active);
            })
        }
        _ => return None,
    })
}

/// Gives each active lane of row `to` the `source` lane of row `from`, or zero if that is not `readable`.
#[inline(always)]
fn gather(wave: &mut Wave, to: usize, from: usize, readable: u64, source: impl Fn(usize) -> usize) {
    let (mut values, active) = (Row::ZERO, wave.exec());
    values.merge(&wave.vectors[from], readable);
    for lane in 0..wave.lanes() {
        wave.results[0][0][lane] = values[source(lane) % MAX_LANES];
    }
    wave.vectors[to].merge(&wave.results[0][0], active);
}

/// The lane, among 32, that `lane` reads under a `ds_swizzle_b32` pattern.
fn swizzle(pattern: usize, lane: usize) -> usize {
    let [low, middle, high] = [0, 5, 10].map(|first| pattern >> first & 31);
    match pattern {
        // The order of a Fourier transform.
        0xe000.. => lane.reverse_bits() >> (usize::BITS - 5) >> low.count_ones() | lane & low,
        // A rotation of the bits outside a mask.
        0xc000.. => lane & low | (if high & 1 != 0 { lane + 32 - middle } else { lane + middle }) & !low & 31,
        // A permutation of each four.
        0x8000.. => lane & !3 | pattern >> (lane % 4 * 2) & 3,
        _ => (lane & low | middle) ^ high,
    }
}
