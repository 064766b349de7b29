//! CUDA's host API and headers under their ROCm names.

use hipify_mappings::Action;

use crate::{Include, IncludeKind, Refusal, edits::Edits, lexer::Token};

/// Renames `token` if it is a CUDA name, or says why it has no ROCm one.
pub fn rename(name: &[u8], token: &Token, edits: &mut Edits) -> Result<(), Refusal> {
    let Some(mapping) = hipify_mappings::lookup(name) else { return Ok(()) };
    let refusal = |reason: &str, way_out: &str| Refusal {
        span: token.span(),
        cause: format!("`{}` {reason}", String::from_utf8_lossy(name)),
        way_out: way_out.to_owned(),
    };
    match mapping.action {
        Action::Rename(renamed) => edits.replace(token.span(), renamed),
        Action::Refuse(reason) => return Err(refusal("has no counterpart in ROCm", reason)),
        _ => return Err(refusal("cannot be renamed to a ROCm call", "build with `--libraries shim`, the default")),
    }
    Ok(())
}

/// Replaces a CUDA header by ROCm's. Returns whether it has one.
pub fn rename_header(include: &Include, token: &Token, edits: &mut Edits) -> bool {
    let renamed = hipify_mappings::header(include.name.as_bytes()).filter(|_| include.kind != IncludeKind::Computed);
    renamed.inspect(|renamed| edits.replace(token.span(), format!("<{renamed}>"))).is_some()
}
