//! Parses what the disassembler prints.

use std::cell::Cell;

use crate::{
    machine::{ACCUMULATORS, DISCARD, EXEC, EXECZ, M0, PRIVATE_APERTURE, SCC, SHARED_APERTURE, VCC, VCCZ},
    target::Family,
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place {
    Scalar(u8),
    /// A row of the vector register file.
    Vector(usize),
    /// A constant that is the same number at any width.
    Integer(i64),
    /// A constant that takes the format of its operand.
    Float(f64),
    /// Bits that follow the instruction.
    Literal(u64),
    /// `off` or `null`.
    Nothing,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Operand {
    pub place: Place,
    /// How many registers it spans.
    pub count: usize,
    pub negate: bool,
    pub absolute: bool,
    pub sign_extend: bool,
    /// It names the upper half of a register.
    pub high: bool,
}

impl Operand {
    pub fn new(place: Place) -> Self {
        Self { place, count: 1, negate: false, absolute: false, sign_extend: false, high: false }
    }

    fn parse(text: &str) -> Option<Self> {
        let inside = |open, close| Self::parse(text.strip_prefix(open)?.strip_suffix(close)?);
        if let Some(place) = constant(text) {
            Some(Self::new(place))
        } else if let Some(operand) = inside("-", "").or_else(|| inside("neg(", ")")) {
            Some(Self { negate: true, ..operand })
        } else if let Some(operand) = inside("|", "|") {
            Some(Self { absolute: true, ..operand })
        } else if let Some(operand) = inside("sext(", ")") {
            Some(Self { sign_extend: true, ..operand })
        } else if let Some(operand) = inside("", ".h") {
            Some(Self { high: true, ..operand })
        } else {
            inside("", ".l").or_else(|| inside("lit(", ")")).or_else(|| {
                let (place, count) = register(text)?;
                Some(Self { count, ..Self::new(place) })
            })
        }
    }

    pub fn vector(&self) -> Option<usize> {
        if let Place::Vector(row) = self.place { Some(row) } else { None }
    }

    /// The scalar register to write.
    pub fn scalar(&self) -> Option<u8> {
        match self.place {
            Place::Scalar(register) => Some(register),
            Place::Nothing => Some(DISCARD),
            _ => None,
        }
    }
}

pub fn integer(text: &str) -> Option<i64> {
    match (text.strip_prefix("0x"), text.strip_prefix("-0x")) {
        (Some(digits), _) => u64::from_str_radix(digits, 16).ok().map(|bits| bits as i64),
        (_, Some(digits)) => i64::from_str_radix(digits, 16).ok().map(|magnitude| -magnitude),
        _ => text.parse().ok(),
    }
}

fn constant(text: &str) -> Option<Place> {
    Some(match (text, integer(text)) {
        (_, Some(bits)) if text.starts_with("0x") => Place::Literal(bits as u64),
        (_, Some(value)) => Place::Integer(value),
        ("src_shared_base", _) => Place::Integer(SHARED_APERTURE as i64),
        ("src_private_base", _) => Place::Integer(PRIVATE_APERTURE as i64),
        ("src_shared_limit", _) => Place::Integer((SHARED_APERTURE | 0xffff_ffff) as i64),
        ("src_private_limit", _) => Place::Integer((PRIVATE_APERTURE | 0xffff_ffff) as i64),
        ("off" | "null", _) => Place::Nothing,
        _ => Place::Float(text.parse().ok().filter(|_| text.contains('.'))?),
    })
}

fn register(text: &str) -> Option<(Place, usize)> {
    const FIRST_TEMPORARY: usize = 108;
    for (name, first) in [("vcc", VCC), ("exec", EXEC), ("flat_scratch", 102), ("xnack_mask", 104)] {
        match text.strip_prefix(name) {
            Some("") => return Some((Place::Scalar(first), 2)),
            Some("_lo") => return Some((Place::Scalar(first), 1)),
            Some("_hi") => return Some((Place::Scalar(first + 1), 1)),
            _ => {}
        }
    }
    match text {
        "m0" => return Some((Place::Scalar(M0), 1)),
        "src_vccz" => return Some((Place::Scalar(VCCZ), 1)),
        "src_execz" => return Some((Place::Scalar(EXECZ), 1)),
        "src_scc" => return Some((Place::Scalar(SCC), 1)),
        _ => {}
    }
    let (file, range) = text.split_at(text.find(|letter: char| !letter.is_ascii_lowercase())?);
    let range = range.trim_matches(['[', ']']);
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
    let place = match file {
        "s" => Place::Scalar(first as u8),
        "ttmp" => Place::Scalar((FIRST_TEMPORARY + first) as u8),
        "v" => Place::Vector(first),
        "a" => Place::Vector(ACCUMULATORS + first),
        _ => return None,
    };
    (first <= last && last < 256).then(|| (place, last - first + 1))
}

/// A word such as `clamp` or `offset:16`.
struct Modifier<'a> {
    name: &'a str,
    value: &'a str,
    was_read: Cell<bool>,
}

pub struct Instruction<'a> {
    /// Without the suffix that tells the encoding.
    pub name: &'a str,
    pub operands: Vec<Operand>,
    modifiers: Vec<Modifier<'a>>,
    /// The first four bytes, for fields that are easier to read there than in the text.
    pub word: u32,
    /// The address of the next instruction.
    pub next: u64,
    pub family: Family,
}

impl<'a> Instruction<'a> {
    pub fn parse(text: &'a str, word: u32, next: u64, family: Family) -> Option<Self> {
        let mut depth = 0;
        let is_separator = |letter| {
            depth += i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
            depth == 0 && matches!(letter, ' ' | ',')
        };
        let mut words = text.split(is_separator).filter(|word| !word.is_empty());
        let encodings = ["_dpp", "_sdwa", "_e32", "_e64"];
        let name = encodings.iter().fold(words.next()?, |name, suffix| name.trim_end_matches(suffix));
        let mut instruction = Self { name, operands: Vec::new(), modifiers: Vec::new(), word, next, family };
        for word in words {
            if let Some(operand) = Operand::parse(word) {
                instruction.operands.push(operand);
            } else {
                let (name, value) = word.split_once([':', '(']).unwrap_or((word, ""));
                instruction.modifiers.push(Modifier { name, value, was_read: Cell::new(false) });
            }
        }
        Some(instruction)
    }

    pub fn operand(&self, index: usize) -> Option<&Operand> {
        self.operands.get(index)
    }

    pub fn modifier(&self, name: &str) -> Option<&'a str> {
        let modifier = self.modifiers.iter().find(|modifier| modifier.name == name)?;
        modifier.was_read.set(true);
        Some(modifier.value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.modifier(name).is_some()
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        integer(self.modifier(name)?)
    }

    /// The numbers in a modifier such as `quad_perm:[1,0,3,2]`.
    pub fn list(&self, name: &str) -> Option<Vec<usize>> {
        self.modifier(name)?.trim_matches(['[', ']']).split(',').map(|item| item.parse().ok()).collect()
    }

    /// Whether item `index` is set in a modifier such as `neg_lo:[0,1]`.
    pub fn flag(&self, name: &str, index: usize) -> Option<bool> {
        Some(self.list(name)?.get(index) == Some(&1))
    }

    /// The 16-bit constant of a scalar instruction. It stands for all the modifiers, which only spell it out.
    pub fn immediate(&self) -> u16 {
        self.modifiers.iter().for_each(|modifier| modifier.was_read.set(true));
        self.word as u16
    }

    /// Whether every modifier was looked at, so that none is silently ignored.
    pub fn is_understood(&self) -> bool {
        self.modifiers.iter().all(|modifier| modifier.was_read.get())
    }
}
