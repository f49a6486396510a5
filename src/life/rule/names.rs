//! The common names of rules, as LifeWiki and LifeViewer use them.

/// A rule that has a name.
pub struct NamedRule {
    pub name: &'static str,
    /// The rule's canonical spelling.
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
    named("EightLife", "B3/S238", &["Pulsar Life"]),
    named("HoneyLife", "B38/S238", &[]),
    named("LowDeath", "B368/S238", &[]),
    named("DotLife", "B3/S023", &[]),
    named("LowLife", "B3/S13", &[]),
    named("Flock", "B3/S12", &[]),
    named("Grounded Life", "B35/S23", &[]),
    named("Pseudo Life", "B357/S238", &[]),
    named("Long Life", "B345/S5", &[]),
    named("Live Free or Die", "B2/S0", &[]),
    named("Assimilation", "B345/S4567", &[]),
    named("Holstein", "B35678/S4678", &[]),
    named("Stains", "B3678/S235678", &[]),
    named("Vote", "B5678/S45678", &[]),
    named("Fredkin", "B1357/S02468", &["Replicator 2"]),
    named("H-Trees", "B1/S012345678", &[]),
    named("Iceballs", "B25678/S5678", &[]),
    named("AntiLife", "B0123478/S01234678", &[]),
    named("tlife", "B3/S2-i34q", &[]),
    named("LeapLife", "B2n3/S23-q", &[]),
    named("Just Friends", "B2-a/S12", &[]),
    named("Snowflakes", "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e", &[]),
    named("Salad", "B2i34c/S2-i3", &[]),
    named("Hexagonal Life", "B2/S34H", &[]),
    named("HexLife", "B3o/S234mp6H", &[]),
    named("Brian's Brain", "/2/3", &[]),
    named("Star Wars", "345/2/4", &[]),
    named("Frogs", "12/34/3", &[]),
    named("Bloomerang", "234/34678/24", &[]),
    named("Fireworks", "2/13/21", &[]),
    named("Banners", "2367/3457/5", &[]),
    named("BelZhab", "23/23/8", &[]),
    named("Bombers", "345/24/25", &[]),
    named("Burst", "0235678/3468/9", &[]),
    named("Lava", "12345/45678/8", &[]),
    named("Spirals", "2/234/5", &[]),
    named("Sticks", "3456/2/6", &[]),
    named("Swirl", "23/34/8", &[]),
    named("Transers", "345/26/5", &[]),
    named("Bosco's Rule", "R5,C0,M1,S34..58,B34..45,NM", &["Bosco"]),
    named("Bugsmovie", "R10,C0,M1,S123..212,B123..170,NM", &[]),
    named("Globe", "R8,C0,M0,S163..223,B74..252,NM", &[]),
    named("Majorly", "R7,C0,M1,S113..225,B113..225,NM", &[]),
    named("ModernArt", "R10,C255,M1,S2..3,B3..3,NM", &[]),
    named("Waffle", "R7,C0,M1,S100..200,B75..170,NM", &[]),
    named("WireWorld", "WireWorld", &[]),
    named("Langton's Ant", "Langtons-Ant", &[]),
    named("Rule 30", "W30", &[]),
    named("Rule 90", "W90", &[]),
    named("Rule 110", "W110", &[]),
];

/// Returns the spelling of the rule with this name, if there is one. Case, blanks and punctuation other than a slash do
/// not matter.
pub fn spelling_of(name: &str) -> Option<&'static str> {
    let normalise = |text: &str| -> String {
        text.chars().filter(|&c| c.is_alphanumeric() || c == '/').flat_map(char::to_lowercase).collect()
    };
    let wanted = normalise(name);
    let is_wanted =
        |rule: &&NamedRule| rule.other_names.iter().chain([&rule.name]).any(|name| normalise(name) == wanted);
    NAMED_RULES.iter().find(is_wanted).map(|rule| rule.spelling)
}

pub fn is_common_name(text: &str) -> bool {
    spelling_of(text).is_some()
}
