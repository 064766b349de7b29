//! `cache`.

use std::{
    io::{self, Read},
    process::ExitCode,
};

use hipify_cache::{Cache, Remote, Removed};
use hipify_toolkit::{Context, Error, Result};

use super::exports;
use crate::{cli::CacheCommand, remote::Store, terminal};

pub fn open() -> Result<Cache> {
    let mut cache = Context::open_cache()?;
    if let Some(remote) = Store::configured(&cache)? {
        cache.set_remote(Box::new(remote));
    }
    Ok(cache)
}

pub fn run(command: &CacheCommand) -> Result<ExitCode> {
    let cache = Context::open_cache()?;
    match command {
        CacheCommand::Stats { json: true } => {
            terminal::print(serde_json::to_string(&cache.stats()?).map_err(Error::plain)? + "\n")?;
        }
        CacheCommand::Stats { json: false } => terminal::print(describe(&cache)?)?,
        CacheCommand::Prune { max_size } => report(cache.prune(max_size.unwrap_or(cache.limit()))?),
        CacheCommand::Clear => report(cache.clear()?),
        CacheCommand::Verify => match cache.verify()? {
            Removed { entries: 0, .. } => terminal::status("Verified", "no entry is damaged"),
            Removed { entries, .. } => {
                return Err(Error::new(
                    format!("{entries} entries were damaged"),
                    "they are removed, and the next build makes them again",
                ));
            }
        },
        CacheCommand::Export { file } => {
            terminal::status("Exported", format_args!("{} entries to {file}", exports::export(&cache, file)?))
        }
        CacheCommand::Import { file } => {
            terminal::status("Imported", format_args!("{} entries from {file}", exports::import(&cache, file)?))
        }
        CacheCommand::Remote { get, put } => relay(&cache, get.as_deref(), put.as_deref())?,
    }
    Ok(ExitCode::SUCCESS)
}

fn relay(cache: &Cache, get: Option<&str>, put: Option<&str>) -> Result<()> {
    let Some(remote) = Store::configured(cache)? else { return Ok(()) };
    if let Some(name) = put.and_then(|name| name.parse().ok()) {
        let mut sealed = Vec::new();
        io::stdin().read_to_end(&mut sealed)?;
        remote.put(&name, sealed);
    }
    terminal::print(get.and_then(|name| remote.get(&name.parse().ok()?)).unwrap_or_default())
}

fn describe(cache: &Cache) -> Result<String> {
    let stats = cache.stats()?;
    let (folder, size, limit) = (cache.folder(), mebibytes(stats.bytes), mebibytes(stats.limit));
    Ok(format!(
        "folder   {folder}\nhits     {}\nmisses   {}\nentries  {}\nsize     {size} of {limit}\n",
        stats.hits, stats.misses, stats.entries
    ))
}

fn report(removed: Removed) {
    terminal::status("Removed", format_args!("{} entries, {}", removed.entries, mebibytes(removed.bytes)));
}

pub fn mebibytes(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}
