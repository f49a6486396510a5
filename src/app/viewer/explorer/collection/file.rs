//! The collection as a JSON file that several windows share.
//!
//! A window changes the file only while it holds a lock, and then reads it afresh, adds what it lacks, and replaces it
//! in one step. So neither another window nor a crash can lose a find that was saved.

use std::collections::HashSet;
use std::error::Error;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Find, Origin, Sighting};
use crate::life::{Point, Size};
use crate::soups::results_file::{ResultsError, damaged, parse_versioned};
use crate::support::config;
use crate::support::wording::with_causes;

const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Contents {
    format_version: u64,
    finds: Vec<FindRecord>,
}

#[derive(Serialize, Deserialize)]
pub struct FindRecord {
    apgcode: String,
    rule: String,
    soup: SoupRecord,
}

/// The values are spelled as on the command line. The seed is a string, since JSON's numbers lose digits past 2^53.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum SoupRecord {
    Catagolue(String),
    Random {
        size: String,
        edges: String,
        seed: String,
        density: String,
        symmetry: String,
        /// The region's top-left cell, its width and its height.
        region: Option<(i32, i32, u32, u32)>,
        generation: u64,
        x: i64,
        y: i64,
    },
}

impl FindRecord {
    pub fn of(find: &Find) -> Self {
        let soup = match &find.origin {
            Origin::Catagolue(soup) => SoupRecord::Catagolue(soup.to_string()),
            Origin::Random { size, edges, seed, density, symmetry, region, sighting } => SoupRecord::Random {
                size: size.to_string(),
                edges: edges.name().into(),
                seed: seed.to_string(),
                density: density.to_string(),
                symmetry: symmetry.to_string(),
                region: region
                    .map(|rect| (rect.left as i32, rect.top as i32, rect.width() as u32, rect.height() as u32)),
                generation: sighting.generation,
                x: sighting.place.x,
                y: sighting.place.y,
            },
        };
        Self { apgcode: find.code.clone(), rule: find.rule.to_string(), soup }
    }

    fn to_find(&self) -> Result<Find, Box<dyn Error>> {
        let origin = match &self.soup {
            SoupRecord::Catagolue(soup) => Origin::Catagolue(soup.parse()?),
            SoupRecord::Random { size, edges, seed, density, symmetry, region, generation, x, y } => {
                let place = Point { x: *x, y: *y };
                if !place.is_within_limit() {
                    return Err("a place lies beyond any world".into());
                }
                let to_rect = |(left, top, width, height): (i32, i32, u32, u32)| {
                    Size::new(width.into(), height.into())
                        .map(|size| size.area().at(Point { x: left.into(), y: top.into() }))
                };
                Origin::Random {
                    size: size.parse()?,
                    edges: edges.parse()?,
                    seed: seed.parse()?,
                    density: density.parse()?,
                    symmetry: symmetry.parse()?,
                    region: region.map(to_rect).transpose()?,
                    sighting: Sighting { generation: *generation, place },
                }
            }
        };
        Ok(Find { code: self.apgcode.clone(), rule: self.rule.parse()?, origin })
    }

    fn key(&self) -> (String, String) {
        (self.rule.clone(), self.apgcode.clone())
    }
}

pub struct CollectionFile {
    path: PathBuf,
    /// The keys of the records that have been checked and returned, so that each is parsed only once.
    returned: HashSet<(String, String)>,
}

impl CollectionFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, returned: HashSet::new() }
    }

    /// Adds to the file those of `own` that it lacks, and returns the finds in it that have not been returned before.
    /// `on_fault` is told if the file is damaged or cannot be used.
    pub fn merge(&mut self, own: impl Iterator<Item = FindRecord>, on_fault: &mut dyn FnMut(String)) -> Vec<Find> {
        let mut own = own.peekable();
        if own.peek().is_none() && !self.path.exists() {
            return Vec::new();
        }
        self.try_to_merge(own, on_fault).unwrap_or_else(|error| {
            on_fault(format!("New finds cannot be kept in {}: {}", self.path.display(), with_causes(&error)));
            Vec::new()
        })
    }

    fn try_to_merge(
        &mut self,
        own: impl Iterator<Item = FindRecord>,
        on_fault: &mut dyn FnMut(String),
    ) -> Result<Vec<Find>, ResultsError> {
        let _lock = self.lock().map_err(ResultsError::Unreadable)?;
        let (mut records, finds) = match self.read() {
            Err(ResultsError::Damaged(cause)) => {
                let kept = self.keep_aside().map_err(ResultsError::Unreadable)?;
                on_fault(format!("The collection's file is damaged ({cause}), so it is kept as {}.", kept.display()));
                (Vec::new(), Vec::new())
            }
            read => read?,
        };
        let in_file: HashSet<(String, String)> = records.iter().map(FindRecord::key).collect();
        let count_before = records.len();
        records.extend(own.filter(|record| !in_file.contains(&record.key())));
        if records.len() > count_before {
            config::save(&self.path, &Contents { format_version: FORMAT_VERSION, finds: records })?;
        }
        self.returned = in_file;
        Ok(finds)
    }

    /// Waits for the lock, which is on a file of its own because the collection's file gets replaced.
    fn lock(&self) -> std::io::Result<File> {
        if let Some(folder) = self.path.parent() {
            fs::create_dir_all(folder)?;
        }
        let lock =
            File::options().write(true).create(true).truncate(false).open(self.path.with_added_extension("lock"))?;
        lock.lock()?;
        Ok(lock)
    }

    /// Returns all the file's records, and the finds among them that have not been returned before.
    fn read(&self) -> Result<(Vec<FindRecord>, Vec<Find>), ResultsError> {
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok((Vec::new(), Vec::new())),
            read => read.map_err(ResultsError::Unreadable)?,
        };
        let records = parse_versioned::<Contents>(&bytes[..], FORMAT_VERSION)?.finds;
        let unseen = records.iter().filter(|record| !self.returned.contains(&record.key()));
        let finds = unseen.map(FindRecord::to_find).collect::<Result<_, _>>().map_err(damaged)?;
        Ok((records, finds))
    }

    /// Renames the file to a name that no other file has, and returns that.
    fn keep_aside(&self) -> std::io::Result<PathBuf> {
        let mut names = (1..).map(|number| self.path.with_extension(format!("damaged-{number}.json")));
        let unused = names.find(|name| !name.exists()).expect("there are endless names");
        fs::rename(&self.path, &unused)?;
        Ok(unused)
    }
}
