//! What a CUDA name becomes.

use std::fmt;

use super::Rewrite;

const NO_COUNTERPART: &str = "ROCm has no counterpart";

/// What a CUDA name becomes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// This ROCm name means the same. A function takes the same arguments.
    Rename(&'static str),
    /// This call means the same. `$1` stands for the first argument, as in `hipHostMalloc($1, $2, 0)`. In native
    /// translation a cast may stand before an argument, and declarations before the call.
    Rewrite(&'static str),
    /// Native translation only: a rename to something that one of our headers defines, or stands in for.
    Wrap(&'static str),
    /// Native translation only: CUDA's name stays, and a generated header defines it.
    Keep,
    /// The shim has code of its own for it.
    Shim,
    /// A hint that changes no result, so the function does nothing and succeeds.
    Ignore,
    /// It cannot keep its meaning, for this reason.
    Refuse(&'static str),
}

impl Action {
    /// The refusal of a name that nobody has paired.
    pub const UNPAIRED: Self = Self::Refuse(NO_COUNTERPART);

    /// Reads an action as the data files write it.
    pub fn parse(text: &'static str) -> Option<Self> {
        match text.split_once(' ').unwrap_or((text, "")) {
            ("shim", "") => Some(Self::Shim),
            ("ignore", "") => Some(Self::Ignore),
            ("keep", "") => Some(Self::Keep),
            ("refuse", "") => Some(Self::UNPAIRED),
            (_, "") => None,
            ("rename", name) => Some(Self::Rename(name)),
            ("wrap", name) => Some(Self::Wrap(name)),
            ("rewrite", call) => Some(Self::Rewrite(call)),
            ("refuse", reason) => Some(Self::Refuse(reason)),
            _ => None,
        }
    }

    /// The ROCm name that a rename or a rewrite leads to.
    pub fn target(self) -> Option<&'static str> {
        match self {
            Self::Rename(name) | Self::Wrap(name) => Some(name),
            Self::Rewrite(call) => Some(Rewrite::parse(call)?.function),
            Self::Keep | Self::Shim | Self::Ignore | Self::Refuse(_) => None,
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Rename(name) => write!(f, "rename {name}"),
            Self::Rewrite(call) => write!(f, "rewrite {call}"),
            Self::Wrap(name) => write!(f, "wrap {name}"),
            Self::Keep => f.write_str("keep"),
            Self::Shim => f.write_str("shim"),
            Self::Ignore => f.write_str("ignore"),
            Self::UNPAIRED => f.write_str("refuse"),
            Self::Refuse(reason) => write!(f, "refuse {reason}"),
        }
    }
}
