//! Loads an AMDGPU ELF file into memory.

use std::collections::HashMap;

use crate::{
    machine::Program,
    os::{self, Pages},
    regions::{self, Region, Writers},
};

const MACHINE_AMDGPU: u64 = 224;
const SEGMENT_LOAD: u64 = 1;
const SECTION_RELOCATIONS: u64 = 4;
const SECTION_DYNAMIC_SYMBOLS: u64 = 11;
const SYMBOL_OBJECT: u64 = 1;
/// The size of a symbol and of a relocation.
const ENTRY_BYTES: usize = 24;
const MAX_IMAGE_BYTES: u64 = 1 << 36;
/// Those of ROCm's libraries that bring kernels of their own.
const ROCM_LIBRARIES: &[&str] =
    &["libMIOpen.", "libhipblaslt.", "librocblas.", "librocfft.", "librocrand.", "librocsolver.", "librocsparse."];

/// A variable, or a kernel's descriptor.
pub struct Symbol {
    pub name: String,
    pub address: u64,
    pub size: u64,
}

pub struct CodeObject {
    pub image: Pages<u8>,
    pub symbols: Vec<Symbol>,
    pub program: Program,
    /// The whole file, if it has line numbers.
    pub debug_file: Option<Vec<u8>>,
    /// Whether it is ROCm's own code, not the program's.
    pub is_from_rocm: bool,
}

impl CodeObject {
    /// `external` has the addresses of variables that are defined elsewhere. `None` means that the file is malformed.
    pub fn load(file: &[u8], external: &HashMap<String, u64>) -> Option<Self> {
        if !file.starts_with(b"\x7fELF\x02\x01") || number(file, 18, 2)? != MACHINE_AMDGPU {
            return None;
        }
        let mut image = load_segments(file)?;
        let sections = sections(file)?;
        let table = sections.iter().find(|section| section.kind == SECTION_DYNAMIC_SYMBOLS)?;
        let names = sections.get(table.link)?.content;
        let mut symbols = Vec::new();
        let mut addresses = Vec::new();
        for entry in table.content.chunks_exact(ENTRY_BYTES) {
            let name = string(names, number(entry, 0, 4)?)?;
            let is_defined = number(entry, 6, 2)? != 0;
            let (offset, size) = (number(entry, 8, 8)?, number(entry, 16, 8)?);
            let address = image.address().wrapping_add(offset);
            addresses.push(if is_defined { Some(address) } else { external.get(name).copied() });
            if is_defined && number(entry, 4, 1)? & 0xf == SYMBOL_OBJECT {
                part(&image, offset, size)?;
                symbols.push(Symbol { name: name.into(), address, size });
            }
        }
        for section in sections.iter().filter(|section| section.kind == SECTION_RELOCATIONS && section.is_loaded) {
            for entry in section.content.chunks_exact(ENTRY_BYTES) {
                relocate(&mut image, entry, &addresses)?;
            }
        }
        let named = |name| sections.iter().find(|section| section.name == name);
        // Only OpenCL's metadata names the types of arguments, and HIP's own kernels are written in that.
        let is_opencl = || named(".note").is_some_and(|note| note.content.windows(10).any(|key| key == b".type_name"));
        let is_library = |caller: String| ROCM_LIBRARIES.iter().any(|library| caller.starts_with(library));
        regions::expose(Region::new(image.address(), image.len() as u64, Writers::Kernels));
        Some(Self {
            program: Program::new(image.len()),
            debug_file: named(".debug_line").map(|_| file.to_vec()),
            is_from_rocm: os::callers().any(is_library) || is_opencl(),
            image,
            symbols,
        })
    }

    /// The bytes of the image from `address` on.
    pub fn bytes_at(&self, address: u64) -> Option<&[u8]> {
        self.image.get(address.checked_sub(self.image.address())? as usize..).filter(|rest| !rest.is_empty())
    }
}

impl Drop for CodeObject {
    fn drop(&mut self) {
        regions::release(self.image.address());
    }
}

fn load_segments(file: &[u8]) -> Option<Pages<u8>> {
    let mut segments = Vec::new();
    let mut size = 0;
    for header in part(file, number(file, 32, 8)?, number(file, 56, 2)? * 56)?.chunks(56) {
        if number(header, 0, 4)? == SEGMENT_LOAD {
            let address = number(header, 16, 8)?;
            segments.push((address as usize, part(file, number(header, 8, 8)?, number(header, 32, 8)?)?));
            size = address.checked_add(number(header, 40, 8)?)?.max(size);
        }
    }
    let mut image = (size <= MAX_IMAGE_BYTES).then(|| Pages::bytes(size as usize))?;
    if file.len() as u64 >= size / 2 {
        image.prefer_large_pages();
    }
    for (address, content) in segments {
        image.get_mut(address..address + content.len())?.copy_from_slice(content);
    }
    Some(image)
}

struct Section<'a> {
    name: &'a str,
    kind: u64,
    is_loaded: bool,
    link: usize,
    content: &'a [u8],
}

fn sections(file: &[u8]) -> Option<Vec<Section<'_>>> {
    let headers = part(file, number(file, 40, 8)?, number(file, 60, 2)? * 64)?.chunks(64);
    let content = |header| part(file, number(header, 24, 8)?, number(header, 32, 8)?);
    let names = content(headers.clone().nth(number(file, 62, 2)? as usize)?)?;
    headers
        .map(|header| {
            Some(Section {
                name: string(names, number(header, 0, 4)?)?,
                kind: number(header, 4, 4)?,
                is_loaded: number(header, 8, 8)? & 2 != 0,
                link: number(header, 40, 4)? as usize,
                // Sections of zeros take no room in the file.
                content: content(header).unwrap_or_default(),
            })
        })
        .collect()
}

fn relocate(image: &mut Pages<u8>, entry: &[u8], symbols: &[Option<u64>]) -> Option<()> {
    const NONE: u64 = 0;
    const ABS32_LO: u64 = 1;
    const ABS32_HI: u64 = 2;
    const ABS64: u64 = 3;
    const ABS32: u64 = 6;
    const RELATIVE64: u64 = 13;
    let addend = number(entry, 16, 8)?;
    let absolute = || Some((*symbols.get(number(entry, 12, 4)? as usize)?)?.wrapping_add(addend));
    let (value, width) = match number(entry, 8, 4)? {
        NONE => return Some(()),
        ABS32_LO | ABS32 => (absolute()?, 4),
        ABS32_HI => (absolute()? >> 32, 4),
        ABS64 => (absolute()?, 8),
        RELATIVE64 => (image.address().wrapping_add(addend), 8),
        _ => return None,
    };
    let place = image.get_mut(number(entry, 0, 8)? as usize..)?.get_mut(..width)?;
    place.copy_from_slice(&value.to_le_bytes()[..width]);
    Some(())
}

fn part(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(offset as usize..)?.get(..length as usize)
}

/// The little-endian number of `width` bytes at `offset`.
pub fn number(bytes: &[u8], offset: u64, width: u64) -> Option<u64> {
    Some(part(bytes, offset, width)?.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)))
}

fn string(table: &[u8], offset: u64) -> Option<&str> {
    std::ffi::CStr::from_bytes_until_nul(table.get(offset as usize..)?).ok()?.to_str().ok()
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// One segment, with a variable `x` at 0x200 that a relocation fills with its own address plus 3.
    fn small_file() -> Vec<u8> {
        let mut file = vec![0; 0x210];
        let mut put = |offset: usize, words: &[u64]| {
            let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            file[offset..][..bytes.len()].copy_from_slice(&bytes);
        };
        put(0, &[u64::from_le_bytes(*b"\x7fELF\x02\x01\0\0"), 0, MACHINE_AMDGPU << 16, 0, 0x40, 0x80, 0, 1 | 3 << 32]);
        put(0x40, &[SEGMENT_LOAD, 0, 0, 0, 0x210, 0x210]);
        put(0x80, &[3 << 32, 0, 0, 0x140, 8]);
        put(0xc0, &[SECTION_DYNAMIC_SYMBOLS << 32, 2, 0, 0x150, 24]);
        put(0x100, &[SECTION_RELOCATIONS << 32, 2, 0, 0x170, 24]);
        put(0x140, &[u64::from(b'x') << 8]);
        put(0x150, &[1 | SYMBOL_OBJECT << 32 | 1 << 48, 0x200, 8]);
        put(0x170, &[0x200, 3, 3]);
        file
    }

    #[test]
    fn symbols_are_found_and_relocated() {
        let object = CodeObject::load(&small_file(), &HashMap::new()).unwrap();
        let [symbol] = &object.symbols[..] else { panic!() };
        assert_eq!((&*symbol.name, symbol.address), ("x", object.image.address() + 0x200));
        assert_eq!(number(&object.image, 0x200, 8), Some(symbol.address + 3));
    }

    #[test]
    fn damaged_files_are_refused_without_a_panic() {
        let (file, mut random) = (small_file(), Rng::with_seed(1));
        assert!((0..file.len()).all(|length| CodeObject::load(&file[..length], &HashMap::new()).is_none()));
        let mut damage = || {
            let mut file = file.clone();
            file[random.usize(..0x190)] = random.u8(..);
            CodeObject::load(&file, &HashMap::new())
        };
        assert!((0..5000).filter(|_| damage().is_none()).count() > 500);
    }
}
