//! What each CUDA name becomes on ROCm, as data.
//!
//! [`lookup`] and [`header`] serve the translator, [`HEADERS`] the stand-in toolkit, and [`table`] the generators.

pub mod table;

pub use table::{Action, Kind, Library};

/// Changes whenever a mapping or a header does.
pub const DIGEST: &str = env!("SOURCE_DIGEST");

/// The host API's headers, under CUDA's names.
pub const HEADERS: hipify_carry::Files = hipify_carry::carried!();

// One text and offsets into it, rather than many strings, leave the loader nothing to relocate.
static ENTRIES: &str = include_str!(concat!(env!("OUT_DIR"), "/entries.txt"));
static STARTS: &[u32] = &include!(concat!(env!("OUT_DIR"), "/starts.rs"));

/// What is known about a CUDA name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mapping {
    /// A macro that stands for another name has that name's kind.
    pub kind: Kind,
    pub library: Library,
    /// What native translation does with it.
    pub action: Action,
    /// What the shim does with it. Only a function's refusal stops a program that uses the shim.
    pub shim: Action,
}

/// The mapping of an identifier, if it is one of CUDA's host API.
pub fn lookup(name: &[u8]) -> Option<Mapping> {
    if !table::has_cuda_prefix(name) {
        return None;
    }
    let columns = |start: u32| ENTRIES[start as usize..].split(['\t', '\n']);
    let name_at = |start: u32| ENTRIES.as_bytes()[start as usize..].iter().take_while(|&&byte| byte != b'\t');
    let position = STARTS.binary_search_by(|&start| name_at(start).cmp(name)).ok()?;
    let mut columns = columns(STARTS[position]).skip(1);
    let mut number = || columns.next()?.parse::<usize>().ok();
    let (kind, library) = (Kind::ALL[number()?], Library::ALL[number()?]);
    Some(Mapping { kind, library, action: Action::parse(columns.next()?)?, shim: Action::parse(columns.next()?)? })
}

/// The ROCm header that replaces one of CUDA's in native translation.
pub fn header(cuda_header: &[u8]) -> Option<&'static str> {
    let mut pairs = include_str!("../headers.txt").lines().filter_map(|line| line.split_once(" | "));
    pairs.find(|(cuda, _)| cuda.as_bytes() == cuda_header).map(|(_, rocm)| rocm)
}
