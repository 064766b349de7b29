//! What the files of a program have to agree on.

use std::collections::{BTreeMap, BTreeSet};

use hipify_mappings::Library;

use crate::{
    lexer::{newline_of, start_of_text},
    own_names::Declared,
};

/// What cuDNN becomes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dnn {
    #[default]
    Miopen,
    Hipdnn,
}

/// What is known of a file, or of all files of a program.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Program {
    pub(crate) dnn: Dnn,
    /// CUDA's libraries whose headers it includes.
    pub libraries: BTreeSet<Library>,
    /// It has a kernel, or one of CUDA's names or headers.
    pub(crate) names_cuda: bool,
    pub(crate) declared: BTreeMap<Vec<u8>, Declared>,
    /// It uses something that HIP lacks, or that means something else there.
    pub needs_dialect: bool,
    /// The libraries of which it calls a wrapper.
    pub(crate) wrapped: BTreeSet<Library>,
    /// One of CUDA's names had to stay.
    pub(crate) keeps_names: bool,
    /// It uses `##`.
    pub(crate) pastes: bool,
    /// It gives a macro or function the beginning of one of CUDA's names.
    pub(crate) passes_a_prefix: bool,
}

impl Program {
    /// A program of which no file is known yet.
    pub fn new(dnn: Dnn) -> Self {
        Self { dnn, ..Self::default() }
    }

    /// Adds what is known of another file.
    pub fn join(&mut self, other: &Self) {
        self.libraries.extend(&other.libraries);
        self.wrapped.extend(&other.wrapped);
        other.declared.iter().for_each(|(name, how)| self.declare(name, *how));
        self.names_cuda |= other.names_cuda;
        self.needs_dialect |= other.needs_dialect;
        self.keeps_names |= other.keeps_names;
        self.pastes |= other.pastes;
        self.passes_a_prefix |= other.passes_a_prefix;
    }

    /// Whether there is anything of CUDA in it.
    pub fn uses_cuda(&self) -> bool {
        self.names_cuda || self.needs_dialect || self.keeps_names
    }

    /// Whether its files translate otherwise once this is known.
    pub fn changes_translation(&self) -> bool {
        self.dnn != Dnn::default() || !self.declared.is_empty()
    }

    /// Whether it needs the headers that define CUDA's names.
    pub fn needs_cuda_names(&self) -> bool {
        self.keeps_names || self.pastes && self.passes_a_prefix
    }

    /// The lines that a file needs in front. `has_runtime` says that it needs no `hip_runtime.h`, or includes it.
    pub fn prologue(&self, has_runtime: bool) -> Vec<&'static str> {
        let has_own_runtime = self.needs_dialect || self.needs_cuda_names() || self.wrapped.contains(&Library::Runtime);
        let has_own_driver = self.wrapped.contains(&Library::Driver)
            || self.libraries.contains(&Library::Driver)
                && (has_own_runtime || self.libraries.contains(&Library::Nvrtc));
        let lines = [
            ("#define HIPIFY_CUDA_NAMES", self.needs_cuda_names()),
            ("#include <hipify/dialect.h>", self.needs_dialect),
            ("#include <hipify/native/runtime.h>", has_own_runtime && !has_own_driver),
            ("#include <hipify/native/driver.h>", has_own_driver),
            ("#include <hip/hip_runtime.h>", !(has_runtime || has_own_runtime || has_own_driver)),
        ];
        lines.into_iter().filter(|(_, is_needed)| *is_needed).map(|(line, _)| line).collect()
    }

    pub(crate) fn declare(&mut self, name: &[u8], how: Declared) {
        let known = self.declared.entry(name.to_vec()).or_insert(how);
        *known = how.max(*known);
    }
}

/// `text` with `lines` in front. Line numbers hold.
pub fn with_prologue(text: &[u8], lines: &[&str]) -> Vec<u8> {
    let (byte_order_mark, rest) = text.split_at(start_of_text(text));
    let newline = newline_of(rest);
    let renumbering = (!lines.is_empty()).then_some(&"#line 1");
    let prologue: String = lines.iter().chain(renumbering).flat_map(|line| [line, newline]).collect();
    [byte_order_mark, prologue.as_bytes(), rest].concat()
}
