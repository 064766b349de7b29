//! What each CUDA name becomes on ROCm, as data.
//!
//! [`lookup`] and [`header`] serve the translator, [`HEADERS`] the stand-in toolkit, and [`table`] the generators.

mod lacking;
pub mod table;

pub use lacking::{LACKING, Lacking};
pub use table::{Action, Kind, Library};

/// Changes whenever a mapping or a header does.
pub const DIGEST: &str = env!("SOURCE_DIGEST");

/// The host API's headers, under CUDA's names.
pub const HEADERS: hipify_carry::Files = hipify_carry::carried!();

/// Where a header of CUDA's name is that leads to ROCm's, among [`HEADERS`].
pub const NATIVE_HEADERS: &str = "hipify/as_rocm";

// One text and offsets into it, rather than many strings, leave the loader nothing to relocate.
static ENTRIES: &str = include_str!(concat!(env!("OUT_DIR"), "/entries.txt"));
static STARTS: &[u32] = &include!(concat!(env!("OUT_DIR"), "/starts.rs"));

/// What is known about a CUDA name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mapping {
    /// A macro that stands for another name has that name's kind.
    pub kind: Kind,
    pub library: Library,
    /// How many a function has.
    pub parameters: usize,
    /// It is a type whose values or fields lie otherwise in ROCm's, so that Rust would misread it.
    pub differs: bool,
    /// What native translation does with it. Never [`Action::Shim`].
    pub action: Action,
    /// What the shim does with it. Only a function's refusal stops a program that uses the shim.
    pub shim: Action,
    /// What a translation for hipDNN does with it, if it is one of cuDNN's that hipDNN has.
    pub hipdnn: Option<Action>,
}

/// The mapping of an identifier, if it is one of CUDA's host API.
pub fn lookup(name: &[u8]) -> Option<Mapping> {
    let mut columns = first_entry_from(name)?;
    columns.next().filter(|found| found.as_bytes() == name)?;
    let mut number = || columns.next()?.parse::<usize>().ok();
    let (kind, library) = (Kind::ALL[number()?], Library::ALL[number()?]);
    let (parameters, differs) = (number()?, number()? != 0);
    let mut action = || Action::parse(columns.next()?);
    Some(Mapping { kind, library, parameters, differs, action: action()?, shim: action()?, hipdnn: action() })
}

/// Whether pasting something to `prefix` can give one of CUDA's names.
pub fn begins_a_name(prefix: &[u8]) -> bool {
    first_entry_from(prefix).and_then(|mut columns| columns.next()).is_some_and(|it| it.as_bytes().starts_with(prefix))
}

/// The columns of the first entry whose name does not sort before `name`.
fn first_entry_from(name: &[u8]) -> Option<impl Iterator<Item = &'static str>> {
    if !table::has_cuda_prefix(name) {
        return None;
    }
    let name_at = |start: u32| ENTRIES.as_bytes()[start as usize..].iter().take_while(|&&byte| byte != b'\t');
    let start = STARTS.get(STARTS.partition_point(|&start| name_at(start).lt(name)))?;
    Some(ENTRIES[*start as usize..].lines().next()?.split('\t'))
}

/// What native translation does with one of CUDA's headers.
pub fn header(cuda_header: &str) -> Option<Action> {
    table::native_headers().find(|decision| decision.name == cuda_header).map(|decision| decision.action)
}
