//! The words in which the window and the demo describe a kind of object. They show no code in place of a name.

use crate::census::{CellSet, IsotropicRule, ObjectClass, PeriodicObject, apgcode, names};
use crate::life::{Point, Rule};
use crate::pattern::Pattern;
use crate::soups::rarity::Rarity;
use crate::support::wording::{counted, grouped};
use crate::world::editing::Clip;
use crate::world::reader_limits;

/// A row gives an object's rarity only if it is at most one in this many objects. For a commoner object, a list's own
/// counts say more.
const MIN_ONE_IN_SHOWN: f64 = 5000.0;

/// The side, in cells, that is assumed for an object whose code does not spell out its cells.
const FALLBACK_SIDE: u64 = 12;

#[derive(Clone)]
pub struct ObjectText {
    pub code: String,
    /// The common name, or else a few words such as "18-cell still life".
    pub title: String,
    /// The class, the period, the speed or the size, whichever adds most to the title.
    pub summary: String,
    /// The summary, and the rarity if it is rare.
    pub detail: String,
    pub rarity: Option<Rarity>,
    /// The longer side of the box round all the object's phases, in cells.
    pub side: u64,
}

impl ObjectText {
    pub fn of(code: &str, rule: &Rule) -> Self {
        let object = object_of(code, rule);
        let bounds = object.as_ref().map(|object| object.bounds_at(0));
        let summary = match (ObjectClass::of(code), &object) {
            // The title of an object without a name already gives its class and its period.
            (ObjectClass::StillLife | ObjectClass::Oscillator, _)
                if let Some(bounds) = bounds
                    && names::common_name(code).is_none() =>
            {
                format!("{} × {}", bounds.width(), bounds.height())
            }
            (ObjectClass::StillLife, _) => "still life".into(),
            (ObjectClass::Oscillator, _) => format!("period {}", number_in(code)),
            (ObjectClass::Ship, Some(ship)) => {
                let velocity = ship.velocity();
                format!("{} {}", velocity.speed().unwrap_or_default(), velocity.direction().unwrap_or_default())
            }
            (ObjectClass::Ship, None) => "spaceship".into(),
            (ObjectClass::Unnamed, _) => String::new(),
        };
        let rarity = Rarity::of(rule, code);
        let mut detail = summary.clone();
        if let Some(rarity) = rarity.filter(|rarity| rarity.one_in() >= MIN_ONE_IN_SHOWN) {
            detail = format!("{detail}, {rarity} objects").trim_start_matches([',', ' ']).into();
        }
        let side = bounds.map_or(FALLBACK_SIDE, |bounds| bounds.width().max(bounds.height()));
        Self { code: code.into(), title: title_of(code), summary, detail, rarity, side }
    }

    pub fn tooltip(&self) -> String {
        let code = if self.code == apgcode::PATHOLOGICAL { "These cells have not settled." } else { &self.code };
        match self.rarity {
            Some(rarity) => format!("{code}\nAmong the objects of Catagolue's census, it is {rarity}."),
            None => code.into(),
        }
    }
}

/// Returns an object's common name, or else a few words for its class.
pub fn title_of(code: &str) -> String {
    if let Some(name) = names::common_name(code) {
        return name.into();
    }
    match ObjectClass::of(code) {
        ObjectClass::StillLife => format!("{}-cell still life", number_in(code)),
        ObjectClass::Oscillator => format!("period-{} oscillator", number_in(code)),
        ObjectClass::Ship => format!("period-{} spaceship", number_in(code)),
        ObjectClass::Unnamed if code == apgcode::PATHOLOGICAL => "still changing".into(),
        ObjectClass::Unnamed if code == apgcode::AGAINST_BORDER => "object held by the border".into(),
        ObjectClass::Unnamed if code.starts_with(apgcode::OVERSIZED) => "too large to name".into(),
        ObjectClass::Unnamed => names::of(code).unwrap_or(code).trim_matches(['(', ')']).into(),
    }
}

/// Returns a short list such as "2 × block, glider and 3 more kinds", from codes and counts with the commonest first.
pub fn list_of<'a>(kinds: impl ExactSizeIterator<Item = (&'a str, u64)>) -> String {
    const MAX_LISTED: usize = 4;
    let unlisted = kinds.len().saturating_sub(MAX_LISTED);
    let item =
        |(code, count)| if count == 1 { title_of(code) } else { format!("{} × {}", grouped(count), title_of(code)) };
    let list = kinds.take(MAX_LISTED).map(item).collect::<Vec<_>>().join(", ");
    if unlisted == 0 { list } else { format!("{list} and {}", counted(unlisted as u64, "more kind")) }
}

/// Returns the number in a code's prefix, which is a still life's population or any other object's period.
pub fn number_in(code: &str) -> u32 {
    code.get(2..).and_then(|rest| rest.split('_').next()?.parse().ok()).unwrap_or(0)
}

/// Returns the object that a code spells out, if it repeats under this rule.
fn object_of(code: &str, rule: &Rule) -> Option<PeriodicObject> {
    /// A code from a file could claim any period.
    const MAX_PERIOD: u32 = 2048;
    if ObjectClass::of(code) == ObjectClass::Unnamed {
        return None;
    }
    let clip = Clip::of(&Pattern::from_text(code, reader_limits()).ok()?, rule).ok()?;
    let cells = CellSet::of_grid(&clip.cells, Point::default());
    PeriodicObject::detect(IsotropicRule::of(rule).ok()?, cells, 0, number_in(code).min(MAX_PERIOD), None)
}
