//! Calls such as `Cast<T>::apply<4>(x)`, where nvcc does without the keyword `template` that C++ asks for.

use crate::{code::Code, edits::Edits, lexer::Kind};

/// Longer template arguments are left to the compiler, so that time stays linear.
const MOST_ARGUMENT_TOKENS: usize = 64;

/// Adds the keyword if the `<` at `index` opens the template arguments of such a call.
pub fn add_keyword(code: &Code, index: usize, edits: &mut Edits) -> Option<()> {
    let name = index.checked_sub(1).filter(|name| code.kind(*name) == Some(Kind::Identifier))?;
    if !code.is_after(name, "::")
        || !code.is_any(name.checked_sub(3)?, b">")
        || code.is_word(name, &["operator"])
        || code.is_any(index + 1, b"<")
    {
        return None;
    }
    let (mut angles, mut parentheses) = (0, 0);
    // Any other operator makes it a comparison.
    let can_be_argument =
        |at: &usize| matches!(code.kind(*at), Some(Kind::Identifier | Kind::Number)) || code.is_any(*at, b"<>(),:*/+-");
    let close = (index..index + MOST_ARGUMENT_TOKENS).take_while(can_be_argument).find(|&at| {
        angles += i32::from(code.is_any(at, b"<")) - i32::from(code.is_any(at, b">"));
        parentheses += i32::from(code.is_any(at, b"(")) - i32::from(code.is_any(at, b")"));
        angles == 0 || parentheses < 0
    })?;
    let start = code.span(name..index).start;
    let is_call = parentheses == 0 && code.is_any(close + 1, b"(") && !is_specialization(code, name);
    is_call.then(|| edits.replace(start..start, "template "))
}

/// In `template <> void A<int>::f<int>(int)`, the keyword has no place.
fn is_specialization(code: &Code, name: usize) -> bool {
    let mut statement = (0..name).rev().take(MOST_ARGUMENT_TOKENS).take_while(|at| !code.is_any(*at, b";{}=("));
    statement.any(|at| code.is_word(at, &["template"]) && !code.is_after(at, "::") && !code.is_member(at))
}
