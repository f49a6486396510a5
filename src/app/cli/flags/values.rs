//! The parsers of flags' values, for clap's `value_parser`. clap prints a parser's error after the flag's name and
//! the rejected value.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use bytesize::ByteSize;

use crate::api::{Edges, Rect};
use crate::app::usage::with_advice;
use crate::life::{self, CountError, EdgesError, Point, Rule, Size, parse_count};
use crate::pattern::RuleFinder;
use crate::render::Camera;
use crate::support::shard::Shard;

/// Parses a cell's position, written as `X,Y`.
pub fn point(text: &str) -> Result<Point, String> {
    if let Some((x, y)) = parse_pair(text, ',') {
        let point = Point { x, y };
        if point.is_within_limit() {
            return Ok(point);
        }
    }
    Err(format!("it must be two whole numbers within ±{}, such as 100,-40", Point::LIMIT))
}

/// Parses a rectangle, written as `X,Y,WxH` with the position of its top-left cell first.
pub fn region(text: &str) -> Result<Rect, String> {
    let syntax = || "it must be X,Y,WxH, such as -500,200,4096x4096".to_owned();
    let (corner, size) = text.rsplit_once(',').ok_or_else(syntax)?;
    let Point { x, y } = point(corner).map_err(|_| syntax())?;
    let size = size.parse::<Size>().map_err(|error| error.to_string())?;
    Ok(Rect { left: x, top: y, width: size.width().into(), height: size.height().into() })
}

/// Parses the side of a square, which may be written as a size is, such as `32k`.
pub fn side(text: &str) -> Result<u32, &'static str> {
    match text.parse::<Size>() {
        Ok(size) if size.width() == size.height() => Ok(size.width()),
        _ => Err("it must be one whole number of cells from 1, such as 1500 or 32k"),
    }
}

/// Parses a zoom in pixels per cell, written as a number or as a fraction such as `1/8`.
pub fn zoom(text: &str) -> Result<f64, String> {
    let zoom = match parse_pair::<f64>(text, '/') {
        Some((numerator, denominator)) => Some(numerator / denominator),
        None => text.trim().parse().ok(),
    };
    match zoom {
        Some(zoom) if (Camera::MIN_ZOOM..=Camera::MAX_ZOOM).contains(&zoom) => Ok(zoom),
        _ => Err(format!("it must be a number from {:.0e} to {}", Camera::MIN_ZOOM, Camera::MAX_ZOOM)),
    }
}

/// Checks that `text` is a valid `T`, and returns the text itself, because the library's setups take text.
pub fn checked_text<T: FromStr>(text: &str) -> Result<String, T::Err> {
    text.parse::<T>()?;
    Ok(text.into())
}

/// Parses the name of one of the three kinds of edges that the library's interface offers.
pub fn edges(text: &str) -> Result<Edges, EdgesError> {
    let parsed: life::Edges = text.parse()?;
    [Edges::Dead, Edges::Wrap, Edges::Open].into_iter().find(|edges| edges.to_private() == parsed).ok_or(EdgesError)
}

/// Checks `text` as `rule` does, and returns the text itself, because the library's setups take text.
pub fn rule_text(text: &str) -> Result<String, String> {
    rule(text)?;
    Ok(text.into())
}

/// Parses a rule for a command that chooses the surface by other means, and so refuses a suffix that describes one.
pub fn rule(text: &str) -> Result<Rule, String> {
    let line = RuleFinder::default().parse_typed_line(text).map_err(|error| with_advice(&error))?;
    if !line.topology.is_plane() {
        return Err("this command takes a rule without a suffix".into());
    }
    Ok(line.rule)
}

/// Parses the path of a folder that exists.
pub fn folder(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if path.is_dir() { Ok(path) } else { Err("there is no such folder") }
}

/// Parses a count, which may be zero and may be written as in `100,000` or `1e6`.
pub fn count(text: &str) -> Result<u64, CountError> {
    parse_count(text)
}

/// Parses a count that is at least 1 and fits in a `T`.
pub fn count_from_one<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let count = parse_count(text).map_err(|error| error.to_string())?;
    if count == 0 {
        return Err("it must be a whole number from 1".into());
    }
    T::try_from(count).map_err(|_| "it is too large".into())
}

/// Parses a number in plain digits only. This suits a seed, which names a soup and so must never be rounded.
pub fn whole_number(text: &str) -> Result<u64, String> {
    text.trim().parse().map_err(|_| format!("it must be a whole number from 0 to {}, in plain digits", u64::MAX))
}

/// Parses `I/N`, which means the I-th of N shards, counted from 1.
pub fn shard(text: &str) -> Result<Shard, &'static str> {
    let shard = parse_pair(text, '/').and_then(|(number, count)| Shard::new(number, count));
    shard.ok_or("it must be I/N with I from 1 to N, such as 1/4")
}

/// Parses a number of seconds above zero.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    if let Ok(seconds) = text.trim().parse()
        && let Ok(duration) = Duration::try_from_secs_f64(seconds)
        && !duration.is_zero()
    {
        return Ok(duration);
    }
    Err("it must be a number of seconds above 0, such as 600 or 0.5")
}

pub fn positive_number(text: &str) -> Result<f64, &'static str> {
    match text.trim().parse::<f64>() {
        Ok(number) if number > 0.0 => Ok(number),
        _ => Err("it must be a number above 0"),
    }
}

/// Parses an amount of memory above zero, such as `512MiB`, and returns it in bytes.
pub fn byte_count(text: &str) -> Result<u64, &'static str> {
    match text.trim().parse::<ByteSize>() {
        Ok(size) if size.as_u64() > 0 => Ok(size.as_u64()),
        _ => Err("it must be an amount of memory, such as 512MiB or 4GB"),
    }
}

/// Parses two values with `separator` between them. Spaces round either value are ignored.
fn parse_pair<T: FromStr>(text: &str, separator: char) -> Option<(T, T)> {
    let (first, second) = text.split_once(separator)?;
    let first = first.trim().parse().ok()?;
    let second = second.trim().parse().ok()?;
    Some((first, second))
}
