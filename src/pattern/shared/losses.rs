//! Tells the user what is lost when a world is written in a format that holds nothing but cells.

use crate::life::{Point, Rect};
use crate::pattern::Header;
use crate::support::wording::grouped;

/// Returns a notice that lists what a file with this extension does not store, or `None` if nothing is lost. `written`
/// is the rectangle that the file holds.
pub fn notice(extension: &str, header: &Header, written: Option<Rect>) -> Option<String> {
    let rule = header.rule.as_ref();
    let is_whole_grid = rule.is_some_and(|line| line.topology.bounds() == written) && extension != "cells";
    let mut lost = Vec::new();
    if let Some(line) = rule {
        if !line.rule.is_life() {
            lost.push(format!("the rule ({})", line.rule));
        }
        let edges = line.topology.edges();
        if !edges.is_plain() {
            lost.push(format!("the surface (a {edges})"));
        } else if is_whole_grid && !edges.is_endless() {
            lost.push(format!("the edges ({edges})"));
        } else if let Some(size) = line.topology.size() {
            lost.push(format!("the grid ({size}, {edges} edges)"));
        }
    }
    if let Some(corner) = written.map(Rect::corner)
        && corner != Point::default()
        && !is_whole_grid
    {
        lost.push(format!("the position ({},{})", corner.x, corner.y));
    }
    if header.generation != 0 {
        lost.push(format!("the generation ({})", grouped(header.generation)));
    }
    if lost.is_empty() {
        return None;
    }
    let lost = lost.join(" or ");
    Some(format!("a .{extension} file has no room for {lost}; .rle and .mc keep everything"))
}
