//! Reads a `@TABLE`: its three settings, its variables and its transitions.

use foldhash::HashMap;

use super::expansion::{Expansion, SetId, TooLarge};
use super::sections::{Line, Section, TableError, words};
use super::tree::{CENTRE, RuleTree};

/// Each has its cells in the order of a transition, and its symmetries but for `none` and `permute`.
const NEIGHBOURHOODS: [(&str, &[usize], &[&str]); 4] = [
    ("vonNeumann", &[1, 5, 7, 3], &["rotate4", "rotate4reflect", "reflect_horizontal"]),
    (
        "Moore",
        &[1, 2, 5, 8, 7, 6, 3, 0],
        &["rotate4", "rotate8", "rotate4reflect", "rotate8reflect", "reflect_horizontal"],
    ),
    ("hexagonal", &[1, 5, 8, 7, 3, 0], &["rotate2", "rotate3", "rotate6", "rotate6reflect"]),
    ("oneDimensional", &[3, 5], &["reflect"]),
];

pub fn read(section: &Section<'_>) -> Result<RuleTree, TableError> {
    let setting = |keys: &[&str]| section.lines.iter().find_map(|&line| Some((line, line.value_of(keys)?)));
    let keys: [&[&str]; 3] = [&["n_states", "num_states"], &["neighborhood", "neighbourhood"], &["symmetries"]];
    let [states, neighbourhood, symmetry] = keys.map(|keys| {
        setting(keys).ok_or_else(|| section.heading.error(format!("the table has no line for {}", keys[0])))
    });
    let settings = [states?, neighbourhood?, symmetry?];
    let states = settings[0].0.number_of_states(settings[0].1)?;
    let (line, name) = settings[1];
    let is_named = |known: &str| known.eq_ignore_ascii_case(&name.replace(' ', ""));
    let (_, cells, symmetries) = NEIGHBOURHOODS.iter().find(|(known, ..)| is_named(known)).ok_or_else(|| {
        line.error(format!("the neighborhood is vonNeumann, Moore, hexagonal or oneDimensional, not {name:?}"))
    })?;
    let line = settings[2].0;
    let symmetry = settings[2].1.to_ascii_lowercase();
    if !["none", "permute"].iter().chain(*symmetries).any(|known| *known == symmetry) {
        let known = symmetries.join(", ");
        return Err(line.error(format!("the symmetries of {name} are none, {known} and permute, not {symmetry:?}")));
    }

    let is_setting = |line: &Line<'_>| settings.iter().any(|(own, _)| own.number == line.number);
    let lines: Vec<Line<'_>> = section.lines.iter().copied().filter(|line| !is_setting(line)).collect();
    if let Some(line) = lines.iter().find(|line| keys.iter().any(|keys| line.value_of(keys).is_some())) {
        return Err(line.error("this setting comes twice"));
    }
    let expand = |asking_order: &[usize]| {
        let reorder = |image: Vec<usize>| asking_order.iter().map(|&place| image[place]).collect();
        let mut reader = TableReader {
            states,
            orders: orders(&symmetry, cells.len()).into_iter().map(reorder).collect(),
            variables: HashMap::default(),
            expansion: Expansion::new(states, cells.len(), symmetry == "permute"),
        };
        for &line in &lines {
            let read = match line.text.split_once(char::is_whitespace) {
                Some((first, rest)) if first.eq_ignore_ascii_case("var") => reader.add_variable(rest),
                _ => reader.add_transition(line),
            };
            read.map_err(|cause| line.error(cause))?;
        }
        let inputs = [CENTRE].into_iter().chain(asking_order.iter().map(|&place| cells[place])).collect();
        Ok::<_, TableError>(reader.expansion.into_tree(inputs))
    };
    // A tree must remember each bound variable until it meets that again. So where going round the cell is too much,
    // it asks each neighbour together with the one opposite.
    let half = cells.len() / 2;
    let round_the_cell: Vec<usize> = (0..cells.len()).collect();
    let by_opposites: Vec<usize> = (0..half).flat_map(|place| [place, place + half]).collect();
    let tree = match expand(&round_the_cell)? {
        Err(TooLarge) if symmetry != "permute" => expand(&by_opposites)?,
        first_try => first_try,
    };
    tree.map_err(|error| section.heading.error(error))
}

/// For each image of a transition under a symmetry, where each of its neighbours comes from.
fn orders(symmetry: &str, neighbours: usize) -> Vec<Vec<usize>> {
    let turns = symmetry.strip_prefix("rotate").map_or(1, |rest| usize::from(rest.as_bytes()[0] - b'0'));
    let turned = |turn: usize| (0..neighbours).map(move |place| (place + turn * neighbours / turns) % neighbours);
    // A mirror keeps the first neighbour, which is north, except in one dimension.
    let axis = if neighbours == 2 { 1 } else { neighbours };
    let mirrored = |turn: usize| turned(turn).map(|place| (axis - place) % neighbours).collect();
    let mirrors = if symmetry.contains("reflect") { turns } else { 0 };
    (0..turns).map(|turn| turned(turn).collect()).chain((0..mirrors).map(mirrored)).collect()
}

struct TableReader<'a> {
    states: usize,
    orders: Vec<Vec<usize>>,
    variables: HashMap<&'a str, SetId>,
    expansion: Expansion,
}

impl<'a> TableReader<'a> {
    /// `text` is like `a={0,1,b}`.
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

    fn set_of(&self, word: &str) -> Result<SetId, String> {
        match (self.variables.get(word), word.parse::<u64>()) {
            (Some(&set), _) => Ok(set),
            (None, Ok(state)) if state < self.states as u64 => Ok(SetId::of_state(state as u8)),
            (None, Ok(state)) => Err(format!("there is no state {state}, since n_states is {}", self.states)),
            (None, Err(_)) => Err(format!("{word:?} is neither a state nor a variable that was defined above")),
        }
    }

    fn add_transition(&mut self, line: Line<'a>) -> Result<(), String> {
        let (mut words, wanted): (Vec<&str>, _) = (line.words().collect(), self.orders[0].len() + 2);
        // With few states, the commas may be left out.
        if let [word] = words[..]
            && self.states <= 10
            && word.bytes().all(|byte| byte.is_ascii_digit())
        {
            words = (0..word.len()).map(|place| &word[place..=place]).collect();
        }
        if words.len() != wanted {
            let neighbours = wanted - 2;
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

    /// A variable that comes twice in a line has one value, so the line stands for one transition with each.
    fn bind_variables(&mut self, words: &[&str], sets: &[SetId]) -> Result<(), TooLarge> {
        let is_open = |&place: &usize| sets[place].only_state().is_none() && words[place + 1..].contains(&words[place]);
        let Some(first) = (0..words.len()).find(is_open) else {
            let [centre, ref neighbours @ .., output] = *sets else { unreachable!("the length was checked") };
            let output = output.only_state().expect("the result is bound by now");
            return self.orders.iter().try_for_each(|order| {
                self.expansion.add(centre, order.iter().map(|&place| neighbours[place]).collect(), output)
            });
        };
        for state in self.expansion.members(sets[first])? {
            let bind = |(&word, &set)| if word == words[first] { SetId::of_state(state) } else { set };
            self.bind_variables(words, &words.iter().zip(sets).map(bind).collect::<Vec<_>>())?;
        }
        Ok(())
    }
}
