//! Name expressions. Each becomes a pointer in the program, and that pointer's relocation names the symbol.

use crate::{
    gpu::{elf::Object, image::Image},
    prelude::*,
};

const POINTER: &str = "hipify_name_expression_";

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
