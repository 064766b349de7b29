//! Tells waiting that will end from waiting that never can.
//!
//! A workgroup is idle when each of its waves keeps coming back to exactly the same state. If it reads nothing from
//! outside, that is for ever. If it reads device memory, it is for ever once no kernel at all has moved for a while.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Mutex,
    time::{Duration, Instant},
};

use super::wave::Wave;
use crate::regions::Writers;

/// A probe starts every so many rounds of turns, and lasts at most so many.
const PROBE_INTERVAL: u64 = 1024;
const PROBE_LENGTH: u64 = 32;
/// How long the host gets to copy or launch something that idle kernels wait for.
const PATIENCE: Duration = Duration::from_secs(5);

/// Watches one workgroup.
#[derive(Default)]
pub struct Watch {
    rounds: u64,
    /// Digests of each wave's registers and memory at some earlier time.
    earlier: Vec<(u64, u64)>,
    /// The waves that have not been seen in their earlier state during this probe.
    unmatched: Vec<usize>,
    /// How many probes in a row found all of them in it.
    idle_probes: u32,
    depends_on: Writers,
}

impl Watch {
    /// Call this after each round.
    pub fn observe(&mut self, waves: &mut [Box<Wave>], vector_registers: usize, shared: &[u64]) {
        self.rounds += 1;
        let registers = |wave: &Wave| {
            let vectors = wave.vectors[..vector_registers].iter().map(|row| row.iter().fold(0, mix));
            digest((
                wave.pc,
                wave.state,
                wave.scalars.iter().fold(0, mix),
                vectors.fold(0, |sum, row| mix(sum, &(row as u32))),
            ))
        };
        let memory = |wave: &Wave| digest((&wave.private[..wave.private_stride as usize * wave.lanes()], shared));
        if self.rounds.is_multiple_of(PROBE_INTERVAL) {
            if self.idle_probes == 0 {
                self.earlier = waves.iter().map(|wave| (registers(wave), memory(wave))).collect();
                waves.iter_mut().for_each(|wave| wave.depends_on = Writers::Nobody);
            }
            self.unmatched = (0..waves.len()).collect();
        } else if !self.unmatched.is_empty() {
            self.unmatched.retain(|&position| {
                let (wave, earlier) = (&waves[position], self.earlier[position]);
                registers(wave) != earlier.0 || memory(wave) != earlier.1
            });
            if self.unmatched.is_empty() {
                self.idle_probes += 1;
                self.depends_on = waves.iter().map(|wave| wave.depends_on).max().unwrap_or_default();
            } else if self.rounds % PROBE_INTERVAL == PROBE_LENGTH {
                self.unmatched.clear();
                self.idle_probes = 0;
            }
        }
    }

    /// If the workgroup is idle, who could end that.
    pub fn idle_on(&self) -> Option<Writers> {
        (self.idle_probes >= 2).then_some(self.depends_on)
    }
}

/// Far quicker than [`digest`], for registers, which are compared often.
fn mix(sum: u64, word: &u32) -> u64 {
    (sum.rotate_left(29) ^ u64::from(*word)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// How many threads, of all launches, have workgroups that move or wait for the host, and since when.
static ACTIVE: Mutex<(usize, Option<Instant>)> = Mutex::new((0, None));

/// One thread's share in [`ACTIVE`].
#[derive(Default)]
pub struct Activity {
    is_active: bool,
}

impl Activity {
    pub fn set(&mut self, is_active: bool) {
        if is_active != self.is_active {
            self.is_active = is_active;
            let mut active = ACTIVE.lock().unwrap();
            *active = (if is_active { active.0 + 1 } else { active.0 - 1 }, Some(Instant::now()));
        }
    }

    /// Whether every kernel has been idle for too long.
    pub fn has_ceased_everywhere() -> bool {
        matches!(*ACTIVE.lock().unwrap(), (0, Some(since)) if since.elapsed() > PATIENCE)
    }
}

impl Drop for Activity {
    fn drop(&mut self) {
        self.set(false);
    }
}
