//! What an entry is called, and the checksum that seals it.

use std::{fmt, str::FromStr};

use xxhash_rust::xxh3::Xxh3;

use crate::Digest;

/// A kind of entry. Each has a folder, whose name holds the version of its format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bucket {
    /// For a key: the sets of files with which its step ran, and the result of each.
    Manifests,
    Results,
    /// Manifests and results that mean something on this machine alone.
    Local,
}

impl Bucket {
    pub(crate) const ALL: [Self; 3] = [Self::Manifests, Self::Results, Self::Local];

    pub(crate) fn folder(self) -> &'static str {
        match self {
            Self::Manifests => "manifests-v1",
            Self::Results => "results-v1",
            Self::Local => "local-v1",
        }
    }
}

/// Prints as the entry's path in the cache, in an export and on a remote.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct EntryName {
    pub bucket: Bucket,
    pub digest: Digest,
}

/// No larger entry is taken from an export or a remote.
pub const MOST_ENTRY_BYTES: u64 = 1 << 30;
const CHECKSUM_BYTES: usize = 16;

impl EntryName {
    /// What follows the payload. It covers the name too, so that an entry under another's name is damaged.
    pub(crate) fn checksum(&self, payload: &[u8]) -> [u8; CHECKSUM_BYTES] {
        let mut hash = Xxh3::new();
        hash.update(self.digest.as_ref());
        hash.update(payload);
        hash.digest128().to_le_bytes()
    }

    pub(crate) fn seal(&self, payload: &[u8]) -> Vec<u8> {
        [payload, &self.checksum(payload)].concat()
    }

    /// The payload, unless the entry is damaged.
    pub(crate) fn unseal(&self, mut sealed: Vec<u8>) -> Option<Vec<u8>> {
        let checksum = sealed.split_off(sealed.len().checked_sub(CHECKSUM_BYTES)?);
        (checksum == self.checksum(&sealed)).then_some(sealed)
    }
}

impl fmt::Display for EntryName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let digest = self.digest.to_string();
        write!(formatter, "{}/{}/{digest}", self.bucket.folder(), &digest[..2])
    }
}

impl FromStr for EntryName {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let digest = text.rsplit('/').next().ok_or(())?.parse()?;
        Bucket::ALL.into_iter().map(|bucket| Self { bucket, digest }).find(|name| name.to_string() == text).ok_or(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_damage_is_noticed(payload: Vec<u8>, place: Index, flip in 1..=255u8) {
            let name = EntryName { bucket: Bucket::Results, digest: Digest::of(&payload) };
            let mut sealed = name.seal(&payload);
            prop_assert_eq!(name.unseal(sealed.clone()), Some(payload));
            let place = place.index(sealed.len());
            prop_assert_eq!(name.unseal(sealed[..place].to_vec()), None);
            prop_assert_eq!(EntryName { digest: Digest::of("other"), ..name }.unseal(sealed.clone()), None);
            sealed[place] ^= flip;
            prop_assert_eq!(name.unseal(sealed), None);
        }
    }

    #[test]
    fn a_name_cannot_leave_the_cache() {
        let name = EntryName { bucket: Bucket::Manifests, digest: Digest::of("") };
        assert_eq!(name.to_string().parse(), Ok(name));
        for prefix in ["/", "../", "results-v1/../"] {
            assert_eq!(format!("{prefix}{name}").parse::<EntryName>(), Err(()));
        }
    }
}
