//! Running a step only if no stored result fits.

use std::{fmt, io};

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::{Bucket, Cache, Digest, EntryName, Inputs, Roots, inputs::PortableInputs};

/// How many sets of inputs one key remembers, such as a header as it is on several branches.
const MOST_RUNS: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Goes to the remote and into exports.
    Everywhere,
    ThisMachine,
}

#[derive(Debug, Clone, Copy)]
pub struct Step<'a> {
    pub key: Digest,
    pub sharing: Sharing,
    pub roots: &'a Roots,
}

/// What a step gave.
#[derive(Debug, Clone, Default)]
pub struct Made {
    pub bytes: Vec<u8>,
    /// Warnings, which a hit shows again.
    pub log: String,
    pub inputs: Inputs,
}

/// Why a step has to run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Miss {
    NewKey,
    Changed(Utf8PathBuf),
    Appeared(Utf8PathBuf),
    ResultLost,
}

impl fmt::Display for Miss {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NewKey => write!(formatter, "it is not in the cache"),
            Self::Changed(path) => write!(formatter, "`{path}` changed"),
            Self::Appeared(path) => write!(formatter, "`{path}` is new on the include path"),
            Self::ResultLost => write!(formatter, "its entry was evicted or damaged"),
        }
    }
}

/// One past run of a step. A manifest is a list of these, the latest first.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Run {
    inputs: PortableInputs,
    log: String,
    result: Digest,
}

impl Step<'_> {
    fn name(&self, bucket: Bucket, digest: Digest) -> EntryName {
        EntryName { bucket: if self.sharing == Sharing::Everywhere { bucket } else { Bucket::Local }, digest }
    }

    fn manifest(&self) -> EntryName {
        self.name(Bucket::Manifests, self.key)
    }
}

impl Cache {
    /// The stored result of `step`, or else what `make` gives, which is then stored.
    pub fn run<E>(&self, step: Step, make: impl FnOnce(Miss) -> Result<Made, E>) -> Result<Made, E> {
        let find_here = || self.find(step, self.read(&step.manifest()));
        if let Ok(found) = find_here() {
            return Ok(found);
        }
        let _claim = self.claim(step.key);
        // Whoever held the claim before us may have made it.
        let miss = match find_here() {
            Ok(found) => return Ok(found),
            Err(miss) => miss,
        };
        let shared_manifest = self.download(&step.manifest());
        if let Ok(found) = self.find(step, shared_manifest.clone()) {
            let _ = self.write(&step.manifest(), &with_run(self.read(&step.manifest()), self.record(step, &found)));
            return Ok(found);
        }
        let mut made = make(miss)?;
        made.inputs.check_untouched();
        if made.inputs.unrepeatable().is_none() {
            let run = self.record(step, &made);
            self.upload(&step.name(Bucket::Results, run.result), &made.bytes);
            self.upload(&step.manifest(), &with_run(shared_manifest, run.clone()));
            let _ = self.write(&step.manifest(), &with_run(self.read(&step.manifest()), run));
        }
        Ok(made)
    }

    fn find(&self, step: Step, manifest: Option<Vec<u8>>) -> Result<Made, Miss> {
        let mut latest_miss = None;
        for run in runs(manifest.as_deref()) {
            let (inputs, has_new_stamps) = match run.inputs.confirm(step.roots) {
                Ok(confirmed) => confirmed,
                Err(miss) => {
                    latest_miss.get_or_insert(miss);
                    continue;
                }
            };
            let result = step.name(Bucket::Results, run.result);
            let bytes = self.read(&result).or_else(|| self.download(&result)).ok_or(Miss::ResultLost)?;
            let log = step.roots.resolve_text(&run.log);
            if has_new_stamps || latest_miss.is_some() {
                let run = Run { inputs: inputs.portable(step.roots), ..run };
                let _ = self.write(&step.manifest(), &with_run(self.read(&step.manifest()), run));
            }
            return Ok(Made { bytes, log, inputs });
        }
        Err(latest_miss.unwrap_or(Miss::NewKey))
    }

    /// Stores the result on this machine, and describes the run for a manifest.
    fn record(&self, step: Step, made: &Made) -> Run {
        let result = Digest::of(&made.bytes);
        let _ = self.write(&step.name(Bucket::Results, result), &made.bytes);
        Run { inputs: made.inputs.portable(step.roots), log: step.roots.portable_text(&made.log), result }
    }

    /// Adds the runs of an imported manifest to those that are known here.
    pub(crate) fn merge_manifest(&self, name: &EntryName, imported: &[u8]) -> io::Result<()> {
        let merged =
            runs(Some(imported)).into_iter().rev().fold(self.read(name), |known, run| Some(with_run(known, run)));
        merged.map_or(Ok(()), |manifest| self.write(name, &manifest))
    }
}

fn runs(manifest: Option<&[u8]>) -> Vec<Run> {
    manifest.and_then(|bytes| postcard::from_bytes(bytes).ok()).unwrap_or_default()
}

/// `manifest` with `run` as its latest.
fn with_run(manifest: Option<Vec<u8>>, run: Run) -> Vec<u8> {
    let mut runs = runs(manifest.as_deref());
    runs.retain(|known| !known.inputs.has_same_content(&run.inputs));
    runs.insert(0, run);
    runs.truncate(MOST_RUNS);
    postcard::to_stdvec(&runs).expect("a manifest holds only plain data")
}
