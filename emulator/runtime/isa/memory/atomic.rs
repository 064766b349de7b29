//! Atomic updates, in any kind of memory.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};

use super::{
    address::Address,
    bounds::{Access, Intent, Rest},
};
use crate::{
    fault::{Fault, Outcome},
    isa::{
        Decoded,
        float::Float,
        lanewise::{Bfloats, Format, Halves},
    },
    machine::{M0, Row, SHARED_APERTURE, Wave, lanes_in},
    target::Family,
};

/// The new value, from the old one and up to two operands. 32-bit values come sign-extended, which keeps both their
/// signed and their unsigned order.
type Update = fn(u64, u64, u64) -> u64;

fn update_of(operation: &str, format: &str, flushes: bool) -> Option<Update> {
    macro_rules! typed {
        ($format:ty, |$old:ident, $data:ident| $new:expr) => {
            |old, data, _| {
                let ($old, $data) = (<$format>::decode(old), <$format>::decode(data));
                <$format>::encode($new)
            }
        };
    }
    Some(match (operation, format) {
        ("add", "f32") if flushes => typed!(f32, |old, data| (old.flushed() + data.flushed()).flushed()),
        ("add", "f32") => typed!(f32, |old, data| old + data),
        ("add", "f64") => typed!(f64, |old, data| old + data),
        ("min", "f32") => typed!(f32, |old, data| old.lesser(data)),
        ("min", "f64") => typed!(f64, |old, data| old.lesser(data)),
        ("max", "f32") => typed!(f32, |old, data| old.greater(data)),
        ("max", "f64") => typed!(f64, |old, data| old.greater(data)),
        ("pk_add", "f16") => typed!(Halves, |old, data| [old[0] + data[0], old[1] + data[1]]),
        ("pk_add", "bf16") => typed!(Bfloats, |old, data| [old[0] + data[0], old[1] + data[1]]),
        ("cmpswap" | "cmpst" | "cmpstore", "f32") => {
            |old, data, expected| if f32::decode(old) == f32::decode(expected) { data } else { old }
        }
        ("cmpswap" | "cmpst" | "cmpstore", "f64") => {
            |old, data, expected| if f64::decode(old) == f64::decode(expected) { data } else { old }
        }
        (_, "f32" | "f64") => return None,
        ("smin", _) | ("min", "i32" | "i64") => typed!(i64, |old, data| old.min(data)),
        ("smax", _) | ("max", "i32" | "i64") => typed!(i64, |old, data| old.max(data)),
        ("umin" | "min", _) => |old, data, _| old.min(data),
        ("umax" | "max", _) => |old, data, _| old.max(data),
        ("add", _) => |old, data, _| old.wrapping_add(data),
        ("sub", _) => |old, data, _| old.wrapping_sub(data),
        ("rsub", _) => |old, data, _| data.wrapping_sub(old),
        ("csub", _) => |old, data, _| old.saturating_sub(data),
        ("inc", _) => |old, limit, _| if old >= limit { 0 } else { old + 1 },
        ("dec", _) => |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 },
        ("wrap", _) => |old, limit, step| if old >= limit { old - limit } else { old.wrapping_add(step) },
        ("and", _) => |old, data, _| old & data,
        ("or", _) => |old, data, _| old | data,
        ("xor", _) => |old, data, _| old ^ data,
        ("mskor", _) => |old, mask, data| old & !mask | data,
        ("swap" | "wrxchg" | "storexchg", _) => |_, data, _| data,
        ("cmpswap" | "cmpst" | "cmpstore", _) => |old, data, expected| if old == expected { data } else { old },
        _ => return None,
    })
}

#[derive(Clone, Copy)]
pub struct Atomic {
    update: Update,
    is_wide: bool,
}

impl Atomic {
    /// Reads the end of a name, such as `add`, `umax_x2` or `min_i64`. gfx90a `flushes` subnormal sums outside shared memory.
    pub fn parse(name: &str, flushes: bool) -> Option<Self> {
        let (operation, format) = name.rsplit_once('_').unwrap_or((name, ""));
        Some(Self { update: update_of(operation, format, flushes)?, is_wide: format == "x2" || format.ends_with("64") })
    }

    pub fn registers(self) -> usize {
        1 + usize::from(self.is_wide)
    }

    pub fn access(self) -> Access {
        Access { intent: Intent::Atomic, bytes: 4 * self.registers() as u64 }
    }

    /// Returns the old value.
    ///
    /// # Safety
    /// `host` must be writable.
    pub unsafe fn apply(self, host: u64, [data, other]: [u64; 2]) -> Outcome<u64> {
        if !host.is_multiple_of(self.access().bytes) {
            return Err(Fault::new(format!("atomic update of {} bytes at a misaligned address", self.access().bytes)));
        }
        Ok(if self.is_wide {
            let cell = unsafe { AtomicU64::from_ptr(host as *mut u64) };
            cell.fetch_update(SeqCst, SeqCst, |old| Some((self.update)(old, data, other))).unwrap_or_else(|old| old)
        } else {
            let extend = |value: u64| value as i32 as u64;
            let update = |old: u32| Some((self.update)(extend(old.into()), extend(data), extend(other)) as u32);
            unsafe { AtomicU32::from_ptr(host as *mut u32) }
                .fetch_update(SeqCst, SeqCst, update)
                .unwrap_or_else(|old| old)
                .into()
        })
    }

    /// The vector instruction, with its operands in the rows `data`.
    pub fn bind(self, address: Address, data: [usize; 2], result: Option<usize>) -> Decoded {
        Decoded::fallible(move |wave: &mut Wave| {
            wave.has_polled = true;
            let give = |wave: &mut Wave, lane: usize, old: u64| {
                if let Some(row) = result {
                    (0..self.registers())
                        .for_each(|index| wave.vectors[row + index][lane] = (old >> (32 * index)) as u32);
                }
            };
            let rest = self.access().visit(&address, wave, |wave, checked| {
                for lane in lanes_in(checked.lanes) {
                    let operands = data
                        .map(|row| u64::from(wave.vectors[row][lane]) | u64::from(wave.vectors[row + 1][lane]) << 32);
                    // SAFETY: the address was checked for this width.
                    let old = unsafe { self.apply(checked.host_address(lane), operands) };
                    give(wave, lane, old.map_err(|fault| fault.in_lane(lane))?);
                }
                Ok(())
            })?;
            let Rest::Dropped(lanes) = rest else { return Err(Fault::new("atomic update across the end of a buffer")) };
            lanes_in(lanes).for_each(|lane| give(wave, lane, 0));
            Ok(())
        })
    }
}

/// `ds_append` and `ds_consume`: change a counter in shared memory by the number of active lanes, all of which get its
/// old value in `row`.
pub fn count_lanes(row: usize, offset: u32, adds: bool, family: Family) -> Decoded {
    let atomic = Atomic { update: |old, data, _| old.wrapping_add(data), is_wide: false };
    Decoded::fallible(move |wave| {
        // RDNA keeps the base in the upper half of M0, and uses it only for memory that workgroups share.
        let base = if family == Family::Rdna3 { 0 } else { wave.scalar(M0) & 0xffff };
        let (active, count) = (wave.exec(), u64::from(wave.exec().count_ones()));
        let old = match atomic.access().locate(wave, SHARED_APERTURE + u64::from(base + offset))? {
            // SAFETY: the address was checked for this width.
            Some(host) => unsafe { atomic.apply(host, [if adds { count } else { count.wrapping_neg() }, 0]) }?,
            None => 0,
        };
        wave.vectors[row].merge(&Row::from_fn(|_| old as u32), active);
        Ok(())
    })
}
