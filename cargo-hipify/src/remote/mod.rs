//! The cache that a team shares: a folder, S3 or Redis.

mod address;
mod outage;

use std::{
    io::Read,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use address::Address;
use hipify_cache::{Bucket, Cache, EntryName, MOST_ENTRY_BYTES, Remote};
use hipify_toolkit::{REMOTE_VARIABLE, Result, switch_variable, variable};
use opendal::{ErrorKind, Operator};
use outage::Outage;
use tokio::runtime::Runtime;

use crate::{
    events::{self, Message},
    terminal,
};

const READ_ONLY_VARIABLE: &str = "CARGO_HIPIFY_REMOTE_READ_ONLY";
/// For a manifest, which is small and is always asked for first.
const SHORT_WAIT: Duration = Duration::from_secs(2);
const WAIT_FOR_A_RESULT: Duration = Duration::from_secs(20);

pub struct Store {
    address: Address,
    /// Made on first use: a local hit needs neither.
    connection: OnceLock<Result<(Runtime, Operator), ErrorKind>>,
    reading: Direction,
    /// A job may well be allowed to read and not to write.
    writing: Option<Direction>,
}

struct Direction {
    verb: &'static str,
    outage: Outage,
    /// For when the cache's folder cannot hold the outage's file.
    has_failed: AtomicBool,
}

impl Store {
    /// The one that the environment names.
    pub fn configured(cache: &Cache) -> Result<Option<Self>> {
        let Some(text) = variable(REMOTE_VARIABLE) else { return Ok(None) };
        let address = Address::parse(&text)?;
        let direction = |verb| Direction {
            verb,
            outage: Outage::new(cache, &format!("{verb} {address}")),
            has_failed: false.into(),
        };
        let (reading, writing) =
            (direction("read"), (!switch_variable(READ_ONLY_VARIABLE)?).then(|| direction("written")));
        Ok(Some(Self { address, connection: OnceLock::new(), reading, writing }))
    }

    fn connect(&self) -> Result<&(Runtime, Operator), ErrorKind> {
        let connect = || {
            opendal::install_default();
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            Ok((runtime.map_err(|_| ErrorKind::Unexpected)?, self.address.operator().map_err(|error| error.kind())?))
        };
        self.connection.get_or_init(connect).as_ref().map_err(|kind| *kind)
    }

    fn request<T>(
        &self,
        direction: &Direction,
        name: &EntryName,
        work: impl AsyncFnOnce(&Operator) -> opendal::Result<T>,
    ) -> Option<T> {
        if self.reading.is_down() || direction.is_down() {
            return None;
        }
        let wait = if name.bucket == Bucket::Manifests { SHORT_WAIT } else { WAIT_FOR_A_RESULT };
        let answer = self.connect().and_then(|(runtime, operator)| {
            let answer = runtime.block_on(async { tokio::time::timeout(wait, work(operator)).await });
            answer.map_or(Err(ErrorKind::RateLimited), |answer| answer.map_err(|error| error.kind()))
        });
        // An error's own text may hold credentials, so only its kind is told.
        let cause = match answer {
            Ok(answer) => return Some(answer),
            Err(ErrorKind::NotFound) if std::ptr::eq(direction, &self.reading) => return None,
            Err(ErrorKind::RateLimited) => "it is too slow",
            Err(ErrorKind::PermissionDenied) => "it denies access",
            Err(ErrorKind::ConfigInvalid | ErrorKind::NotFound) => "its address or credentials are wrong",
            Err(_) => "it does not answer, or refuses our credentials",
        };
        if !direction.has_failed.swap(true, Ordering::Relaxed) && direction.outage.begin() {
            let warning = format!(
                "the remote cache {} cannot be {}, because {cause}; building without",
                self.address, direction.verb
            );
            events::send(Message::Notice(warning.clone())).unwrap_or_else(|| terminal::warning(warning));
        }
        None
    }
}

impl Direction {
    fn is_down(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed) || self.outage.has_begun()
    }
}

impl Remote for Store {
    fn get(&self, name: &EntryName) -> Option<Vec<u8>> {
        let compressed = self.request(&self.reading, name, async |store| store.read(&name.to_string()).await)?;
        let mut sealed = Vec::new();
        zstd::Decoder::new(compressed).ok()?.take(MOST_ENTRY_BYTES).read_to_end(&mut sealed).ok()?;
        Some(sealed)
    }

    fn put(&self, name: &EntryName, sealed: Vec<u8>) {
        if let Some(writing) = &self.writing
            && let Ok(compressed) = zstd::encode_all(sealed.as_slice(), 0)
        {
            self.request(writing, name, async |store| store.write(&name.to_string(), compressed).await);
        }
    }
}

impl Drop for Store {
    /// A request that timed out may still block a thread, on a dead network folder or a name lookup.
    fn drop(&mut self) {
        if let Some(Ok((runtime, _))) = self.connection.take() {
            runtime.shutdown_background();
        }
    }
}
