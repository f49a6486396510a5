//! NumPy's .npy: a header that is a Python dictionary, and then the values.

use std::io::{ErrorKind, Read, Write};

use npyz::{DType, NpyHeader, Order, TypeChar, TypeRead};

use crate::life::{BitGrid, Point, Rect, Size};
use crate::pattern::shared::parsed::ParsedCells;
use crate::pattern::shared::raster::{self, StateRows};
use crate::pattern::shared::sink::CellSink;
use crate::pattern::{Header, Limits, ReadError, WriteError};
use crate::support::wording::grouped;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The maximum length of a header, which is NumPy's own limit.
const MAX_HEADER_BYTES: u32 = 10_000;

/// The maximum number of values that are read at a time.
const VALUES_PER_READ: u32 = 1 << 16;

/// The maximum number of opening brackets in a header. Only a structured type has more, and npyz's parser is slow on a
/// header with many.
const MAX_BRACKETS: usize = 6;

/// Turns the bytes of one value into its number.
type ValueDecoder = Box<dyn Fn(&[u8]) -> f64>;

fn decoder_for<T: npyz::Deserialize + 'static>(dtype: &DType, widen: fn(T) -> f64) -> Option<ValueDecoder> {
    let reader = T::reader(dtype).ok()?;
    Some(Box::new(move |bytes| widen(reader.read_one(bytes).expect("the value is whole"))))
}

/// Returns a decoder for values of this type, or `None` unless they are booleans or real numbers.
fn value_decoder(dtype: &DType) -> Option<ValueDecoder> {
    // Pillow stores 255 for true, which npyz would refuse.
    if matches!(dtype, DType::Plain(plain) if plain.type_char() == TypeChar::Bool) {
        return Some(Box::new(|bytes| f64::from(bytes[0] != 0)));
    }
    let decoders = [
        decoder_for::<u8>(dtype, f64::from),
        decoder_for::<u16>(dtype, f64::from),
        decoder_for::<u32>(dtype, f64::from),
        decoder_for::<u64>(dtype, |value| value as f64),
        decoder_for::<i8>(dtype, f64::from),
        decoder_for::<i16>(dtype, f64::from),
        decoder_for::<i32>(dtype, f64::from),
        decoder_for::<i64>(dtype, |value| value as f64),
        decoder_for::<npyz::half::f16>(dtype, f64::from),
        decoder_for::<f32>(dtype, f64::from),
        decoder_for::<f64>(dtype, f64::from),
    ];
    decoders.into_iter().flatten().next()
}

fn fault(cause: impl Into<String>) -> ReadError {
    ReadError::Binary { format: "array", cause: cause.into() }
}

/// Fills `bytes` from `input`. `place` names the part of the file for the error if the input ends too soon.
fn fill(input: &mut impl Read, bytes: &mut [u8], place: impl Fn() -> String) -> Result<(), ReadError> {
    input.read_exact(bytes).map_err(|error| match error.kind() {
        ErrorKind::UnexpectedEof => fault(format!("it is cut short in {}; save or copy it again", place())),
        _ => error.into(),
    })
}

/// Reads the header. Its length is checked first, because npyz would allocate whatever length a header claims.
fn read_header(input: &mut impl Read) -> Result<NpyHeader, ReadError> {
    let mut start = [0; 8];
    let mut length = [0; 4];
    let place = || "its header".into();
    fill(input, &mut start, place)?;
    // The byte after the magic number is the major version. Version 1 has a 16-bit length, and later ones 32 bits.
    let length_bytes = if start[6] == 1 { 2 } else { 4 };
    fill(input, &mut length[..length_bytes], place)?;
    let damaged = || fault("its header is damaged, or of a version after 3; save it again with numpy.save");
    if u32::from_le_bytes(length) > MAX_HEADER_BYTES {
        return Err(damaged());
    }
    let mut text = vec![0; u32::from_le_bytes(length) as usize];
    fill(input, &mut text, place)?;
    if text.iter().filter(|byte| b"([{".contains(byte)).count() > MAX_BRACKETS {
        return Err(unsupported_type("records"));
    }
    // Python 2 wrote an L after each number.
    for byte in text.iter_mut().filter(|byte| **byte == b'L') {
        *byte = b' ';
    }
    NpyHeader::from_reader(&[&start[..], &length[..length_bytes], &text].concat()[..]).map_err(|_| damaged())
}

fn unsupported_type(kind: &str) -> ReadError {
    fault(format!("its values are {kind}, not booleans or integers; save array.astype('uint8')"))
}

/// Returns the height and the width of an array. Further axes of length 1, such as that of a picture's channels, are
/// ignored.
fn height_and_width(shape: &[u64]) -> Result<[u64; 2], ReadError> {
    let mut axes = shape.to_vec();
    while axes.len() > 2
        && let Some(index) = axes.iter().position(|&length| length == 1)
    {
        axes.remove(index);
    }
    axes.try_into().map_err(|_| {
        let count = shape.len();
        let advice = if count > 2 { "it may hold many boards, so save one of them" } else { "reshape it" };
        fault(format!("it has {count} dimensions, {shape:?}, and a grid has 2; {advice}"))
    })
}

/// How the values are ordered in the file: in *lines*, which are rows in C's order and columns in Fortran's.
struct LineLayout {
    line_count: u32,
    line_length: u32,
    /// What error messages call a line.
    line_name: &'static str,
    /// What error messages call a position within a line.
    position_name: &'static str,
}

impl LineLayout {
    fn new(size: Size, order: Order) -> Self {
        match order {
            Order::C => {
                Self { line_count: size.height(), line_length: size.width(), line_name: "row", position_name: "column" }
            }
            Order::Fortran => {
                Self { line_count: size.width(), line_length: size.height(), line_name: "column", position_name: "row" }
            }
        }
    }
}

/// Whether each byte of `values` is a value that equals its state. That is usual, and then no decoding is needed.
fn are_own_states(values: &[u8], value_bytes: usize, decode: &ValueDecoder) -> bool {
    if value_bytes != 1 {
        return false;
    }
    let highest_byte = values.iter().copied().max();
    highest_byte.is_some_and(|byte| decode(&[byte]) == f64::from(byte))
}

/// Sends a cell for each value to `sink`. An array in Fortran's order is sent with its rows and columns swapped.
pub fn read<S: CellSink>(mut input: impl Read, sink: &mut S, limits: Limits) -> Result<ParsedCells, S::Error> {
    let header = read_header(&mut input)?;
    let dtype = header.dtype();
    let Some((decode, value_bytes)) = value_decoder(&dtype).zip(dtype.num_bytes()) else {
        let kind = if header.uses_pickled_array() {
            "Python objects".into()
        } else {
            format!("of the type {}", dtype.descr())
        };
        return Err(unsupported_type(&kind).into());
    };
    let [height, width] = height_and_width(header.shape())?;
    let mut rows = StateRows::new(sink);
    let mut values = Vec::new();
    let mut states = Vec::new();
    if width == 0 || height == 0 {
        return Ok(rows.finish(Size::square(1)));
    }
    let size = raster::claimed_size(width, height, limits)?;
    let is_by_columns = header.order() == Order::Fortran;
    let LineLayout { line_count, line_length, line_name, position_name } = LineLayout::new(size, header.order());
    for line in 0..line_count {
        for first in (0..line_length).step_by(VALUES_PER_READ as usize) {
            let place = || format!("{line_name} {} of {}", grouped(line + 1), grouped(line_count));
            values.resize(VALUES_PER_READ.min(line_length - first) as usize * value_bytes, 0);
            fill(&mut input, &mut values, place)?;
            let start = Point { x: first.into(), y: line.into() };
            if are_own_states(&values, value_bytes, &decode) {
                rows.add(start, &values)?;
                continue;
            }
            states.clear();
            for (position, value) in (first + 1..).zip(values.chunks(value_bytes)) {
                let number = decode(value);
                if f64::from(number as u8) != number {
                    let place = format!("{line_name} {}, {position_name} {position}", line + 1);
                    return Err(fault(format!("{number}, in {place}, is no state; use 0 and 1")).into());
                }
                states.push(number as u8);
            }
            rows.add(start, &states)?;
        }
    }
    if input.read(&mut [0]).map_err(ReadError::from)? > 0 {
        return Err(fault("more follows its last value; save each array to a file of its own").into());
    }
    Ok(if is_by_columns { rows.finish_as_columns(size) } else { rows.finish(size) })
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
    // The magic number is followed by the version, 1.0, and the header's length as 16 bits. The header is padded to 118
    // bytes so that the values start at byte 128.
    put(&[MAGIC, &[1, 0, 118, 0], format!("{description:117}\n").as_bytes()].concat())?;
    raster::for_each_row(header, bounds, read, |band, y| {
        for x in (0..band.size().width()).step_by(64) {
            let mut states = [0; 64];
            for plane in 0..band.planes() {
                let word = band.row(y, plane)[x as usize / 64];
                for (bit, state) in (0..).zip(&mut states) {
                    *state |= ((word >> bit & 1) as u8) << plane;
                }
            }
            put(&states[..(band.size().width() - x).min(64) as usize])?;
        }
        Ok(())
    })
}
