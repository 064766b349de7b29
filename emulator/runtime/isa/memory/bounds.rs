//! Checks flat addresses, and turns them into the host's.

use super::address::Addresses;
use crate::{
    fault::{Fault, Outcome},
    machine::{MAX_LANES, PRIVATE_APERTURE, SHARED_APERTURE, Wave, has_lane, lanes_in},
    regions::{self, Region, Writers},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub intent: Intent,
    pub bytes: u64,
}

/// What lanes read where hardware gives zeros.
static ZEROS: [u64; 2] = [0; 2];

/// A range of flat addresses that is contiguous on the host.
struct Window {
    start: u64,
    /// The highest offset at which the access fits.
    last: u64,
    host: u64,
    /// How much further each lane's own memory lies.
    lane_stride: u64,
}

fn aperture(address: u64) -> u64 {
    address & !0xffff_ffff
}

impl Access {
    /// The window in which the access fits at `address`.
    #[inline(always)]
    fn window(self, wave: &mut Wave, address: u64) -> Option<Window> {
        let is_strict = wave.is_strict;
        let fit = |region: &Region, start: u64, lane_stride: u64| {
            // Compilers widen loads of a few bytes to the word that holds them.
            let padding =
                if self.intent == Intent::Read && self.bytes >= 4 { region.end().wrapping_neg() % 4 } else { 0 };
            let last =
                (region.size + if is_strict { padding } else { region.slack.max(padding) }).checked_sub(self.bytes)?;
            (address.wrapping_sub(start) <= last).then_some(Window { start, last, host: region.start, lane_stride })
        };
        match aperture(address) {
            SHARED_APERTURE => fit(&wave.shared, SHARED_APERTURE, 0),
            PRIVATE_APERTURE => {
                let slack = wave.private_stride - wave.private_bytes;
                let region =
                    Region { start: wave.private.address(), size: wave.private_bytes, slack, ..Region::default() };
                fit(&region, PRIVATE_APERTURE, wave.private_stride)
            }
            _ => {
                let global = |region: &Region| Some((fit(region, region.start, 0)?, region.writers));
                let recent = wave.recent_regions.iter().filter(|region| region.reaches(address)).find_map(global);
                let (window, writers) = recent.or_else(|| global(&look_up(wave, address)?))?;
                wave.depends_on = wave.depends_on.max(writers);
                Some(window)
            }
        }
    }

    /// Fills `hosts` for the `active` lanes, and returns those that reach memory. The others get an address that is
    /// safe to read, and active ones find zeros there.
    #[inline(always)]
    pub fn locate(self, wave: &mut Wave, addresses: &Addresses, active: u64, hosts: &mut Addresses) -> Outcome<u64> {
        let first = addresses.0[active.trailing_zeros() as usize % MAX_LANES];
        if active != 0
            && active == wave.exec()
            && let Some(window) = self.window(wave, first)
        {
            let mut highest = 0;
            for lane in 0..wave.lanes() {
                let offset = if has_lane(active, lane) { addresses.0[lane].wrapping_sub(window.start) } else { 0 };
                highest = offset.max(highest);
                hosts.0[lane] = window.host.wrapping_add(offset) + u64::from(lane as u32 * window.lane_stride as u32);
            }
            if highest <= window.last {
                return Ok(active);
            }
        }
        self.locate_each(wave, addresses, active, hosts)
    }

    #[inline(never)]
    fn locate_each(self, wave: &mut Wave, addresses: &Addresses, active: u64, hosts: &mut Addresses) -> Outcome<u64> {
        hosts.0.fill(ZEROS.as_ptr() as u64);
        let mut reached = 0;
        for lane in lanes_in(active) {
            if let Some(host) = self.locate_one(wave, addresses.0[lane], lane)? {
                hosts.0[lane] = host;
                reached |= 1 << lane;
            }
        }
        Ok(reached)
    }

    /// The host address, or `None` where hardware drops the access.
    #[inline]
    pub fn locate_one(self, wave: &mut Wave, address: u64, lane: usize) -> Outcome<Option<u64>> {
        match self.window(wave, address) {
            Some(window) => Ok(Some(window.host + (address - window.start) + lane as u64 * window.lane_stride)),
            None if !wave.is_strict && matches!(aperture(address), SHARED_APERTURE | PRIVATE_APERTURE) => Ok(None),
            None => Err(self.fault(wave, address).in_lane(lane)),
        }
    }

    #[cold]
    pub fn fault(self, wave: &Wave, address: u64) -> Box<Fault> {
        let verb = match self.intent {
            Intent::Read => "read",
            Intent::Write => "write",
            Intent::Atomic => "atomic update",
        };
        let (bytes, offset) = (self.bytes, address as i32);
        match aperture(address) {
            SHARED_APERTURE => Fault::new(format!(
                "{verb} of {bytes} bytes at offset {offset} of shared memory, of which the block has {} bytes",
                wave.shared.size
            )),
            PRIVATE_APERTURE => Fault::new(format!(
                "{verb} of {bytes} bytes at offset {offset} of local memory, of which the thread has {} bytes",
                wave.private_bytes
            ))
            .with_help("if the kernel recurses, raise the limit on its stack size"),
            _ => Fault::new(format!("{verb} of {bytes} bytes at {address:#x}, {}", regions::describe(address, bytes))),
        }
    }
}

#[cold]
fn look_up(wave: &mut Wave, address: u64) -> Option<Region> {
    let mut region = regions::find(address)?;
    if let Some(next) = regions::find(region.end()).filter(|next| next.start == region.end()) {
        // One access may span two pieces that are mapped side by side.
        region.size += next.size;
        region.slack = next.slack;
    }
    if region.reaches(wave.arguments) {
        // It is host memory, but all that changes there during a launch is the counter of a grid barrier.
        region.writers = Writers::Kernels;
    }
    wave.recent_regions.rotate_right(1);
    wave.recent_regions[0] = region;
    Some(region)
}
