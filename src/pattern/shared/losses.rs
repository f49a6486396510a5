//! What is lost when a world is written in a format that holds nothing but cells.

use crate::life::{Point, Rect};
use crate::pattern::Header;
use crate::support::wording::grouped;

/// `written` is the rectangle that the file holds.
pub fn notice(extension: &str, header: &Header, written: Option<Rect>) -> Option<String> {
    let rule = header.rule.as_ref();
    let is_whole_grid = rule.is_some_and(|line| line.topology.bounds() == written) && extension != "cells";
    let corner = written.map(Rect::corner).filter(|&corner| corner != Point::default() && !is_whole_grid);
    let lost = [
        rule.filter(|line| !line.rule.is_life()).map(|line| format!("the rule ({})", line.rule)),
        rule.and_then(|line| match line.topology.edges() {
            edges if !edges.is_plain() => Some(format!("the surface (a {edges})")),
            edges if is_whole_grid && !edges.is_endless() => Some(format!("the edges ({edges})")),
            edges => Some(format!("the grid ({}, {edges} edges)", line.topology.size()?)),
        }),
        corner.map(|Point { x, y }| format!("the position ({x},{y})")),
        (header.generation != 0).then(|| format!("the generation ({})", grouped(header.generation))),
    ];
    let lost = lost.into_iter().flatten().collect::<Vec<_>>().join(" or ");
    (!lost.is_empty()).then(|| format!("a .{extension} file has no room for {lost}; .rle and .mc keep everything"))
}
