//! Loops that wait for a lock. The threads of a wavefront go in step, so the one that has the lock would wait for the
//! others to leave the loop. Our compiler lets them take turns, and hipcc does not.

use std::collections::HashSet;

use crate::{Refusal, code::Code};

const PAUSES: &[&str] = &["__nanosleep", "__threadfence", "__threadfence_block", "continue"];

/// Whether `name` is a function that locks are taken with.
pub fn can_lock(name: &[u8]) -> bool {
    name.starts_with(b"atomicCAS") || name.starts_with(b"atomicExch")
}

/// Refuses each loop that does nothing but try a lock, unless an `if (… == …)` around it picks one thread.
pub fn check(code: &Code) -> Vec<Refusal> {
    let (mut refusals, mut ends_of_work, mut picked_until) = (Vec::new(), HashSet::new(), 0);
    let mut index = 0;
    while index < code.tokens.len() {
        let keyword = index;
        index += 1;
        let Some(close) = code.brackets().close(index) else { continue };
        if code.is_word(keyword, &["do"]) && !only_waits(code, index) {
            ends_of_work.insert(close + 1);
        } else if code.is_word(keyword, &["if"]) {
            if (index..close).any(|at| code.is_at(at, "==")) {
                picked_until = picked_until.max(code.brackets().close(close + 1).unwrap_or(close + 2));
            }
            index = close;
        } else if code.is_word(keyword, &["while"]) {
            let is_assignment = |at| code.is_any(at, b"=") && !code.is_any(at - 1, b"=!<>") && !code.is_at(at, "==");
            let moves_on = (index..close).any(|at| is_assignment(at) || code.is_at(at, "++"));
            let locks = (index..close).any(|at| can_lock(&code.text(at)));
            let is_alone = keyword < picked_until;
            if locks && !moves_on && !is_alone && only_waits(code, close + 1) && !ends_of_work.contains(&keyword) {
                refusals.push(refusal(code, keyword));
            }
            index = close;
        }
    }
    refusals
}

/// Whether the statement at `start` is empty, or a pause.
fn only_waits(code: &Code, start: usize) -> bool {
    let first = start + usize::from(code.is_any(start, b"{"));
    code.is_any(first, b";}") || code.is_word(first, PAUSES)
}

fn refusal(code: &Code, keyword: usize) -> Refusal {
    Refusal {
        span: code.tokens[keyword].span(),
        cause: "with hipcc, this loop never ends if another thread of the wavefront has the lock".to_owned(),
        way_out: "use and release the lock inside the loop, or keep the CUDA source and build it with `cargo hipify`"
            .to_owned(),
    }
}
