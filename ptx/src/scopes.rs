//! The registers that `.reg` has declared at some point of a function.

use std::{collections::HashMap, rc::Rc};

use crate::{
    Problem,
    syntax::{Declaration, MOST_NESTING},
};

pub const ELEMENTS: [&str; 4] = ["x", "y", "z", "w"];

/// Copies of a statement, as unrolling makes them, name the same register: it is known by name and depth of scope.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Register {
    pub name: String,
    pub depth: usize,
    /// 1 for a predicate.
    pub bits: u32,
}

#[derive(Debug, Clone, Copy)]
struct Declared {
    bits: u32,
    elements: usize,
    count: Option<u64>,
}

/// Cheap to copy, which every branch of a function does.
#[derive(Debug, Clone)]
pub struct Scopes(Vec<Rc<HashMap<String, Declared>>>);

impl Default for Scopes {
    fn default() -> Self {
        Self(vec![Rc::default()])
    }
}

impl Scopes {
    pub fn is_empty(&self) -> bool {
        self.depth() == 0 && self.0[0].is_empty()
    }

    /// How many braces are open.
    fn depth(&self) -> usize {
        self.0.len() - 1
    }

    pub fn open(&mut self) -> Result<(), Problem> {
        if self.depth() == MOST_NESTING {
            return Err(Problem::syntax(format!("scopes are nested more than {MOST_NESTING} deep")));
        }
        self.0.push(Rc::default());
        Ok(())
    }

    pub fn close(&mut self) -> Result<(), Problem> {
        if self.depth() == 0 {
            return Err(Problem::needs_context("`}` closes no scope"));
        }
        self.0.pop();
        Ok(())
    }

    pub fn declare(&mut self, declaration: &Declaration) -> Result<(), Problem> {
        let (elements, name) = match declaration.modifiers[..] {
            [name] => (1, name),
            ["v2", name] => (2, name),
            ["v4", name] => (4, name),
            _ => return Err(Problem::syntax("`.reg` needs one type")),
        };
        let bits = match name {
            "pred" => 1,
            "b8" | "u8" | "s8" => 8,
            "b16" | "u16" | "s16" | "f16" | "bf16" => 16,
            "b32" | "u32" | "s32" | "f32" | "f16x2" | "bf16x2" => 32,
            "b64" | "u64" | "s64" | "f64" => 64,
            "b128" => 128,
            _ => return Err(Problem::syntax(format!("a register cannot have the type `.{name}`"))),
        };
        let depth = self.depth();
        let names =
            declaration.names.iter().map(|&(name, count)| (key(name, count), Declared { bits, elements, count }));
        Rc::make_mut(&mut self.0[depth]).extend(names);
        Ok(())
    }

    /// The register of this name, or the elements of a vector register.
    pub fn find(&self, name: &str) -> Option<Vec<Register>> {
        let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
        let number = name[stem.len()..].parse::<u64>().ok();
        let (depth, declared) = self.0.iter().enumerate().rev().find_map(|(depth, scope)| {
            let numbered = || scope.get(&key(stem, Some(number?))).filter(|declared| number < declared.count);
            Some((depth, scope.get(name).or_else(numbered)?))
        })?;
        let register = |element| Register { name: format!("{name}.{element}"), depth, bits: declared.bits };
        Some(ELEMENTS[..declared.elements].iter().map(register).collect())
    }
}

/// Which element of a vector register `.x` or `.r` names.
pub fn element_index(part: &str) -> Option<usize> {
    [ELEMENTS, ["r", "g", "b", "a"]].iter().find_map(|names| names.iter().position(|&name| name == part))
}

/// `r<4>` and `r` are different registers.
fn key(name: &str, count: Option<u64>) -> String {
    if count.is_some() { format!("{name}<>") } else { name.into() }
}
