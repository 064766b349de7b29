//! The memory that kernels may touch. Device addresses are the host's own.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{
        RwLock,
        atomic::{AtomicU64, Ordering},
    },
};

use crate::os::{Mapping, PAGE};

/// Allocations of at least this size are aligned to it, which `malloc` in kernels counts on.
pub const LARGE_PAGE: u64 = 2 << 20;

/// Unused bytes after each allocation, so that an overrun does not land in the next one.
const SLACK: u64 = 64 << 10;
/// How many freed allocations keep their addresses, and how much address space they may hold.
const QUARANTINE_COUNT: usize = 4096;
const QUARANTINE_BYTES: u64 = 1 << 40;

/// Who, besides the workgroup that reads it, can be expected to change some memory.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Writers {
    #[default]
    Nobody,
    Kernels,
    Host,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Region {
    pub start: u64,
    pub size: u64,
    /// Bytes after the end that belong to nothing and are harmless to touch.
    pub slack: u64,
    pub writers: Writers,
    /// The HSA memory pool that it was allocated from.
    pub pool: Option<u64>,
}

impl Region {
    pub fn new(start: u64, size: u64, writers: Writers) -> Self {
        Self { start, size, slack: 0, writers, pool: None }
    }

    pub fn end(&self) -> u64 {
        self.start + self.size
    }

    /// Whether `address` is in the region or its slack.
    pub fn reaches(&self, address: u64) -> bool {
        address.wrapping_sub(self.start) < self.size + self.slack
    }
}

struct Registry {
    live: BTreeMap<u64, (Region, Option<Mapping>)>,
    /// The program's own memory. These may overlap and repeat.
    pinned: Vec<Region>,
    freed: VecDeque<(Region, Mapping)>,
    freed_bytes: u64,
}

static REGISTRY: RwLock<Registry> =
    RwLock::new(Registry { live: BTreeMap::new(), pinned: Vec::new(), freed: VecDeque::new(), freed_bytes: 0 });
static GENERATION: AtomicU64 = AtomicU64::new(0);

/// Changes whenever a region that [`find`] returned may have gone.
pub fn generation() -> u64 {
    GENERATION.load(Ordering::Acquire)
}

pub fn allocate(size: u64, writers: Writers, pool: u64) -> Option<u64> {
    let alignment = if size >= LARGE_PAGE { LARGE_PAGE } else { PAGE };
    let mapping = Mapping::new(size.checked_add(SLACK + alignment - PAGE)?)?;
    let region =
        Region { start: mapping.start.next_multiple_of(alignment), size, slack: SLACK, writers, pool: Some(pool) };
    REGISTRY.write().unwrap().live.insert(region.start, (region, Some(mapping)));
    Some(region.start)
}

/// Opens memory of the emulator's own to kernels, until [`release`].
pub fn expose(region: Region) {
    REGISTRY.write().unwrap().live.insert(region.start, (region, None));
}

/// Ends the region that was allocated or exposed at `start`.
pub fn release(start: u64) -> Option<Region> {
    let registry = &mut *REGISTRY.write().unwrap();
    let (region, mapping) = registry.live.remove(&start)?;
    GENERATION.fetch_add(1, Ordering::Release);
    if let Some(mut mapping) = mapping {
        mapping.retire();
        registry.freed_bytes += mapping.length;
        registry.freed.push_back((region, mapping));
        while registry.freed.len() > QUARANTINE_COUNT || registry.freed_bytes > QUARANTINE_BYTES {
            registry.freed_bytes -= registry.freed.pop_front()?.1.length;
        }
    }
    Some(region)
}

pub fn pin(start: u64, size: u64) {
    REGISTRY.write().unwrap().pinned.push(Region::new(start, size, Writers::Host));
}

pub fn unpin(start: u64) -> Option<Region> {
    let pinned = &mut REGISTRY.write().unwrap().pinned;
    // Pins of one address cannot be told apart, so the widest stays longest.
    let candidates = pinned.iter().enumerate().filter(|(_, region)| region.start == start);
    let (index, _) = candidates.min_by_key(|(_, region)| region.size)?;
    GENERATION.fetch_add(1, Ordering::Release);
    Some(pinned.swap_remove(index))
}

/// The region that [reaches](Region::reaches) `address`.
pub fn find(address: u64) -> Option<Region> {
    let registry = REGISTRY.read().unwrap();
    let below = registry.live.range(..=address).next_back().map(|(_, (region, _))| *region);
    below
        .filter(|region| region.reaches(address))
        .or_else(|| registry.pinned.iter().copied().filter(|region| region.reaches(address)).max_by_key(Region::end))
}

/// Says where a bad access of `size` bytes at `address` went.
pub fn describe(address: u64, size: u64) -> String {
    let registry = REGISTRY.read().unwrap();
    if let Some((region, _)) = registry.freed.iter().find(|(region, _)| region.reaches(address)) {
        return format!("{} bytes into an allocation of {} bytes that was freed", address - region.start, region.size);
    }
    let regions = registry.live.values().map(|(region, _)| region).filter(|region| region.pool.is_some());
    let distance = |region: &Region| region.start.saturating_sub(address).max(address.saturating_sub(region.end()));
    let nearest = regions.chain(&registry.pinned).min_by_key(|region| distance(region));
    let Some(region) = nearest.filter(|region| distance(region) < SLACK) else {
        return "outside any allocation".into();
    };
    let place = if address < region.start {
        format!("{} bytes before the start", region.start - address)
    } else if address < region.end() {
        format!("ending {} bytes past the end", address + size - region.end())
    } else {
        format!("{} bytes past the end", address - region.end())
    };
    format!("{place} of an allocation of {} bytes", region.size)
}
