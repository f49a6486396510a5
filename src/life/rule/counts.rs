//! Rules spelled by neighbour counts: `B3/S23`, `23/3`, `B2-a/S12`, `B2/S34H`, `345/2/4`.

use super::table::{BlockBits, CENTRE, Neighbourhood, ParsedRule, TransitionTable, parse_states};
use super::{hensel, hexagonal};

/// Tells a misspelled rule from the name of a rule table. `text` is in lower case.
pub fn looks_like(text: &str) -> bool {
    let after_label = text.strip_prefix(['b', 's', 'g']).unwrap_or(text);
    let has_long_word = text.split(|c: char| !c.is_ascii_alphabetic()).any(|word| word.contains(['d', 'f', 'u', 'x']));
    text.contains('/') && !text.contains('.')
        || matches!(text, "b" | "s" | "bs")
        || !has_long_word && after_label.trim_start_matches(['b', 's']).starts_with(|c: char| c.is_ascii_digit())
}

/// `text` is in lower case and has no blanks.
pub fn parse(text: &str) -> Result<ParsedRule, String> {
    let (text, neighbourhood, letter) = match (text.strip_suffix('h'), text.strip_suffix('v')) {
        (Some(rest), _) => (rest, Neighbourhood::Hexagonal, "H"),
        (_, Some(rest)) => (rest, Neighbourhood::VonNeumann, "V"),
        _ => (text, Neighbourhood::Moore, ""),
    };
    let RuleParts { birth, survival, states } = split(text)?;
    let states = states.map_or(Ok(2), parse_states)?;
    let birth = parse_part(birth, neighbourhood)?;
    let survival = parse_part(survival, neighbourhood)?;
    let table: TransitionTable = std::array::from_fn(|block| {
        let part = if block & CENTRE == 0 { &birth } else { &survival };
        part[block & neighbourhood.cells()]
    });
    let birth = spell(&birth, neighbourhood);
    let survival = spell(&survival, neighbourhood);
    let spelling = match states {
        2 => format!("B{birth}/S{survival}{letter}"),
        _ => format!("{survival}/{birth}/{states}{letter}"),
    };
    Ok(ParsedRule { table, states, spelling })
}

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

    // Fields without a label fill what is left, in the old order: survival, birth, states.
    let mut slots: [Option<&str>; 3] = [None; 3];
    let slot_of = |field: &str| ["s", "b", "cg"].iter().position(|labels| field.starts_with(|c| labels.contains(c)));
    fields.sort_by_key(|field| slot_of(field).is_none());
    for field in fields {
        let (slot, value) = match slot_of(field) {
            Some(slot) => (Some(slot).filter(|&slot| slots[slot].is_none()), &field[1..]),
            None => (slots.iter().position(Option::is_none), field),
        };
        let slot = slot.ok_or("it has too many parts; write B3/S23, or B2/S345/C4 with a number of states")?;
        slots[slot] = Some(value);
    }
    let [survival, birth, states] = slots;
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

/// Every arrangement of `count` live neighbours.
fn arrangements_of(count: u32, neighbourhood: Neighbourhood) -> impl Iterator<Item = BlockBits> {
    (0..512).filter(move |arrangement: &BlockBits| {
        arrangement & !neighbourhood.cells() == 0 && arrangement.count_ones() == count
    })
}

/// The arrangements of neighbours that the birth or the survival part of a rule lists.
fn parse_part(mut part: &str, neighbourhood: Neighbourhood) -> Result<TransitionTable, String> {
    let most = neighbourhood.cells().count_ones();
    let mut listed = [false; 512];
    while let Some(first) = part.chars().next() {
        let count =
            first.to_digit(10).ok_or_else(|| format!("{first:?} stands where a count from 0 to {most} should"))?;
        if count > most {
            return Err(format!("a cell has {most} neighbours, not {count}"));
        }
        let (letters, rest) =
            part[1..].split_at(part[1..].find(|c: char| c.is_ascii_digit()).unwrap_or(part.len() - 1));
        part = rest;
        let (letters, excludes) = letters.strip_prefix('-').map_or((letters, letters.is_empty()), |rest| (rest, true));
        let known = letters_of(count, neighbourhood);
        if let Some(wrong) = letters.chars().find(|letter| !known.contains(letter)) {
            return Err(format!("no arrangement of {count} neighbours has the letter {wrong:?}"));
        }
        for arrangement in arrangements_of(count, neighbourhood) {
            listed[arrangement] |=
                letter_of(arrangement, neighbourhood).is_some_and(|letter| letters.contains(letter)) != excludes;
        }
    }
    Ok(listed)
}

/// Golly's canonical form: the shorter of the letters that are in and those that are out.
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
