//! Life in AVX-512's three-input gates: 7.5 a word. Left to the compiler, the same rule takes 13.

use std::arch::x86_64::{__m512i, _mm512_ternarylogic_epi32};

use fearless_simd::{Avx512, SimdInto, u8x64};

use super::kernel::{Gates, Sum};

type Cells = u8x64<Avx512>;

/// A gate's table is its formula applied to these.
const A: i32 = 0xf0;
const B: i32 = 0xcc;
const C: i32 = 0xaa;

const PARITY: i32 = A ^ B ^ C;
const MAJORITY: i32 = A & B | A & C | B & C;
const EXACTLY_ONE: i32 = C ^ (C & B | B ^ A);

fearless_simd::kernel!(
    #[inline(always)]
    fn instruction<const TABLE: i32>(_token: Avx512, a: __m512i, b: __m512i, c: __m512i) -> __m512i {
        _mm512_ternarylogic_epi32::<TABLE>(a, b, c)
    }
);

#[inline(always)]
fn gate<const TABLE: i32>(a: Cells, b: Cells, c: Cells) -> Cells {
    instruction::<TABLE>(a.simd, a.into(), b.into(), c.into()).simd_into(a.simd)
}

pub struct ThreeInputs;

impl Gates<Cells> for ThreeInputs {
    #[inline(always)]
    fn sum(a: Cells, b: Cells, c: Cells) -> Sum<Cells> {
        Sum { ones: gate::<PARITY>(a, b, c), twos: gate::<MAJORITY>(a, b, c) }
    }

    /// The twin of `life` in shaders/step/life.wgsl.
    #[inline(always)]
    fn life(p: Sum<Cells>, q: Sum<Cells>, outer: Sum<Cells>, centre: Cells) -> Cells {
        let u = gate::<{ A ^ (A ^ B) & (C ^ B) }>(p.twos, q.twos, q.ones);
        let v = gate::<MAJORITY>(p.ones, q.ones, u);
        let z = gate::<{ PARITY & (A | B) }>(p.twos, q.twos, u);
        let three_or_four = gate::<EXACTLY_ONE>(outer.twos, z, gate::<MAJORITY>(outer.ones, u, v));
        gate::<{ A & (B | C) }>(three_or_four, centre, gate::<PARITY>(p.ones, q.ones, outer.ones))
    }
}
