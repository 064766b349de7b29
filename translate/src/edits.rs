//! Replacements in a source, applied so that every line keeps its number.

use std::ops::Range;

use crate::{Refusal, lexer::newline_of};

#[derive(Debug, Default)]
pub struct Edits {
    replacements: Vec<(Range<usize>, Vec<u8>)>,
}

impl Edits {
    /// Spans must not overlap. An empty one inserts, and its lines end as the source's do.
    pub fn replace(&mut self, span: Range<usize>, text: impl Into<Vec<u8>>) {
        self.replacements.push((span, text.into()));
    }

    /// Has the compiler report `refusal`, unless the preprocessor skips its place.
    pub fn refuse_if_compiled(&mut self, refusal: &Refusal) {
        let pragma = format!("GCC error {:?}", format!("{}; {}", refusal.cause, refusal.way_out));
        self.replace(refusal.span.start..refusal.span.start, format!("_Pragma({pragma:?}) "));
    }

    pub fn len(&self) -> usize {
        self.replacements.len()
    }

    /// Removes all but the first `count` edits, and returns them for [`Self::take`].
    pub fn split_off(&mut self, count: usize) -> Self {
        let mut later = Self { replacements: self.replacements.split_off(count) };
        later.sort();
        later
    }

    /// The edited source, or `None` if there is no edit.
    pub fn apply(mut self, source: &[u8]) -> Option<Vec<u8>> {
        self.sort();
        (!self.replacements.is_empty()).then(|| self.take(source, 0..source.len()))
    }

    /// The edited `part` of the source. Parts are taken in order.
    pub fn take(&mut self, source: &[u8], part: Range<usize>) -> Vec<u8> {
        let (mut edited, mut copied) = (Vec::with_capacity(part.len()), part.start);
        let count = self.replacements.iter().take_while(|(span, _)| span.end <= part.end).count();
        for (span, text) in self.replacements.drain(..count) {
            // Of two edits that overlap, as only broken code has them, the first holds.
            let Some(unchanged) = source.get(copied..span.start) else { continue };
            edited.extend_from_slice(unchanged);
            if span.is_empty() && text.contains(&b'\n') {
                edited.extend(Vec::from_iter(text.split(|&byte| byte == b'\n')).join(newline_of(source).as_bytes()));
            } else {
                edited.extend_from_slice(&text);
            }
            // A continuation gives a lost line back without ending a directive.
            let lost_lines = count_lines(&source[span.clone()]).saturating_sub(count_lines(&text));
            (0..lost_lines).for_each(|_| edited.extend([b"\\", newline_of(&source[span.clone()]).as_bytes()].concat()));
            copied = span.end;
        }
        edited.extend_from_slice(&source[copied..part.end]);
        edited
    }

    fn sort(&mut self) {
        self.replacements.sort_by_key(|(span, _)| (span.start, span.end));
    }
}

fn count_lines(text: &[u8]) -> usize {
    memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n")).count()
}
