//! Numbers that are cast to an enum whose values differ in ROCm, where they would select something else.

use std::ops::Range;

use crate::{Refusal, code::Code, lexer::Kind};

/// How far into a cast's operand an enumerator is looked for, so that time stays linear.
const MOST_OPERAND_TOKENS: usize = 32;

/// Refuses the name at `index`, of a type that differs, if it is a cast of something without CUDA's enumerators.
pub fn check(code: &Code, index: usize) -> Option<Refusal> {
    let name = String::from_utf8_lossy(&code.text(index)).into_owned();
    // Algorithms are hints, and success is 0 everywhere.
    if name.contains("Algo") || name.contains("Status") {
        return None;
    }
    let is_cudas = |at| hipify_mappings::lookup(&code.text(at)).is_some();
    (!operand(code, index)?.take(MOST_OPERAND_TOKENS).any(is_cudas)).then(|| Refusal {
        span: code.tokens[index].span(),
        cause: format!("this casts a number to `{name}`, whose values differ in ROCm"),
        way_out: "name the enumerators, as in a `switch`, or build with `--libraries shim`".to_owned(),
    })
}

/// The tokens that are cast, if the type at `index` is that of a cast.
fn operand(code: &Code, index: usize) -> Option<Range<usize>> {
    let (before, after, outside) = (index.wrapping_sub(1), index + 1, index.wrapping_sub(2));
    let parenthesised = |open: usize| {
        let close = code.is_any(open, b"(").then(|| code.brackets().close(open))??;
        (close > open + 1).then_some(open + 1..close)
    };
    let begins_a_value = |at| code.is_any(at, b"(,=?:{") || code.is_word(at, &["return"]);
    if code.is_word(outside, &["static_cast"]) && code.is_any(after, b">") {
        parenthesised(after + 1)
    } else if code.is_any(before, b"(") && code.is_any(after, b")") && begins_a_value(outside) {
        let is_value = matches!(code.kind(after + 1), Some(Kind::Identifier | Kind::Number));
        parenthesised(after + 1).or((is_value || code.is_any(after + 1, b"*")).then_some(after + 1..after + 2))
    } else {
        // With `*` or `&`, as in `T (*get)()`, it declares something.
        parenthesised(after).filter(|operand| begins_a_value(before) && !code.is_any(operand.start, b"*&"))
    }
}
