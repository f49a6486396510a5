//! Parses rules that are spelled by neighbour counts: `B3/S23`, `23/3`, `B2-a/S12`, `B2/S34H`, `345/2/4`.

use super::table::{BlockBits, CENTRE, Neighbourhood, ParsedRule, TransitionTable, parse_states};
use super::{hensel, hexagonal};

/// Returns whether `text` is meant as a rule in this notation, even a misspelled one, rather than as the name of a rule
/// table. `text` is in lower case.
pub fn looks_like(text: &str) -> bool {
    if text.contains('/') && !text.contains('.') || matches!(text, "b" | "s" | "bs") {
        return true;
    }
    // The notation has no use for these letters, so they suggest a name.
    if text.contains(['d', 'f', 'u', 'x']) {
        return false;
    }
    let after_label = text.strip_prefix(['b', 's', 'g']).unwrap_or(text);
    after_label.trim_start_matches(['b', 's']).starts_with(|c: char| c.is_ascii_digit())
}

/// Parses a rule from `text`, which is in lower case and has no blanks.
pub fn parse(text: &str) -> Result<ParsedRule, String> {
    let (text, neighbourhood) = if let Some(rest) = text.strip_suffix('h') {
        (rest, Neighbourhood::Hexagonal)
    } else if let Some(rest) = text.strip_suffix('v') {
        (rest, Neighbourhood::VonNeumann)
    } else {
        (text, Neighbourhood::Moore)
    };
    let RuleParts { birth, survival, states } = split(text)?;
    let states = match states {
        Some(digits) => parse_states(digits)?,
        None => 2,
    };
    let birth = parse_part(birth, neighbourhood)?;
    let survival = parse_part(survival, neighbourhood)?;
    Ok(of_parts(&birth, &survival, states, neighbourhood))
}

/// Makes a rule from the arrangements of neighbours at which a cell is born, and those at which it survives.
pub fn of_parts(
    birth: &TransitionTable,
    survival: &TransitionTable,
    states: u16,
    neighbourhood: Neighbourhood,
) -> ParsedRule {
    let table: TransitionTable = std::array::from_fn(|block| {
        let part = if block & CENTRE == 0 { birth } else { survival };
        part[block & neighbourhood.cells()]
    });
    let birth = spell(birth, neighbourhood);
    let survival = spell(survival, neighbourhood);
    let letter = match neighbourhood {
        Neighbourhood::Moore => "",
        Neighbourhood::Hexagonal => "H",
        Neighbourhood::VonNeumann => "V",
    };
    let spelling = match states {
        2 => format!("B{birth}/S{survival}{letter}"),
        _ => format!("{survival}/{birth}/{states}{letter}"),
    };
    ParsedRule { table, states, spelling }
}

/// The text of each part of a rule, without its label.
struct RuleParts<'a> {
    birth: &'a str,
    survival: &'a str,
    states: Option<&'a str>,
}

fn split(text: &str) -> Result<RuleParts<'_>, String> {
    // Hensel's letters include neither b, s nor g, so each of those starts a field.
    let mut fields = Vec::new();
    for piece in text.split(['/', '_']) {
        let mut start = 0;
        for (index, _) in piece.match_indices(['b', 's', 'g']).filter(|&(index, _)| index > 0) {
            fields.push(&piece[start..index]);
            start = index;
        }
        fields.push(&piece[start..]);
    }
    if fields.len() == 1 && !text.starts_with(['b', 's']) {
        return Err("it needs a birth part and a survival part, as in B3/S23".into());
    }

    // Labelled fields are placed first. The others fill what is left, in the old order: survival, birth, states.
    let mut survival = None;
    let mut birth = None;
    let mut states = None;
    fields.sort_by_key(|field| !field.starts_with(['s', 'b', 'c', 'g']));
    for field in fields {
        let (slot, value) = match field.chars().next() {
            Some('s') => (&mut survival, &field[1..]),
            Some('b') => (&mut birth, &field[1..]),
            Some('c' | 'g') => (&mut states, &field[1..]),
            _ => {
                if survival.is_none() {
                    (&mut survival, field)
                } else if birth.is_none() {
                    (&mut birth, field)
                } else {
                    (&mut states, field)
                }
            }
        };
        if slot.is_some() {
            return Err("it has too many parts; write B3/S23, or B2/S345/C4 with a number of states".into());
        }
        *slot = Some(value);
    }
    Ok(RuleParts { birth: birth.unwrap_or(""), survival: survival.unwrap_or(""), states })
}

fn letters_of(count: u32, neighbourhood: Neighbourhood) -> Vec<char> {
    match neighbourhood {
        Neighbourhood::Moore => hensel::letters(count),
        Neighbourhood::Hexagonal => hexagonal::letters(count),
        Neighbourhood::VonNeumann => Vec::new(),
    }
}

fn letter_of(arrangement: BlockBits, neighbourhood: Neighbourhood) -> Option<char> {
    match neighbourhood {
        Neighbourhood::Hexagonal => hexagonal::letter_of(arrangement),
        _ => hensel::letter_of(arrangement),
    }
}

/// Returns every arrangement of `count` live neighbours.
fn arrangements_of(count: u32, neighbourhood: Neighbourhood) -> impl Iterator<Item = BlockBits> {
    (0..512).filter(move |arrangement: &BlockBits| {
        arrangement & !neighbourhood.cells() == 0 && arrangement.count_ones() == count
    })
}

/// Parses the birth or the survival part of a rule, such as `2-a3`. Returns, for each arrangement of neighbours,
/// whether the part lists it.
fn parse_part(mut part: &str, neighbourhood: Neighbourhood) -> Result<TransitionTable, String> {
    let max_count = neighbourhood.cells().count_ones();
    let mut listed = [false; 512];
    while let Some(first) = part.chars().next() {
        let count =
            first.to_digit(10).ok_or_else(|| format!("{first:?} stands where a count from 0 to {max_count} should"))?;
        if count > max_count {
            return Err(format!("a cell has {max_count} neighbours, not {count}"));
        }
        let after_count = &part[1..];
        let next_count = after_count.find(|c: char| c.is_ascii_digit()).unwrap_or(after_count.len());
        let (letters, rest) = after_count.split_at(next_count);
        part = rest;
        // A count without letters excludes none, and so lists all its arrangements.
        let excludes = letters.is_empty() || letters.starts_with('-');
        let letters = letters.strip_prefix('-').unwrap_or(letters);
        let known = letters_of(count, neighbourhood);
        if let Some(wrong) = letters.chars().find(|letter| !known.contains(letter)) {
            return Err(format!("no arrangement of {count} neighbours has the letter {wrong:?}"));
        }
        for arrangement in arrangements_of(count, neighbourhood) {
            let is_named = letter_of(arrangement, neighbourhood).is_some_and(|letter| letters.contains(letter));
            listed[arrangement] |= if excludes { !is_named } else { is_named };
        }
    }
    Ok(listed)
}

/// Spells the birth or the survival part in Golly's canonical form. Each count is followed by the letters that are
/// listed, or by a minus and the letters that are not, whichever is shorter.
fn spell(listed: &TransitionTable, neighbourhood: Neighbourhood) -> String {
    let spell_count = |count: u32| {
        let arrangements: Vec<BlockBits> =
            arrangements_of(count, neighbourhood).filter(|&arrangement| listed[arrangement]).collect();
        let is_listed = |letter: &char| {
            arrangements.iter().any(|&arrangement| letter_of(arrangement, neighbourhood) == Some(*letter))
        };
        let (inside, outside): (String, String) = letters_of(count, neighbourhood).into_iter().partition(is_listed);
        if arrangements.is_empty() {
            String::new()
        } else if arrangements.len() == arrangements_of(count, neighbourhood).count() {
            count.to_string()
        } else if inside.len() <= outside.len() + 1 {
            format!("{count}{inside}")
        } else {
            format!("{count}-{outside}")
        }
    };
    (0..=8).map(spell_count).collect()
}
