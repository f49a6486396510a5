//! The Library tab's lists of the objects that have names.

use std::sync::LazyLock;

use crate::app::object_text::number_in;
use crate::census::{ObjectClass, names};
use crate::life::Rule;
use crate::soups::rarity::Rarity;

#[derive(Clone, Copy)]
pub struct NamedObject {
    pub code: &'static str,
    pub name: &'static str,
}

/// Every named object. The commonest come first, and those that no soup leaves are ordered by their size or period.
pub static NAMED_OBJECTS: LazyLock<Vec<NamedObject>> = LazyLock::new(|| {
    let life = Rule::life();
    let mut objects: Vec<NamedObject> =
        names::COMMON_NAMES.iter().map(|(&code, &name)| NamedObject { code, name }).collect();
    objects.sort_by_cached_key(|object| {
        let one_in = Rarity::of(&life, object.code).map_or(u64::MAX, |rarity| rarity.one_in() as u64);
        (one_in, number_in(object.code), object.name)
    });
    objects
});

/// The classes by which the objects are listed, each with its heading.
pub const CLASSES: [(ObjectClass, &str); 3] =
    [(ObjectClass::StillLife, "Still lifes"), (ObjectClass::Oscillator, "Oscillators"), (ObjectClass::Ship, "Ships")];
