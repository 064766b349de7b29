//! The states of XORWOW's streams, which are 2⁶⁷ steps apart. `engines.h` draws from them.
//!
//! A state is five words of Marsaglia's xorshift, whose step is linear in their bits, and a counter.

use std::{array, iter, sync::LazyLock};

use super::streams::State;

const STREAM_DISTANCE_LOG: usize = 67;
const COUNTER_STEP: u32 = 362_437;

type Bits = [u32; 5];

/// Some number of steps, as what it makes of each of the 160 bits.
type Jump = [Bits; 160];

/// The jumps by 1, 2, 4 … steps.
static JUMPS: LazyLock<Vec<Jump>> = LazyLock::new(|| {
    let one = array::from_fn(|bit| step(array::from_fn(|word| u32::from(word == bit / 32) << (bit % 32))));
    let twice = |jump: &Jump| Some(jump.map(|bits| apply(jump, bits)));
    iter::successors(Some(one), twice).take(STREAM_DISTANCE_LOG + 1).collect()
});

fn step([a, b, c, d, e]: Bits) -> Bits {
    let mixed = a ^ (a >> 2);
    [b, c, d, e, e ^ (e << 4) ^ mixed ^ (mixed << 1)]
}

fn apply(jump: &Jump, bits: Bits) -> Bits {
    let mut sum = [0; 5];
    for (word, mut rest) in bits.into_iter().enumerate() {
        while rest != 0 {
            let [a, b, c, d, e] = jump[word * 32 + rest.trailing_zeros() as usize];
            sum = [sum[0] ^ a, sum[1] ^ b, sum[2] ^ c, sum[3] ^ d, sum[4] ^ e];
            rest &= rest - 1;
        }
    }
    sum
}

/// The first stream's state after `steps`. The constants make a seed mean what it means to cuRAND.
pub fn state(seed: u64, steps: u64) -> State {
    let low = (seed as u32 ^ 0xaad2_6b49).wrapping_mul(1_099_087_573);
    let high = ((seed >> 32) as u32 ^ 0xf7dc_efdd).wrapping_mul(2_591_861_531);
    let add = u32::wrapping_add;
    let first =
        [add(123_456_789, low), 362_436_069 ^ low, add(521_288_629, high), 88_675_123 ^ high, add(5_783_321, low)];
    let [a, b, c, d, e] = (0..64).filter(|bit| steps >> bit & 1 == 1).fold(first, |bits, bit| apply(&JUMPS[bit], bits));
    [a, b, c, d, e, add(add(add(6_615_241, low), high), COUNTER_STEP.wrapping_mul(steps as u32))]
}

pub fn next_stream(&[a, b, c, d, e, counter]: &State) -> Option<State> {
    let [a, b, c, d, e] = apply(&JUMPS[STREAM_DISTANCE_LOG], [a, b, c, d, e]);
    Some([a, b, c, d, e, counter])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_jump_ends_where_steps_do(seed: u64, steps in 0..u64::MAX) {
            let ([before @ .., counter], [after @ .., next_counter]) = (state(seed, steps), state(seed, steps + 1));
            prop_assert_eq!((step(before), counter.wrapping_add(COUNTER_STEP)), (after, next_counter));
        }
    }
}
