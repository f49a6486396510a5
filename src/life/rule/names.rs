//! The common names of rules, as LifeWiki and LifeViewer use them.

/// A rule that has a name.
pub struct NamedRule {
    pub name: &'static str,
    /// In its canonical form.
    pub spelling: &'static str,
    other_names: &'static [&'static str],
}

const fn named(name: &'static str, spelling: &'static str, other_names: &'static [&'static str]) -> NamedRule {
    NamedRule { name, spelling, other_names }
}

pub const NAMED_RULES: &[NamedRule] = &[
    named("Life", "B3/S23", &["Conway", "Conway's Life", "Conway's Game of Life", "Game of Life"]),
    named("HighLife", "B36/S23", &[]),
    named("Day & Night", "B3678/S34678", &["Day and Night"]),
    named("Seeds", "B2/S", &[]),
    named("Life without Death", "B3/S012345678", &["Flakes", "Inkspot"]),
    named("Maze", "B3/S12345", &[]),
    named("Mazectric", "B3/S1234", &[]),
    named("Coral", "B3/S45678", &[]),
    named("Anneal", "B4678/S35678", &[]),
    named("Diamoeba", "B35678/S5678", &[]),
    named("Amoeba", "B357/S1358", &[]),
    named("Morley", "B368/S245", &["Move"]),
    named("2x2", "B36/S125", &[]),
    named("34 Life", "B34/S34", &[]),
    named("DryLife", "B37/S23", &[]),
    named("Pedestrian Life", "B38/S23", &[]),
    named("Replicator", "B1357/S1357", &[]),
    named("Gnarl", "B1/S1", &[]),
    named("Serviettes", "B234/S", &["Persian Rug"]),
    named("Coagulations", "B378/S235678", &[]),
    named("Walled Cities", "B45678/S2345", &[]),
    named("AntiLife", "B0123478/S01234678", &[]),
    named("tlife", "B3/S2-i34q", &[]),
    named("LeapLife", "B2n3/S23-q", &[]),
    named("Just Friends", "B2-a/S12", &[]),
    named("Brian's Brain", "/2/3", &[]),
    named("Star Wars", "345/2/4", &[]),
    named("Frogs", "12/34/3", &[]),
    named("Bloomerang", "234/34678/24", &[]),
    named("Fireworks", "2/13/21", &[]),
    named("Rule 30", "W30", &[]),
    named("Rule 90", "W90", &[]),
    named("Rule 110", "W110", &[]),
];

/// The spelling of the rule with this name. Case, blanks and punctuation do not matter.
pub fn spelling_of(name: &str) -> Option<&'static str> {
    let plain = |text: &str| -> String {
        text.chars().filter(|&c| c.is_alphanumeric() || c == '/').flat_map(char::to_lowercase).collect()
    };
    let wanted = plain(name);
    let is_wanted = |rule: &&NamedRule| rule.other_names.iter().chain([&rule.name]).any(|name| plain(name) == wanted);
    NAMED_RULES.iter().find(is_wanted).map(|rule| rule.spelling)
}
