//! Reads a file of Rust. C++'s tokens are near enough to tell its names from its strings and comments.

use std::collections::HashSet;

use camino::Utf8Path;
use hipify_mappings::{Lacking, lookup};
use hipify_translate::lexer::{Kind, tokenize};

use super::findings::Findings;

const COMPILED: [&str; 3] = [".ptx", ".cubin", ".fatbin"];

pub struct Role {
    pub is_build_script: bool,
    /// The crate has `.cu` files, from which any PTX that it names may be made.
    pub has_kernels: bool,
}

pub fn read<'a>(file: &'a Utf8Path, source: &[u8], role: &Role) -> Findings<'a> {
    let source = &source[..memchr::memmem::find(source, b"#[cfg(test)]").unwrap_or(source.len())];
    let (tokens, mut findings) = (tokenize(source), Findings::new(file));
    let mut declared = HashSet::new();
    for (index, token) in tokens.iter().enumerate() {
        let (before, text) = (&source[..token.span().start], token.text(source));
        let earlier = |back: usize| index.checked_sub(back).map(|it| tokens[it].text(source)).unwrap_or_default();
        match token.kind {
            Kind::Identifier if tokens.get(index + 1).is_some_and(|next| next.is(b'(')) => match lookup(&text) {
                Some(mapping) if *earlier(1) == *b"fn" => {
                    findings.declare(mapping);
                    declared.insert(text);
                }
                // Generated bindings wrap every function, used or not.
                Some(mapping) if !declared.contains(&text) => {
                    findings.only_if = Some("the program makes this call".to_owned());
                    findings.call(before, &text, mapping, mapping.shim);
                }
                _ => {}
            },
            Kind::String => {
                let text = String::from_utf8_lossy(&text);
                let text = text.trim_matches('"');
                findings.only_if = None;
                if role.is_build_script && text.contains("rustc-link-lib=") {
                    let name = text.rsplit('=').next().unwrap_or_default();
                    Lacking::linked_as(name).inspect(|lacking| findings.lack(before, lacking));
                }
                let is_included = earlier(3).starts_with(b"include_");
                if is_included && !role.has_kernels && COMPILED.iter().any(|it| text.ends_with(it)) {
                    let cause = format!("`{text}` is compiled for NVIDIA's GPUs, and the crate has no `.cu` file");
                    findings.refuse(before, cause, "have its build script compile the CUDA source".to_owned());
                }
            }
            _ => {}
        }
    }
    findings
}
