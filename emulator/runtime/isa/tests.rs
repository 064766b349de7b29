//! Single instructions whose edges compiled code seldom reaches. The expected values follow AMD's pseudocode.

use super::{Decoded, decode};
use crate::{
    machine::{EXEC, Row, SCC, Wave},
    regions::{self, Writers},
    target::Family::{self, Cdna2, Cdna3, Rdna3},
};

/// A wave with all lanes active and each lane's number in `v9`.
fn wave(family: Family) -> Box<Wave> {
    let mut wave = Wave::new();
    (wave.is_wide, wave.mode) = (family != Rdna3, 0x3f0);
    wave.set_mask(EXEC, u64::MAX);
    wave.vectors[9] = Row::from_fn(|lane| lane as u32);
    wave
}

fn run(wave: &mut Wave, family: Family, text: &str) {
    let Some(Decoded::Plain(action)) = decode(text, 0, 0, family) else { panic!("cannot decode `{text}`") };
    action(wave).unwrap();
}

/// The first register after `text`, given the first four. Scalar and vector registers start alike.
fn result(family: Family, text: &str, registers: [u32; 4]) -> u32 {
    let mut wave = wave(family);
    for (index, value) in registers.into_iter().enumerate() {
        (wave.scalars[index], wave.vectors[index]) = (value, Row([value; 64]));
    }
    run(&mut wave, family, text);
    if text.starts_with("s_") { wave.scalars[0] } else { wave.vectors[0][5] }
}

#[test]
fn edges_of_operations() {
    const OLD: u32 = 0xaaaa_bbbb;
    #[rustfmt::skip]
    let cases = [
        (Cdna2, "v_add_u16_e32 v0, v1, v2", [OLD, 0xffff, 3, 0], 2),
        (Rdna3, "v_add_nc_u16 v0.l, v1.l, v2.l", [OLD, 0xffff, 3, 0], 0xaaaa_0002),
        (Rdna3, "v_add_nc_u16 v0.h, v1.h, v2.l clamp", [OLD, 0xffff_0000, 3, 0], 0xffff_bbbb),
        (Cdna2, "v_fma_f16 v0, v1, 2.0, -v2", [OLD, 0x4200, 0x3c00, 0], 0xaaaa_4500),
        (Cdna2, "v_mov_b32_sdwa v0, sext(v1) dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1", [OLD, 0x8000, 0, 0], 0xff80_bbbb),
        (Cdna2, "v_mov_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:DWORD", [OLD, 0x81, 0, 0], 0xffff_8100),
        (Cdna2, "v_pk_add_f16 v0, v0, v1 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[0,1]", [0x4000_3c00, 0x4400_4400, 0, 0], 0xc200_4600),
        (Cdna2, "v_perm_b32 v0, v1, v2, v3", [OLD, 0x8011_2233, 0x4455_6677, 0x0b0c_0500], 0xff00_2277),
        (Cdna2, "v_bfe_i32 v0, v1, 28, 8", [OLD, 0x9000_0000, 0, 0], -7i32 as u32),
        (Cdna2, "v_bfe_i32 v0, v1, 4, 32", [OLD, u32::MAX, 0, 0], 0),
        (Cdna2, "v_ffbh_i32_e32 v0, v1", [OLD, 0xffff_0000, 0, 0], 16),
        (Cdna2, "v_cvt_u32_f32_e32 v0, v1", [OLD, 1e10f32.to_bits(), 0, 0], u32::MAX),
        (Cdna2, "v_cvt_i32_f32_e32 v0, v1", [OLD, f32::NAN.to_bits(), 0, 0], 0),
        (Cdna2, "v_rcp_f32_e32 v0, v1", [OLD, 0x007f_ffff, 0, 0], f32::INFINITY.to_bits()),
        (Cdna2, "v_fract_f32_e32 v0, v1", [OLD, (-1e-20f32).to_bits(), 0, 0], 0x3f7f_ffff),
        (Cdna2, "v_max_f32_e64 v0, v1, v1 clamp", [OLD, f32::NAN.to_bits(), 0, 0], 0),
        (Cdna2, "v_mul_f32_e64 v0, v1, 1.0 mul:2", [OLD, 3f32.to_bits(), 0, 0], 3f32.to_bits()),
        (Cdna2, "v_mbcnt_lo_u32_b32 v0, 0xffffff0d, 10", [OLD, 0, 0, 0], 13),
        (Rdna3, "v_dual_mov_b32 v1, v0 :: v_dual_mov_b32 v0, v1", [OLD, 7, 0, 0], 7),
        (Cdna2, "v_dot2_f32_f16 v0, v1, 2.0, v2 op_sel_hi:[1,0,1]", [OLD, 0x4200_3c00, 0, 0], 8f32.to_bits()),
        (Cdna2, "v_dot2_i32_i16 v0, v1, v2, 0 op_sel:[1,0,0] op_sel_hi:[0,1,1]", [OLD, 0xffff_0002, 0x000a_0003, 0], 17),
        (Rdna3, "v_cvt_pk_rtz_f16_f32_e64 v0, v1, 4.0 clamp", [OLD, 0x3f7f_ffff, 0, 0], 0x3c00_3bff),
        (Rdna3, "v_cubesc_f32 v0, -4.0, 1.0, 2.0", [OLD, 0, 0, 0], 2f32.to_bits()),
        (Rdna3, "v_qsad_pk_u16_u8 v[0:1], v[2:3], 1, 5", [OLD, 0, 0x0001_0203, 0], 0x0002_000a),
        (Rdna3, "v_wmma_f16_16x16x16_f16 v[0:7], v[16:23], v[16:23], 1.0 op_sel_hi:[1,1,0]", [OLD, 0, 0, 0], 0xaaaa_3c00),
        (Cdna2, "s_bfe_i32 s0, s1, 0x40004", [OLD, 0x90, 0, 0], -7i32 as u32),
        (Cdna2, "s_addk_i32 s0, 0xffff", [5, 0, 0, 0], 4),
        (Cdna2, "s_add_u32 s0, src_vccz, src_execz", [OLD, 0, 0, 0], 1),
        (Cdna2, "s_wqm_b32 s0, s1", [OLD, 0x0201, 0, 0], 0x0f0f),
    ];
    for (family, text, registers, expected) in cases {
        let found = result(family, text, registers);
        assert_eq!(found, expected, "`{text}` gave {found:#x}");
    }
}

#[test]
fn inactive_lanes_keep_their_values_and_compare_false() {
    let mut wave = wave(Cdna2);
    run(&mut wave, Cdna2, "v_cmpx_gt_u32_e64 s[0:1], 40, v9");
    run(&mut wave, Cdna2, "v_mov_b32_e32 v9, 99");
    run(&mut wave, Cdna2, "v_cmp_ne_u32_e64 s[2:3], 0, v9");
    assert_eq!(wave.vectors[9][39..42], [99, 40, 41]);
    assert_eq!([wave.pair(0), wave.pair(2), wave.exec()], [(1 << 40) - 1; 3]);
    run(&mut wave, Cdna2, "s_andn2_saveexec_b64 s[4:5], s[0:1]");
    assert_eq!((wave.pair(4), wave.exec(), wave.scalar(SCC)), ((1 << 40) - 1, 0, 0));
}

#[test]
fn matrix_blocks_broadcast() {
    let mut wave = wave(Cdna3);
    wave.vectors[8] = Row::from_fn(|lane| (lane as f32).to_bits());
    wave.vectors[9] = Row::from_fn(|lane| (100.0 + lane as f32).to_bits());
    run(&mut wave, Cdna3, "v_mfma_f32_4x4x1_16b_f32 v[0:3], v8, v9, 0.5 cbsz:1 abid:1");
    // Lane 10 has column 2 of block 2, which takes its A from block 3.
    assert_eq!(f32::from_bits(wave.vectors[1][10]), 13.0 * 110.0 + 0.5);
}

#[test]
fn a_matrix_sum_may_overlap_its_result() {
    for (d, c) in [(0, 2), (2, 0)] {
        let mut wave = wave(Cdna3);
        (0..4).for_each(|index| wave.vectors[c + index] = Row([(index as f32).to_bits(); 64]));
        wave.vectors[8] = Row([1f32.to_bits(); 64]);
        run(&mut wave, Cdna3, &format!("v_mfma_f32_16x16x4_f32 v[{d}:{}], v8, v8, v[{c}:{}]", d + 3, c + 3));
        assert_eq!([0, 1, 2, 3].map(|index| f32::from_bits(wave.vectors[d + index][9])), [4.0, 5.0, 6.0, 7.0]);
    }
}

#[test]
fn a_negative_offset_into_a_buffer_wraps_around() {
    let (mut wave, start) = (wave(Cdna2), regions::allocate(64, Writers::Kernels, 0).unwrap());
    wave.set_pair(0, start);
    wave.set_pair(2, 64);
    wave.vectors[0] = Row::from_fn(|lane| 4 * lane as u32);
    run(&mut wave, Cdna2, "buffer_store_dword v9, v0, s[0:3], 0 offen");
    run(&mut wave, Cdna2, "v_add_u32_e32 v0, -16, v0");
    run(&mut wave, Cdna2, "buffer_load_dword v1, v0, s[0:3], 0 offen offset:8");
    assert_eq!(wave.vectors[1][..6], [0, 0, 0, 1, 2, 3]);
    assert_eq!(wave.vectors[1][17..19], [15, 0]);
    run(&mut wave, Cdna2, "buffer_load_dword v1, v0, s[0:3], 0 offen offset:24");
    assert_eq!(wave.vectors[1][..3], [2, 3, 4]);
}

#[test]
fn what_is_not_understood_is_refused() {
    for text in
        ["v_add_f32_e32 v0, v1, v2 sparkle:3", "v_add_f32_e32 v0, v1, q2", "v_not_b32_e64 v0, v1 clamp", "", "v_"]
    {
        assert!(decode(text, 0, 0, Cdna2).is_none(), "{text}");
    }
}
