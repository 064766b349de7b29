//! ROCm's code object manager, which HIP has loaded already. It disassembles, demangles and reads debug information.

use std::{
    ffi::{CStr, CString, c_char},
    ptr,
    sync::{LazyLock, Mutex},
};

use crate::{fault::end_run, os::Library, settings::SETTINGS};

const DATA_KIND_EXECUTABLE: u32 = 8;
const DATA_KIND_BYTES: u32 = 9;

/// Declares the functions that we call, each as a field of `Comgr`. All return zero on success.
macro_rules! functions {
    ($($name:ident($($parameter:ty),*);)*) => {
        struct Comgr {
            $($name: unsafe extern "C" fn($($parameter),*) -> u32,)*
        }

        fn load(library: Library) -> Option<Comgr> {
            // SAFETY: the types are those of `amd_comgr.h`.
            unsafe {
                Some(Comgr {
                    $($name: library.function(&CString::new(concat!("amd_comgr_", stringify!($name))).ok()?)?,)*
                })
            }
        }
    };
}

type Read = unsafe extern "C" fn(u64, *mut u8, u64, &mut Exchange) -> u64;
type Print = unsafe extern "C" fn(*const c_char, &mut Exchange);

functions! {
    create_disassembly_info(*const c_char, Read, Print, extern "C" fn(u64, &mut Exchange), &mut u64);
    disassemble_instruction(u64, u64, &mut Exchange, &mut u64);
    create_data(u32, &mut u64);
    set_data(u64, usize, *const u8);
    get_data(u64, &mut usize, *mut u8);
    release_data(u64);
    demangle_symbol_name(u64, &mut u64);
    create_symbolizer_info(u64, Print, &mut u64);
    symbolize(u64, u64, bool, &mut Exchange);
    destroy_symbolizer_info(u64);
}

static COMGR: LazyLock<Comgr> = LazyLock::new(|| {
    [c"libamd_comgr.so.3", c"libamd_comgr.so.2", c"libamd_comgr.so"]
        .into_iter()
        .find_map(|name| load(Library::open(name)?))
        .unwrap_or_else(|| {
            end_run("error: the emulator cannot load libamd_comgr.so\n  = help: install ROCm's comgr package")
        })
});

/// What the callbacks read and write.
#[derive(Default)]
struct Exchange<'a> {
    code: &'a [u8],
    text: String,
}

unsafe extern "C" fn read(offset: u64, to: *mut u8, wanted: u64, exchange: &mut Exchange) -> u64 {
    let rest = exchange.code.get(offset as usize..).unwrap_or_default();
    let count = rest.len().min(wanted as usize);
    unsafe { to.copy_from(rest.as_ptr(), count) };
    count as u64
}

unsafe extern "C" fn print(text: *const c_char, exchange: &mut Exchange) {
    exchange.text.push_str(unsafe { CStr::from_ptr(text) }.to_string_lossy().trim());
}

extern "C" fn ignore_address(_: u64, _: &mut Exchange) {}

/// The text and the length of the first instruction in `code`.
pub fn disassemble(code: &[u8]) -> Option<(String, usize)> {
    disassemble_exactly(code).or_else(|| disassemble_exec_comparison(code))
}

/// LLVM 21 cannot read CDNA's `v_cmpx` with a named result, which rocBLAS uses. It can read the `v_cmp` that is one bit
/// of the opcode away.
fn disassemble_exec_comparison(code: &[u8]) -> Option<(String, usize)> {
    const SETS_EXEC: u8 = 0x10;
    let mut plain @ [_, _, opcode @ 0x30..=0xff, 0xd0, ..] = *code.first_chunk::<8>()? else { return None };
    plain[2] &= !SETS_EXEC;
    let (text, length) = disassemble_exactly(&plain).filter(|_| opcode & SETS_EXEC != 0)?;
    Some((format!("v_cmpx_{}", text.strip_prefix("v_cmp_")?), length))
}

fn disassemble_exactly(code: &[u8]) -> Option<(String, usize)> {
    static DISASSEMBLER: LazyLock<Mutex<u64>> = LazyLock::new(|| {
        let isa = CString::new(SETTINGS.target.isa_name()).expect("target names hold no NUL");
        let mut handle = 0;
        // SAFETY: the callbacks have the declared types.
        if unsafe { (COMGR.create_disassembly_info)(isa.as_ptr(), read, print, ignore_address, &mut handle) } != 0 {
            end_run(&format!("error: this ROCm cannot disassemble {}", SETTINGS.target.name));
        }
        Mutex::new(handle)
    });
    let (mut exchange, mut length) = (Exchange { code, text: String::new() }, 0);
    let disassembler = DISASSEMBLER.lock().unwrap();
    // SAFETY: the lock gives us the handle alone.
    let status = unsafe { (COMGR.disassemble_instruction)(*disassembler, 0, &mut exchange, &mut length) };
    (status == 0).then_some((exchange.text, length as usize))
}

/// A buffer that comgr owns.
struct Data(u64);

impl Data {
    fn new(kind: u32, bytes: &[u8]) -> Option<Self> {
        let mut handle = 0;
        // SAFETY: comgr copies the bytes.
        unsafe {
            let data = ((COMGR.create_data)(kind, &mut handle) == 0).then(|| Self(handle))?;
            ((COMGR.set_data)(handle, bytes.len(), bytes.as_ptr()) == 0).then_some(data)
        }
    }
}

impl Drop for Data {
    fn drop(&mut self) {
        // SAFETY: the handle is ours.
        unsafe { (COMGR.release_data)(self.0) };
    }
}

/// `name` as the source spells it.
pub fn demangle(name: &str) -> Option<String> {
    let mangled = Data::new(DATA_KIND_BYTES, name.as_bytes())?;
    let (mut handle, mut length) = (0, 0);
    // SAFETY: the buffer has the length that comgr asks for.
    unsafe {
        let demangled = ((COMGR.demangle_symbol_name)(mangled.0, &mut handle) == 0).then(|| Data(handle))?;
        (COMGR.get_data)(demangled.0, &mut length, ptr::null_mut());
        let mut bytes = vec![0; length];
        (COMGR.get_data)(demangled.0, &mut length, bytes.as_mut_ptr());
        String::from_utf8(bytes).ok()
    }
}

/// `file:line:column` of the instruction at `address` in `elf`, then of each call that it was inlined into.
pub fn source_lines(elf: &[u8], address: u64) -> Vec<String> {
    let (mut exchange, mut symbolizer) = (Exchange::default(), 0);
    if let Some(data) = Data::new(DATA_KIND_EXECUTABLE, elf) {
        // SAFETY: the callback has the declared type, and `data` outlives the symbolizer.
        unsafe {
            if (COMGR.create_symbolizer_info)(data.0, print, &mut symbolizer) == 0 {
                (COMGR.symbolize)(symbolizer, address, true, &mut exchange);
                (COMGR.destroy_symbolizer_info)(symbolizer);
            }
        }
    }
    let places = exchange.text.lines().filter_map(|frame| Some(frame.split_once(" at ")?.1));
    places.filter(|place| !place.starts_with("??") && !place.ends_with(":0:0")).map(String::from).collect()
}
