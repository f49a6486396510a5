//! Reads a `@TABLE`: its three settings, its variables and its transitions.

use foldhash::HashMap;

use super::expansion::{Expansion, NeighbourOrder, SetId, TooLarge};
use super::sections::{Line, Section, TableError, words};
use super::tree::{CENTRE, RuleTree};

struct TableNeighbourhood {
    name: &'static str,
    /// The neighbours' numbers in the 3x3 block, in the order in which a transition lists them.
    cells: &'static [usize],
    /// The symmetries that it allows besides `none` and `permute`.
    symmetries: &'static [&'static str],
}

const NEIGHBOURHOODS: &[TableNeighbourhood] = &[
    TableNeighbourhood {
        name: "vonNeumann",
        cells: &[1, 5, 7, 3],
        symmetries: &["rotate4", "rotate4reflect", "reflect_horizontal"],
    },
    TableNeighbourhood {
        name: "Moore",
        cells: &[1, 2, 5, 8, 7, 6, 3, 0],
        symmetries: &["rotate4", "rotate8", "rotate4reflect", "rotate8reflect", "reflect_horizontal"],
    },
    TableNeighbourhood {
        name: "hexagonal",
        cells: &[1, 5, 8, 7, 3, 0],
        symmetries: &["rotate2", "rotate3", "rotate6", "rotate6reflect"],
    },
    TableNeighbourhood { name: "oneDimensional", cells: &[3, 5], symmetries: &["reflect"] },
];

// The accepted spellings of each setting's key. Error messages use the first.
const STATES_KEYS: &[&str] = &["n_states", "num_states"];
const NEIGHBOURHOOD_KEYS: &[&str] = &["neighborhood", "neighbourhood"];
const SYMMETRY_KEYS: &[&str] = &["symmetries"];

pub fn read(section: &Section<'_>) -> Result<RuleTree, TableError> {
    let table = TableSection::parse(section)?;
    let neighbours = table.cells.len();
    let round_the_cell: Vec<usize> = (0..neighbours).collect();
    let mut tree = table.expand(&round_the_cell)?;
    // A tree must remember the value of each bound variable until it meets that variable again. So if going round the
    // cell makes the tree too large, a second attempt asks about each neighbour together with the one opposite.
    if tree.is_err() && table.symmetry != "permute" {
        let half = neighbours / 2;
        let by_opposites: Vec<usize> = (0..half).flat_map(|place| [place, place + half]).collect();
        tree = table.expand(&by_opposites)?;
    }
    tree.map_err(|error| section.heading.error(error))
}

/// A `@TABLE` whose settings have been read and checked.
struct TableSection<'a> {
    states: usize,
    /// The `cells` of the table's neighbourhood.
    cells: &'static [usize],
    /// The name of the symmetry, in lower case.
    symmetry: String,
    /// The lines that hold variables and transitions.
    body: Vec<Line<'a>>,
}

impl<'a> TableSection<'a> {
    fn parse(section: &Section<'a>) -> Result<Self, TableError> {
        let (states_line, states) = find_setting(section, STATES_KEYS)?;
        let (neighbourhood_line, name) = find_setting(section, NEIGHBOURHOOD_KEYS)?;
        let (symmetry_line, symmetry) = find_setting(section, SYMMETRY_KEYS)?;

        let states = states_line.number_of_states(states)?;
        let without_blanks = name.replace(' ', "");
        let found = NEIGHBOURHOODS.iter().find(|known| known.name.eq_ignore_ascii_case(&without_blanks));
        let Some(neighbourhood) = found else {
            let cause = format!("the neighborhood is vonNeumann, Moore, hexagonal or oneDimensional, not {name:?}");
            return Err(neighbourhood_line.error(cause));
        };
        let symmetry = symmetry.to_ascii_lowercase();
        if !["none", "permute"].iter().chain(neighbourhood.symmetries).any(|known| *known == symmetry) {
            let known = neighbourhood.symmetries.join(", ");
            let cause = format!("the symmetries of {name} are none, {known} and permute, not {symmetry:?}");
            return Err(symmetry_line.error(cause));
        }

        let setting_lines = [states_line.number, neighbourhood_line.number, symmetry_line.number];
        let mut body = Vec::new();
        for &line in &section.lines {
            if setting_lines.contains(&line.number) {
                continue;
            }
            if [STATES_KEYS, NEIGHBOURHOOD_KEYS, SYMMETRY_KEYS].iter().any(|keys| line.value_of(keys).is_some()) {
                return Err(line.error("this setting comes twice"));
            }
            body.push(line);
        }
        Ok(Self { states, cells: neighbourhood.cells, symmetry, body })
    }

    /// Builds a tree that asks about the middle cell, and then about the neighbours in `asking_order`, which holds
    /// indices into `cells`. The outer error is a fault in a line. The inner one means that the tree is too large in
    /// this order.
    fn expand(&self, asking_order: &[usize]) -> Result<Result<RuleTree, TooLarge>, TableError> {
        let neighbours = self.cells.len();
        let reorder = |image: Vec<usize>| asking_order.iter().map(|&place| image[place]).collect();
        let order = if self.symmetry == "permute" { NeighbourOrder::Any } else { NeighbourOrder::Fixed };
        let mut reader = TableReader {
            states: self.states,
            images: symmetry_images(&self.symmetry, neighbours).into_iter().map(reorder).collect(),
            variables: HashMap::default(),
            expansion: Expansion::new(self.states, neighbours, order),
        };
        for &line in &self.body {
            let read = match line.text.split_once(char::is_whitespace) {
                Some((first, rest)) if first.eq_ignore_ascii_case("var") => reader.add_variable(rest),
                _ => reader.add_transition(line),
            };
            read.map_err(|cause| line.error(cause))?;
        }
        let mut inputs = vec![CENTRE];
        inputs.extend(asking_order.iter().map(|&place| self.cells[place]));
        Ok(reader.expansion.into_tree(inputs))
    }
}

/// Returns the first line that sets one of `keys`, and the value that it gives.
fn find_setting<'a>(section: &Section<'a>, keys: &[&str]) -> Result<(Line<'a>, &'a str), TableError> {
    for &line in &section.lines {
        if let Some(value) = line.value_of(keys) {
            return Ok((line, value));
        }
    }
    Err(section.heading.error(format!("the table has no line for {}", keys[0])))
}

/// Returns the rotated and mirrored images that a transition has under a symmetry. An image lists, for each neighbour,
/// which of the transition's conditions applies to it. `permute` has only one image, since `Expansion` handles it.
fn symmetry_images(symmetry: &str, neighbours: usize) -> Vec<Vec<usize>> {
    let turns = match symmetry.strip_prefix("rotate") {
        Some(rest) => usize::from(rest.as_bytes()[0] - b'0'),
        None => 1,
    };
    let turned = |turn: usize| (0..neighbours).map(move |place| (place + turn * neighbours / turns) % neighbours);
    let mut images: Vec<Vec<usize>> = (0..turns).map(|turn| turned(turn).collect()).collect();
    if symmetry.contains("reflect") {
        // A mirror keeps the first neighbour, which is north, in place. In one dimension it swaps the two neighbours.
        let axis = if neighbours == 2 { 1 } else { neighbours };
        for turn in 0..turns {
            images.push(turned(turn).map(|place| (axis - place) % neighbours).collect());
        }
    }
    images
}

/// Reads variables and transitions into an `Expansion`.
struct TableReader<'a> {
    states: usize,
    /// The result of `symmetry_images`, with the neighbours in the order in which the tree asks about them.
    images: Vec<Vec<usize>>,
    variables: HashMap<&'a str, SetId>,
    expansion: Expansion,
}

impl<'a> TableReader<'a> {
    /// Defines a variable from the text after `var`, such as `a={0,1,b}`.
    fn add_variable(&mut self, text: &'a str) -> Result<(), String> {
        let misspelled = "a variable is written var a={0,1,2}";
        // Golly does not need the `=`, and one of its own tables lacks it.
        let (name, list) = text.split_once(['=', '{']).ok_or(misspelled)?;
        let mut members = Vec::new();
        for word in words(list.trim().trim_start_matches('{').trim_end_matches('}')) {
            let set = self.set_of(word)?;
            members.extend(self.expansion.members(set)?);
        }
        if members.is_empty() || words(name).count() != 1 {
            return Err(misspelled.into());
        }
        self.variables.insert(name.trim(), self.expansion.set(members)?);
        Ok(())
    }

    /// Returns the set of states that a variable's name or a state's number stands for.
    fn set_of(&self, word: &str) -> Result<SetId, String> {
        if let Some(&set) = self.variables.get(word) {
            return Ok(set);
        }
        match word.parse::<u64>() {
            Ok(state) if state < self.states as u64 => Ok(SetId::of_state(state as u8)),
            Ok(state) => Err(format!("there is no state {state}, since n_states is {}", self.states)),
            Err(_) => Err(format!("{word:?} is neither a state nor a variable that was defined above")),
        }
    }

    /// Adds the transition on a line, which lists the middle cell, its neighbours and the result.
    fn add_transition(&mut self, line: Line<'a>) -> Result<(), String> {
        let mut words: Vec<&str> = line.words().collect();
        let neighbours = self.images[0].len();
        let wanted = neighbours + 2;
        // If every state is a single digit, the commas may be left out.
        if let [word] = words[..]
            && self.states <= 10
            && word.bytes().all(|byte| byte.is_ascii_digit())
        {
            words = (0..word.len()).map(|place| &word[place..=place]).collect();
        }
        if words.len() != wanted {
            let found = words.len();
            return Err(format!(
                "a transition is a cell, {neighbours} neighbours and a result, but this has {found} in all"
            ));
        }
        let sets: Vec<SetId> = words.iter().map(|word| self.set_of(word)).collect::<Result<_, _>>()?;
        let output = words[wanted - 1];
        if sets[wanted - 1].only_state().is_none() && !words[..wanted - 1].contains(&output) {
            return Err(format!("the result {output:?} has no value, since it is not among the inputs"));
        }
        Ok(self.bind_variables(&words, &sets)?)
    }

    /// Adds the transitions that a line stands for. A variable that comes more than once in the line has the same value
    /// everywhere, so each of its values gives a separate transition. `sets` holds the states that each word allows.
    fn bind_variables(&mut self, words: &[&str], sets: &[SetId]) -> Result<(), TooLarge> {
        let needs_binding =
            |&place: &usize| sets[place].only_state().is_none() && words[place + 1..].contains(&words[place]);
        let Some(first) = (0..words.len()).find(needs_binding) else { return self.add_images(sets) };
        for state in self.expansion.members(sets[first])? {
            let bind = |(&word, &set)| if word == words[first] { SetId::of_state(state) } else { set };
            let bound_sets: Vec<SetId> = words.iter().zip(sets).map(bind).collect();
            self.bind_variables(words, &bound_sets)?;
        }
        Ok(())
    }

    /// Adds each image of a transition whose repeated variables have all been bound.
    fn add_images(&mut self, sets: &[SetId]) -> Result<(), TooLarge> {
        let [centre, ref neighbours @ .., output] = *sets else { unreachable!("the length was checked") };
        let output = output.only_state().expect("the result is bound by now");
        for image in &self.images {
            self.expansion.add(centre, image.iter().map(|&place| neighbours[place]).collect(), output)?;
        }
        Ok(())
    }
}
