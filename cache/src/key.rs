//! Digests, and keys that are made of named parts.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// A SHA-256 digest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// The digest of a list. Lengths are hashed too, so that `["ab", "c"]` differs from `["a", "bc"]`.
    pub fn of_list(items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut hash = Sha256::new();
        for item in items {
            hash.update((item.as_ref().len() as u64).to_le_bytes());
            hash.update(item);
        }
        Self(hash.finalize().into())
    }

    /// The first 64 bits in hexadecimal, for names that people see.
    pub fn short(&self) -> String {
        self.to_string()[..16].to_owned()
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
    }
}

impl FromStr for Digest {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let mut digest = Self([0; 32]);
        for (index, byte) in digest.0.iter_mut().enumerate() {
            *byte = u8::from_str_radix(text.get(2 * index..2 * index + 2).ok_or(())?, 16).map_err(drop)?;
        }
        (digest.to_string() == text).then_some(digest).ok_or(())
    }
}

/// All that is known of a step before it runs. The parts have names so that a miss can say what changed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key {
    parts: Vec<(String, Digest)>,
}

impl Key {
    pub fn new(kind: &str) -> Self {
        Self::default().with("the kind of output", kind)
    }

    pub fn with(self, name: &str, value: impl AsRef<[u8]>) -> Self {
        self.with_list(name, [value])
    }

    pub fn with_list(mut self, name: &str, values: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        self.parts.push((name.to_owned(), Digest::of_list(values)));
        self
    }

    pub fn digest(&self) -> Digest {
        Digest::of_list(self.parts.iter().flat_map(|(name, value)| [name.as_bytes(), value.as_ref()]))
    }

    /// The names of the parts that `earlier` does not have with the same value.
    pub fn changes_since(&self, earlier: &Key) -> Vec<&str> {
        self.parts.iter().filter(|part| !earlier.parts.contains(part)).map(|(name, _)| name.as_str()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_printed_form_of_a_digest_parses() {
        let digest = Digest::of("abc");
        let text = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        assert_eq!(text.parse(), Ok(digest));
        for other in [&text[1..], &text.to_uppercase(), &format!("{text}0"), &text.replace("01", "+1")] {
            assert_eq!(other.parse::<Digest>(), Err(()));
        }
    }

    #[test]
    fn the_boundaries_of_values_count() {
        let key = |values: [&str; 2]| Key::new("kind").with_list("flags", values);
        assert_ne!(key(["ab", "c"]).digest(), key(["a", "bc"]).digest());
        assert_eq!(key(["ab", "c"]).changes_since(&key(["a", "bc"])), ["flags"]);
    }
}
