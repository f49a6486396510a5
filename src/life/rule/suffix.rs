//! Parses and spells the suffix that follows the colon in a rule, and says which surface the rule runs on: `T100,80`,
//! `K30*,20`, `S30`.

use crate::life::{Axis, Edges, Seams, Size, Topology};

const SPELLINGS: &str = "after the colon comes Tw,h for a torus, Pw,h for a dead border, Kw*,h for a Klein bottle, \
    Cw,h for a cross-surface or Sw for a sphere";

/// The width or the height in a suffix, with its twist (`*`) and its shift (such as `+1`).
#[derive(Clone, Copy)]
struct Side {
    /// The length in cells, or 0 for an endless side.
    length: u64,
    is_twisted: bool,
    shift: i64,
}

impl Side {
    fn parse(text: &str) -> Option<Self> {
        let digits_end = text.find(|next: char| !next.is_ascii_digit()).unwrap_or(text.len());
        let (digits, rest) = text.split_at(digits_end);
        // A length that overflows is refused later, as too large.
        let length = if digits.is_empty() { 0 } else { digits.parse().unwrap_or(u64::MAX) };
        let shift_text = rest.strip_prefix('*').unwrap_or(rest);
        let shift = if shift_text.is_empty() {
            0
        } else if shift_text.starts_with(['+', '-']) {
            shift_text.parse().ok()?
        } else {
            return None;
        };
        Some(Self { length, is_twisted: rest.starts_with('*'), shift })
    }

    fn spell(self) -> String {
        let twist = if self.is_twisted { "*" } else { "" };
        let shift = if self.is_shifted() { format!("{:+}", self.shift) } else { String::new() };
        format!("{}{twist}{shift}", self.length)
    }

    fn is_endless(self) -> bool {
        self.length == 0
    }

    fn is_shifted(self) -> bool {
        self.shift != 0
    }
}

/// Parses the text after the colon. Empty text means the plane.
pub fn parse(text: &str) -> Result<Topology, String> {
    let text: String = text.split_whitespace().collect();
    let mut symbols = text.chars();
    let Some(letter) = symbols.next().map(|letter| letter.to_ascii_uppercase()) else { return Ok(Topology::Plane) };
    let (width, height) = parse_sides(symbols.as_str()).ok_or(SPELLINGS)?;
    let has_twist = width.is_twisted || height.is_twisted;
    let has_shift = width.is_shifted() || height.is_shifted();
    let has_endless_side = width.is_endless() || height.is_endless();
    if has_twist && letter != 'K' || has_shift && !matches!(letter, 'T' | 'K') {
        return Err("only a Klein bottle has a twist (*), and only that or a torus has a shift".into());
    }
    if has_endless_side && (has_shift || matches!(letter, 'K' | 'C' | 'S')) {
        return Err("only a plain torus or a dead border can have an endless side (0)".into());
    }
    let endless = if width.is_endless() { Axis::X } else { Axis::Y };
    let edges = match letter {
        'T' | 'P' if width.is_endless() && height.is_endless() => return Ok(Topology::Plane),
        'T' if has_endless_side => Edges::Tube(endless),
        'P' if has_endless_side => Edges::Strip(endless),
        'P' => Edges::Dead,
        'T' => torus_edges(width, height)?,
        'K' => klein_bottle_edges(width, height)?,
        'C' => Edges::Joined(Seams::Opposite { twists: [true; 2], shifts: [0; 2] }),
        'S' if width.length != height.length => return Err("a sphere must be square".into()),
        'S' => Edges::Joined(Seams::Sphere),
        _ => return Err(SPELLINGS.into()),
    };
    let size = Size::new(width.length.max(1), height.length.max(1)).map_err(|error| error.to_string())?;
    Ok(Topology::centred(edges, size))
}

/// Parses the width and the height. A single side means a square, and its twist and shift belong to the width.
fn parse_sides(text: &str) -> Option<(Side, Side)> {
    if let Some((width, height)) = text.split_once(',') {
        return Some((Side::parse(width)?, Side::parse(height)?));
    }
    let width = Side::parse(text)?;
    Some((width, Side { length: width.length, is_twisted: false, shift: 0 }))
}

/// Returns the edges of a bounded torus. As in Golly, a shift is reduced modulo its side's length.
fn torus_edges(width: Side, height: Side) -> Result<Edges, String> {
    if width.is_shifted() && height.is_shifted() {
        return Err("a torus can have a shift on one side, not on both".into());
    }
    let shifts = [width, height].map(|side| (i128::from(side.shift) % i128::from(side.length)) as i32);
    Ok(if shifts == [0, 0] { Edges::Wrap } else { Edges::Joined(Seams::Opposite { twists: [false; 2], shifts }) })
}

/// Returns the edges of a Klein bottle. As in Golly, any shift becomes 1, or 0 if its side's length is odd.
fn klein_bottle_edges(width: Side, height: Side) -> Result<Edges, String> {
    if width.is_twisted && height.is_twisted {
        return Err("with both sides twisted it is a cross-surface, Cw,h".into());
    }
    // If neither side is marked as twisted, the height is.
    let twists = [width.is_twisted, !width.is_twisted];
    let untwisted = if width.is_twisted { height } else { width };
    if untwisted.is_shifted() {
        return Err("a Klein bottle can have a shift only on its twisted side".into());
    }
    let shifts = [width, height].map(|side| if side.is_shifted() && side.length.is_multiple_of(2) { 1 } else { 0 });
    Ok(Edges::Joined(Seams::Opposite { twists, shifts }))
}

/// Returns the suffix for a topology, including its colon. The plane's suffix is empty.
pub fn spell(topology: Topology) -> String {
    let Some(size) = topology.nominal_size() else { return String::new() };
    let width = size.width();
    let height = size.height();
    let letter = if topology.edges().seams().is_some() { 'T' } else { 'P' };
    match topology.edges() {
        Edges::Tube(Axis::X) | Edges::Strip(Axis::X) => format!(":{letter}0,{height}"),
        Edges::Tube(Axis::Y) | Edges::Strip(Axis::Y) => format!(":{letter}{width},0"),
        Edges::Joined(Seams::Sphere) => format!(":S{width}"),
        Edges::Joined(Seams::Opposite { twists: [true, true], .. }) => format!(":C{width},{height}"),
        Edges::Joined(Seams::Opposite { twists, shifts }) => {
            let letter = if twists.contains(&true) { 'K' } else { 'T' };
            let width = Side { length: width.into(), is_twisted: twists[0], shift: shifts[0].into() };
            let height = Side { length: height.into(), is_twisted: twists[1], shift: shifts[1].into() };
            format!(":{letter}{},{}", width.spell(), height.spell())
        }
        Edges::Dead | Edges::Wrap | Edges::Open => format!(":{letter}{width},{height}"),
    }
}
