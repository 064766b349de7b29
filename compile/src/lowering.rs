//! Changes to a device pass's LLVM IR that keep CUDA's meaning on an AMD GPU.

use crate::Result;

/// The IR to generate code from, or `None` if it is `ir` itself.
pub fn lower(_ir: &str, _gfx: &str) -> Result<Option<String>> {
    Ok(None)
}
