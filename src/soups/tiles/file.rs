//! A census's ledger as JSON, from which a run resumes and shards are merged.
//!
//! The file has a checksum, which catches damage that leaves valid JSON. It is taken over the values and not over the
//! text, so a file may be reformatted.

use std::collections::BTreeMap;
use std::io::Read;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::ledger::{Ash, Entry, Ledger, TileResult};
use super::strips::{Fingerprint, THICK_STRIP, THIN_STRIP};
use super::tiling::{Goal, MAX_SOUP_SIDE, Tile, Tiling, TilingRequest};
use crate::census::{ObjectKind, PeriodSearch};
use crate::engine::Grid;
use crate::life::tally::Digest;
use crate::life::{Point, Rect, Size, Soup};
use crate::soups::results_file::{ResultsError, SavedResults, damaged, parse_versioned};
use crate::world::WorldSpec;
use crate::world::store::WorkDone;

const FORMAT_VERSION: u64 = 1;

/// A halo stops being doubled when its window is the whole soup, so it never gets this wide.
const MAX_HALO: u32 = 4 * MAX_SOUP_SIDE;

/// No file records a longer time than this. The limit keeps sums of times from overflowing.
const MAX_TIME: Duration = Duration::from_secs(1 << 40);

#[derive(Serialize, Deserialize)]
struct LedgerFile {
    format_version: u64,
    soup: SoupFields,
    side: u32,
    halo: u32,
    reruns: u64,
    seconds: f64,
    cell_updates: f64,
    skipped_updates: f64,
    /// The CRC-32 of the compact JSON of `[soup, side, halo, tiles]`, in hexadecimal.
    checksum: String,
    /// The tiles that have a result or have been changed. A tile that was split is listed as all its pieces.
    tiles: Vec<TileRow>,
}

/// The seed is a string, since JSON's numbers lose digits past 2^53.
#[derive(Serialize, Deserialize)]
struct SoupFields {
    size: String,
    edges: String,
    rule: String,
    seed: String,
    density: String,
    symmetry: String,
}

/// A rectangle, as its top-left cell, its width and its height.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct RectRow(i32, i32, u32, u32);

#[derive(Serialize, Deserialize)]
struct TileRow {
    rect: RectRow,
    halo: u32,
    strip_width: u32,
    result: Option<ResultRow>,
}

#[derive(Serialize, Deserialize)]
struct ResultRow {
    settled_at: u64,
    periods: Vec<u64>,
    population: u64,
    digest: String,
    strips: Vec<StripRow>,
    objects: Vec<KindRow>,
}

/// A strip, and its fingerprint in hexadecimal.
#[derive(Serialize, Deserialize)]
struct StripRow(RectRow, String);

/// An apgcode, its count, its live cells, and the x and y of its topmost object.
#[derive(Serialize, Deserialize)]
struct KindRow(String, u64, u64, i64, i64);

impl SavedResults for Ledger {
    fn read(input: impl Read) -> Result<Self, ResultsError> {
        let file: LedgerFile = parse_versioned(input, FORMAT_VERSION)?;
        if file.compute_checksum().map_err(damaged)? != file.checksum {
            return Err(damaged("its checksum is wrong"));
        }
        file.into_ledger()
    }

    fn to_json(&self) -> serde_json::Result<String> {
        let Tiling { world, soup, side, halo, .. } = &self.tiling;
        let is_untouched =
            |number: u64, pieces: &[Entry]| pieces == [Entry { tile: self.tiling.tile(number), result: None }];
        let changed = (0..).zip(&self.pieces).filter(|(number, pieces)| !is_untouched(*number, pieces));
        let mut file = LedgerFile {
            format_version: FORMAT_VERSION,
            soup: SoupFields {
                size: world.size.to_string(),
                edges: world.edges.name().into(),
                rule: world.rule.to_string(),
                seed: soup.seed.to_string(),
                density: soup.density.to_string(),
                symmetry: soup.symmetry.to_string(),
            },
            side: *side,
            halo: *halo,
            reruns: self.reruns,
            seconds: self.work.time.as_secs_f64(),
            cell_updates: self.work.cell_updates,
            skipped_updates: self.work.skipped_updates,
            checksum: String::new(),
            tiles: changed.flat_map(|(_, pieces)| pieces).map(TileRow::of).collect(),
        };
        file.checksum = file.compute_checksum()?;
        serde_json::to_string(&file)
    }
}

impl LedgerFile {
    fn compute_checksum(&self) -> serde_json::Result<String> {
        let values = serde_json::to_vec(&(&self.soup, self.side, self.halo, &self.tiles))?;
        Ok(format!("{:08x}", crc32fast::hash(&values)))
    }

    fn into_ledger(self) -> Result<Ledger, ResultsError> {
        let request = TilingRequest { side: Some(self.side), halo: Some(self.halo), max_window: 0 };
        let tiling = Tiling::choose(self.soup.to_world()?, Goal::Census, request).map_err(damaged)?;
        if tiling.side != self.side {
            return Err(damaged("its tiles' side is not valid"));
        }
        let time = Duration::try_from_secs_f64(self.seconds).map_err(damaged)?.min(MAX_TIME);
        let work = WorkDone {
            cell_updates: self.cell_updates,
            skipped_updates: self.skipped_updates,
            dense_time: time,
            hashlife_generations: 0,
            time,
        };

        let mut listed = BTreeMap::<u64, Vec<Entry>>::new();
        for row in self.tiles {
            let entry = row.into_entry(&tiling).ok_or_else(|| damaged("a tile is not valid"))?;
            listed.entry(tiling.numbers_touching(entry.tile.rect)[0]).or_default().push(entry);
        }
        let mut ledger = Ledger { reruns: self.reruns, work, ..Ledger::new(tiling) };
        for (number, pieces) in listed {
            if !is_partition(&pieces, ledger.tiling.tile(number).rect) {
                return Err(damaged("its tiles overlap or leave a gap"));
            }
            ledger.pieces[number as usize] = pieces;
        }
        Ok(ledger)
    }
}

/// Whether the pieces cover every cell of `whole` exactly once, and nothing else.
fn is_partition(pieces: &[Entry], whole: Rect) -> bool {
    let rects: Vec<Rect> = pieces.iter().map(|piece| piece.tile.rect).collect();
    let is_apart = |index: usize| rects[..index].iter().all(|earlier| earlier.intersection(rects[index]).is_none());
    rects.iter().all(|&rect| whole.contains(rect))
        && rects.iter().map(|rect| rect.cells()).sum::<f64>() == whole.cells()
        && (0..rects.len()).all(is_apart)
}

impl SoupFields {
    fn to_world(&self) -> Result<WorldSpec, ResultsError> {
        let soup = Soup {
            seed: self.seed.parse().map_err(damaged)?,
            density: self.density.parse().map_err(damaged)?,
            symmetry: self.symmetry.parse().map_err(damaged)?,
            region: None,
        };
        let grid = Grid {
            size: self.size.parse().map_err(damaged)?,
            edges: self.edges.parse().map_err(damaged)?,
            rule: self.rule.parse().map_err(damaged)?,
        };
        if soup.symmetry.needs_square() && grid.size.width() != grid.size.height() {
            return Err(damaged("its soup's symmetry needs a square"));
        }
        Ok(WorldSpec::of_soup(soup, grid))
    }
}

impl RectRow {
    fn of(rect: Rect) -> Self {
        Self(rect.left as i32, rect.top as i32, rect.width() as u32, rect.height() as u32)
    }

    fn to_rect(self) -> Option<Rect> {
        let Self(x, y, width, height) = self;
        Some(Size::new(width.into(), height.into()).ok()?.area().at(Point { x: x.into(), y: y.into() }))
    }
}

impl TileRow {
    fn of(entry: &Entry) -> Self {
        let Tile { rect, halo, strip_width } = entry.tile;
        Self { rect: RectRow::of(rect), halo, strip_width, result: entry.result.as_deref().map(ResultRow::of) }
    }

    /// Returns `None` if the row is not valid.
    fn into_entry(self, tiling: &Tiling) -> Option<Entry> {
        let tile = Tile { rect: self.rect.to_rect()?, halo: self.halo, strip_width: self.strip_width };
        let is_valid = tiling.extent().contains(tile.rect)
            && (tile.rect.left - tiling.extent().left) % i64::from(Digest::WORD_CELLS) == 0
            && [THIN_STRIP, THICK_STRIP].contains(&tile.strip_width)
            && (tile.strip_width..=MAX_HALO).contains(&tile.halo);
        let result = match self.result {
            Some(row) => Some(Box::new(row.into_result(tiling, tile)?)),
            None => None,
        };
        is_valid.then_some(Entry { tile, result })
    }
}

impl ResultRow {
    fn of(result: &TileResult) -> Self {
        let ash = result.ash.as_ref().expect("only a census is saved");
        let strip_row =
            |&(rect, Fingerprint(value)): &(Rect, Fingerprint)| StripRow(RectRow::of(rect), format!("{value:016x}"));
        let kind_row =
            |kind: &ObjectKind| KindRow(kind.code.clone(), kind.count, kind.cells, kind.places[0].x, kind.places[0].y);
        Self {
            settled_at: ash.settled_at,
            periods: ash.periods.iter().copied().collect(),
            population: result.population,
            digest: result.digest.to_string(),
            strips: result.strips.iter().map(strip_row).collect(),
            objects: ash.kinds.iter().map(kind_row).collect(),
        }
    }

    /// Returns `None` if the row is not valid.
    fn into_result(self, tiling: &Tiling, tile: Tile) -> Option<TileResult> {
        let digest = u64::from_str_radix(&self.digest, 16).ok()?;
        let digest = Digest([(digest >> 32) as u32, digest as u32]);
        let mut strips = Vec::new();
        for StripRow(rect, fingerprint) in self.strips {
            strips.push((rect.to_rect()?, Fingerprint(u64::from_str_radix(&fingerprint, 16).ok()?)));
        }
        let mut kinds = Vec::new();
        for KindRow(code, count, cells, x, y) in self.objects {
            let place = Point { x, y };
            let is_code = code.chars().all(|symbol| symbol.is_ascii_alphanumeric() || "_.".contains(symbol));
            let is_on_soup = place.is_within_limit() && tiling.extent().contains(Rect::of_cell(place));
            if !is_code || !is_on_soup || !(1..=cells).contains(&count) {
                return None;
            }
            kinds.push(ObjectKind { code, count, cells, places: vec![place] });
        }

        let object_cells: f64 = kinds.iter().map(|kind| kind.cells as f64).sum();
        let is_period = |period: &u64| (1..=PeriodSearch::Long.longest_span().into()).contains(period);
        let is_valid = self.population as f64 <= tile.rect.cells()
            && object_cells <= tile.rect.grown(THICK_STRIP.into()).cells()
            && self.periods.iter().all(is_period);
        let ash = Ash { settled_at: self.settled_at, periods: self.periods.into_iter().collect(), kinds };
        is_valid.then_some(TileResult { population: self.population, digest, strips, ash: Some(ash) })
    }
}
