//! A table entry together with its operands, ready to run.

use std::array;

use super::{
    Compute, Variant,
    dpp::Dpp,
    mode::{self, Finish},
    operand::{Destination, Origin, Source},
};
use crate::{
    fault::Outcome,
    isa::control::MODE_INDEXING,
    machine::{EXEC, M0, STAGING, Wave},
};

#[derive(Clone)]
pub struct Operation {
    pub compute: Compute,
    pub variant: Variant,
    pub sources: Vec<Source>,
    /// Moves the first source between lanes.
    pub dpp: Option<Box<Dpp>>,
    pub finish: Option<Finish>,
    pub destination: Option<Destination>,
    /// The scalar register that gets the flags.
    pub flag: Option<u8>,
    pub flags_become_exec: bool,
}

/// An [`Operation`] with what is worked out beforehand to make the usual case quick.
pub struct Prepared {
    operation: Operation,
    /// Where `compute` finds each source.
    rows: [usize; 4],
    /// The sources that must be staged, with their rows and whether they have modifiers.
    staged: Vec<(Source, usize, bool)>,
    /// The bits of `MODE` that matter to it.
    mode_bits: u32,
}

fn staging_row(index: usize) -> usize {
    STAGING + 2 * index
}

impl Operation {
    pub fn prepare(self) -> Prepared {
        let plain_row = |index: usize| self.sources.get(index)?.plain_row().filter(|_| index > 0 || self.dpp.is_none());
        let staged = self.sources.iter().enumerate().filter(|&(index, _)| plain_row(index).is_none());
        Prepared {
            rows: array::from_fn(|index| plain_row(index).unwrap_or(staging_row(index))),
            staged: staged.map(|(index, source)| (*source, staging_row(index), source.is_modified())).collect(),
            mode_bits: mode::relevant_bits(&self) | MODE_INDEXING,
            operation: self,
        }
    }

    /// Returns the lanes that may be written.
    #[inline(always)]
    fn stage(&self, wave: &mut Wave, (source, row, is_modified): &(Source, usize, bool)) -> u64 {
        source.fetch(wave, *row);
        let writable = match &self.dpp {
            Some(dpp) if *row == STAGING => dpp.apply(wave, *row, source.kind.is_wide()),
            _ => u64::MAX,
        };
        if *is_modified {
            source.modify(wave, *row);
        }
        writable
    }

    #[inline(always)]
    fn compute(&self, wave: &mut Wave, rows: [usize; 4], slot: usize) {
        let pair = |row: usize| wave.vectors[row..].first_chunk().expect("rows were checked when they were parsed");
        let sources = [pair(rows[0]), pair(rows[1]), pair(rows[2]), pair(rows[3])];
        (self.compute)(&mut wave.results[slot], &sources, wave.is_wide, self.variant);
    }

    #[inline(always)]
    fn commit(&self, wave: &mut Wave, slot: usize, lanes: u64) {
        if let Some(destination) = &self.destination {
            if let Some(finish) = self.finish {
                finish.apply(destination.kind, wave.mode, &mut wave.results[slot]);
            }
            destination.write(wave, slot, lanes);
        }
        if let Some(register) = self.flag {
            let flags = wave.results[slot][2].nonzero_lanes() & lanes;
            wave.set_mask(register, flags);
            if self.flags_become_exec {
                wave.set_mask(EXEC, flags);
            }
        }
    }

    /// Computes under a rounding or denormal mode that is not the usual one.
    #[inline(never)]
    fn evaluate_in_mode(&self, wave: &mut Wave, slot: usize) -> Outcome<u64> {
        let mut lanes = wave.exec();
        for (index, source) in self.sources.iter().enumerate() {
            let row = staging_row(index);
            lanes &= self.stage(wave, &(*source, row, source.is_modified()));
            mode::adjust_source(source.kind, wave.mode, &mut wave.vectors[row..]);
        }
        mode::with_rounding(self, wave.mode, || self.compute(wave, array::from_fn(staging_row), slot));
        if let Some(destination) = &self.destination {
            mode::adjust_result(destination.kind, wave.mode, &mut wave.results[slot])?;
        }
        Ok(lanes)
    }

    /// Runs with the registers that M0 selects offset by its low byte.
    #[cold]
    fn run_indexed(mut self, wave: &mut Wave) -> Outcome {
        let m0 = wave.scalar(M0) as usize;
        let offset =
            |operand: usize, row: &mut usize| *row = (*row + (m0 >> (12 + operand) & 1) * (m0 & 0xff)) % STAGING;
        for (index, source) in self.sources.iter_mut().enumerate() {
            if let Origin::Vector(row) = &mut source.origin {
                offset(index, row);
            }
        }
        self.destination.iter_mut().for_each(|destination| offset(3, &mut destination.row));
        let lanes = self.evaluate_in_mode(wave, 0)?;
        self.commit(wave, 0, lanes);
        Ok(())
    }
}

impl Prepared {
    #[inline(always)]
    fn is_in_usual_mode(&self, wave: &Wave) -> bool {
        (wave.mode ^ mode::USUAL) & self.mode_bits == 0
    }

    /// Computes into `wave.results[slot]`, and returns the lanes to write.
    #[inline(always)]
    fn evaluate(&self, wave: &mut Wave, slot: usize) -> Outcome<u64> {
        if !self.is_in_usual_mode(wave) {
            return self.operation.evaluate_in_mode(wave, slot);
        }
        let mut lanes = wave.exec();
        for staged in &self.staged {
            lanes &= self.operation.stage(wave, staged);
        }
        self.operation.compute(wave, self.rows, slot);
        Ok(lanes)
    }

    #[inline(always)]
    pub fn run(&self, wave: &mut Wave) -> Outcome {
        if wave.mode & MODE_INDEXING != 0 {
            return self.operation.clone().run_indexed(wave);
        }
        let lanes = self.evaluate(wave, 0)?;
        self.operation.commit(wave, 0, lanes);
        Ok(())
    }

    /// Runs two at once: both read before either writes.
    #[inline(always)]
    pub fn run_with(&self, other: &Self, wave: &mut Wave) -> Outcome {
        let lanes = [self.evaluate(wave, 0)?, other.evaluate(wave, 1)?];
        self.operation.commit(wave, 0, lanes[0]);
        other.operation.commit(wave, 1, lanes[1]);
        Ok(())
    }
}
