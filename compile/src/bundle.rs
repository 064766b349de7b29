//! The containers of GPU code: clang's offload bundle, and the text that stands in for PTX.

use base64::{Engine, prelude::BASE64_STANDARD};

const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const HOST_ENTRY: &str = "host-x86_64-unknown-linux-gnu-";
/// The HIP runtime maps code objects where they lie.
pub const CODE_ALIGNMENT: usize = 4096;
const ENVELOPE_VERSION: u32 = 1;

/// One piece of code for each of `targets`, as the HIP runtime loads it.
pub fn bundle(targets: &[String], code: &[Vec<u8>]) -> Vec<u8> {
    let devices = targets.iter().zip(code).map(|(gfx, code)| (format!("hipv4-amdgcn-amd-amdhsa--{gfx}"), &code[..]));
    let entries: Vec<_> = [(HOST_ENTRY.to_owned(), &[][..])].into_iter().chain(devices).collect();
    let mut header = [BUNDLE_MAGIC, &(entries.len() as u64).to_le_bytes()].concat();
    let mut bundle = vec![0; header.len() + entries.iter().map(|(name, _)| 3 * 8 + name.len()).sum::<usize>()];
    for (name, code) in entries {
        bundle.resize(bundle.len().next_multiple_of(CODE_ALIGNMENT), 0);
        header.extend([bundle.len(), code.len(), name.len()].iter().flat_map(|field| (*field as u64).to_le_bytes()));
        header.extend(name.as_bytes());
        bundle.extend(code);
    }
    bundle[..header.len()].copy_from_slice(&header);
    bundle
}

/// A bundle as text, which passes `include_str!` and `CString` as PTX does.
pub fn envelope(targets: &[String], bundle: &[u8]) -> Vec<u8> {
    let mut text = format!("// cargo-hipify module {ENVELOPE_VERSION} {}\n", targets.join(","));
    BASE64_STANDARD.encode_string(bundle, &mut text);
    text.push('\n');
    text.into_bytes()
}
