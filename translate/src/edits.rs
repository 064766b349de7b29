//! Replacements in a source, applied so that every line keeps its number.

use std::ops::Range;

#[derive(Debug, Default)]
pub struct Edits {
    replacements: Vec<(Range<usize>, Vec<u8>)>,
}

impl Edits {
    /// Spans must not overlap. An empty one inserts.
    pub fn replace(&mut self, span: Range<usize>, text: impl Into<Vec<u8>>) {
        self.replacements.push((span, text.into()));
    }

    /// The edited source, or `None` if there is no edit.
    pub fn apply(mut self, source: &[u8]) -> Option<Vec<u8>> {
        if self.replacements.is_empty() {
            return None;
        }
        self.replacements.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut edited, mut copied) = (Vec::with_capacity(source.len()), 0);
        for (span, text) in self.replacements {
            edited.extend_from_slice(&source[copied..span.start]);
            edited.extend_from_slice(&text);
            // A continuation gives a lost line back without ending a directive.
            let lost_lines = count_lines(&source[span.clone()]).saturating_sub(count_lines(&text));
            let continuation: &[u8] = if source[span.clone()].contains(&b'\r') { b"\\\r\n" } else { b"\\\n" };
            edited.extend(continuation.repeat(lost_lines));
            copied = span.end;
        }
        edited.extend_from_slice(&source[copied..]);
        Some(edited)
    }
}

fn count_lines(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}
