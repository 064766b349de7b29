//! The headers that a source names.

use crate::lexer::{Kind, Token, tokenize};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IncludeKind {
    /// `#include <name>`
    Angled,
    /// `#include "name"`, which looks beside the source first.
    Quoted,
    /// `#include MACRO`. It has no name.
    Computed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Include {
    pub name: String,
    pub kind: IncludeKind,
    /// `__has_include`, which only asks.
    pub is_question: bool,
}

impl Include {
    /// The include that `tokens[index]` completes, if any.
    pub(crate) fn at(source: &[u8], tokens: &[Token], index: usize) -> Option<Self> {
        let [.., second_last, last] = &tokens[..index] else { return None };
        let is_question = last.is(b'(') && second_last.text(source).starts_with(b"__has_include");
        let is_directive = second_last.kind == Kind::DirectiveStart && last.text(source).starts_with(b"include");
        match tokens[index].kind {
            Kind::HeaderName => {
                let text = tokens[index].text(source);
                let kind = if text[0] == b'"' { IncludeKind::Quoted } else { IncludeKind::Angled };
                Some(Self { name: String::from_utf8_lossy(text.get(1..text.len() - 1)?).into(), kind, is_question })
            }
            Kind::Identifier if is_question || is_directive => {
                Some(Self { name: String::new(), kind: IncludeKind::Computed, is_question })
            }
            _ => None,
        }
    }
}

/// The includes of a source that needs no translation, in every `#if` branch.
pub fn scan_includes(source: &[u8]) -> Vec<Include> {
    let tokens = tokenize(source);
    (0..tokens.len()).filter_map(|index| Include::at(source, &tokens, index)).collect()
}

/// How many includes `tokens` begin with, and whether that is all they hold. `#pragma once` does not count.
pub(crate) fn leading(source: &[u8], mut tokens: &[Token]) -> (usize, bool) {
    let mut count = 0;
    while let [hash, directive, operand, end, rest @ ..] = tokens
        && (hash.kind, end.kind) == (Kind::DirectiveStart, Kind::DirectiveEnd)
    {
        match (&*directive.text(source), &*operand.text(source)) {
            (b"include", [_, .., _]) if operand.kind == Kind::HeaderName => count += 1,
            (b"pragma", b"once") => {}
            _ => break,
        }
        tokens = rest;
    }
    (count, tokens.is_empty())
}
