//! `cache`.

use std::process::ExitCode;

use hipify_cache::{Cache, Removed};
use hipify_toolkit::{Context, Error, Result};

use crate::{cli::CacheCommand, terminal};

pub fn open() -> Result<Cache> {
    Context::open_cache()
}

pub fn run(command: &CacheCommand) -> Result<ExitCode> {
    let cache = open()?;
    match command {
        CacheCommand::Stats { json: true } => {
            terminal::print(serde_json::to_string(&cache.stats()?).map_err(Error::plain)? + "\n")?;
        }
        CacheCommand::Stats { json: false } => terminal::print(describe(&cache)?)?,
        CacheCommand::Clear => report(cache.clear()?),
    }
    Ok(ExitCode::SUCCESS)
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
