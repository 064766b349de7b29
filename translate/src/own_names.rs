//! Names that are spelled as CUDA's, but that the program declares itself.

use hipify_mappings::Kind as NameKind;

use crate::{code::Code, lexer::Kind};

/// How far back a declaration's beginning is looked for, so that time stays linear.
const MOST_TOKENS_BACK: usize = 128;

/// Words after which a name is used, not declared.
const KEYWORDS: &[&str] = &[
    "and",
    "case",
    "class",
    "co_return",
    "const",
    "constexpr",
    "defined",
    "do",
    "elif",
    "else",
    "enum",
    "extern",
    "if",
    "inline",
    "new",
    "not",
    "or",
    "return",
    "sizeof",
    "static",
    "struct",
    "throw",
    "typedef",
    "typename",
    "union",
    "using",
    "volatile",
];

/// What a program declares under one of CUDA's names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Declared {
    /// A macro, type or enumerator. Beside CUDA's header, that can only be a stand-in for CUDA's.
    StandIn,
    /// A variable, field or function, which may exist beside CUDA's.
    Object,
}

/// What the name at `index` declares, or shows to be declared. In CUDA it is a `kind`.
pub fn declared(code: &Code, index: usize, kind: NameKind) -> Option<Declared> {
    let (before, after) = (index.wrapping_sub(1), index + 1);
    let is_assigned = code.is_at(after, "=") && !code.is_at(after, "==");
    let has_body = code.is_word(before, &["struct", "class", "union", "enum"]) && code.is_any(after, b"{");
    if code.is_macro_name(index) || has_body || is_assigned && code.is_word(before, &["using"]) {
        return Some(Declared::StandIn);
    }
    if is_in_scope(code, index) {
        return Some(Declared::Object);
    }
    if code.is_any(before, b"{,") && code.is_any(after, b",=}") {
        return is_enumerator(code, index).then_some(Declared::StandIn);
    }
    // Between two values, `*` and `&` are operators.
    let may_be_pointer = matches!(kind, NameKind::Function | NameKind::Type);
    let last_of_type = back_from(index).find(|&at| !(may_be_pointer && code.is_any(at, b"*&")))?;
    if !is_name(code, last_of_type) {
        return None;
    }
    if is_assigned || code.is_any(after, b";,)[{") {
        let mut statement = back_from(index).take_while(|&at| !code.is_any(at, b";{}("));
        let is_typedef = statement.any(|at| code.is_word(at, &["typedef"]));
        return Some(if is_typedef { Declared::StandIn } else { Declared::Object });
    }
    let close = code.is_any(after, b"(").then(|| code.brackets().close(after))??;
    let is_defined = code.is_any(close + 1, b"{") || code.is_word(close + 1, &["const", "noexcept", "override"]);
    is_defined.then_some(Declared::Object)
}

/// Whether the name at `index` is a member, or of a namespace. CUDA's are global.
pub fn is_in_scope(code: &Code, index: usize) -> bool {
    // `cudaMemcpyKind::cudaMemcpyDefault` is CUDA's still.
    let is_own_scope = |scope| is_name(code, scope) && hipify_mappings::lookup(&code.text(scope)).is_none();
    code.is_member(index) || code.is_after(index, "::") && is_own_scope(index.wrapping_sub(3))
}

/// Whether the name at `index` stands where only a type can.
pub fn is_used_as_type(code: &Code, index: usize) -> bool {
    let (before, after) = (index.wrapping_sub(1), index + 1);
    let is_cast = code.is_any(before, b"(") && !is_name(code, index.wrapping_sub(2)) && code.is_any(after, b")");
    is_name(code, after)
        || code.is_any(after, b"*&") && !code.is_at(after, "&&")
        || code.is_any(before, b"<") && code.is_any(after, b">")
        || is_cast && !code.is_word(index.wrapping_sub(2), &["if", "return"]) && is_name(code, after + 1)
}

fn is_name(code: &Code, index: usize) -> bool {
    code.kind(index) == Some(Kind::Identifier) && !code.is_word(index, KEYWORDS) && !code.is_macro_name(index)
}

fn is_enumerator(code: &Code, index: usize) -> bool {
    let open = back_from(index).find(|&at| code.is_any(at, b"{};(")).filter(|&at| code.is_any(at, b"{"));
    open.is_some_and(|open| back_from(open).take(5).any(|at| code.is_word(at, &["enum"])))
}

fn back_from(index: usize) -> impl Iterator<Item = usize> {
    (0..index).rev().take(MOST_TOKENS_BACK)
}
