//! Name expressions. Each becomes a pointer in the program, and that pointer's relocation names the symbol.

use crate::{gpu::image::Image, prelude::*};

const POINTER: &str = "hipify_name_expression_";

const SHT_SYMTAB: usize = 2;
const SHT_RELA: usize = 4;
const SHT_DYNSYM: usize = 11;
const SECTION_SIZE: usize = 64;
const ENTRY_SIZE: usize = 24;

/// The source of the pointers, which also instantiates the templates that the expressions name.
pub fn definitions(expressions: &[CString]) -> Vec<u8> {
    let definition = |(number, expression): (usize, &CString)| {
        let start = format!(
            "#line 1 \"name expression\"\nextern \"C\" {{ __device__ __attribute__((used)) const void *{POINTER}{number} = (const void *)("
        );
        [start.as_bytes(), expression.to_bytes(), b"\n); }\n"].concat()
    };
    expressions.iter().enumerate().flat_map(definition).collect()
}

/// The symbols of the first `count` expressions.
pub fn symbols(envelope: &[u8], count: usize) -> Result<Vec<CString>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let objects = Image::Sized(envelope).code_objects()?;
    let object = objects.first().and_then(|(_, code)| Object::read(Image::Sized(code)));
    let symbol = |number| object.as_ref()?.pointee(format!("{POINTER}{number}").as_bytes());
    (0..count).map(|number| symbol(number).ok_or(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID.into())).collect()
}

/// The symbols and relocations of an ELF code object.
struct Object<'a> {
    /// Name and address, the dynamic ones first: relocations count in that table.
    symbols: Vec<(&'a [u8], usize)>,
    /// The place, the symbol's number and the addend.
    relocations: Vec<[usize; 3]>,
}

impl<'a> Object<'a> {
    fn read(elf: Image<'a>) -> Option<Self> {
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

    /// The symbol that the pointer of this name is initialised with.
    fn pointee(&self, pointer: &[u8]) -> Option<CString> {
        let (_, place) = self.symbols.iter().find(|(name, _)| *name == pointer)?;
        let (name, _) = match *self.relocations.iter().find(|relocation| relocation[0] == *place)? {
            [_, 0, address] => self.symbols.iter().find(|(name, at)| *at == address && !name.is_empty())?,
            [_, number, _] => self.symbols.get(number)?,
        };
        CString::new(name.strip_suffix(b".kd").unwrap_or(name)).ok()
    }
}
