//! Looks instructions up in the table.

mod form;
mod table;

use std::sync::OnceLock;

pub use form::{Form, Modifiers};
use table::{INSTRUCTIONS, REFUSED, SPECIAL_REGISTERS};

use crate::Problem;

/// Every opcode that can be lowered, sorted.
pub fn opcodes() -> impl Iterator<Item = &'static str> {
    INSTRUCTIONS.iter().map(|(opcode, _)| *opcode)
}

/// Whether PTX has this opcode, lowered or not.
pub fn is_opcode(word: &str) -> bool {
    !forms(word).is_empty() || refusal(word, [word]).is_some()
}

pub fn forms(opcode: &str) -> &'static [Form] {
    static FORMS: [OnceLock<Vec<Form>>; INSTRUCTIONS.len()] = [const { OnceLock::new() }; INSTRUCTIONS.len()];
    let Ok(index) = INSTRUCTIONS.binary_search_by_key(&opcode, |(opcode, _)| opcode) else { return &[] };
    let (opcode, notations) = INSTRUCTIONS[index];
    FORMS[index].get_or_init(|| notations.iter().map(|notation| Form::read(opcode, notation)).collect())
}

pub fn special_register(name: &str) -> Option<&'static str> {
    SPECIAL_REGISTERS.iter().find(|(register, _)| *register == name).map(|(_, expression)| *expression)
}

/// Why `name` cannot be lowered, if one of its `words` is known to have no counterpart.
pub fn refusal<'a>(name: &str, words: impl IntoIterator<Item = &'a str>) -> Option<Problem> {
    let entry = |word| REFUSED.iter().find(|(words, ..)| words.split('|').any(|refused| refused == word));
    let (_, feature, way_out) = words.into_iter().find_map(entry)?;
    Some(Problem::new(format!("`{name}` has no counterpart on AMD GPUs: it needs {feature}"), *way_out))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_sorted() {
        assert!(opcodes().is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn modifiers_come_in_any_order_but_types_do_not() {
        let types = |opcode, written: &str| {
            let written: Vec<_> = written.split('.').collect();
            forms(opcode).iter().find_map(|form| form.fit(&written)).map(|modifiers| modifiers.types)
        };
        assert_eq!(types("ld", "global.acquire.gpu.b32"), Some(vec!["b32"]));
        assert_eq!(types("ld", "acquire.gpu.shared::cta.v2.u8"), Some(vec!["u8"]));
        assert_eq!(types("cvt", "f32.rn.s32"), Some(vec!["f32", "s32"]));
        assert_eq!(types("cvt", "rn.s32.f32"), None);
        assert_eq!(types("add", "sat.u32"), None);
        assert_eq!(types("add", "rn.rz.f32"), None);
    }
}
