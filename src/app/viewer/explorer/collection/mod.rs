//! The user's collection of rare objects, which lasts from one run to the next.

mod file;
mod origin;

use std::collections::HashSet;
use std::path::PathBuf;

pub use origin::{Origin, Sighting};

use crate::app::object_text::{ObjectText, number_in};
use crate::census::ObjectClass;
use crate::life::Rule;
use crate::soups::rarity::{Rarity, rarity_sort_key};
use file::{CollectionFile, FindRecord};

/// An object is rare if it is at most one in this many. That takes in the lightweight spaceship and the pulsar.
const MIN_ONE_IN: f64 = 5000.0;

/// Returns whether a kind is worth pointing out and keeping, when there are `count` of it among `total` objects.
///
/// Catagolue's figures exist only for Life. Under any other rule, every ship and every longer period is news.
pub fn is_rare(rule: &Rule, code: &str, count: u64, total: u64) -> bool {
    match (ObjectClass::of(code), Rarity::of(rule, code)) {
        (ObjectClass::Unnamed, _) => false,
        (_, Some(rarity)) => rarity.one_in() >= MIN_ONE_IN,
        (ObjectClass::Ship, None) => true,
        (ObjectClass::Oscillator, None) if number_in(code) > 2 => true,
        (_, None) => total as f64 >= MIN_ONE_IN * count as f64,
    }
}

/// One kind of object under one rule, with the first soup in which it was found.
#[derive(Clone, Debug, PartialEq)]
pub struct Find {
    pub code: String,
    pub rule: Rule,
    pub origin: Origin,
}

pub struct Entry {
    pub find: Find,
    /// The words for the find, which are made when it is first shown.
    text: Option<ObjectText>,
    /// Whether this run has added the find.
    pub is_new: bool,
}

impl Entry {
    pub fn text(&mut self) -> &ObjectText {
        self.text.get_or_insert_with(|| ObjectText::of(&self.find.code, &self.find.rule))
    }
}

#[derive(Default)]
pub struct Collection {
    /// The new finds come first, and then the rarest.
    pub entries: Vec<Entry>,
    /// The rule and the code of each entry.
    known: HashSet<(String, String)>,
    /// There is no file if the user has no configuration folder.
    file: Option<CollectionFile>,
    /// What the user should be told about the file.
    faults: Vec<String>,
}

impl Collection {
    pub fn open(path: Option<PathBuf>) -> Self {
        let mut collection = Self { file: path.map(CollectionFile::new), ..Self::default() };
        collection.synchronise();
        collection
    }

    /// Whether this run has added the kind.
    pub fn is_new(&self, rule: &Rule, code: &str) -> bool {
        self.entries
            .iter()
            .take_while(|entry| entry.is_new)
            .any(|entry| entry.find.code == code && entry.find.rule == *rule)
    }

    /// Adds the finds whose kinds the collection lacks, and saves them at once. Returns how many those were.
    pub fn add(&mut self, finds: impl IntoIterator<Item = Find>) -> usize {
        let before = self.entries.len();
        for find in finds {
            if self.known.insert((find.rule.to_string(), find.code.clone())) {
                self.entries.push(Entry { find, text: None, is_new: true });
            }
        }
        let added = self.entries.len() - before;
        if added > 0 {
            self.synchronise();
        }
        added
    }

    /// Returns a message about the file, if there is one that has not been returned yet.
    pub fn take_fault(&mut self) -> Option<String> {
        self.faults.pop()
    }

    /// Gives the file every find that it lacks, and takes in those that other windows have added.
    fn synchronise(&mut self) {
        if let Some(file) = &mut self.file {
            let own = self.entries.iter().map(|entry| FindRecord::of(&entry.find));
            for find in file.merge(own, &mut |fault| self.faults.push(fault)) {
                if self.known.insert((find.rule.to_string(), find.code.clone())) {
                    self.entries.push(Entry { find, text: None, is_new: false });
                }
            }
        }
        self.entries
            .sort_by_cached_key(|Entry { find, is_new, .. }| (!is_new, rarity_sort_key(&find.rule, &find.code, 0)));
    }
}
