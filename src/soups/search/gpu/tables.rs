//! Builds the tables that describe a search to the shader: how its soups are made, and the ships and clusters that are
//! common under its rule. The types mirror `shaders/search/tables.wgsl`.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;

use super::hash::hash_of;
use super::report::{COMMON_KINDS, Record, ReportCodes, ShipCode};
use super::ships::{GLIDER_CODE, ShipTable};
use crate::census::CellSet;
use crate::life::Point;
use crate::soups::search::clusters::ClusterNames;
use crate::soups::search::cpu::SoupRunner;
use crate::soups::search::kinds::KindId;
use crate::soups::search::limits::MAX_ROOT_BYTES;
use crate::soups::search::plan::SoupSeries;

// The dimensions of a tile in cells, and the number of tiles across a field, as in `shaders/search/field.wgsl`.
const TILE_WIDTH: i64 = 20;
const TILE_HEIGHT: i64 = 8;
const TILE_COLUMNS: i64 = 32;

/// The maximum number of tiles that a soup may start in. This is the length of `soup_tiles` in the shader.
const MAX_SOUP_TILES: usize = 16;

/// The width of the ordinary soup for which `ORIGIN` is chosen.
const ORDINARY_SOUP_WIDTH: i64 = 16;

/// The position of the world's origin in the field. It is chosen so that a soup of 16x16 cells lies in two tiles.
const ORIGIN: Point = Point { x: 302, y: 248 };

/// The number of a bit just past the seed's hash, which is always 0. It marks an unused entry of `SoupTile::sources`.
const NO_BIT: u16 = 256;

/// The number of places in the hash table of clusters.
const CLUSTER_PLACES: usize = 4096;

/// The number of consecutive places that a look-up tries. A cluster that finds them all taken is left out.
const CLUSTER_PROBES: usize = 4;

/// The maximum number of trial soups, which the CPU runs to find out which ships and clusters are common.
const MAX_TRIAL_SOUPS: u64 = 4096;

/// No more trial soups are started after this time.
const MAX_TRIAL_TIME: Duration = Duration::from_millis(400);

/// The first four fields of `Tables` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct TablesHeader {
    root_length: u32,
    soup_stride: u32,
    soup_tile_count: u32,
    padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct SoupTile {
    index: u32,
    /// For each cell, the numbers of up to two bits of the seed's hash. The cell is live if either bit is set.
    sources: [[[u16; 2]; TILE_WIDTH as usize]; TILE_HEIGHT as usize],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct KnownCluster {
    shape: Record,
    /// The number of objects of each common kind that the cluster consists of.
    counts: [u16; COMMON_KINDS],
}

pub struct Tables {
    pub codes: ReportCodes,
    /// The contents of the shader's `tables` buffer.
    pub bytes: Vec<u8>,
}

impl Tables {
    /// Runs the trial soups and builds the tables. `soup_stride` is the difference between the numbers of consecutive
    /// soups in a batch.
    pub fn new(series: &SoupSeries, soup_stride: u32) -> Self {
        fn padded<T: Pod>(values: &[T], length: usize) -> Vec<u8> {
            assert!(values.len() <= length, "the shader has room for them");
            let mut bytes = bytemuck::cast_slice(values).to_vec();
            bytes.resize(length * size_of::<T>(), 0);
            bytes
        }
        let (mut names, ships_seen) = run_trial_soups(series);
        let ships = ShipTable::new(series.isotropic_rule(), ships_seen, &mut names.kinds);
        let (common, clusters) = common_clusters(&mut names);
        let codes = ReportCodes {
            common: common.into_iter().map(|kind| names.kinds.code(kind).into()).collect(),
            ships: ships
                .kinds
                .iter()
                .map(|kind| ShipCode { code: names.kinds.code(kind.id).into(), swing: kind.swing })
                .collect(),
        };
        let tiles = soup_tiles(series);
        let root: Vec<u32> = series.root.bytes().map(u32::from).collect();
        let header = TablesHeader {
            root_length: root.len() as u32,
            soup_stride,
            soup_tile_count: tiles.len() as u32,
            padding: 0,
        };
        let parts = [
            bytemuck::bytes_of(&header),
            bytemuck::cast_slice(&ships.phases),
            &padded(&root, MAX_ROOT_BYTES),
            &padded(&tiles, MAX_SOUP_TILES),
            bytemuck::cast_slice(&clusters),
        ];
        Self { codes, bytes: parts.concat() }
    }
}

/// Returns the tiles that a soup starts in, with the bits of the hash that each cell comes from.
fn soup_tiles(series: &SoupSeries) -> Vec<SoupTile> {
    let layout = series.symmetry.layout(&series.root);
    // A long soup is centred, to leave room at both ends.
    let width = layout.iter().flatten().map(|cell| cell.x + 1).max().unwrap_or(0);
    let origin = Point { x: ORIGIN.x - (width - ORDINARY_SOUP_WIDTH) / 2, ..ORIGIN };
    let mut tiles: BTreeMap<u32, SoupTile> = BTreeMap::new();
    for (bit, cells) in (0..).zip(layout) {
        for Point { x, y } in cells.into_iter().map(|cell| cell + origin) {
            let index = (y / TILE_HEIGHT * TILE_COLUMNS + x / TILE_WIDTH) as u32;
            let tile = tiles.entry(index).or_insert(SoupTile { index, sources: [[[NO_BIT; 2]; _]; _] });
            let sources = &mut tile.sources[(y % TILE_HEIGHT) as usize][(x % TILE_WIDTH) as usize];
            let place = sources.iter_mut().find(|source| [bit, NO_BIT].contains(source));
            *place.expect("no cell comes from more than two bits") = bit;
        }
    }
    tiles.into_values().collect()
}

/// Runs the trial soups on the CPU. Returns the clusters that they leave, and one phase of each kind of ship that they
/// send out, with the smallest ship first.
fn run_trial_soups(series: &SoupSeries) -> (ClusterNames, Vec<CellSet>) {
    let mut names = ClusterNames::new(series.isotropic_rule());
    let mut runner = SoupRunner::new(&series.for_trials(), Level::new());
    let start = Instant::now();
    for soup in (0..MAX_TRIAL_SOUPS).take_while(|_| start.elapsed() < MAX_TRIAL_TIME) {
        runner.run(soup, &mut names, &mut Vec::new());
    }
    let single_ships = runner.known_ships().filter(|ship| ship.kinds.len() == 1);
    let by_kind: BTreeMap<KindId, CellSet> = single_ships.map(|ship| (ship.kinds[0], ship.object.at(0))).collect();
    let mut ships: Vec<CellSet> = by_kind.into_values().collect();
    ships.sort_by_key(|cells| cells.cells().len());
    (names, ships)
}

/// A cluster that the trial soups left, and that fits in a record.
struct TrialCluster<'a> {
    shape: Record,
    /// The kind of each object in the cluster.
    kinds: &'a [KindId],
    /// How often the cluster occurred.
    hits: u64,
}

/// Returns the commonest kinds, and a hash table of the commonest clusters that hold only those kinds.
fn common_clusters(names: &mut ClusterNames) -> (Vec<KindId>, Vec<KnownCluster>) {
    let glider = names.kinds.id(GLIDER_CODE);
    let mut clusters = Vec::new();
    for (cells, kinds, hits) in names.named() {
        if let Some(shape) = shape_of(&cells) {
            clusters.push(TrialCluster { shape, kinds, hits });
        }
    }
    clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.hits));
    let common = commonest_kinds(&clusters, glider);
    let table = cluster_table(&clusters, &common);
    (common, table)
}

/// Returns at most `COMMON_KINDS` kinds, commonest first. The glider always comes first, as the shader expects.
fn commonest_kinds(clusters: &[TrialCluster<'_>], glider: KindId) -> Vec<KindId> {
    let mut counts: BTreeMap<KindId, u64> = BTreeMap::from([(glider, u64::MAX)]);
    for cluster in clusters {
        for &kind in cluster.kinds.iter().filter(|&&kind| kind != glider) {
            *counts.entry(kind).or_default() += cluster.hits;
        }
    }
    let mut common: Vec<KindId> = counts.keys().copied().collect();
    common.sort_by_key(|kind| std::cmp::Reverse(counts[kind]));
    common.truncate(COMMON_KINDS);
    common
}

/// Returns the hash table of the clusters that hold only `common` kinds. Earlier clusters get their places first.
fn cluster_table(clusters: &[TrialCluster<'_>], common: &[KindId]) -> Vec<KnownCluster> {
    let mut table = vec![KnownCluster::zeroed(); CLUSTER_PLACES];
    for &TrialCluster { shape, kinds, .. } in clusters {
        if !kinds.iter().all(|kind| common.contains(kind)) {
            continue;
        }
        let mut counts = [0; COMMON_KINDS];
        for (count, common_kind) in counts.iter_mut().zip(common) {
            *count = kinds.iter().filter(|&kind| kind == common_kind).count() as u16;
        }
        let mut places = (0..CLUSTER_PROBES).map(|probe| (hash_of(&shape) as usize + probe) % CLUSTER_PLACES);
        if let Some(place) = places.find(|&place| table[place].shape == Record::default()) {
            table[place] = KnownCluster { shape, counts };
        }
    }
    table
}

/// Packs cells into a record, two rows to a word, or returns `None` if they do not fit in 16x16 cells. Their bounding
/// box must start at the origin.
fn shape_of(cells: &CellSet) -> Option<Record> {
    const SIDE: i64 = 16;
    let mut shape = Record::default();
    for &Point { x, y } in cells.cells() {
        if x >= SIDE || y >= SIDE {
            return None;
        }
        shape[y as usize / 2] |= 1 << (x + SIDE * (y % 2));
    }
    Some(shape)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::{CatagolueSymmetry, Rule};
    use crate::testing::{assert_wgsl_layout, wgsl_binding_size};

    #[test]
    fn the_tables_are_laid_out_as_in_the_shader() {
        let source = include_str!("../../../../shaders/search/tables.wgsl");
        assert_wgsl_layout!(source, "SoupTile", SoupTile { index, sources });
        assert_wgsl_layout!(source, "KnownCluster", KnownCluster { shape, counts });
        let series = SoupSeries::new("k_".into(), CatagolueSymmetry::C1, Rule::life()).unwrap();
        assert_eq!(Tables::new(&series, 1).bytes.len(), wgsl_binding_size(source, "tables"));
    }
}
