//! AVX-512's three-input gates, and a circuit for Life that takes 7.5 of them for each word. If the choice of gates is
//! left to the compiler, the same rule takes 13.

use std::arch::x86_64::{__m512i, _mm512_ternarylogic_epi32};

use fearless_simd::{Avx512, SimdInto, u8x64};

use crate::life::circuit::{BitSum, Gates};

pub type CellVector = u8x64<Avx512>;

/// The truth tables of a gate's three inputs. Applying a formula to these constants gives the formula's truth table.
pub const A: i32 = 0xf0;
pub const B: i32 = 0xcc;
pub const C: i32 = 0xaa;

const PARITY: i32 = A ^ B ^ C;
const MAJORITY: i32 = A & B | A & C | B & C;
const EXACTLY_ONE: i32 = C ^ (C & B | B ^ A);

fearless_simd::kernel!(
    #[inline(always)]
    fn instruction<const TABLE: i32>(_token: Avx512, a: __m512i, b: __m512i, c: __m512i) -> __m512i {
        _mm512_ternarylogic_epi32::<TABLE>(a, b, c)
    }
);

/// Applies the three-input gate whose truth table is `TABLE`.
#[inline(always)]
pub fn gate<const TABLE: i32>(a: CellVector, b: CellVector, c: CellVector) -> CellVector {
    instruction::<TABLE>(a.simd, a.into(), b.into(), c.into()).simd_into(a.simd)
}

/// Returns the bits of `set` where `choice` has a 1, and the bits of `clear` elsewhere.
#[inline(always)]
pub fn select(choice: CellVector, set: CellVector, clear: CellVector) -> CellVector {
    gate::<{ A & B | !A & C }>(choice, set, clear)
}

/// Applies a gate whose table is known only at run time to four sets of inputs.
#[inline(always)]
pub fn any_gate(table: u8, a: [CellVector; 4], b: [CellVector; 4], c: [CellVector; 4]) -> [CellVector; 4] {
    macro_rules! one_of {
        ($($table:literal)*) => {
            match table {
                $($table => four_gates::<$table>(&a, &b, &c),)*
            }
        };
    }
    one_of! {
        0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39
        40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73 74 75 76
        77 78 79 80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95 96 97 98 99 100 101 102 103 104 105 106 107 108 109
        110 111 112 113 114 115 116 117 118 119 120 121 122 123 124 125 126 127 128 129 130 131 132 133 134 135 136
        137 138 139 140 141 142 143 144 145 146 147 148 149 150 151 152 153 154 155 156 157 158 159 160 161 162 163
        164 165 166 167 168 169 170 171 172 173 174 175 176 177 178 179 180 181 182 183 184 185 186 187 188 189 190
        191 192 193 194 195 196 197 198 199 200 201 202 203 204 205 206 207 208 209 210 211 212 213 214 215 216 217
        218 219 220 221 222 223 224 225 226 227 228 229 230 231 232 233 234 235 236 237 238 239 240 241 242 243 244
        245 246 247 248 249 250 251 252 253 254 255
    }
}

#[inline(always)]
fn four_gates<const TABLE: i32>(a: &[CellVector; 4], b: &[CellVector; 4], c: &[CellVector; 4]) -> [CellVector; 4] {
    [
        gate::<TABLE>(a[0], b[0], c[0]),
        gate::<TABLE>(a[1], b[1], c[1]),
        gate::<TABLE>(a[2], b[2], c[2]),
        gate::<TABLE>(a[3], b[3], c[3]),
    ]
}

pub struct ThreeInputs;

impl Gates<CellVector> for ThreeInputs {
    #[inline(always)]
    fn sum(a: CellVector, b: CellVector, c: CellVector) -> BitSum<CellVector> {
        // An instruction overwrites one of its inputs. Finding the twos without `a` saves copying it.
        let ones = gate::<PARITY>(a, b, c);
        BitSum { ones, twos: gate::<{ A & B | (A ^ B) & !C }>(b, c, ones) }
    }

    /// Mirrors `life` in shaders/step/life_three_input.wgsl.
    #[inline(always)]
    fn life(p: BitSum<CellVector>, q: BitSum<CellVector>, outer: BitSum<CellVector>, centre: CellVector) -> CellVector {
        let u = gate::<{ A ^ (A ^ B) & (C ^ B) }>(p.twos, q.twos, q.ones);
        let v = gate::<MAJORITY>(p.ones, q.ones, u);
        let z = gate::<{ PARITY & (A | B) }>(p.twos, q.twos, u);
        let three_or_four = gate::<EXACTLY_ONE>(outer.twos, z, gate::<MAJORITY>(outer.ones, u, v));
        gate::<{ A & (B | C) }>(three_or_four, centre, gate::<PARITY>(p.ones, q.ones, outer.ones))
    }
}
