//! A build is many nvcc processes. A file tells the others that the remote is down, so that only one waits and warns.

use std::{fs::File, io::ErrorKind, time::Duration};

use camino::Utf8PathBuf;
use hipify_cache::{Cache, Digest};
use hipify_toolkit::variable;

use crate::events;

/// How long an outage holds for an nvcc that has no `cargo hipify` above it to tell one build from the next.
const WITHOUT_A_BUILD: Duration = Duration::from_secs(300);

pub struct Outage {
    marker: Utf8PathBuf,
    lasts: Duration,
}

impl Outage {
    /// `subject` tells it from the outages of other remotes.
    pub fn new(cache: &Cache, subject: &str) -> Self {
        let build = variable(events::VARIABLE);
        let name = Digest::of_list([subject, build.as_deref().unwrap_or_default()]).short();
        Self {
            marker: cache.temporary_path(&format!("outage-{name}")),
            lasts: if build.is_some() { Duration::MAX } else { WITHOUT_A_BUILD },
        }
    }

    pub fn has_begun(&self) -> bool {
        let age = self
            .marker
            .metadata()
            .and_then(|metadata| metadata.modified())
            .map(|time| time.elapsed().unwrap_or_default());
        age.is_ok_and(|age| age < self.lasts || std::fs::remove_file(&self.marker).is_err())
    }

    /// Returns whether this is the first process to notice.
    pub fn begin(&self) -> bool {
        !File::create_new(&self.marker).is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
    }
}
