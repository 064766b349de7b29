//! Splits PTX into tokens.

use crate::Problem;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Token<'a> {
    /// A name with its dots: `add.cc.u32`, `.reg`, `%tid.x`, `%0`.
    Word(&'a str),
    Number(&'a str),
    Symbol(&'a str),
    /// Only `.pragma` and `.file` take one.
    Text(&'a str),
}

impl<'a> Token<'a> {
    pub fn text(self) -> &'a str {
        let (Self::Word(text) | Self::Number(text) | Self::Symbol(text) | Self::Text(text)) = self;
        text
    }
}

const DOUBLE_SYMBOLS: [&str; 8] = ["<<", ">>", "<=", ">=", "==", "!=", "&&", "||"];

pub fn tokenize(mut text: &str) -> Result<Vec<Token<'_>>, Problem> {
    let mut tokens = Vec::new();
    loop {
        text = skip_blanks(text)?;
        // Only a statement with operands has its `%%` unescaped by the compiler.
        if text.starts_with("%%") {
            text = &text[1..];
        }
        let token = match text.as_bytes() {
            [] => return Ok(tokens),
            [b'0'..=b'9', ..] => Token::Number(&text[..number_length(text.as_bytes())]),
            [b'%', next, ..] if is_word(*next) => Token::Word(&text[..word_length(text.as_bytes())]),
            [first, ..] if is_word(*first) || *first == b'.' => Token::Word(&text[..word_length(text.as_bytes())]),
            [b'"', ..] => {
                let length = text[1..].find('"').ok_or_else(|| Problem::syntax("a string is never closed"))?;
                Token::Text(&text[..length + 2])
            }
            _ if DOUBLE_SYMBOLS.iter().any(|symbol| text.starts_with(symbol)) => Token::Symbol(&text[..2]),
            [first, ..] if first.is_ascii_punctuation() => Token::Symbol(&text[..1]),
            _ => return Err(Problem::syntax("it has a character that is not printable ASCII")),
        };
        text = &text[token.text().len()..];
        tokens.push(token);
    }
}

fn skip_blanks(mut text: &str) -> Result<&str, Problem> {
    loop {
        text = text.trim_ascii_start();
        if let Some(comment) = text.strip_prefix("//") {
            text = comment.split_once('\n').map_or("", |(_, rest)| rest);
        } else if let Some(comment) = text.strip_prefix("/*") {
            text = comment.split_once("*/").ok_or_else(|| Problem::syntax("a comment is never closed"))?.1;
        } else {
            return Ok(text);
        }
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

fn word_length(text: &[u8]) -> usize {
    let mut length = 1;
    loop {
        length += match text[length..] {
            // `%=` makes a label unique; `::` is part of modifiers such as `.shared::cta`.
            [b'%', b'=', ..] => 2,
            [b':', b':', next, ..] if is_word(next) => 2,
            [byte, ..] if is_word(byte) || byte == b'.' => 1,
            _ => return length,
        };
    }
}

fn number_length(text: &[u8]) -> usize {
    let is_decimal = !matches!(text, [b'0', b'x' | b'X' | b'f' | b'F' | b'd' | b'D', ..]);
    let continues = |pair: &&[u8]| match pair[1] {
        b'+' | b'-' => is_decimal && pair[0].eq_ignore_ascii_case(&b'e'),
        byte => byte.is_ascii_alphanumeric() || byte == b'.',
    };
    1 + text.windows(2).take_while(continues).count()
}
