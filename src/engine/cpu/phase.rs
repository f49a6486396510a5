//! Chooses how to step a rule other than Life.

use fearless_simd::{Level, Simd};

use super::kernel::{LaneSegment, SegmentWork};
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
    /// Returns the kernels for even and for odd generations, or a single kernel if they are the same.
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

    /// Returns the kernel's unit of work, in vectors. A segment's length must be a multiple of it.
    pub fn unit(&self) -> usize {
        match self {
            Self::Circuit(_) => program::OPERAND_VECTORS,
            #[cfg(target_arch = "x86_64")]
            Self::Lookup(_) => 1,
        }
    }

    /// Steps a segment, or only finds its live cells, as `work` says.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, layers: &mut [u8], segment: LaneSegment, work: SegmentWork) {
        match self {
            Self::Circuit(program) => program.run(simd, layers, segment, work),
            #[cfg(target_arch = "x86_64")]
            Self::Lookup(table) => table.run(layers, segment, work),
        }
    }
}
