//! Reads the names in a code object.

use std::collections::BTreeSet;

use super::image::Image;
use crate::prelude::*;

const SHT_SYMTAB: usize = 2;
const SHT_RELA: usize = 4;
const SHT_DYNSYM: usize = 11;
const SECTION_SIZE: usize = 64;
const ENTRY_SIZE: usize = 24;
/// Each kernel has a descriptor, whose symbol is its name with this ending.
const DESCRIPTOR: &[u8] = b".kd";

/// The symbols and relocations of an ELF code object.
pub struct Object<'a> {
    /// Name and address, the dynamic ones first: relocations count in that table.
    symbols: Vec<(&'a [u8], usize)>,
    /// The place, the symbol's number and the addend.
    relocations: Vec<[usize; 3]>,
}

impl<'a> Object<'a> {
    pub fn read(elf: Image<'a>) -> Option<Self> {
        let first = elf.number(40, 8)?;
        let section = |number: usize| elf.bytes(first + number * SECTION_SIZE, SECTION_SIZE).map(Image::Sized);
        let content = |section: Image| elf.bytes(section.number(24, 8)?, section.number(32, 8)?);
        let sections: Vec<_> = (0..elf.number(60, 2)?).map(section).collect::<Option<_>>()?;
        let of_type = |kind| sections.iter().copied().filter(move |section| section.number(4, 4) == Some(kind));

        let mut object = Self { symbols: Vec::new(), relocations: Vec::new() };
        for table in of_type(SHT_DYNSYM).chain(of_type(SHT_SYMTAB)) {
            let names = content(section(table.number(40, 4)?)?)?;
            for entry in content(table)?.chunks_exact(ENTRY_SIZE).map(Image::Sized) {
                object.symbols.push((Image::Sized(names.get(entry.number(0, 4)?..)?).text(), entry.number(8, 8)?));
            }
        }
        for table in of_type(SHT_RELA) {
            for entry in content(table)?.chunks_exact(ENTRY_SIZE).map(Image::Sized) {
                object.relocations.push([entry.number(0, 8)?, entry.number(12, 4)?, entry.number(16, 8)?]);
            }
        }
        Some(object)
    }

    /// The names of its kernels, sorted.
    pub fn kernels(&self) -> Vec<CString> {
        let names: BTreeSet<_> = self.symbols.iter().filter_map(|(name, _)| name.strip_suffix(DESCRIPTOR)).collect();
        names.into_iter().flat_map(CString::new).collect()
    }

    /// The symbol that the pointer of this name is initialised with.
    pub fn pointee(&self, pointer: &[u8]) -> Option<CString> {
        let (_, place) = self.symbols.iter().find(|(name, _)| *name == pointer)?;
        let (name, _) = match *self.relocations.iter().find(|relocation| relocation[0] == *place)? {
            [_, 0, address] => self.symbols.iter().find(|(name, at)| *at == address && !name.is_empty())?,
            [_, number, _] => self.symbols.get(number)?,
        };
        CString::new(name.strip_suffix(DESCRIPTOR).unwrap_or(name)).ok()
    }
}
