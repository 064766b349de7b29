//! The states of MRG32k3a's streams, which are 2⁷⁶ steps apart. `engines.h` draws from them.
//!
//! A state is the last three values of each of L'Ecuyer's two recurrences.

use std::{array, iter, sync::LazyLock};

use super::streams::State;

const STREAM_DISTANCE_LOG: usize = 76;
const MODULI: [u64; 2] = [4_294_967_087, 4_294_944_443];

/// The weight of each of the last three values in the next.
const WEIGHTS: [[u64; 3]; 2] = [[MODULI[0] - 810_728, 1_403_580, 0], [MODULI[1] - 1_370_589, 0, 527_612]];

/// Some number of steps: for each word of a state, the weights of its recurrence's three words.
type Jump = [[u64; 3]; 6];

/// The jumps by 1, 2, 4 … steps.
static JUMPS: LazyLock<Vec<Jump>> = LazyLock::new(|| {
    let one = [[0, 1, 0], [0, 0, 1], WEIGHTS[0], [0, 1, 0], [0, 0, 1], WEIGHTS[1]];
    let twice = |jump: &Jump| {
        let columns: [State; 3] = array::from_fn(|column| apply(jump, &jump.map(|row| row[column] as u32)));
        Some(array::from_fn(|row| columns.map(|column| column[row].into())))
    };
    iter::successors(Some(one), twice).take(STREAM_DISTANCE_LOG + 1).collect()
});

fn apply(jump: &Jump, state: &State) -> State {
    array::from_fn(|word| {
        let (modulus, values) = (MODULI[word / 3], &state[word / 3 * 3..]);
        let term = |at: usize| jump[word][at] * u64::from(values[at]) % modulus;
        ((term(0) + term(1) + term(2)) % modulus) as u32
    })
}

/// The first stream's state after `steps`. The constants make a seed mean what it means to cuRAND.
pub fn state(seed: u64, steps: u64) -> State {
    let factors = if seed == 0 { [1, 1] } else { [(seed & 0xffff_ffff) ^ 0x5555_5555, (seed >> 32) ^ 0xaaaa_aaaa] };
    let first = array::from_fn(|word| (12345 * factors[word % 2] % MODULI[word / 3]) as u32);
    (0..64).filter(|bit| steps >> bit & 1 == 1).fold(first, |state, bit| apply(&JUMPS[bit], &state))
}

pub fn next_stream(state: &State) -> Option<State> {
    Some(apply(&JUMPS[STREAM_DISTANCE_LOG], state))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_jump_ends_where_steps_do(seed: u64, steps in 0..u64::MAX) {
            prop_assert_eq!(apply(&JUMPS[0], &state(seed, steps)), state(seed, steps + 1));
        }
    }
}
