//! Warp functions that the lanes of one warp call from different arms of a branch.

use std::collections::HashSet;

use super::{
    functions_with, is_or_calls,
    sites::{MEET, is_meeting},
};
use crate::ir::{
    Function, Instruction, Module,
    flow::{Flow, reach},
    text::plain_value,
};

/// The functions that have or call a branch with a warp function in two arms, whatever its condition.
pub fn with_two_arms<'a>(module: &Module<'a>) -> HashSet<&'a str> {
    let meeting = functions_with(module, is_meeting);
    let has_two_arms = |function: &&Function| {
        let meets =
            |block: &usize| function.blocks[*block].instructions.iter().any(|it| is_or_calls(it, is_meeting, &meeting));
        let blocks: HashSet<_> = (0..function.blocks.len()).filter(meets).collect();
        blocks.len() > 1 && {
            let flow = Flow::of(function);
            let mut branches = flow.order().iter().filter(|&&block| flow.successors[block].len() > 1);
            branches.any(|&branch| opposite_arms(&flow, branch, &flow.region(branch), &blocks).next().is_some())
        }
    };
    let functions = module.functions.iter().filter(|function| meeting.contains(function.name));
    let found: HashSet<_> = functions.filter(has_two_arms).map(|function| function.name).collect();
    module.functions_reaching(|function, _| found.contains(function.name))
}

/// A meeting in one arm of `branch` that may have the same mask as one in another arm.
pub fn split_by<'f>(
    function: &'f Function,
    flow: &Flow,
    branch: usize,
    region: &HashSet<usize>,
) -> Option<&'f Instruction<'f>> {
    let meetings = |block: usize| function.blocks[block].instructions.iter().filter(|it| it.callee() == Some(MEET));
    let mask = |meeting: &Instruction| plain_value(meeting.arguments()[0]).parse::<i32>().ok();
    let blocks = region.iter().copied().filter(|&block| meetings(block).next().is_some()).collect();
    opposite_arms(flow, branch, region, &blocks).find_map(|(one, other)| {
        let masks: HashSet<_> = other.into_iter().flat_map(meetings).map(mask).collect();
        let may_match = |it: &&Instruction| mask(it).is_none() || masks.contains(&None) || masks.contains(&mask(it));
        one.into_iter().flat_map(meetings).find(may_match)
    })
}

/// For each side of `branch`: those of `blocks` that only it leads to, and those of other sides that do not follow them.
fn opposite_arms(
    flow: &Flow,
    branch: usize,
    region: &HashSet<usize>,
    blocks: &HashSet<usize>,
) -> impl Iterator<Item = (Vec<usize>, Vec<usize>)> {
    let reached = move |starts: &[usize]| {
        let passed = reach(&flow.successors, starts.iter().copied(), |it| it != branch && region.contains(&it));
        &passed & blocks
    };
    let sides = &flow.successors[branch];
    sides.iter().filter_map(move |&side| {
        let others = reached(&sides.iter().copied().filter(|&other| other != side).collect::<Vec<_>>());
        let mut own = Vec::from_iter(&reached(&[side]) - &others);
        own.sort_unstable();
        let opposite = Vec::from_iter(&others - &reached(&own));
        (!own.is_empty() && !opposite.is_empty()).then_some((own, opposite))
    })
}
