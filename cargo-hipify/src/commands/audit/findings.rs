//! What reading one file gives.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use hipify_mappings::{Action, Kind, Lacking, Mapping};
use serde::Serialize;

/// A library of NVIDIA's that a crate uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Library {
    pub name: &'static str,
    pub provided: bool,
    /// What a feature that turns it on is usually called.
    #[serde(skip)]
    pub feature: &'static str,
}

#[derive(Debug, Clone, Serialize)]
pub struct Refusal {
    /// In the crate's folder.
    pub file: Utf8PathBuf,
    pub line: usize,
    pub cause: String,
    pub way_out: String,
    /// It stops nothing unless this holds.
    pub only_if: Option<String>,
    #[serde(skip)]
    pub library: Option<Library>,
}

pub struct Findings<'a> {
    pub file: &'a Utf8Path,
    /// What the use of the code that is being read depends on.
    pub only_if: Option<String>,
    pub libraries: BTreeSet<Library>,
    pub refusals: Vec<Refusal>,
    /// The headers that it includes outside any `#if`.
    pub sure_includes: Vec<String>,
    /// The byte up to which lines are counted, and its line.
    counted: (usize, usize),
}

impl<'a> Findings<'a> {
    pub fn new(file: &'a Utf8Path) -> Self {
        let (libraries, refusals, sure_includes) = Default::default();
        Self { file, only_if: None, libraries, refusals, sure_includes, counted: (0, 1) }
    }

    /// `before` is the file's text up to the place, which never moves backwards.
    pub fn refuse(&mut self, before: &[u8], cause: String, way_out: String) -> &mut Refusal {
        let line = self.counted.1 + memchr::memchr_iter(b'\n', &before[self.counted.0..]).count();
        self.counted = (before.len(), line);
        let (file, only_if) = (self.file.to_owned(), self.only_if.clone());
        self.refusals.push(Refusal { file, line, cause, way_out, only_if, library: None });
        self.refusals.last_mut().expect("one was just added")
    }

    pub fn lack(&mut self, before: &[u8], lacking: &'static Lacking) {
        let feature = lacking.link_names.first().unwrap_or(&lacking.title);
        let library = Library { name: lacking.title, provided: false, feature };
        self.refuse(before, lacking.cause(), lacking.way_out()).library = Some(library);
    }

    /// Notes the library of a function, and returns it.
    pub fn declare(&mut self, mapping: Mapping) -> Option<Library> {
        let library = Library { name: mapping.library.title(), provided: true, feature: mapping.library.stem() };
        (mapping.kind == Kind::Function).then_some(library).inspect(|library| _ = self.libraries.insert(*library))
    }

    pub fn call(&mut self, before: &[u8], name: &[u8], mapping: Mapping, action: Action) {
        if let (Some(library), Action::Refuse(reason)) = (self.declare(mapping), action) {
            let cause = format!("`{}` is not supported: {reason}", String::from_utf8_lossy(name));
            self.refuse(before, cause, "turn off the feature that needs it".to_owned()).library = Some(library);
        }
    }
}
