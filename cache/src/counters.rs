//! The hit, miss and size counters, in one small file that all processes update under a lock.

use std::{fs::File, io, os::unix::fs::FileExt};

use crate::Cache;

const COUNTERS_FILE: &str = "hipify-counters-v1";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Hit,
    Miss,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Counters {
    pub hits: u64,
    pub misses: u64,
    /// Never below the true size, so that a write need not walk the cache to know that it still fits.
    pub bytes: u64,
}

impl Counters {
    fn read(file: &File) -> Self {
        let mut fields = [[0; 8]; 3];
        // A new or cut file counts from zero.
        let _ = file.read_exact_at(fields.as_flattened_mut(), 0);
        let [hits, misses, bytes] = fields.map(u64::from_le_bytes);
        Self { hits, misses, bytes }
    }
}

impl Cache {
    /// Counts one request, as the user would: not the steps inside it.
    pub fn count(&self, outcome: Outcome) {
        let _ = self.update_counters(|counters| match outcome {
            Outcome::Hit => counters.hits = counters.hits.saturating_add(1),
            Outcome::Miss => counters.misses = counters.misses.saturating_add(1),
        });
    }

    pub(crate) fn counters(&self) -> Counters {
        File::open(self.folder.join(COUNTERS_FILE)).map(|file| Counters::read(&file)).unwrap_or_default()
    }

    pub(crate) fn update_counters(&self, update: impl FnOnce(&mut Counters)) -> io::Result<Counters> {
        let path = self.folder.join(COUNTERS_FILE);
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.lock()?;
        let mut counters = Counters::read(&file);
        update(&mut counters);
        file.write_all_at([counters.hits, counters.misses, counters.bytes].map(u64::to_le_bytes).as_flattened(), 0)?;
        Ok(counters)
    }

    pub(crate) fn note_growth(&self, bytes: u64) -> io::Result<()> {
        if self.update_counters(|counters| counters.bytes = counters.bytes.saturating_add(bytes))?.bytes > self.limit {
            // Going well below the limit keeps the walks rare.
            self.prune(self.limit / 10 * 8)?;
        }
        Ok(())
    }
}
