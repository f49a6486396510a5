//! What an engine runs: a size, its edges and a rule.

use crate::life::{Edges, Family, Rule, Seams, Size};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    pub size: Size,
    /// What lies beyond the grid's sides. A grid that holds a part of an endless surface is stepped as `Edges::seams`
    /// says.
    pub edges: Edges,
    pub rule: Rule,
}

/// A rule, a surface and a size that do not go together.
#[derive(Debug, thiserror::Error)]
pub enum Mismatch {
    #[error("{} has a range of {}, so a torus must be at least {} cells a side, not {size}", rule, rule.range(), 2 * rule.range())]
    SmallTorus { rule: Rule, size: Size },
    #[error("Larger than Life runs on a plain torus, within a dead border or on the open plane, but not on a {0}")]
    LargerOnSurface(Edges),
    #[error(
        "under {0}, cells appear in empty space and would fill an endless surface at once, so it needs a bounded grid"
    )]
    FillsSpace(Rule),
    #[error("a {edges} {fault}, and this one is {size}")]
    Shape { edges: Edges, fault: &'static str, size: Size },
}

impl Grid {
    /// Returns whether the grid is stepped as a plain torus.
    pub fn wraps(&self) -> bool {
        self.edges.seams() == Some(Seams::TORUS)
    }

    /// Returns whether the fast kernels cannot step this grid. They step only rules that have a circuit, on a plain
    /// torus or within a dead border. The *general path* steps everything else.
    pub fn needs_general_path(&self) -> bool {
        !self.rule.has_circuit() || matches!(self.edges, Edges::Joined(_))
    }

    /// Checks that the rule, the edges and the size can be used together.
    pub fn check(&self) -> Result<(), Mismatch> {
        let Self { size, edges, ref rule } = *self;
        let is_larger = matches!(rule.family(), Family::Larger(_));
        if let Some(seams) = edges.seams()
            && let Some(fault) = seams.fault(size)
        {
            Err(Mismatch::Shape { edges, fault, size })
        } else if is_larger && !edges.is_plain() {
            Err(Mismatch::LargerOnSurface(edges))
        } else if is_larger && self.wraps() && size.width().min(size.height()) < 2 * rule.range() {
            Err(Mismatch::SmallTorus { rule: rule.clone(), size })
        } else if edges.is_endless() && rule.fills_empty_space() {
            Err(Mismatch::FillsSpace(rule.clone()))
        } else {
            Ok(())
        }
    }
}
