//! Which brackets belong together.

use std::ops::Range;

use crate::lexer::{Kind, Token};

/// No pair reaches into or across a directive, since the preprocessor may change what it holds.
pub struct Brackets {
    /// For each token that opens a pair, the one that closes it. Otherwise 0.
    closes: Vec<u32>,
    places: Vec<Place>,
}

/// What a token is directly in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Block,
    Parentheses,
    Directive,
}

impl Brackets {
    pub fn new(tokens: &[Token]) -> Self {
        let mut brackets = Self { closes: vec![0; tokens.len()], places: Vec::with_capacity(tokens.len()) };
        let (mut open, mut in_directive) = (Vec::new(), false);
        for (index, token) in tokens.iter().enumerate() {
            brackets.places.push(match open.last() {
                _ if in_directive => Place::Directive,
                Some((_, b')' | b']')) => Place::Parentheses,
                _ => Place::Block,
            });
            match token.kind {
                Kind::Punctuation(b'(') => open.push((index, b')')),
                Kind::Punctuation(b'[') => open.push((index, b']')),
                Kind::Punctuation(b'{') => open.push((index, b'}')),
                Kind::Punctuation(close @ (b')' | b']' | b'}')) => match open.pop() {
                    Some((start, wanted)) if wanted == close => brackets.closes[start] = index as u32,
                    _ => open.clear(),
                },
                Kind::DirectiveStart | Kind::DirectiveEnd => {
                    in_directive = token.kind == Kind::DirectiveStart;
                    open.clear();
                }
                _ => {}
            }
        }
        brackets
    }

    pub fn close(&self, open: usize) -> Option<usize> {
        self.closes.get(open).map(|&close| close as usize).filter(|&close| close != 0)
    }

    pub fn place(&self, index: usize) -> Place {
        self.places[index]
    }

    /// The tokens of each argument, if `tokens[open]` opens a list of them of which none is empty.
    pub fn arguments(&self, tokens: &[Token], open: usize) -> Option<Vec<Range<usize>>> {
        let close = self.close(open).filter(|_| tokens[open].is(b'('))?;
        let (mut arguments, mut start, mut at) = (Vec::new(), open + 1, open + 1);
        while at <= close && close > open + 1 {
            if at == close || tokens[at].is(b',') {
                arguments.push(start..at);
                start = at + 1;
            }
            at = self.close(at).unwrap_or(at) + 1;
        }
        arguments.iter().all(|argument| !argument.is_empty()).then_some(arguments)
    }
}
