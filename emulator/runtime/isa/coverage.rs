//! Every opcode that ROCm's disassembler knows is in our tables, or is left out on purpose.

use std::{
    collections::BTreeMap,
    env,
    fmt::Write,
    fs,
    path::Path,
    process::{Command, Stdio},
};

use super::decode;
use crate::target::{Family, TARGETS, Target};

/// Parts of names. Clang emits none of these for HIP unless a builtin asks for it, and ROCm's libraries hold none.
#[rustfmt::skip]
const LEFT_OUT: &[&str] = &[
    // Graphics and video.
    "_format_", "_gs_reg_", "_bvh_", "ds_ordered_count", "s_endpgm_ordered", "s_wait_event", "v_screen_partition",
    "v_mullit", "v_cvt_pkaccum", "v_mqsad_u32",
    // Debuggers and trap handlers.
    "s_cbranch_cdbg", "s_endpgm_saved", "s_rfe", "s_sendmsghalt", "s_sethalt", "s_setkill", "s_code_end", "v_illegal",
    // Sparse matrices.
    "v_smfmac",
    // What compilers have no use for.
    "_fork", "s_cbranch_join", "s_setvskip", "s_subvector_loop", "s_scratch_", "movrelsd_2", "v_swaprel", "ds_gws_sema",
    "ds_condxchg", "ds_wrxchg2", "ds_storexchg_2addr", "global_load_addtid", "global_store_addtid",
    // We have only some of their registers and messages.
    "s_getreg", "s_setreg", "s_sendmsg",
];

/// Of each encoding: its first word, the first bit of its opcode, and how many opcodes there can be.
fn encodings(family: Family) -> Vec<(u32, u32, u32)> {
    #[rustfmt::skip]
    let common = [
        (0x0000_0100, 25, 62), (0x7e00_0000, 9, 256), (0x7e00_0100, 9, 256), (0x7c00_0100, 17, 256),
        (0x8000_0000, 23, 96), (0xb000_0000, 23, 29), (0xbe80_0000, 8, 256), (0xbf00_0000, 16, 256),
    ];
    #[rustfmt::skip]
    let own: &[_] = match family {
        Family::Cdna2 | Family::Cdna3 => &[
            (0xc002_0000, 18, 256), (0xd000_0000, 16, 1024), (0xd800_0000, 17, 256), (0xd801_0000, 17, 256),
            (0xdc00_0000, 18, 128), (0xdc00_4000, 18, 128), (0xdc00_8000, 18, 128), (0xe000_0000, 18, 128),
        ],
        Family::Rdna3 => &[
            (0xf400_0000, 18, 256), (0xd400_0000, 16, 1024), (0xcc00_4000, 16, 128), (0xc800_0000, 17, 512),
            (0xd800_0000, 18, 256), (0xd802_0000, 18, 256), (0xdc00_4000, 16, 512), (0xe000_0000, 18, 256),
        ],
    };
    [&common, own].concat()
}

/// Second words, of which at least one gives each opcode legal operands.
const OPERANDS: [u32; 7] = [0, 0x100, 0x2_0100, 0x402_0100, 0x1c02_0100, 0x7c_0000, 0x7f_0000];

fn disassemble_all_opcodes(target: &Target) -> String {
    let mut bytes = String::new();
    for (base, shift, count) in encodings(target.family) {
        for (opcode, operands) in (0..count).flat_map(|opcode| OPERANDS.map(|operands| (opcode, operands))) {
            let words = [base | opcode << shift, operands].map(u32::to_le_bytes);
            // The brackets keep one that is not an instruction from spoiling the next.
            writeln!(bytes, "{:?}", words.as_flattened()).unwrap();
        }
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let printed =
        |command: &mut Command| String::from_utf8(command.stderr(Stdio::null()).output().unwrap().stdout).unwrap();
    let hipcc = env::var("ROCM_PATH").map_or("hipcc".into(), |root| Path::new(&root).join("bin/hipcc"));
    let disassembler = printed(Command::new(hipcc).arg("--print-prog-name=llvm-mc"));
    let flags = ["--disassemble", "--triple=amdgcn-amd-amdhsa", "--mcpu", target.name];
    printed(Command::new(disassembler.trim()).args(flags).arg(file.path()))
}

#[test]
#[ignore = "needs ROCm's llvm-mc"]
fn every_opcode_is_known_or_left_out() {
    for target in TARGETS {
        let (listing, mut is_known) = (disassemble_all_opcodes(target), BTreeMap::new());
        for text in listing.lines().map(str::trim).filter(|text| !text.starts_with('.')) {
            let name = text.split(' ').next().unwrap();
            *is_known.entry(name).or_insert(false) |= decode(text, 0, 8, target.family).is_some();
        }
        assert!(is_known.len() > 1000, "{listing}");
        is_known.retain(|name, is_known| !*is_known && !LEFT_OUT.iter().any(|part| name.contains(part)));
        assert!(is_known.is_empty(), "{} lacks {:?}", target.name, is_known.keys());
    }
}
