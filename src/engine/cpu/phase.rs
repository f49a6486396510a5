//! Chooses how to step a rule other than Life.

use fearless_simd::{Level, Simd};

use super::kernel::LaneSegment;
#[cfg(target_arch = "x86_64")]
use super::lookup::RuleLookup;
use super::program::{self, CircuitProgram};
use crate::life::Rule;
use crate::life::circuit::Circuit;

/// Steps one generation of a rule. A rule that alternates has one for even generations and one for odd.
pub enum PhaseKernel {
    Circuit(CircuitProgram),
    #[cfg(target_arch = "x86_64")]
    Lookup(RuleLookup),
}

impl PhaseKernel {
    /// The kernels for even and for odd generations, or a single one if they are the same.
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "only AVX-512 has tables"))]
    pub fn all(rule: &Rule, level: Level) -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        if rule.table().is_none()
            && let Some(tables) = RuleLookup::phases(rule, level)
        {
            return tables.into_iter().map(Self::Lookup).collect();
        }
        Circuit::phases(rule).iter().map(|circuit| Self::Circuit(CircuitProgram::new(circuit))).collect()
    }

    /// A segment's length must be a multiple of this many vectors.
    pub fn unit(&self) -> usize {
        match self {
            Self::Circuit(_) => program::OPERAND_VECTORS,
            #[cfg(target_arch = "x86_64")]
            Self::Lookup(_) => 1,
        }
    }

    /// Steps a segment. With `is_loading`, it only fills the layer of live cells at the segment's `to`.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, layers: &mut [u8], segment: LaneSegment, is_loading: bool) {
        match self {
            Self::Circuit(program) => program.run(simd, layers, segment, is_loading),
            #[cfg(target_arch = "x86_64")]
            Self::Lookup(table) => table.run(layers, segment, is_loading),
        }
    }
}
