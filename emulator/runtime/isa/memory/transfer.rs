//! Moves data between memory and vector registers.

use std::{arch::x86_64::__m128i, mem::transmute};

use super::{
    address::Address,
    bounds::{Access, Checked, Intent, Rest},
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

/// Calls `step` for each lane in `mask`, quickly where that is a whole wave.
#[inline(always)]
fn for_each_lane(mask: u64, mut step: impl FnMut(usize)) {
    if mask != u64::MAX && mask != u32::MAX.into() {
        return lanes_in(mask).for_each(step);
    }
    for first in (0..mask.count_ones() as usize / 8).map(|group| group % 8 * 8) {
        (first..first + 8).for_each(&mut step);
    }
}

fn gather<T: Unit>(checked: &Checked, rows: &mut [Row; 4]) {
    // SAFETY, in each: the addresses were checked for this width.
    let read = |lane| unsafe { (checked.host_address(lane) as *const Unaligned<T>).read_volatile() }.0;
    let lanes = match checked.full_width() {
        _ if size_of::<T>() == 4 && cfg!(target_feature = "avx512f") => unsafe {
            checked.read_neighbours(&mut rows[0])
        },
        Some(count) if checked.is_evenly_spaced(count, 0) => {
            let words = read(0).to_words();
            return (0..size_of::<T>().div_ceil(4))
                .for_each(|index| rows[index].update(checked.lanes, |_, _| words[index]));
        }
        Some(count) if checked.is_evenly_spaced(count, size_of::<T>()) => {
            return unsafe { deal(checked.host_address(0) as *const T, count, rows) };
        }
        _ => checked.lanes,
    };
    for_each_lane(lanes, |lane| put(rows, lane, read(lane)));
}

#[inline(always)]
fn put<T: Unit>(rows: &mut [Row; 4], lane: usize, item: T) {
    let words = item.to_words();
    (0..size_of::<T>().div_ceil(4)).for_each(|index| rows[index][lane] = words[index]);
}

/// Gives each of the first `count` lanes its item, in a form that the compiler can vectorise.
#[inline(never)]
unsafe fn deal<T: Unit>(items: *const T, count: usize, rows: &mut [Row; 4]) {
    for lane in 0..if count > 32 { 64 } else { 32 } {
        unsafe {
            if size_of::<T>() <= 8 {
                put(rows, lane, items.add(lane).read_unaligned());
            } else {
                let words = items.add(lane).cast::<u32>();
                (0..size_of::<T>() / 4).for_each(|index| rows[index][lane] = words.add(index).read_unaligned());
            }
        }
    }
}

fn scatter<T: Unit>(checked: &Checked, rows: &[Row; 4], shift: u32) {
    let item = |lane: usize| {
        let first = rows[0][lane] >> if size_of::<T>() < 4 { shift } else { 0 };
        Unaligned(T::from_words([first, rows[1][lane], rows[2][lane], rows[3][lane]]))
    };
    let place = |lane| checked.host_address(lane) as *mut Unaligned<T>;
    // SAFETY, in each: the addresses were checked for this width.
    match checked.full_width() {
        Some(count) if checked.is_evenly_spaced(count, size_of::<T>()) => {
            let first = place(0);
            (0..count).for_each(|lane| unsafe { first.add(lane).write(item(lane)) });
        }
        _ => for_each_lane(checked.lanes, |lane| unsafe { place(lane).write_volatile(item(lane)) }),
    }
}

fn four_rows(wave: &mut Wave, first: usize) -> &mut [Row; 4] {
    wave.vectors[first..].first_chunk_mut().expect("staging rows follow the last register")
}

#[derive(Clone, Copy)]
pub struct Width {
    pub bytes: usize,
    /// The first bit of the half of the register that a `d16` instruction uses.
    half: Option<u32>,
    gather: fn(&Checked, &mut [Row; 4]),
    scatter: fn(&Checked, &[Row; 4], u32),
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

    #[inline(always)]
    pub fn run(&self, wave: &mut Wave) -> Outcome {
        match self.width.half {
            None => read(&self.address, &self.width, wave, self.row),
            Some(first) => self.run_into_half(wave, first),
        }
    }

    #[inline(never)]
    fn run_into_half(&self, wave: &mut Wave, first: u32) -> Outcome {
        read(&self.address, &self.width, wave, STAGING)?;
        let (halves, active) = (Row::from_fn(|lane| (wave.vectors[STAGING][lane] & 0xffff) << first), wave.exec());
        wave.vectors[self.row].merge_bits(&halves, active, self.bits);
        Ok(())
    }
}

/// Reads into the active lanes of `row` and those after it.
#[inline(never)]
fn read(address: &Address, width: &Width, wave: &mut Wave, row: usize) -> Outcome {
    let rest = Access { intent: Intent::Read, bytes: width.bytes as u64 }.visit(address, wave, |wave, checked| {
        (width.gather)(checked, four_rows(wave, row));
        Ok(())
    })?;
    let (words, active) = (0..width.registers(), wave.exec());
    match rest {
        Rest::Dropped(0) => {}
        Rest::Dropped(lanes) => words.for_each(|word| wave.vectors[row + word].merge(&Row::ZERO, lanes)),
        Rest::EachWord => {
            // Staged, since a word may overwrite the address.
            words.clone().try_for_each(|word| read(&address.word(word), &Width::of::<u32>(), wave, STAGING + word))?;
            for word in words {
                let staged = wave.vectors[STAGING + word];
                wave.vectors[row + word].merge(&staged, active);
            }
        }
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
        let access = Access { intent: Intent::Write, bytes: self.width.bytes as u64 };
        let rest = access.visit(&self.address, wave, |wave, checked| {
            (self.width.scatter)(checked, four_rows(wave, self.row), self.width.half.unwrap_or(0));
            Ok(())
        })?;
        let word = |word| Self::new(self.address.word(word), Width::of::<u32>(), self.row + word);
        match rest {
            Rest::Dropped(_) => Ok(()),
            Rest::EachWord => (0..self.width.registers()).try_for_each(|index| word(index).run(wave)),
        }
    }
}

/// A load whose result goes to consecutive words of shared memory instead of a register.
pub fn load_to_shared(address: Address, width: Width, offset: i64) -> Decoded {
    let store = Store::new(Address::SharedByLane { offset: offset as u32 }, Width::of::<u32>(), STAGING);
    Decoded::fallible(move |wave| {
        read(&address, &width, wave, store.row)?;
        store.run(wave)
    })
}
