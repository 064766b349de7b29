//! From an instruction to its place in the source, through the line tables.

use std::{iter, path::Path};

use super::{Function, Instruction, Module, text};
use crate::{Location, Problem, Refusal};

impl Module<'_> {
    pub fn refusal(&self, function: &Function, instruction: &Instruction, problem: Problem) -> Refusal {
        let frames = iter::successors(instruction.debug_node(), |node| self.field(node, "inlinedAt"));
        let locations = frames.filter_map(|node| self.location(node)).collect();
        Refusal { problem, function: function.name[1..].to_owned(), locations }
    }

    fn location(&self, node: &str) -> Option<Location> {
        let number = |name| self.field(node, name).and_then(|digits| digits.parse().ok());
        let file = self.field(self.field(node, "scope")?, "file")?;
        let string = |name| Some(text::string(self.field(file, name)?)?.0);
        let (folder, name) = (string("directory")?, string("filename")?);
        let file = if folder == "." { name } else { Path::new(&folder).join(name).display().to_string() };
        Some(Location { file, line: number("line").filter(|&line| line > 0)?, column: number("column").unwrap_or(1) })
    }

    /// `value` in `!node = !Kind(name: value, …)`.
    fn field(&self, node: &str, name: &str) -> Option<&str> {
        let (_, fields) = self.definition(node)?.split_once('(')?;
        text::split(fields, b',').find_map(|field| field.strip_prefix(name)?.strip_prefix(": "))
    }
}
