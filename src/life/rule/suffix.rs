//! What follows the colon in a rule, and says which surface it runs on: `T100,80`, `K30*,20`, `S30`.

use crate::life::{Axis, Edges, Seams, Size, Topology};

const SPELLINGS: &str = "after the colon comes Tw,h for a torus, Pw,h for a dead border, Kw*,h for a Klein bottle, \
    Cw,h for a cross-surface or Sw for a sphere";

/// One of the two numbers, with what follows it. A length of 0 is endless.
#[derive(Clone, Copy)]
struct Side {
    length: u64,
    is_twisted: bool,
    shift: i64,
}

impl Side {
    fn parse(text: &str) -> Option<Self> {
        let (digits, rest) = text.split_at(text.find(|next: char| !next.is_ascii_digit()).unwrap_or(text.len()));
        let shift = rest.strip_prefix('*').unwrap_or(rest);
        Some(Self {
            length: if digits.is_empty() { 0 } else { digits.parse().unwrap_or(u64::MAX) },
            is_twisted: rest.starts_with('*'),
            shift: if shift.is_empty() { 0 } else { shift.parse().ok().filter(|_| shift.starts_with(['+', '-']))? },
        })
    }
}

/// As in Golly, a shift is reduced to the side's length, and a Klein bottle's to 1, or to 0 if that length is odd.
pub fn parse(text: &str) -> Result<Topology, String> {
    let text: String = text.split_whitespace().collect();
    let mut symbols = text.chars();
    let Some(letter) = symbols.next().map(|letter| letter.to_ascii_uppercase()) else { return Ok(Topology::Plane) };
    let (first, second) = symbols.as_str().split_once(',').map_or((symbols.as_str(), None), |(a, b)| (a, Some(b)));
    let first = Side::parse(first).ok_or(SPELLINGS)?;
    let square = Side { length: first.length, is_twisted: false, shift: 0 };
    let sides = [first, second.map_or(Some(square), Side::parse).ok_or(SPELLINGS)?];
    let lengths = sides.map(|side| side.length);
    let twists = sides.map(|side| side.is_twisted);
    let shifted = sides.map(|side| side.shift != 0);
    if twists.contains(&true) && letter != 'K' || shifted.contains(&true) && !matches!(letter, 'T' | 'K') {
        return Err("only a Klein bottle has a twist (*), and only that or a torus has a shift".into());
    }
    if lengths.contains(&0) && matches!(letter, 'K' | 'C' | 'S') || lengths.contains(&0) && shifted.contains(&true) {
        return Err("only a plain torus or a dead border can have an endless side (0)".into());
    }
    let endless = if lengths[0] == 0 { Axis::X } else { Axis::Y };
    let edges = match letter {
        'T' | 'P' if lengths == [0, 0] => return Ok(Topology::Plane),
        'T' if lengths.contains(&0) => Edges::Tube(endless),
        'P' if lengths.contains(&0) => Edges::Strip(endless),
        'P' => Edges::Dead,
        'T' if shifted == [true, true] => return Err("a torus can have a shift on one side, not on both".into()),
        'T' => match sides.map(|side| (i128::from(side.shift) % i128::from(side.length)) as i32) {
            [0, 0] => Edges::Wrap,
            shifts => Edges::Joined(Seams::Opposite { twists, shifts }),
        },
        'K' if twists == [true, true] => return Err("with both sides twisted it is a cross-surface, Cw,h".into()),
        'K' => {
            let twists = [twists[0], !twists[0]];
            if (0..2).any(|axis| shifted[axis] && !twists[axis]) {
                return Err("a Klein bottle can have a shift only on its twisted side".into());
            }
            let shifts = [0, 1].map(|axis| i32::from(shifted[axis] && lengths[axis] % 2 == 0));
            Edges::Joined(Seams::Opposite { twists, shifts })
        }
        'C' => Edges::Joined(Seams::Opposite { twists: [true; 2], shifts: [0; 2] }),
        'S' if lengths[0] != lengths[1] => return Err("a sphere must be square".into()),
        'S' => Edges::Joined(Seams::Sphere),
        _ => return Err(SPELLINGS.into()),
    };
    let size = Size::new(lengths[0].max(1), lengths[1].max(1)).map_err(|error| error.to_string())?;
    Ok(Topology::centred(edges, size))
}

/// With its colon. The plane has none.
pub fn spell(topology: Topology) -> String {
    let Some(size) = topology.nominal_size() else { return String::new() };
    let (width, height) = (size.width(), size.height());
    let letter = if topology.edges().seams().is_some() { 'T' } else { 'P' };
    match topology.edges() {
        Edges::Tube(Axis::X) | Edges::Strip(Axis::X) => format!(":{letter}0,{height}"),
        Edges::Tube(Axis::Y) | Edges::Strip(Axis::Y) => format!(":{letter}{width},0"),
        Edges::Joined(Seams::Sphere) => format!(":S{width}"),
        Edges::Joined(Seams::Opposite { twists: [true, true], .. }) => format!(":C{width},{height}"),
        Edges::Joined(Seams::Opposite { twists, shifts }) => {
            let [across, down] = [0, 1].map(|axis| {
                let shift = if shifts[axis] == 0 { String::new() } else { format!("{:+}", shifts[axis]) };
                format!("{}{}{shift}", [width, height][axis], if twists[axis] { "*" } else { "" })
            });
            format!(":{}{across},{down}", if twists.contains(&true) { 'K' } else { 'T' })
        }
        Edges::Dead | Edges::Wrap | Edges::Open => format!(":{letter}{width},{height}"),
    }
}
