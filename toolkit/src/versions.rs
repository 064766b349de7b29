//! The CUDA version and the compute capability that programs are told.

use std::{fmt, str::FromStr};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct CudaVersion {
    pub major: u32,
    pub minor: u32,
}

impl FromStr for CudaVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse =
            |(major, minor): (&str, &str)| Some(Self { major: major.parse().ok()?, minor: minor.parse().ok()? });
        let version = text.split_once('.').and_then(parse).filter(|it| (11..=13).contains(&it.major) && it.minor < 10);
        version.ok_or_else(|| "give a version from 11.0 to 13.9, such as 12.4".to_owned())
    }
}

impl fmt::Display for CudaVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}

/// A compute capability, as the number in `sm_86`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Capability(u32);

impl Capability {
    const KNOWN: [u32; 23] =
        [35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121];

    pub fn number(self) -> u32 {
        self.0
    }

    pub fn major_minor(self) -> (u32, u32) {
        (self.0 / 10, self.0 % 10)
    }

    /// What CUDA 12 compiles for, up to this one.
    pub fn and_lower(self) -> impl Iterator<Item = Self> {
        Self::KNOWN.into_iter().map(Self).filter(move |other| *other == self || (Self(50)..self).contains(other))
    }
}

impl FromStr for Capability {
    type Err = String;

    /// `8.6`, `86`, `sm_86` or `compute_90a`.
    fn from_str(text: &str) -> Result<Self, String> {
        let digits = ["sm_", "compute_", "lto_"].iter().find_map(|prefix| text.strip_prefix(prefix)).unwrap_or(text);
        let number = digits.trim_end_matches(['a', 'f']).replacen('.', "", 1).parse().ok();
        let known = number.filter(|number| Self::KNOWN.contains(number)).map(Self);
        known.ok_or_else(|| "give the compute capability of an NVIDIA GPU, such as 7.5, 8.0 or 8.9".to_owned())
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (major, minor) = self.major_minor();
        write!(formatter, "{major}.{minor}")
    }
}
