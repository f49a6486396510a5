//! Moves a Generations rule's cells on to their next states, once a `Table` has said where it calls for live ones.

use fearless_simd::Avx512;
use fearless_simd::prelude::*;

use super::kernel::{LANES, LAYER, PITCH, Stretch};
use super::ternary::Cells;

/// The layer after the planes holds the table's answer at `to`, and is left with the cells in state 1.
#[inline(always)]
pub fn step(simd: Avx512, last_state: u8, layers: &mut [u8], stretch: Stretch) {
    match last_state.ilog2() + 1 {
        2 => step_planes::<2>(simd, last_state, layers, stretch),
        3 => step_planes::<3>(simd, last_state, layers, stretch),
        4 => step_planes::<4>(simd, last_state, layers, stretch),
        5 => step_planes::<5>(simd, last_state, layers, stretch),
        6 => step_planes::<6>(simd, last_state, layers, stretch),
        7 => step_planes::<7>(simd, last_state, layers, stretch),
        _ => step_planes::<8>(simd, last_state, layers, stretch),
    }
}

#[inline(always)]
fn step_planes<const PLANES: usize>(simd: Avx512, last_state: u8, layers: &mut [u8], stretch: Stretch) {
    let (none, all) = (Cells::splat(simd, 0), Cells::splat(simd, u8::MAX));
    let mut clear_in_last = [none; PLANES];
    for (plane, mask) in clear_in_last.iter_mut().enumerate() {
        *mask = if last_state >> plane & 1 == 0 { all } else { none };
    }
    let span = PLANES * LAYER + Cells::LEN;
    for lane in 0..LANES {
        for offset in (0..stretch.length).step_by(Cells::LEN) {
            let present = &layers[lane * PITCH + stretch.from + offset..][..span];
            let (mut state, mut dying, mut is_last) = ([none; PLANES], none, all);
            for (plane, bit) in state.iter_mut().enumerate() {
                *bit = Cells::from_slice(simd, &present[plane * LAYER..][..Cells::LEN]);
                dying |= if plane > 0 { *bit } else { none };
                // No state is higher than the last, so only that one has all of its bits.
                is_last &= *bit | clear_in_last[plane];
            }
            let next = &mut layers[lane * PITCH + stretch.to + offset..][..span];
            let live = Cells::from_slice(simd, &next[PLANES * LAYER..]) & !dying;
            live.store_slice(&mut next[PLANES * LAYER..]);
            let (ages, mut carry) = ((dying | state[0]) & !is_last & !live, all);
            for (plane, &bit) in state.iter().enumerate() {
                let aged = (bit ^ carry) & ages;
                (if plane == 0 { aged | live } else { aged }).store_slice(&mut next[plane * LAYER..][..Cells::LEN]);
                carry &= bit;
            }
        }
    }
}

/// Fills the layer after the planes, at `to`, with the cells in state 1.
#[inline(always)]
pub fn mark_live(planes: usize, layers: &mut [u8], stretch: Stretch) {
    let (states, live) = layers.split_at_mut(planes * LAYER);
    for place in (0..LANES).map(|lane| lane * PITCH + stretch.to) {
        let live = &mut live[place..][..stretch.length];
        live.copy_from_slice(&states[place..][..stretch.length]);
        for plane in states.chunks_exact(LAYER).skip(1) {
            live.iter_mut().zip(&plane[place..]).for_each(|(cells, dying)| *cells &= !dying);
        }
    }
}
