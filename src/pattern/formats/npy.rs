//! NumPy's .npy: a header that is a Python dictionary, and then the values.

use std::io::{ErrorKind, Read, Write};

use crate::life::{BitGrid, Point, Rect, Size};
use crate::pattern::shared::parsed::ParsedCells;
use crate::pattern::shared::raster::{self, StateRows};
use crate::pattern::shared::sink::CellSink;
use crate::pattern::{Header, Limits, ReadError, WriteError};
use crate::wording::grouped;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's own limit.
const LONGEST_HEADER: u32 = 10_000;

/// The values that are read at a time.
const PART: u32 = 1 << 16;

#[derive(serde::Deserialize)]
struct Description {
    descr: serde_json::Value,
    fortran_order: bool,
    shape: Vec<u64>,
}

#[derive(Clone, Copy)]
struct ValueType {
    kind: u8,
    bytes: usize,
    is_big_endian: bool,
}

impl ValueType {
    fn parse(text: &str) -> Option<Self> {
        let &[order, kind, digit @ (b'1' | b'2' | b'4' | b'8')] = text.as_bytes() else { return None };
        let is_known = b"biu".contains(&kind) || kind == b'f' && digit >= b'4';
        is_known.then_some(Self { kind, bytes: (digit - b'0').into(), is_big_endian: order == b'>' })
    }

    /// The error is the value, as text.
    fn state(self, value: &[u8]) -> Result<u8, String> {
        let add = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits = if self.is_big_endian { value.iter().fold(0, add) } else { value.iter().rfold(0, add) };
        let unused = 64 - 8 * self.bytes;
        let number = match (self.kind, self.bytes) {
            (b'f', 4) => f32::from_bits(bits as u32).into(),
            (b'f', _) => f64::from_bits(bits),
            (b'i', _) => ((bits << unused) as i64 >> unused) as f64,
            _ => bits as f64,
        };
        if f64::from(number as u8) == number { Ok(number as u8) } else { Err(number.to_string()) }
    }
}

fn fault(cause: impl Into<String>) -> ReadError {
    ReadError::Binary { format: "array", cause: cause.into() }
}

fn fill(input: &mut impl Read, bytes: &mut [u8], place: impl Fn() -> String) -> Result<(), ReadError> {
    input.read_exact(bytes).map_err(|error| match error.kind() {
        ErrorKind::UnexpectedEof => fault(format!("it is cut short in {}; save or copy it again", place())),
        _ => error.into(),
    })
}

fn read_description(input: &mut impl Read) -> Result<Description, ReadError> {
    let (mut start, mut length, place) = ([0; 8], [0; 4], || "its header".into());
    fill(input, &mut start, place)?;
    fill(input, &mut length[..if start[6] == 1 { 2 } else { 4 }], place)?;
    let damaged = || fault("its header is damaged, or of a version after 3; save it again with numpy.save");
    if !(1..=3).contains(&start[6]) || u32::from_le_bytes(length) > LONGEST_HEADER {
        return Err(damaged());
    }
    let mut text = vec![0; u32::from_le_bytes(length) as usize];
    fill(input, &mut text, place)?;
    // These turn the dictionary into JSON. Python 2 wrote an L after a number.
    let spellings =
        [(" ", ""), ("'", "\""), ("l,", ","), ("l)", ")"), ("(", "["), (")", "]"), (",]", "]"), (",}", "}")];
    let text = String::from_utf8_lossy(&text).to_lowercase();
    serde_json::from_str(&spellings.iter().fold(text, |text, (from, to)| text.replace(from, to))).map_err(|_| damaged())
}

/// An array in Fortran's order goes to the sink with its rows and columns swapped.
pub fn read<S: CellSink>(mut input: impl Read, sink: &mut S, limits: Limits) -> Result<ParsedCells, S::Error> {
    let Description { descr, fortran_order, shape } = read_description(&mut input)?;
    let Some(value_type) = descr.as_str().and_then(ValueType::parse) else {
        let kind = if descr == "|o" { "Python objects".into() } else { format!("of the type {descr}") };
        return Err(
            fault(format!("its values are {kind}, not booleans or integers; save array.astype('uint8')")).into()
        );
    };
    let [height, width] = shape[..] else {
        let count = shape.len();
        return Err(
            fault(format!("it has {count} dimensions, {shape:?}, and a grid has 2; save one of its layers")).into()
        );
    };
    let (mut rows, mut values, mut states) = (StateRows::new(sink), Vec::new(), Vec::new());
    if width == 0 || height == 0 {
        return Ok(rows.finish(Size::square(1)));
    }
    let size = raster::claimed_size(width, height, limits)?;
    let (lines, length) = if fortran_order { (size.width(), size.height()) } else { (size.height(), size.width()) };
    let [line_name, other_name] = if fortran_order { ["column", "row"] } else { ["row", "column"] };
    for (line, first) in (0..lines).flat_map(|line| (0..length).step_by(PART as usize).map(move |first| (line, first)))
    {
        let place = || format!("{line_name} {} of {}", grouped(line + 1), grouped(lines));
        values.resize(PART.min(length - first) as usize * value_type.bytes, 0);
        fill(&mut input, &mut values, place)?;
        let are_states = value_type.bytes == 1 && (value_type.kind != b'i' || values.is_ascii());
        states.clear();
        for (at, value) in (first + 1..).zip(values.chunks(value_type.bytes).take_while(|_| !are_states)) {
            states.push(value_type.state(value).map_err(|value| {
                fault(format!("{value}, in {line_name} {}, {other_name} {at}, is no state; use 0 and 1", line + 1))
            })?);
        }
        rows.add(Point { x: first.into(), y: line.into() }, if are_states { &values } else { &states })?;
    }
    if input.read(&mut [0]).map_err(ReadError::from)? > 0 {
        return Err(fault("more follows its last value; save each array to a file of its own").into());
    }
    Ok(if fortran_order { rows.finish_as_columns(size) } else { rows.finish(size) })
}

pub fn write<E: From<WriteError>>(
    out: &mut dyn Write,
    header: &Header,
    bounds: Rect,
    read: impl FnMut(Rect) -> Result<BitGrid, E>,
) -> Result<(), E> {
    let mut put = |bytes: &[u8]| out.write_all(bytes).map_err(|error| E::from(error.into()));
    let description =
        format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({}, {}), }}", bounds.height(), bounds.width());
    // The values start at byte 128.
    put(&[MAGIC, &[1, 0, 118, 0], format!("{description:117}\n").as_bytes()].concat())?;
    raster::for_each_row(header, bounds, read, |band, y| {
        (0..band.size().width()).step_by(64).try_for_each(|x| {
            let mut states = [0; 64];
            for plane in 0..band.planes() {
                let word = band.row(y, plane)[x as usize / 64];
                (0..).zip(&mut states).for_each(|(bit, state)| *state |= ((word >> bit & 1) as u8) << plane);
            }
            put(&states[..(band.size().width() - x).min(64) as usize])
        })
    })
}
