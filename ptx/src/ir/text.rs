//! Names, strings and lists in a line of IR.

use std::{iter, ops::Range};

/// The length of the name that `text` starts with, after its sigil. IR writes a quote inside a string as `\22`.
pub fn name_length(text: &str) -> usize {
    match text.strip_prefix('"') {
        Some(rest) => rest.find('"').map_or(text.len(), |length| length + 2),
        None => text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.$-".contains(byte)).count(),
    }
}

/// The bytes of `text` that lie outside strings, with their places.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut is_quoted = false;
    text.bytes().enumerate().filter(move |&(_, byte)| {
        is_quoted ^= byte == b'"';
        !is_quoted
    })
}

pub fn name_spans(text: &str, sigil: u8) -> impl Iterator<Item = Range<usize>> {
    unquoted(text).filter(move |&(_, byte)| byte == sigil).map(|(at, _)| at..at + 1 + name_length(&text[at + 1..]))
}

/// The names that start with `sigil`, with it.
pub fn names(text: &str, sigil: u8) -> impl Iterator<Item = &str> {
    name_spans(text, sigil).map(|span| &text[span])
}

/// Splits at each `separator` outside strings and brackets, and stops at a bracket that closes nothing.
pub fn split(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let (mut bytes, mut start) = (unquoted(text), Some(0));
    let parts = iter::from_fn(move || {
        let (from, mut depth) = (start.take()?, 0);
        for (at, byte) in bytes.by_ref() {
            match byte {
                b'(' | b'[' | b'{' | b'<' => depth += 1,
                b')' | b']' | b'}' | b'>' if depth == 0 => return Some(&text[from..at]),
                b')' | b']' | b'}' | b'>' => depth -= 1,
                _ if byte == separator && depth == 0 => {
                    start = Some(at + 1);
                    return Some(&text[from..at]);
                }
                _ => {}
            }
        }
        Some(&text[from..])
    });
    parts.map(str::trim).filter(|part| !part.is_empty())
}

/// The list in the brackets that follow `name`.
pub fn arguments<'t>(text: &'t str, name: &str) -> Vec<&'t str> {
    let list = text.split_once(name).and_then(|(_, rest)| rest.strip_prefix('('));
    split(list.unwrap_or_default(), b',').collect()
}

/// The type that `text` starts with.
pub fn type_of(text: &str) -> &str {
    let text = text.trim_start();
    let mut words = split(text, b' ');
    match (words.next().unwrap_or_default(), words.next()) {
        ("ptr", Some(space)) if space.starts_with("addrspace(") => &text[.."ptr ".len() + space.len()],
        (first, _) => first,
    }
}

/// The last word of a typed operand: its name or its number.
pub fn value_of(operand: &str) -> &str {
    split(operand, b' ').last().unwrap_or_default()
}

/// An argument without its type and attributes. Unlike [`value_of`], it keeps a constant expression whole.
pub fn plain_value(argument: &str) -> &str {
    const EXPRESSIONS: [&str; 9] =
        ["addrspacecast", "getelementptr", "ptrtoint", "inttoptr", "bitcast", "trunc", "add", "sub", "splat"];
    let start = split(argument, b' ').find(|word| EXPRESSIONS.contains(word));
    start.map_or_else(|| value_of(argument), |word| from_word(argument, word))
}

/// `text` from `word` on, which is a slice of it.
pub fn from_word<'t>(text: &'t str, word: &str) -> &'t str {
    &text[word.as_ptr().addr() - text.as_ptr().addr()..]
}

/// The content of the string that `text` starts with, and what follows it.
pub fn string(text: &str) -> Option<(String, &str)> {
    let (mut escaped, after) = text.strip_prefix('"')?.split_once('"')?;
    let mut bytes = Vec::new();
    while let Some((plain, rest)) = escaped.split_once('\\') {
        let code = rest.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.extend(plain.bytes().chain([code.unwrap_or(b'\\')]));
        escaped = rest.get(if code.is_some() { 2 } else { 1 }..)?;
    }
    bytes.extend(escaped.bytes());
    Some((String::from_utf8_lossy(&bytes).into_owned(), after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_and_strings_hide_separators() {
        let call = r#"call void @"f(,"({ i32, i8 } %"a, b", ptr getelementptr (i8, ptr @g, i64 1)) #3, !dbg !4"#;
        assert_eq!(names(call, b'@').collect::<Vec<_>>(), [r#"@"f(,""#, "@g"]);
        assert_eq!(arguments(call, r#"@"f(,""#), [r#"{ i32, i8 } %"a, b""#, "ptr getelementptr (i8, ptr @g, i64 1)"]);
        assert_eq!(type_of("ptr addrspace(3) nonnull %1"), "ptr addrspace(3)");
        assert_eq!(plain_value("i32 noundef range(i32 0, 3) %1"), "%1");
        assert_eq!(plain_value("ptr nonnull getelementptr (i8, ptr @g, i64 1)"), "getelementptr (i8, ptr @g, i64 1)");
        assert_eq!(type_of("<2 x half> %1"), "<2 x half>");
    }

    #[test]
    fn strings_are_unescaped() {
        assert_eq!(string(r#""a\0A\\\22b", c"#), Some(("a\n\\\"b".to_owned(), ", c")));
    }
}
