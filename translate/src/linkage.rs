//! `extern "C"` functions, which Rust calls with CUDA's values even when the C++ side has ROCm's.

use std::collections::{HashMap, HashSet};

use crate::{Refusal, code::Code, lexer::Kind};

/// Whether `name` is a type whose values or fields differ in ROCm.
pub fn differs(name: &[u8]) -> bool {
    hipify_mappings::lookup(name).is_some_and(|mapping| mapping.differs)
}

/// Refuses each use of a type that differs in ROCm in the signature of an `extern "C"` function.
pub fn check(code: &Code) -> Vec<Refusal> {
    let mut walk = Walk { code, refusals: Vec::new(), holders: HashMap::new(), linkage_macros: HashSet::new() };
    let (mut file, mut directive) = (Scope::default(), None);
    for (index, token) in code.tokens.iter().enumerate() {
        match (token.kind, &mut directive) {
            (Kind::DirectiveStart, _) => directive = Some((index + 2, Scope::default())),
            (Kind::DirectiveEnd, Some((name, scope))) => {
                if scope.declaration.has_c_linkage {
                    walk.linkage_macros.insert(code.text(*name).into_owned());
                }
                directive = None;
            }
            (_, Some((_, scope))) => walk.step(scope, index),
            (_, None) => walk.step(&mut file, index),
        }
    }
    walk.refusals
}

struct Walk<'a> {
    code: &'a Code<'a>,
    refusals: Vec<Refusal>,
    /// The program's structs and typedefs that hold a type that differs, with that type's token.
    holders: HashMap<Vec<u8>, usize>,
    /// The macros that stand for `extern "C"`.
    linkage_macros: HashSet<Vec<u8>>,
}

#[derive(Default)]
struct Scope {
    /// For each open namespace or linkage block, whether it has C linkage.
    blocks: Vec<bool>,
    /// How many braces of a body are open.
    depth: usize,
    declaration: Declaration,
}

#[derive(Default)]
struct Declaration {
    has_c_linkage: bool,
    is_internal: bool,
    is_namespace: bool,
    is_type: bool,
    has_parameters: bool,
    /// The names that it gives a type.
    names: Vec<usize>,
    /// Each token of a type that differs or of a holder, and the token of the type that differs.
    differing: Vec<(usize, usize)>,
}

impl Walk<'_> {
    fn step(&mut self, scope: &mut Scope, index: usize) {
        let (code, declaration) = (self.code, &mut scope.declaration);
        let opens_linkage_block = || code.is_word(index.wrapping_sub(2), &["extern"]);
        match code.tokens[index].kind {
            Kind::Identifier if scope.depth == 0 || declaration.is_type => self.word(declaration, index, scope.depth),
            Kind::Punctuation(b'{') if scope.depth == 0 && (declaration.is_namespace || opens_linkage_block()) => {
                let inherits = declaration.is_namespace && scope.blocks.last() == Some(&true);
                scope.blocks.push(std::mem::take(declaration).has_c_linkage || inherits);
            }
            Kind::Punctuation(b'{') => {
                scope.depth += 1;
                if scope.depth == 1 && !declaration.is_type {
                    self.finish(scope);
                }
            }
            Kind::Punctuation(b'}') if scope.depth == 0 => _ = scope.blocks.pop(),
            Kind::Punctuation(b'}') => scope.depth -= 1,
            Kind::Punctuation(b'(') if scope.depth == 0 => declaration.has_parameters = true,
            Kind::Punctuation(b';') if scope.depth == 0 => self.finish(scope),
            _ => {}
        }
    }

    fn word(&self, declaration: &mut Declaration, index: usize, depth: usize) {
        let (code, word) = (self.code, self.code.text(index));
        if let Some(cause) = self.holders.get(&*word).copied().or_else(|| differs(&word).then_some(index)) {
            return declaration.differing.push((index, cause));
        }
        match &*word {
            _ if depth > 0 => {}
            b"extern" => declaration.has_c_linkage |= *code.text(index + 1) == *b"\"C\"",
            b"static" => declaration.is_internal = true,
            b"namespace" => declaration.is_namespace = true,
            b"typedef" | b"using" => declaration.is_type = true,
            b"struct" | b"class" | b"union" => declaration.is_type |= code.is_any(index + 2, b"{:"),
            word if self.linkage_macros.contains(word) => declaration.has_c_linkage = true,
            _ if declaration.is_type && code.is_any(index + 1, b";{=:") => declaration.names.push(index),
            _ => {}
        }
    }

    fn finish(&mut self, scope: &mut Scope) {
        let (code, declaration) = (self.code, std::mem::take(&mut scope.declaration));
        let Some(&(used, cause)) = declaration.differing.first() else { return };
        let has_c_linkage = declaration.has_c_linkage || scope.blocks.last() == Some(&true);
        if declaration.is_type {
            self.holders.extend(declaration.names.iter().map(|&name| (code.text(name).into_owned(), cause)));
        } else if has_c_linkage
            && declaration.has_parameters
            && !declaration.is_internal
            && !is_opaque(code, used, cause)
        {
            let name = String::from_utf8_lossy(&code.text(cause)).into_owned();
            self.refusals.push(Refusal {
                span: code.tokens[used].span(),
                cause: format!("this `extern \"C\"` function passes `{name}`, whose values or fields differ in ROCm"),
                way_out: "pass a type of your own and convert it, or build with `--libraries shim`".to_owned(),
            });
        }
    }
}

/// A pointer to the program's own struct is mostly a handle that the caller never looks into.
fn is_opaque(code: &Code, used: usize, cause: usize) -> bool {
    used != cause && code.is_any(used + 1, b"*")
}
