//! Ages the cells of a Generations rule, after a `RuleLookup` has found where the rule gives births and survivals.

use fearless_simd::Avx512;
use fearless_simd::prelude::*;

use super::kernel::{LANE_PITCH, LANES, LAYER_BYTES, LaneSegment};
use super::ternary::CellVector;

/// Writes the next states of a segment's cells at `to`.
///
/// On entry, the layer after the planes holds the lookup's result at `to`. On return it holds the cells in state 1.
#[inline(always)]
pub fn step(simd: Avx512, last_state: u8, layers: &mut [u8], segment: LaneSegment) {
    match last_state.ilog2() + 1 {
        2 => step_planes::<2>(simd, last_state, layers, segment),
        3 => step_planes::<3>(simd, last_state, layers, segment),
        4 => step_planes::<4>(simd, last_state, layers, segment),
        5 => step_planes::<5>(simd, last_state, layers, segment),
        6 => step_planes::<6>(simd, last_state, layers, segment),
        7 => step_planes::<7>(simd, last_state, layers, segment),
        _ => step_planes::<8>(simd, last_state, layers, segment),
    }
}

#[inline(always)]
fn step_planes<const PLANES: usize>(simd: Avx512, last_state: u8, layers: &mut [u8], segment: LaneSegment) {
    let none = CellVector::splat(simd, 0);
    let all = CellVector::splat(simd, u8::MAX);
    let mut clear_in_last = [none; PLANES];
    for (plane, mask) in clear_in_last.iter_mut().enumerate() {
        *mask = if last_state >> plane & 1 == 0 { all } else { none };
    }
    let span = PLANES * LAYER_BYTES + CellVector::LEN;
    for lane in 0..LANES {
        for offset in (0..segment.length).step_by(CellVector::LEN) {
            let present = &layers[lane * LANE_PITCH + segment.from + offset..][..span];
            let mut state = [none; PLANES];
            let mut dying = none;
            let mut is_last = all;
            for (plane, bit) in state.iter_mut().enumerate() {
                *bit = CellVector::from_slice(simd, &present[plane * LAYER_BYTES..][..CellVector::LEN]);
                dying |= if plane > 0 { *bit } else { none };
                // No state is higher than the last, so only the last state has all the bits of `last_state` set.
                is_last &= *bit | clear_in_last[plane];
            }
            let next = &mut layers[lane * LANE_PITCH + segment.to + offset..][..span];
            let live = CellVector::from_slice(simd, &next[PLANES * LAYER_BYTES..]) & !dying;
            live.store_slice(&mut next[PLANES * LAYER_BYTES..]);
            // An occupied cell that is not live next has 1 added to its state, or becomes 0 if it was in the last
            // state.
            let ages = (dying | state[0]) & !is_last & !live;
            let mut carry = all;
            for (plane, &bit) in state.iter().enumerate() {
                let aged = (bit ^ carry) & ages;
                (if plane == 0 { aged | live } else { aged })
                    .store_slice(&mut next[plane * LAYER_BYTES..][..CellVector::LEN]);
                carry &= bit;
            }
        }
    }
}

/// Fills the layer after the planes, at `to`, with the cells in state 1.
#[inline(always)]
pub fn mark_live(planes: usize, layers: &mut [u8], segment: LaneSegment) {
    let (states, live) = layers.split_at_mut(planes * LAYER_BYTES);
    for place in (0..LANES).map(|lane| lane * LANE_PITCH + segment.to) {
        let live = &mut live[place..][..segment.length];
        live.copy_from_slice(&states[place..][..segment.length]);
        for plane in states.chunks_exact(LAYER_BYTES).skip(1) {
            for (cells, dying) in live.iter_mut().zip(&plane[place..]) {
                *cells &= !dying;
            }
        }
    }
}
