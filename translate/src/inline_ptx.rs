//! `asm` statements that hold PTX.
//!
//! For our compiler they only have to get through clang's front end: NVIDIA's constraints become ones that every
//! target knows, and `%name` becomes `%%name`. A standalone translation has no later step, so it lowers them here.

use std::{collections::HashSet, ops::Range};

use crate::{
    Mode, Refusal,
    edits::Edits,
    lexer::{Kind, Token, start_of_text},
};

const KEYWORDS: [&[u8]; 3] = [b"asm", b"__asm", b"__asm__"];
const QUALIFIERS: [&[u8]; 3] = [b"volatile", b"__volatile", b"__volatile__"];
const NVIDIA_ONLY: &[u8] = b"hlfdqC";
const MODIFIERS: &[u8] = b"=+&";

/// What the brackets of one statement hold. All numbers are places in the list of tokens.
#[derive(Default)]
struct Statement {
    keyword: Option<usize>,
    open: usize,
    /// The tokens before the first colon.
    template: Range<usize>,
    colons: usize,
    /// Each operand's constraint, and its closing bracket.
    operands: Vec<(usize, usize)>,
    outputs: usize,
    names_host_registers: bool,
    has_macros: bool,
    close: usize,
}

struct Source<'a> {
    bytes: &'a [u8],
    tokens: &'a [Token],
}

pub fn rewrite(bytes: &[u8], tokens: &[Token], mode: Mode, edits: &mut Edits) -> Vec<Refusal> {
    let may_be_constraint =
        |pair: &[Token]| pair[0].kind == Kind::String && (pair[1].is(b'(') || pair[1].kind == Kind::DirectiveEnd);
    if memchr::memmem::find(bytes, b"asm").is_none() && !tokens.windows(2).any(may_be_constraint) {
        return Vec::new();
    }
    let source = Source { bytes, tokens };
    let (statements, loose_constraints) = source.statements();
    let statements = statements.iter().filter(|statement| source.is_ptx(statement));
    if mode != Mode::Standalone {
        statements.for_each(|statement| source.make_legal(statement, edits));
        loose_constraints.into_iter().for_each(|place| source.make_constraint_legal(place, edits));
        return Vec::new();
    }
    let results: Vec<_> = statements.map(|statement| source.lower(statement, edits)).collect();
    if results.iter().any(Result::is_ok) {
        let start = start_of_text(bytes);
        edits.replace(start..start, "#include <hipify/ptx.h>\n#line 1\n");
    }
    results.into_iter().filter_map(Result::err).collect()
}

impl Source<'_> {
    fn is(&self, place: usize, punctuation: u8) -> bool {
        self.tokens.get(place).is_some_and(|token| token.is(punctuation))
    }

    fn text(&self, place: usize) -> &[u8] {
        &self.bytes[self.tokens[place].span()]
    }

    /// The letters of a string that has the shape of a constraint.
    fn constraint(&self, place: usize) -> Option<&[u8]> {
        let inside = self.text(place).strip_prefix(b"\"")?.strip_suffix(b"\"")?;
        let letters = &inside[inside.iter().take_while(|byte| MODIFIERS.contains(byte)).count()..];
        (matches!(letters.len(), 1..=3) && letters.iter().all(u8::is_ascii_alphanumeric)).then_some(letters)
    }

    /// The statements, also those whose `asm` a macro hides, and the constraints that macros hold outside any.
    fn statements(&self) -> (Vec<Statement>, Vec<usize>) {
        let (mut found, mut loose, mut definitions, mut used) = (Vec::new(), Vec::new(), Vec::new(), HashSet::new());
        let (mut open, mut outside_directive) = (Vec::<Statement>::new(), Vec::new());
        for (place, token) in self.tokens.iter().enumerate() {
            match (token.kind, open.last_mut()) {
                (Kind::DirectiveStart, _) => outside_directive = std::mem::take(&mut open),
                (Kind::DirectiveEnd, _) => {
                    loose.extend(open.iter().flat_map(|unclosed| &unclosed.operands).map(|operand| operand.0));
                    open = std::mem::take(&mut outside_directive);
                    if place >= 3 && self.text(place - 3) == b"define" && self.constraint(place - 1).is_some() {
                        definitions.push(place - 1);
                    }
                }
                (Kind::Punctuation(b'('), _) => {
                    let template = place + 1..place + 1;
                    open.push(Statement {
                        keyword: self.keyword_before(place),
                        open: place,
                        template,
                        ..Statement::default()
                    });
                }
                (Kind::Punctuation(b')'), Some(_)) => {
                    let Some(inner) = open.pop() else { continue };
                    let operand = open.last_mut().and_then(|outer| outer.operands.last_mut());
                    operand
                        .filter(|operand| operand.0 + 1 == inner.open)
                        .into_iter()
                        .for_each(|operand| operand.1 = place);
                    if inner.keyword.is_some() || !inner.operands.is_empty() {
                        let template = if inner.colons == 0 { inner.template.start..place } else { inner.template };
                        found.push(Statement { close: place, template, ..inner });
                    }
                }
                (Kind::Punctuation(b':'), Some(statement)) => {
                    if statement.colons == 0 {
                        statement.template.end = place;
                    }
                    statement.colons += 1;
                }
                (Kind::String, statement) if self.is(place + 1, b'(') && self.constraint(place).is_some() => {
                    match statement {
                        Some(statement) => {
                            statement.operands.push((place, place));
                            statement.outputs += usize::from(statement.colons == 1);
                        }
                        None => loose.push(place),
                    }
                }
                (Kind::String, Some(statement)) if statement.colons > 2 => {
                    statement.names_host_registers |= self.text(place) != b"\"memory\"";
                }
                (Kind::Identifier, Some(statement)) => {
                    statement.has_macros = true;
                    if statement.colons > 0 && self.is(place + 1, b'(') {
                        used.insert(self.text(place));
                    }
                }
                _ => {}
            }
        }
        loose.extend(definitions.into_iter().filter(|&place| used.contains(self.text(place - 1))));
        (found, loose)
    }

    fn keyword_before(&self, open: usize) -> Option<usize> {
        let place = (0..open).rev().find(|&place| !QUALIFIERS.contains(&self.text(place)))?;
        KEYWORDS.contains(&self.text(place)).then_some(place)
    }

    /// The template's strings, joined and unescaped.
    fn template(&self, statement: &Statement) -> String {
        let strings = self.tokens[statement.template.clone()].iter().filter(|token| token.kind == Kind::String);
        strings.map(|token| string_value(&String::from_utf8_lossy(&token.text(self.bytes)))).collect()
    }

    /// Host assembly gives itself away by its constraints, or by a first word that PTX cannot have.
    fn is_ptx(&self, statement: &Statement) -> bool {
        let is_nvidia = |letters: &[u8]| matches!(letters, [letter] if b"rn0123456789".contains(letter) || NVIDIA_ONLY.contains(letter));
        let mut constraints = statement.operands.iter().filter_map(|operand| self.constraint(operand.0));
        if statement.names_host_registers || !constraints.all(|letters| is_nvidia(letters) || letters == b"i") {
            return false;
        }
        let template = self.template(statement);
        let text = template.trim_start();
        let (word, rest) =
            text.split_at(text.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(text.len()));
        let starts_with_string =
            self.tokens.get(statement.template.start).is_some_and(|token| token.kind == Kind::String);
        match word {
            _ if !starts_with_string => !statement.operands.is_empty(),
            "" if text.is_empty() => !statement.operands.is_empty(),
            "" => ["{", "}", "@", "/", "$", ".reg", ".pragma"].iter().any(|start| text.starts_with(start)),
            "trap" | "exit" | "brkpt" | "bra" => true,
            _ => {
                let is_label = rest.starts_with([':', '%']) && !word.starts_with(|first: char| first.is_ascii_digit());
                is_label && text.contains('.')
                    || hipify_ptx::is_opcode(word)
                        && (rest.starts_with(['.', '%']) || rest.is_empty() && statement.has_macros)
            }
        }
    }

    fn make_constraint_legal(&self, place: usize, edits: &mut Edits) {
        if let Some([letter]) = self.constraint(place)
            && NVIDIA_ONLY.contains(letter)
        {
            let end = self.tokens[place].span().end - 1;
            edits.replace(end - 1..end, if *letter == b'C' { "X" } else { "r" });
        }
    }

    fn make_legal(&self, statement: &Statement, edits: &mut Edits) {
        statement.operands.iter().for_each(|operand| self.make_constraint_legal(operand.0, edits));
        // nvcc does without the comma between two operands.
        for pair in statement.operands.windows(2).filter(|pair| pair[0].1 + 1 == pair[1].0) {
            let end = self.tokens[pair[0].1].span().end;
            edits.replace(end..end, ",");
        }
        let strings = self.tokens[statement.template.clone()].iter().filter(|token| token.kind == Kind::String);
        for span in strings.map(Token::span).filter(|_| statement.colons > 0) {
            let mut at = span.start;
            while at + 1 < span.end {
                match self.bytes[at..at + 2] {
                    [b'%', b'%'] => at += 1,
                    [b'%', next] if next.is_ascii_alphabetic() || b"_ ".contains(&next) => edits.replace(at..at, "%"),
                    _ => {}
                }
                at += 1;
            }
        }
    }

    /// Replaces all but the operands' expressions by a call of a lambda.
    fn lower(&self, statement: &Statement, edits: &mut Edits) -> Result<(), Refusal> {
        let start = self.tokens[statement.keyword.unwrap_or(statement.open)].span().start;
        let span = start..self.tokens[statement.close].span().end;
        let refusal = |cause: String, way_out: String| Refusal { span: span.clone(), cause, way_out };
        let has_directives =
            self.tokens[statement.open..statement.close].iter().any(|token| token.kind == Kind::DirectiveStart);
        if statement.keyword.is_none() || statement.has_macros || has_directives {
            let cause = "macros build this inline PTX, so it cannot be translated without compiling";
            return Err(refusal(cause.into(), "build the file with `cargo hipify`, or write the statement out".into()));
        }
        let inputs = statement.operands.len() - statement.outputs;
        let lambda = hipify_ptx::standalone::lambda(&self.template(statement), statement.outputs, inputs);
        let lambda = lambda.map_err(|problem| refusal(problem.cause, problem.way_out))?;
        let (mut from, mut text) = (start, format!("({lambda})("));
        for &(constraint, close) in &statement.operands {
            edits.replace(from..self.tokens[constraint + 1].span().start, std::mem::replace(&mut text, ", ".into()));
            from = self.tokens[close].span().end;
        }
        edits.replace(from..span.end, if statement.operands.is_empty() { text + ")" } else { ")".into() });
        Ok(())
    }
}

/// PTX needs no other escapes than those for white space and quotes.
fn string_value(literal: &str) -> String {
    let (prefix, quoted) = literal.split_once('"').unwrap_or_default();
    if prefix.ends_with('R') {
        let inside = quoted.split_once('(').and_then(|(_, rest)| rest.rsplit_once(')'));
        return inside.unwrap_or_default().0.to_owned();
    }
    let escapes = [("\\n", "\n"), ("\\t", "\t"), ("\\r", "\r"), ("\\\"", "\"")];
    escapes.iter().fold(quoted.strip_suffix('"').unwrap_or(quoted).to_owned(), |text, (escape, value)| {
        text.replace(escape, value)
    })
}

#[cfg(test)]
mod tests {
    use crate::{Mode, translate};

    fn translated(source: &str, mode: Mode) -> Result<String, String> {
        let translation = translate(source.as_bytes(), mode, &|_| false);
        match translation.refusals.first() {
            Some(refusal) => Err(refusal.cause.clone()),
            None => Ok(translation.text.map_or(source.to_owned(), |text| String::from_utf8(text).unwrap())),
        }
    }

    #[test]
    fn constraints_and_escapes_become_legal() {
        for (source, legal) in [
            (r#"asm("mov.u32 %0, %laneid; // %%a" : "=r"(a));"#, r#"asm("mov.u32 %0, %%laneid; // %%a" : "=r"(a));"#),
            (
                r#"ASM("@%p add.f64 %0, %0, %1;" : "+&d"(a) : "d"(f(b)));"#,
                r#"ASM("@%%p add.f64 %0, %0, %1;" : "+&r"(a) : "r"(f(b)));"#,
            ),
            (
                r#"asm volatile(#op ".f16 %0;" : "=h"(a) :: "memory");"#,
                r#"asm volatile(#op ".f16 %0;" : "=r"(a) :: "memory");"#,
            ),
            (r#"asm("add%2 %0;" : "+l"(a) "=r"(b) : "C"(c));"#, r#"asm("add%2 %0;" : "+r"(a), "=r"(b) : "X"(c));"#),
            ("#define IN(x) \"l\"(x)\n", "#define IN(x) \"r\"(x)\n"),
            (
                "#define P \"l\"\n#define Q \"l\"\nasm(\"st.u8 [%0], 0;\" :: P(a));",
                "#define P \"r\"\n#define Q \"l\"\nasm(\"st.u8 [%0], 0;\" :: P(a));",
            ),
            (
                "asm(\n#if A\n\"ld.f32 %0, [%a];\"\n#endif\n: \"=f\"(a));",
                "asm(\n#if A\n\"ld.f32 %0, [%%a];\"\n#endif\n: \"=r\"(a));",
            ),
        ] {
            assert_eq!(translated(source, Mode::Shim).as_deref(), Ok(legal));
        }
    }

    #[test]
    fn host_assembly_and_other_strings_stay() {
        for source in [
            r#"asm volatile("rdtsc" : "=a"(low), "=d"(high));"#,
            r#"MY_ASM(TEXT : "=a"(low), "=d"(high));"#,
            r#"asm("mul %k1" : "=d"(high) : "r"(x));"#,
            r#"asm("fsqrt" : "+f"(x)); asm("" ::: "memory"); int f() asm("g");"#,
            r#"asm("v_mov_b32 %0, %1" : "=v"(a) : "v"(b)); printf(a ? "%d" : "f");"#,
        ] {
            assert_eq!(translated(source, Mode::Shim).as_deref(), Ok(source));
            assert_eq!(translated(source, Mode::Standalone).as_deref(), Ok(source));
        }
    }

    #[test]
    fn only_a_statement_that_stands_alone_is_lowered() {
        let lowered =
            translated("asm(\"add.u32 %0,\"\n\" %1, 1;\" : \"=r\"(a[0]) : \"r\"(cudaSuccess));", Mode::Standalone)
                .unwrap();
        assert!(lowered.contains("ptx::add<") && lowered.ends_with("(a[0]), (hipSuccess));"), "{lowered}");
        for (source, cause) in [
            (r#"asm("addc.u32 %0, 0, 0;" : "=r"(a));"#, "carry flag"),
            (r#"asm("{ .reg .pred p;");"#, "shares a scope"),
            (r#"asm("@p trap;");"#, "shares a scope"),
            (r#"asm("add." TYPE " %0, 1, 2;" : "=r"(a));"#, "macros"),
            (r#"asm("wgmma.fence.sync.aligned;");"#, "no counterpart"),
        ] {
            assert!(translated(source, Mode::Standalone).unwrap_err().contains(cause), "{source}");
        }
    }
}
