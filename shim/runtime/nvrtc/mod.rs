//! NVRTC. It runs the toolkit's `nvcc`, so programs that are compiled at run time share its headers and its cache.

mod compiler;
mod names;

use crate::{gpu::image, prelude::*, settings, status::library_status};

/// The compute capabilities that a program may ask for, up to the configured one.
const ARCHITECTURES: [i32; 15] = [50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90, 100];

library_status! {
    nvrtcResult {
        INVALID_VALUE: NVRTC_ERROR_INVALID_INPUT,
        NOT_SUPPORTED: NVRTC_ERROR_INTERNAL_ERROR,
        NOT_INITIALIZED: NVRTC_ERROR_BUILTIN_OPERATION_FAILURE,
        OUT_OF_MEMORY: NVRTC_ERROR_OUT_OF_MEMORY,
        INTERNAL: NVRTC_ERROR_INTERNAL_ERROR,
    }

    fn from_partner(_: &Error) -> Option<Self> {
        None
    }
}

#[derive(Default)]
struct Program {
    name: CString,
    source: CString,
    /// Each header's name and text.
    headers: Vec<(CString, CString)>,
    expressions: Vec<CString>,
    log: Vec<u8>,
    compiled: Option<Compiled>,
}

struct Compiled {
    /// The text that stands for PTX.
    envelope: Vec<u8>,
    /// The symbol of each name expression.
    symbols: Vec<CString>,
}

unsafe fn program<'a>(handle: nvrtcProgram) -> Result<&'a mut Program> {
    handle.cast::<Program>().as_mut().ok_or(NVRTC_ERROR_INVALID_PROGRAM.into())
}

unsafe fn texts<'a>(list: *const *const c_char, count: i32) -> Result<Vec<&'a CStr>> {
    array(list, count)?.iter().map(|&item| text(item)).collect()
}

unsafe fn put_text(destination: *mut c_char, text: &[u8]) -> Result {
    put_array(destination.cast(), &[text, b"\0"].concat())
}

pub fn nvrtcGetErrorString(status: nvrtcResult) -> Result<*const c_char> {
    Ok(status.name().unwrap_or(c"NVRTC_ERROR unknown").as_ptr())
}

pub unsafe fn nvrtcVersion(major: *mut i32, minor: *mut i32) -> Result {
    put(major, settings::cuda_version().0)?;
    put(minor, settings::cuda_version().1)
}

fn architectures() -> Vec<i32> {
    let highest = settings::architecture();
    ARCHITECTURES.into_iter().filter(|architecture| *architecture < highest).chain([highest]).collect()
}

pub unsafe fn nvrtcGetNumSupportedArchs(count: *mut i32) -> Result {
    put(count, architectures().len() as i32)
}

pub unsafe fn nvrtcGetSupportedArchs(list: *mut i32) -> Result {
    put_array(list, &architectures())
}

pub unsafe fn nvrtcCreateProgram(
    handle: *mut nvrtcProgram,
    source: *const c_char,
    name: *const c_char,
    count: i32,
    headers: *const *const c_char,
    header_names: *const *const c_char,
) -> Result {
    get(handle).map_err(|_| NVRTC_ERROR_INVALID_PROGRAM)?;
    let headers = texts(header_names, count)?.into_iter().zip(texts(headers, count)?);
    let program = Program {
        name: text(name).ok().filter(|name| !name.is_empty()).unwrap_or(c"default_program").into(),
        source: text(source)?.into(),
        headers: headers.map(|(name, text)| (name.into(), text.into())).collect(),
        ..Program::default()
    };
    put(handle, Box::into_raw(Box::new(program)).cast())
}

pub unsafe fn nvrtcDestroyProgram(handle: *mut nvrtcProgram) -> Result {
    drop(Box::from_raw(program(handle.as_ref().map_or(null_mut(), |handle| *handle))?));
    put(handle, null_mut())
}

pub unsafe fn nvrtcAddNameExpression(handle: nvrtcProgram, expression: *const c_char) -> Result {
    let program = program(handle)?;
    if program.compiled.is_some() {
        return Err(NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION.into());
    }
    program.expressions.push(text(expression)?.into());
    Ok(())
}

pub unsafe fn nvrtcCompileProgram(handle: nvrtcProgram, count: i32, options: *const *const c_char) -> Result {
    let program = program(handle)?;
    let outcome = compiler::compile(program, &texts(options, count)?)?;
    (program.log, program.compiled) = (outcome.log, None);
    let envelope = outcome.envelope?;
    let symbols = names::symbols(&envelope, program.expressions.len())?;
    program.compiled = Some(Compiled { envelope, symbols });
    Ok(())
}

pub unsafe fn nvrtcGetLoweredName(
    handle: nvrtcProgram,
    expression: *const c_char,
    symbol: *mut *const c_char,
) -> Result {
    let (program, expression) = (program(handle)?, text(expression)?);
    let compiled = program.compiled.as_ref().ok_or(NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION)?;
    let position = program.expressions.iter().position(|known| **known == *expression);
    put(symbol, compiled.symbols[position.ok_or(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID)?].as_ptr())
}

pub unsafe fn nvrtcGetProgramLogSize(handle: nvrtcProgram, size: *mut usize) -> Result {
    put(size, program(handle)?.log.len() + 1)
}

pub unsafe fn nvrtcGetProgramLog(handle: nvrtcProgram, log: *mut c_char) -> Result {
    put_text(log, &program(handle)?.log)
}

/// Empty until the program has been compiled.
unsafe fn envelope<'a>(handle: nvrtcProgram) -> Result<&'a [u8]> {
    Ok(program(handle)?.compiled.as_ref().map_or(&[], |compiled| &compiled.envelope))
}

unsafe fn cubin(handle: nvrtcProgram) -> Result<Vec<u8>> {
    match envelope(handle)? {
        [] => Ok(Vec::new()),
        envelope => image::open_envelope(envelope),
    }
}

pub unsafe fn nvrtcGetPTXSize(handle: nvrtcProgram, size: *mut usize) -> Result {
    put(size, envelope(handle)?.len() + 1)
}

pub unsafe fn nvrtcGetPTX(handle: nvrtcProgram, ptx: *mut c_char) -> Result {
    put_text(ptx, envelope(handle)?)
}

pub unsafe fn nvrtcGetCUBINSize(handle: nvrtcProgram, size: *mut usize) -> Result {
    put(size, cubin(handle)?.len())
}

pub unsafe fn nvrtcGetCUBIN(handle: nvrtcProgram, bytes: *mut c_char) -> Result {
    put_array(bytes.cast(), &cubin(handle)?)
}
