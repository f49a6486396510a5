//! Well-known patterns that can be opened by name.

use super::Notes;

/// A built-in pattern.
#[derive(Debug)]
pub struct Preset {
    /// The name that the user types to open the preset.
    pub name: &'static str,
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "Only the window and the commands use it."))]
    pub kind: PresetKind,
    /// The name that is shown to the user.
    pub title: &'static str,
    /// One sentence that says what the pattern does.
    pub description: &'static str,
    /// The person who found the pattern, if that is known.
    pub discoverer: Option<&'static str>,
    pub(super) rle: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PresetKind {
    Spaceship,
    Oscillator,
    Methuselah,
    Growth,
    OtherRule,
}

impl PresetKind {
    #[cfg(feature = "app")]
    pub const ALL: [Self; 5] = [Self::Spaceship, Self::Oscillator, Self::Growth, Self::Methuselah, Self::OtherRule];

    #[cfg(feature = "app")]
    pub fn heading(self) -> &'static str {
        match self {
            Self::Spaceship => "Spaceships",
            Self::Oscillator => "Oscillators",
            Self::Methuselah => "Small starts, long lives",
            Self::Growth => "Guns and puffers",
            Self::OtherRule => "Other rules",
        }
    }
}

impl Preset {
    /// Returns the preset with this name, ignoring letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name))
    }

    pub(super) fn notes(&self) -> Notes {
        let author = self.discoverer.map(String::from);
        Notes { name: Some(self.title.into()), author, comments: vec![self.description.into()] }
    }
}

/// Every preset. The RLE of a preset that runs under Conway's Life names no rule.
pub const PRESETS: &[Preset] = &[
    Preset {
        name: "glider",
        kind: PresetKind::Spaceship,
        title: "Glider",
        description: "The smallest spaceship: it moves one cell diagonally every 4 generations.",
        discoverer: Some("Richard K. Guy"),
        rle: "bo$2bo$3o!",
    },
    Preset {
        name: "pulsar",
        kind: PresetKind::Oscillator,
        title: "Pulsar",
        description: "An oscillator of period 3, whose phases have 48, 56 and 72 cells.",
        discoverer: Some("John Conway"),
        rle: "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o!",
    },
    Preset {
        name: "small-exploder",
        kind: PresetKind::Methuselah,
        title: "Small Exploder",
        description: "Seven cells that burst and settle into four beehives at generation 16.",
        discoverer: None,
        rle: "bo$3o$obo$bo!",
    },
    Preset {
        name: "pentadecathlon",
        kind: PresetKind::Oscillator,
        title: "Pentadecathlon",
        description: "An oscillator of period 15.",
        discoverer: Some("John Conway"),
        rle: "2bo4bo$2ob4ob2o$2bo4bo!",
    },
    Preset {
        name: "lightweight-spaceship",
        kind: PresetKind::Spaceship,
        title: "Lightweight Spaceship",
        description: "A spaceship that moves two cells sideways every 4 generations.",
        discoverer: Some("John Conway"),
        rle: "bo2bo$o$o3bo$4o!",
    },
    Preset {
        name: "copperhead",
        kind: PresetKind::Spaceship,
        title: "Copperhead",
        description: "A slow spaceship that moves one cell upwards every 10 generations.",
        discoverer: Some("zdr"),
        rle: "b2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o!",
    },
    Preset {
        name: "r-pentomino",
        kind: PresetKind::Methuselah,
        title: "R-pentomino",
        description: "Five cells that take 1,103 generations to settle, and leave 116.",
        discoverer: Some("John Conway"),
        rle: "b2o$2o$bo!",
    },
    Preset {
        name: "acorn",
        kind: PresetKind::Methuselah,
        title: "Acorn",
        description: "Seven cells that take 5,206 generations to settle, and leave 633.",
        discoverer: Some("Charles Corderman"),
        rle: "bo$3bo$2o2b3o!",
    },
    Preset {
        name: "rabbits",
        kind: PresetKind::Methuselah,
        title: "Rabbits",
        description: "Nine cells that take 17,331 generations to settle, and leave 1,744.",
        discoverer: Some("Andrew Trevorrow"),
        rle: "o3b3o$3o2bo$bo!",
    },
    Preset {
        name: "diehard",
        kind: PresetKind::Methuselah,
        title: "Diehard",
        description: "Seven cells that die out completely at generation 130.",
        discoverer: None,
        rle: "6bo$2o$bo3b3o!",
    },
    Preset {
        name: "gosper-gun",
        kind: PresetKind::Growth,
        title: "Gosper Glider Gun",
        description: "The first gun to be found: it fires a glider every 30 generations.",
        discoverer: Some("Bill Gosper"),
        rle: "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!",
    },
    Preset {
        name: "simkin-gun",
        kind: PresetKind::Growth,
        title: "Simkin Glider Gun",
        description: "A gun of 36 cells that fires a glider every 120 generations.",
        discoverer: Some("Michael Simkin"),
        rle: "2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo4$20b2o$20bo$21b3o$23bo!",
    },
    Preset {
        name: "puffer-train",
        kind: PresetKind::Growth,
        title: "Puffer Train",
        description: "An engine that moves one cell every 2 generations and leaves a trail of debris for ever.",
        discoverer: Some("Bill Gosper"),
        rle: "3bo$4bo$o3bo$b4o4$o$b2o$2bo$2bo$bo3$3bo$4bo$o3bo$b4o!",
    },
    Preset {
        name: "switch-engine",
        kind: PresetKind::Growth,
        title: "Switch Engine",
        description: "Eight cells that reappear 8 cells along the diagonal after 96 generations, leaving debris.",
        discoverer: Some("Charles Corderman"),
        rle: "bobo$o$bo2bo$3b3o!",
    },
    Preset {
        name: "breeder",
        kind: PresetKind::Growth,
        title: "Breeder",
        description: "Ten puffers that build a glider gun every 64 generations, so the cells grow with the square of the time.",
        discoverer: Some("Bill Gosper"),
        rle: include_str!("breeder.rle"),
    },
    Preset {
        name: "replicator",
        kind: PresetKind::OtherRule,
        title: "HighLife Replicator",
        description: "Under HighLife, twelve cells that become two copies of themselves in 12 generations.",
        discoverer: Some("Nathan Thompson"),
        rle: "x = 5, y = 5, rule = B36/S23\n2b3o$bo2bo$o3bo$o2bo$3o!",
    },
    Preset {
        name: "rule-110",
        kind: PresetKind::OtherRule,
        title: "Rule 110",
        description: "One cell under Wolfram's rule 110, which draws a new row, one cell longer, every generation.",
        discoverer: Some("Stephen Wolfram"),
        rle: "x = 1, y = 1, rule = W110\no!",
    },
    Preset {
        name: "bug",
        kind: PresetKind::OtherRule,
        title: "Bug",
        description: "Under Bosco's rule, a round spaceship that moves 5 cells every 6 generations.",
        discoverer: None,
        rle: "x = 11, y = 10, rule = Bosco\n3b3o$2b6o$b9o$2o3b5o$o5b5o$o5b5o$2o3b5o$b9o$2b6o$3b3o!",
    },
    Preset {
        name: "binary-counter",
        kind: PresetKind::OtherRule,
        title: "Binary Counter",
        description: "A WireWorld circuit that adds one every 126 generations. Each of its eight bits lights a tree of wire.",
        discoverer: None,
        rle: include_str!("counter.rle"),
    },
    Preset {
        name: "ant",
        kind: PresetKind::OtherRule,
        title: "Langton's Ant",
        description: "It wanders for about 10,000 generations, and then builds a road that repeats every 104.",
        discoverer: Some("Chris Langton"),
        rle: "x = 1, y = 1, rule = Langtons-Ant\nB!",
    },
];
