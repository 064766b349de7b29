//! Moves data between memory and vector registers.

use std::{arch::x86_64::__m128i, mem::transmute};

use super::{
    address::{Address, Addresses, Reach},
    bounds::{Access, Intent},
};
use crate::{
    fault::Outcome,
    isa::Decoded,
    machine::{Row, STAGING, Wave, lanes_in},
    target::Family,
};

/// What one lane moves. Each is a single access on the host, because kernels count on that for atomic loads and stores.
trait Unit: Copy {
    fn to_words(self) -> [u32; 4];
    fn from_words(words: [u32; 4]) -> Self;
}

macro_rules! units {
    ($($unit:ty: |$value:ident| $to:expr, |$words:ident| $from:expr;)*) => {$(
        impl Unit for $unit {
            #[inline(always)]
            fn to_words(self) -> [u32; 4] {
                let $value = self;
                $to
            }

            #[inline(always)]
            fn from_words($words: [u32; 4]) -> Self {
                $from
            }
        }
    )*};
}

units! {
    u8: |value| [value.into(); 4], |words| words[0] as u8;
    i8: |value| [value as u32; 4], |words| words[0] as i8;
    u16: |value| [value.into(); 4], |words| words[0] as u16;
    i16: |value| [value as u32; 4], |words| words[0] as i16;
    u32: |value| [value; 4], |words| words[0];
    u64: |value| [value as u32, (value >> 32) as u32, 0, 0], |words| u64::from(words[0]) | u64::from(words[1]) << 32;
    [u32; 3]: |value| [value[0], value[1], value[2], 0], |words| [words[0], words[1], words[2]];
    // SAFETY: both are 16 plain bytes.
    __m128i: |value| unsafe { transmute::<__m128i, [u32; 4]>(value) }, |words| unsafe { transmute::<[u32; 4], __m128i>(words) };
}

#[repr(C, packed)]
struct Unaligned<T>(T);

/// # Safety
/// The first `lanes` addresses must be readable.
unsafe fn gather<T: Unit>(hosts: &Addresses, lanes: usize, rows: &mut [Row; 4]) {
    for (lane, &host) in hosts.0.iter().enumerate().take(lanes) {
        let words = unsafe { (host as *const Unaligned<T>).read_volatile() }.0.to_words();
        (0..size_of::<T>().div_ceil(4)).for_each(|index| rows[index][lane] = words[index]);
    }
}

/// # Safety
/// The addresses of the lanes in `mask` must be writable.
unsafe fn scatter<T: Unit>(hosts: &Addresses, mask: u64, rows: &[Row; 4], shift: u32) {
    for lane in lanes_in(mask) {
        let words = [rows[0][lane] >> shift, rows[1][lane], rows[2][lane], rows[3][lane]];
        unsafe { (hosts.0[lane] as *mut Unaligned<T>).write_volatile(Unaligned(T::from_words(words))) };
    }
}

#[derive(Clone, Copy)]
pub struct Width {
    pub bytes: usize,
    /// The first bit of the half of the register that a `d16` instruction uses.
    half: Option<u32>,
    gather: unsafe fn(&Addresses, usize, &mut [Row; 4]),
    scatter: unsafe fn(&Addresses, u64, &[Row; 4], u32),
}

impl Width {
    fn of<T: Unit>() -> Self {
        Self { bytes: size_of::<T>(), half: None, gather: gather::<T>, scatter: scatter::<T> }
    }

    /// Reads the end of a name, such as `dwordx2`, `ubyte_d16_hi` or `d16_hi_u8`.
    pub fn parse(name: &str) -> Option<Self> {
        let (mut width, mut half) = (None, None);
        for part in name.split('_') {
            match part {
                "byte" | "ubyte" | "b8" | "u8" => width = Some(Self::of::<u8>()),
                "sbyte" | "i8" => width = Some(Self::of::<i8>()),
                "short" | "ushort" | "b16" | "u16" => width = Some(Self::of::<u16>()),
                "sshort" | "i16" => width = Some(Self::of::<i16>()),
                "dword" | "b32" => width = Some(Self::of::<u32>()),
                "dwordx2" | "b64" => width = Some(Self::of::<u64>()),
                "dwordx3" | "b96" => width = Some(Self::of::<[u32; 3]>()),
                "dwordx4" | "b128" => width = Some(Self::of::<__m128i>()),
                "d16" => half = Some(0),
                "hi" => half = Some(16),
                // These say where the data is, not how wide.
                "lds" | "addtid" | "2addr" | "stride64" => {}
                _ => return None,
            }
        }
        Some(Self { half, ..width? })
    }

    pub fn registers(self) -> usize {
        self.bytes.div_ceil(4)
    }
}

/// Computes and checks the addresses of an access. `None` means that it must go word by word.
#[inline(always)]
pub fn resolve(address: &Address, access: Access, wave: &mut Wave, hosts: &mut Addresses) -> Outcome<Option<u64>> {
    let mut addresses = Addresses::new();
    match address.compute(wave, access.bytes, &mut addresses)? {
        Reach::Lanes(active) => access.locate(wave, &addresses, active, hosts).map(Some),
        Reach::Straddles => Ok(None),
    }
}

pub struct Load {
    address: Address,
    width: Width,
    row: usize,
    /// The bits of the register that it replaces.
    bits: u32,
}

impl Load {
    pub fn new(address: Address, width: Width, row: usize, family: Family) -> Self {
        // With ECC on its registers, CDNA clears the half that it does not load.
        let bits = width.half.filter(|_| family == Family::Rdna3).map_or(u32::MAX, |first| 0xffff << first);
        Self { address, width, row, bits }
    }

    pub fn run(&self, wave: &mut Wave) -> Outcome {
        read(&self.address, self.width, wave, 0)?;
        self.commit(wave, 0);
        Ok(())
    }

    /// Runs two at once, since either may overwrite the address.
    pub fn run_with(&self, other: &Self, wave: &mut Wave) -> Outcome {
        read(&self.address, self.width, wave, 0)?;
        read(&other.address, other.width, wave, 1)?;
        self.commit(wave, 0);
        other.commit(wave, 1);
        Ok(())
    }

    fn commit(&self, wave: &mut Wave, slot: usize) {
        let (active, results) = (wave.exec(), &mut wave.results[slot]);
        if let Some(first) = self.width.half {
            results[0].iter_mut().for_each(|word| *word = (*word & 0xffff) << first);
            return wave.vectors[self.row].merge_bits(&results[0], active, self.bits);
        }
        for (index, result) in results.iter().enumerate().take(self.width.registers()) {
            wave.vectors[self.row + index].merge(result, active);
        }
    }
}

/// Reads into `wave.results[slot]`.
#[inline(never)]
fn read(address: &Address, width: Width, wave: &mut Wave, slot: usize) -> Outcome {
    let mut hosts = Addresses::new();
    if resolve(address, Access { intent: Intent::Read, bytes: width.bytes as u64 }, wave, &mut hosts)?.is_some() {
        // SAFETY: `resolve` gives every lane an address to read.
        unsafe { (width.gather)(&hosts, wave.lanes(), &mut wave.results[slot]) };
        return Ok(());
    }
    // Backwards, since each word arrives in the first row.
    for word in (0..width.registers()).rev() {
        read(&address.word(word), Width::of::<u32>(), wave, slot)?;
        wave.results[slot][word] = wave.results[slot][0];
    }
    Ok(())
}

pub struct Store {
    address: Address,
    width: Width,
    row: usize,
}

impl Store {
    pub fn new(address: Address, width: Width, row: usize) -> Self {
        Self { address, width, row }
    }

    #[inline(never)]
    pub fn run(&self, wave: &mut Wave) -> Outcome {
        let (mut hosts, access) = (Addresses::new(), Access { intent: Intent::Write, bytes: self.width.bytes as u64 });
        let Some(reached) = resolve(&self.address, access, wave, &mut hosts)? else {
            let word = |word| Self::new(self.address.word(word), Width::of::<u32>(), self.row + word);
            return (0..self.width.registers()).try_for_each(|index| word(index).run(wave));
        };
        let rows = wave.vectors[self.row..].first_chunk().expect("staging rows follow the last register");
        // SAFETY: `resolve` has checked these lanes.
        unsafe { (self.width.scatter)(&hosts, reached, rows, self.width.half.unwrap_or(0)) };
        Ok(())
    }
}

/// A load whose result goes to consecutive words of shared memory instead of a register.
pub fn load_to_shared(address: Address, width: Width, offset: i64) -> Decoded {
    let store = Store::new(Address::shared_by_lane(offset as u32), Width::of::<u32>(), STAGING);
    Decoded::fallible(move |wave| {
        read(&address, width, wave, 0)?;
        wave.vectors[store.row] = wave.results[0][0];
        store.run(wave)
    })
}
