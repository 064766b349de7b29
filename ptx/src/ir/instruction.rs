//! One instruction, kept as its text.

use std::borrow::Cow;

use super::text;

/// Words between an opcode and its first type.
const FLAGS: [&str; 21] = [
    "nuw", "nsw", "nusw", "exact", "disjoint", "nneg", "samesign", "inbounds", "fast", "nnan", "ninf", "nsz", "arcp",
    "contract", "afn", "reassoc", "atomic", "volatile", "weak", "tail", "notail",
];

#[derive(Debug, Clone)]
pub struct Instruction<'a>(Cow<'a, str>);

impl From<String> for Instruction<'_> {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

fn without_flags(mut text: &str) -> &str {
    while let Some((_, rest)) = text.split_once(' ').filter(|(word, _)| FLAGS.contains(word)) {
        text = rest;
    }
    text
}

impl<'a> Instruction<'a> {
    /// Takes the further lines of a `switch` from `lines`.
    pub(super) fn read(first: &'a str, lines: &mut impl Iterator<Item = &'a str>) -> Self {
        let mut text = Cow::Borrowed(first.trim_start());
        if text.starts_with("switch ") && text.ends_with('[') {
            for line in lines.map(str::trim_start) {
                text.to_mut().extend([" ", line]);
                if line.starts_with(']') {
                    break;
                }
            }
        }
        Self(text)
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn result(&self) -> Option<&str> {
        self.0.strip_prefix('%').map(|name| &self.0[..1 + text::name_length(name)])
    }

    /// From the opcode on.
    fn operation(&self) -> &str {
        without_flags(&self.0[self.result().map_or(0, |name| name.len() + " = ".len())..])
    }

    pub fn opcode(&self) -> &str {
        self.operation().split([' ', ',']).next().unwrap_or_default()
    }

    /// What follows the opcode and its flags.
    pub fn rest(&self) -> &str {
        let rest = without_flags(self.operation()[self.opcode().len()..].trim_start());
        match self.opcode() {
            // Their next word is a predicate or an operation.
            "icmp" | "fcmp" | "atomicrmw" => rest.split_once(' ').map_or(rest, |(_, operands)| operands),
            _ => rest,
        }
    }

    /// The part at `index` between commas.
    pub fn operand(&self, index: usize) -> &str {
        text::split(self.rest(), b',').nth(index).unwrap_or_default()
    }

    /// Whether `word` stands between the opcode and the first type.
    pub fn has_flag(&self, word: &str) -> bool {
        let operation = self.operation();
        operation[..operation.len() - self.rest().len()].split(' ').any(|flag| flag == word)
    }

    /// The local names that it mentions: values, blocks and types.
    pub fn uses(&self) -> impl Iterator<Item = &str> {
        text::names(self.operation(), b'%')
    }

    /// A copy in which each local name that `replacement` knows is replaced, but for the result.
    pub fn with_uses(&self, mut replacement: impl FnMut(&str) -> Option<String>) -> Instruction<'static> {
        let (mut edited, mut copied) = (String::new(), 0);
        for span in text::name_spans(&self.0, b'%').filter(|span| span.start > 0) {
            if let Some(name) = replacement(&self.0[span.clone()]) {
                edited.extend([&self.0[copied..span.start], &name]);
                copied = span.end;
            }
        }
        (edited + &self.0[copied..]).into()
    }

    /// The function that a direct call names.
    pub fn callee(&self) -> Option<&str> {
        let rest = (self.opcode() == "call").then(|| self.rest())?;
        let target = text::split(rest, b' ').find(|word| word.starts_with('@'))?;
        Some(&target[..1 + text::name_length(&target[1..])])
    }

    pub fn arguments(&self) -> Vec<&str> {
        self.callee().map(|callee| text::arguments(self.rest(), callee)).unwrap_or_default()
    }

    /// Of a call of inline assembly: what comes before ` asm `, and what follows it.
    pub fn assembly(&self) -> Option<(&str, &str)> {
        let (before, after) = (self.opcode() == "call").then(|| self.0.split_once(" asm "))??;
        (!before.contains('@')).then_some((before, after))
    }

    /// The blocks that a terminator may go to.
    pub fn successors(&self) -> impl Iterator<Item = &str> {
        text::name_spans(&self.0, b'%')
            .filter(|span| self.0[..span.start].ends_with("label "))
            .map(|span| &self.0[span])
    }

    /// The value that a branch depends on.
    pub fn condition(&self) -> Option<&str> {
        let has_one = matches!(self.opcode(), "br" | "switch") && !self.rest().starts_with("label ");
        has_one.then(|| text::value_of(self.operand(0)))
    }

    /// The values of a `phi`, each with the block that it comes from.
    pub fn incoming(&self) -> impl Iterator<Item = (&str, &str)> {
        let pairs = &self.rest()[text::type_of(self.rest()).len()..];
        text::split(pairs, b',').filter_map(|pair| {
            let mut parts = text::split(pair.strip_prefix('[')?, b',');
            Some((parts.next()?, parts.next()?))
        })
    }

    /// The typed pointer through which it reads or writes.
    pub fn address(&self) -> Option<&str> {
        let operand = match self.opcode() {
            "load" | "store" => self.operand(1),
            "atomicrmw" | "cmpxchg" => self.operand(0),
            _ => return None,
        };
        let is_ordering = |word: &str| matches!(word, "unordered" | "monotonic" | "acquire" | "release" | "seq_cst");
        let operand =
            operand.rsplit_once(' ').filter(|(_, last)| is_ordering(last)).map_or(operand, |(start, _)| start);
        operand.split(" syncscope(").next()
    }

    /// The node of its line and column.
    pub fn debug_node(&self) -> Option<&str> {
        let (_, node) = self.0.rsplit_once(", !dbg ")?;
        node.split(',').next()
    }

    /// The text that gives another instruction the same line and column.
    pub fn debug_suffix(&self) -> String {
        self.debug_node().map_or(String::new(), |node| format!(", !dbg {node}"))
    }
}
