//! The symbols with which people draw cells, and those that they put between cells.

use super::text::is_blank;

/// These are dead beside any symbol that is not among them.
const DEAD: &str = ".-_=·□◻▫░⬜";

/// These are live beside one of `DEAD`, and dead beside anything else.
const DEAD_OR_LIVE: &str = "0○⬛";

const LIVE: &str = "OoXx*#@+&%1";

/// Letters that stand for dead and live only as a pair, in either letter case.
const LETTER_PAIRS: [[char; 2]; 5] = [['b', 'o'], ['d', 'a'], ['d', 'l'], ['f', 't'], ['n', 'y']];

pub fn is_dead(symbol: char) -> bool {
    DEAD.contains(symbol)
}

pub fn may_be_dead(symbol: char) -> bool {
    is_dead(symbol) || DEAD_OR_LIVE.contains(symbol)
}

/// Beyond ASCII, every shape and emoji counts.
pub fn may_be_live(symbol: char) -> bool {
    let is_shape = !symbol.is_ascii() && !symbol.is_alphabetic() && !is_dead(symbol);
    is_shape || LIVE.contains(symbol) || DEAD_OR_LIVE.contains(symbol)
}

/// Puts two symbols in the order dead, live. Returns `None` if no convention says which is which.
pub fn dead_and_live(first: char, second: char) -> Option<[char; 2]> {
    [[first, second], [second, first]].into_iter().find(|&[dead, live]| {
        let is_pair = LETTER_PAIRS.contains(&[dead.to_ascii_lowercase(), live.to_ascii_lowercase()]);
        is_pair || is_dead(dead) && !is_dead(live) || may_be_dead(dead) && !may_be_dead(live)
    })
}

/// Whether a character only stands between or around cells. U+FE0F follows a shape to make it an emoji.
fn is_separator(character: char) -> bool {
    is_blank(character) || ",;|\"'[](){}│┃║\u{fe0f}".contains(character)
}

/// The parts of a line that lie between separators.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_separator).filter(|word| !word.is_empty())
}

/// The different symbols among `cells`, in the order in which they first come.
pub fn distinct(cells: impl IntoIterator<Item = char>) -> Vec<char> {
    /// No caller needs to tell more than these from all.
    const MAX_SYMBOLS: usize = 16;
    let mut symbols = Vec::new();
    for cell in cells {
        if !symbols.contains(&cell) {
            symbols.push(cell);
        }
        if symbols.len() == MAX_SYMBOLS {
            break;
        }
    }
    symbols
}
