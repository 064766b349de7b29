//! Splits C++ into preprocessing tokens. It works on bytes, so a file's encoding does not matter, and it accepts
//! anything, as the text in an `#if 0` can be anything.

use std::{borrow::Cow, ops::Range};

use memchr::{memchr, memchr2, memmem};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const LONGEST_RAW_DELIMITER: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Identifier,
    Number,
    /// With its prefix and quotes.
    String,
    Character,
    /// `<name>` or `"name"` after `#include` or `__has_include(`.
    HeaderName,
    /// One character: `<<` is two tokens.
    Punctuation(u8),
    /// The `#` that begins a directive.
    DirectiveStart,
    /// Empty, at the end of a directive's last line.
    DirectiveEnd,
}

/// Comments and white space are not tokens: they are what lies between.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    has_backslash: bool,
    start: u32,
    end: u32,
}

impl Token {
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is(&self, punctuation: u8) -> bool {
        self.kind == Kind::Punctuation(punctuation)
    }

    /// The token as the compiler reads it, without line continuations.
    #[inline]
    pub fn text<'a>(&self, source: &'a [u8]) -> Cow<'a, [u8]> {
        let written = &source[self.span()];
        if self.has_backslash { Cow::Owned(without_continuations(written)) } else { Cow::Borrowed(written) }
    }
}

fn without_continuations(written: &[u8]) -> Vec<u8> {
    let (mut text, mut at) = (Vec::new(), skip_continuations(written, 0));
    while let Some(&byte) = written.get(at) {
        text.push(byte);
        at = skip_continuations(written, at + 1);
    }
    text
}

/// Where the program starts: after a byte order mark, if there is one.
pub fn start_of_text(source: &[u8]) -> usize {
    if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
}

/// How the first line of `source` ends.
pub fn newline_of(source: &[u8]) -> &'static str {
    match memchr2(b'\n', b'\r', source).map(|end| &source[end..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

/// `source` must be shorter than 4 GiB.
pub fn tokenize(source: &[u8]) -> Vec<Token> {
    let tokens = Vec::with_capacity(source.len() / 3);
    let mut lexer = Lexer { source, tokens, in_directive: false, backslash: next_backslash(source, 0) };
    let (mut at, mut at_line_start) = (start_of_text(source), true);
    while let Some(&byte) = source.get(at) {
        at = match byte {
            b' ' => at + source[at..].iter().take_while(|&&byte| byte == b' ').count(),
            b'\t' | 0x0b | 0x0c => at + 1,
            b'\n' | b'\r' => {
                lexer.end_directive(at);
                at_line_start = true;
                at + 1
            }
            b'\\' if skip_continuations(source, at) > at => skip_continuations(source, at),
            b'/' if lexer.byte_after(at) == Some(b'/') => lexer.end_of_line(at),
            b'/' if lexer.byte_after(at) == Some(b'*') => lexer.end_of_block_comment(at),
            _ => {
                let (kind, end) = lexer.token(at, at_line_start);
                lexer.in_directive |= kind == Kind::DirectiveStart;
                at_line_start = false;
                lexer.push(kind, at..end);
                end
            }
        };
    }
    lexer.end_directive(source.len());
    lexer.tokens
}

/// The first place from `at` on that is not in a backslash and newline. Like compilers, it allows blanks between them.
fn skip_continuations(source: &[u8], mut at: usize) -> usize {
    while source.get(at) == Some(&b'\\') {
        let newline = at + 1 + source[at + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        match source[newline..] {
            [b'\r', b'\n', ..] => at = newline + 2,
            [b'\r' | b'\n', ..] => at = newline + 1,
            _ => break,
        }
    }
    at
}

fn next_backslash(source: &[u8], from: usize) -> usize {
    memchr(b'\\', &source[from..]).map_or(source.len(), |distance| from + distance)
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

struct Lexer<'a> {
    source: &'a [u8],
    tokens: Vec<Token>,
    in_directive: bool,
    /// The first from the latest token on.
    backslash: usize,
}

impl Lexer<'_> {
    fn push(&mut self, kind: Kind, span: Range<usize>) {
        if self.backslash < span.start {
            self.backslash = next_backslash(self.source, span.start);
        }
        let has_backslash = self.backslash < span.end;
        self.tokens.push(Token { kind, has_backslash, start: span.start as u32, end: span.end as u32 });
    }

    fn end_directive(&mut self, at: usize) {
        if std::mem::take(&mut self.in_directive) {
            self.push(Kind::DirectiveEnd, at..at);
        }
    }

    fn after(&self, at: usize) -> usize {
        skip_continuations(self.source, at + 1)
    }

    fn byte_after(&self, at: usize) -> Option<u8> {
        self.source.get(self.after(at)).copied()
    }

    /// The end of the run that starts at `at` and goes on while `belongs(previous, next)`.
    fn end_of_run(&self, mut at: usize, belongs: impl Fn(u8, usize) -> bool) -> usize {
        loop {
            let next = self.after(at);
            if next >= self.source.len() || !belongs(self.source[at], next) {
                return at + 1;
            }
            at = next;
        }
    }

    fn end_of_line(&self, at: usize) -> usize {
        let plain = memchr::memchr3(b'\n', b'\r', b'\\', &self.source[at..]).unwrap_or(self.source.len() - at);
        self.end_of_run(at + plain - 1, |_, next| !matches!(self.source[next], b'\n' | b'\r'))
    }

    fn end_of_block_comment(&self, start: usize) -> usize {
        let mut at = self.after(start) + 1;
        while let Some(distance) = memchr(b'*', &self.source[at..]) {
            at += distance;
            if self.byte_after(at) == Some(b'/') {
                return self.after(at) + 1;
            }
            at += 1;
        }
        self.source.len()
    }

    fn token(&self, at: usize, at_line_start: bool) -> (Kind, usize) {
        match self.source[at] {
            b'#' if at_line_start => (Kind::DirectiveStart, at + 1),
            b'<' if self.expects_header_name() => (Kind::HeaderName, self.end_of_quoted(at, b'>', false)),
            b'"' if self.expects_header_name() => (Kind::HeaderName, self.end_of_quoted(at, b'"', false)),
            b'"' => (Kind::String, self.end_of_quoted(at, b'"', true)),
            b'\'' => (Kind::Character, self.end_of_quoted(at, b'\'', true)),
            b'0'..=b'9' => (Kind::Number, self.end_of_number(at)),
            b'.' if self.byte_after(at).is_some_and(|byte| byte.is_ascii_digit()) => {
                (Kind::Number, self.end_of_number(at))
            }
            byte if is_word(byte) => self.word(at),
            byte => (Kind::Punctuation(byte), at + 1),
        }
    }

    fn expects_header_name(&self) -> bool {
        let is_one_of = |token: &Token, names: [&[u8]; 2]| names.contains(&&*token.text(self.source));
        match self.tokens.as_slice() {
            _ if !self.in_directive => false,
            [.., hash, name] if hash.kind == Kind::DirectiveStart => is_one_of(name, [b"include", b"include_next"]),
            [.., name, open] if open.is(b'(') => is_one_of(name, [b"__has_include", b"__has_include_next"]),
            _ => false,
        }
    }

    /// An identifier, or a literal that has a prefix.
    fn word(&self, start: usize) -> (Kind, usize) {
        let plain = self.source[start..].iter().take_while(|&&byte| is_word(byte)).count();
        let end = self.end_of_run(start + plain - 1, |_, next| is_word(self.source[next]));
        match (self.source.get(end), &self.source[start..end]) {
            (Some(b'"'), b"R" | b"u8R" | b"uR" | b"UR" | b"LR") => {
                (Kind::String, self.end_of_raw_string(end).unwrap_or_else(|| self.end_of_quoted(end, b'"', true)))
            }
            (Some(b'"'), b"u8" | b"u" | b"U" | b"L") => (Kind::String, self.end_of_quoted(end, b'"', true)),
            (Some(b'\''), b"u8" | b"u" | b"U" | b"L") => (Kind::Character, self.end_of_quoted(end, b'\'', true)),
            _ => (Kind::Identifier, end),
        }
    }

    fn end_of_number(&self, start: usize) -> usize {
        self.end_of_run(start, |previous, next| match self.source[next] {
            b'+' | b'-' => matches!(previous, b'e' | b'E' | b'p' | b'P'),
            b'\'' => self.byte_after(next).is_some_and(is_word),
            byte => byte == b'.' || is_word(byte),
        })
    }

    /// A literal that is never closed ends with its line, as the apostrophe in `#error don't` must.
    fn end_of_quoted(&self, mut at: usize, close: u8, has_escapes: bool) -> usize {
        let mut is_escaped = false;
        loop {
            let next = self.after(at);
            match self.source.get(next) {
                None | Some(b'\n' | b'\r') => return at + 1,
                Some(&byte) if byte == close && !is_escaped => return next + 1,
                Some(&byte) => is_escaped = has_escapes && byte == b'\\' && !is_escaped,
            }
            at = next;
        }
    }

    fn end_of_raw_string(&self, quote: usize) -> Option<usize> {
        let rest = &self.source[quote + 1..];
        let length = rest.iter().take(LONGEST_RAW_DELIMITER + 1).position(|&byte| byte == b'(')?;
        let close = [b")", &rest[..length], b"\""].concat();
        let end = memmem::find(&rest[length..], &close).map(|found| quote + 1 + length + found + close.len());
        Some(end.unwrap_or(self.source.len()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

    use super::*;

    fn texts(source: &str) -> Vec<String> {
        let text = |token: &Token| String::from_utf8(token.text(source.as_bytes()).into_owned()).unwrap();
        tokenize(source.as_bytes()).iter().map(text).collect()
    }

    #[test]
    fn literals_and_comments_hide_what_they_hold() {
        assert_eq!(texts(r#"a /* b */ "c\" d" 'e' // f"#), ["a", r#""c\" d""#, "'e'"]);
        assert_eq!(texts("R\"x(a)\" )x\" b"), ["R\"x(a)\" )x\"", "b"]);
        assert_eq!(texts("1'000 a 1e+5f '\\\\' b"), ["1'000", "a", "1e+5f", "'\\\\'", "b"]);
        assert_eq!(texts("// a \\\r\n b\nc /*/ d */ e"), ["c", "e"]);
    }

    #[test]
    fn directives_have_ends_and_header_names() {
        assert_eq!(
            texts("\u{feff} # include <a//b.h>\r\nx<y>z"),
            ["#", "include", "<a//b.h>", "", "x", "<", "y", ">", "z"]
        );
        assert_eq!(texts("#error don't\nx"), ["#", "error", "don", "'t", "", "x"]);
        assert_eq!(texts("#if __has_include(\"a\\\")"), ["#", "if", "__has_include", "(", "\"a\\\"", ")", ""]);
    }

    fn fragments() -> impl Strategy<Value = String> {
        let fragment = prop::sample::select(vec![
            "a",
            "cudaMalloc",
            " ",
            "\n",
            "#",
            "include",
            "<",
            ">",
            "\"",
            "'",
            "/",
            "*",
            "1",
            "e",
            "+",
            ".",
            "(",
            ")",
        ]);
        prop::collection::vec(fragment, 0..40).prop_map(|fragments| fragments.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn tokens_lie_in_order_inside_any_bytes(source in prop::collection::vec(prop::sample::select(b"a1R\"'\\\n\r/*#<( \xff".to_vec()), 0..60)) {
            let mut end = 0;
            for token in tokenize(&source) {
                prop_assert!(end <= token.span().start && token.span().end <= source.len());
                prop_assert_eq!(token.span().is_empty(), token.kind == Kind::DirectiveEnd);
                end = token.span().end;
            }
        }

        #[test]
        fn continuations_and_line_endings_change_no_token(source in fragments(), place: Index) {
            let mut continued = source.clone();
            continued.insert_str(place.index(source.len() + 1), "\\\n");
            prop_assert_eq!(texts(&continued), texts(&source));
            for newline in ["\r\n", "\r"] {
                prop_assert_eq!(texts(&continued.replace('\n', newline)), texts(&source));
            }
        }
    }
}
