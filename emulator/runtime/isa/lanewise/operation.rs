//! A table entry together with its operands, ready to run.

use std::array;

use super::{
    Compute, Variant,
    dpp::Dpp,
    mode::{self, Finish},
    operand::{Destination, Origin, Source, expand},
};
use crate::{
    fault::Outcome,
    isa::{control::MODE_INDEXING, scalar::Scalar},
    machine::{EXEC, M0, ROWS, Row, STAGING, Wave, has_upper_lanes, lanes_where},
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
    rows: Rows,
    /// The sources that only need copying into each lane, with their rows and whether they are wide.
    uniform: [Option<(Scalar, u16, bool)>; 2],
    /// The scalar register of a source that has a bit for each lane, and its row.
    mask: Option<(u8, u16)>,
    /// The other sources that must be staged, with their rows.
    staged: Vec<(Source, usize)>,
    /// The bits of `MODE` that matter to it.
    mode_bits: u32,
}

/// The first row of each source. Each has another after it.
#[derive(Clone, Copy)]
struct Rows([u16; 4]);

impl Rows {
    fn new(row: impl Fn(usize) -> usize) -> Self {
        Self(array::from_fn(|index| row(index).min(ROWS - 2) as u16))
    }
}

fn staging_row(index: usize) -> usize {
    STAGING + 2 * index
}

impl Operation {
    pub fn prepare(self) -> Prepared {
        let is_moved = |index: usize| index == 0 && self.dpp.is_some();
        let plain_row = |index: usize| self.sources.get(index)?.plain_row().filter(|_| !is_moved(index));
        let (mut uniform, mut mask, mut staged) = ([None; 2], None, Vec::new());
        for (index, source) in self.sources.iter().enumerate().filter(|&(index, _)| plain_row(index).is_none()) {
            let row = staging_row(index);
            if let Origin::Mask(register) = source.origin {
                mask = Some((register, row as u16));
                continue;
            }
            match (source.plain_scalar().filter(|_| !is_moved(index)), uniform.iter_mut().find(|slot| slot.is_none())) {
                (Some(scalar), Some(slot)) => *slot = Some((scalar, row as u16, source.kind.is_wide())),
                _ => staged.push((*source, row)),
            }
        }
        Prepared {
            rows: Rows::new(|index| plain_row(index).unwrap_or(staging_row(index))),
            uniform,
            mask,
            staged,
            mode_bits: mode::relevant_bits(&self) | MODE_INDEXING,
            operation: self,
        }
    }

    /// Returns the lanes that may be written.
    #[inline(never)]
    fn stage(&self, wave: &mut Wave, source: &Source, row: usize) -> u64 {
        source.fetch(wave, row);
        let writable = match &self.dpp {
            Some(dpp) if row == STAGING => dpp.apply(wave, row, source.kind.is_wide()),
            _ => u64::MAX,
        };
        if source.is_modified() {
            source.modify(wave, row);
        }
        writable
    }

    #[inline(always)]
    fn compute(&self, wave: &mut Wave, rows: Rows, slot: usize, lanes: u64) {
        // SAFETY: `Rows` keeps each pair within the register file.
        let sources = rows.0.map(|row| unsafe { &*wave.vectors.as_ptr().add(row.into()).cast::<[Row; 2]>() });
        (self.compute)(&mut wave.results[slot], &sources, has_upper_lanes(lanes), self.variant);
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
            let flags = lanes_where(lanes, |lane| wave.results[slot][2][lane] != 0);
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
            lanes &= self.stage(wave, source, row);
            mode::adjust_source(source.kind, wave.mode, &mut wave.vectors[row..]);
        }
        mode::with_rounding(self, wave.mode, || self.compute(wave, Rows::new(staging_row), slot, lanes));
        if let Some(destination) = &self.destination {
            mode::adjust_result(destination.kind, wave.mode, &mut wave.results[slot])?;
        }
        Ok(lanes)
    }

    /// Runs with the registers that M0 selects offset by its low byte.
    #[cold]
    #[inline(never)]
    fn run_indexed(&self, wave: &mut Wave) -> Outcome {
        let mut moved = self.clone();
        let m0 = wave.scalar(M0) as usize;
        let offset =
            |operand: usize, row: &mut usize| *row = (*row + (m0 >> (12 + operand) & 1) * (m0 & 0xff)) % STAGING;
        for (index, source) in moved.sources.iter_mut().enumerate() {
            if let Origin::Vector(row) = &mut source.origin {
                offset(index, row);
            }
        }
        moved.destination.iter_mut().for_each(|destination| offset(3, &mut destination.row));
        let lanes = moved.evaluate_in_mode(wave, 0)?;
        moved.commit(wave, 0, lanes);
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
        for &(scalar, row, is_wide) in self.uniform.iter().map_while(Option::as_ref) {
            let (value, row) = (scalar.read(wave), usize::from(row));
            wave.vectors[row].update(lanes, |_, _| value as u32);
            if is_wide {
                wave.vectors[row + 1].update(lanes, |_, _| (value >> 32) as u32);
            }
        }
        if let Some((register, row)) = self.mask {
            let mask = wave.mask(register);
            expand(mask, lanes, &mut wave.vectors[usize::from(row)]);
        }
        for (source, row) in &self.staged {
            lanes &= self.operation.stage(wave, source, *row);
        }
        self.operation.compute(wave, self.rows, slot, lanes);
        Ok(lanes)
    }

    #[inline(always)]
    pub fn run(&self, wave: &mut Wave) -> Outcome {
        if wave.mode & MODE_INDEXING != 0 {
            return self.operation.run_indexed(wave);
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
