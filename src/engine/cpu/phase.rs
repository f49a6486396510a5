//! Chooses how to step a rule other than Life.

use fearless_simd::{Level, Simd};

use super::kernel::Stretch;
use super::program::{self, Program};
#[cfg(target_arch = "x86_64")]
use super::table::Table;
use crate::life::Rule;
use crate::life::circuit::Circuit;

/// One generation of a rule.
pub enum Phase {
    Program(Program),
    #[cfg(target_arch = "x86_64")]
    Table(Table),
}

impl Phase {
    /// The steps from even and from odd generations, or one if they are the same.
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "only AVX-512 has tables"))]
    pub fn all(rule: &Rule, level: Level) -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        if let Some(tables) = Table::phases(rule, level) {
            return tables.into_iter().map(Self::Table).collect();
        }
        Circuit::phases(rule).iter().map(|circuit| Self::Program(Program::new(circuit))).collect()
    }

    /// The vectors that a stretch must be a multiple of.
    pub fn unit(&self) -> usize {
        match self {
            Self::Program(_) => program::DEPTH,
            #[cfg(target_arch = "x86_64")]
            Self::Table(_) => 1,
        }
    }

    /// Steps a stretch, or with `is_loading` only marks the live cells at its `to`.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, layers: &mut [u8], stretch: Stretch, is_loading: bool) {
        match self {
            Self::Program(program) => program.run(simd, layers, stretch, is_loading),
            #[cfg(target_arch = "x86_64")]
            Self::Table(table) => table.run(layers, stretch, is_loading),
        }
    }
}
