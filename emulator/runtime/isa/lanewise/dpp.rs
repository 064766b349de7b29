//! Data-parallel primitives: modifiers that take an instruction's first source from another lane.

use crate::{
    isa::Instruction,
    machine::{MAX_LANES, Row, Wave, has_lane, lanes_where},
};

#[derive(Clone)]
pub struct Dpp {
    /// The lane that each lane reads.
    from: [u8; MAX_LANES],
    /// The lanes that have one to read.
    in_range: u64,
    /// The lanes that the row and bank masks let write.
    enabled: u64,
    /// A lane with nothing to read gets zero. Otherwise it is not written.
    reads_zero: bool,
    reads_inactive: bool,
}

/// From the modifier's number and a lane, the lane to read.
type Pattern = fn(usize, usize) -> Option<usize>;

const PATTERNS: &[(&str, Pattern)] = &[
    ("row_shl", |count, lane| (lane % 16 + count < 16).then_some(lane + count)),
    ("row_shr", |count, lane| (lane % 16 >= count).then(|| lane - count)),
    ("row_ror", |count, lane| Some(lane & !15 | (lane + 16 - count) & 15)),
    ("row_mirror", |_, lane| Some(lane ^ 15)),
    ("row_half_mirror", |_, lane| Some(lane ^ 7)),
    ("row_share", |index, lane| Some(lane & !15 | index)),
    ("row_newbcast", |index, lane| Some(lane & !15 | index)),
    ("row_xmask", |mask, lane| Some(lane ^ mask)),
    ("row_bcast", |last, lane| (lane & !last).checked_sub(1)),
    ("wave_shl", |_, lane| (lane < 63).then_some(lane + 1)),
    ("wave_shr", |_, lane| lane.checked_sub(1)),
    ("wave_rol", |_, lane| Some((lane + 1) % 64)),
    ("wave_ror", |_, lane| Some((lane + 63) % 64)),
];

impl Dpp {
    pub fn parse(instruction: &Instruction) -> Option<Self> {
        let is_dpp8 = instruction.has("dpp8");
        let from: [Option<usize>; MAX_LANES] =
            if let Some(group) = instruction.list(if is_dpp8 { "dpp8" } else { "quad_perm" }) {
                std::array::from_fn(|lane| Some(lane - lane % group.len() + group[lane % group.len()]))
            } else {
                let (name, pattern) = PATTERNS.iter().find(|(name, _)| instruction.has(name))?;
                std::array::from_fn(|lane| pattern(instruction.number(name).unwrap_or(0) as usize, lane))
            };
        let [rows, banks] = ["row_mask", "bank_mask"].map(|name| instruction.number(name).unwrap_or(0xf));
        Some(Self {
            from: from.map(|lane| lane.unwrap_or(0) as u8),
            in_range: lanes_where(u64::MAX, |lane| from[lane].is_some()),
            enabled: lanes_where(u64::MAX, |lane| rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 != 0),
            reads_zero: instruction.has("bound_ctrl") || is_dpp8,
            reads_inactive: instruction.has("fi"),
        })
    }

    /// Rearranges `row`, and the next if the source is wide. Returns the lanes that may be written.
    #[inline(never)]
    pub fn apply(&self, wave: &mut Wave, row: usize, is_wide: bool) -> u64 {
        let readable = if self.reads_inactive { u64::MAX } else { wave.exec() };
        let from = |lane: usize| usize::from(self.from[lane]) % MAX_LANES;
        let valid = self.in_range
            & if readable == u64::MAX {
                readable
            } else {
                lanes_where(wave.exec(), |lane| readable >> from(lane) & 1 != 0)
            };
        for row in &mut wave.vectors[row..=row + usize::from(is_wide)] {
            *row = Row::from_fn(|lane| if has_lane(valid, lane) { row[from(lane)] } else { 0 });
        }
        self.enabled & if self.reads_zero { u64::MAX } else { valid }
    }
}
