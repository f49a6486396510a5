//! The symbols with which people draw cells, and those that they put between cells.

use super::text::is_blank;

/// The symbols that mean a dead cell when the other symbol of the drawing is not one of them.
const DEAD: &str = ".-_=·□◻▫░⬜";

/// The symbols that mean a live cell when the other symbol is in `DEAD`, and a dead cell otherwise.
const DEAD_OR_LIVE: &str = "0○⬛";

/// The ASCII symbols that usually mean a live cell.
const LIVE: &str = "OoXx*#@+&%1";

/// Letters that stand for dead and live only as a pair, in either letter case.
const LETTER_PAIRS: [[char; 2]; 5] = [['b', 'o'], ['d', 'a'], ['d', 'l'], ['f', 't'], ['n', 'y']];

pub fn is_dead(symbol: char) -> bool {
    DEAD.contains(symbol)
}

pub fn may_be_dead(symbol: char) -> bool {
    is_dead(symbol) || DEAD_OR_LIVE.contains(symbol)
}

/// Returns whether `symbol` can mean a live cell. Outside ASCII, every shape and emoji can, unless it is in `DEAD`.
pub fn may_be_live(symbol: char) -> bool {
    let is_shape = !symbol.is_ascii() && !symbol.is_alphabetic() && !is_dead(symbol);
    is_shape || LIVE.contains(symbol) || DEAD_OR_LIVE.contains(symbol)
}

/// Puts two symbols in the order dead, live. Returns `None` if no convention says which is which.
pub fn dead_and_live(first: char, second: char) -> Option<[char; 2]> {
    if is_dead_and_live(first, second) {
        Some([first, second])
    } else if is_dead_and_live(second, first) {
        Some([second, first])
    } else {
        None
    }
}

/// Returns whether, in a drawing of these two symbols, convention makes `dead` the dead cell and `live` the live one.
fn is_dead_and_live(dead: char, live: char) -> bool {
    let is_pair = LETTER_PAIRS.contains(&[dead.to_ascii_lowercase(), live.to_ascii_lowercase()]);
    is_pair || (is_dead(dead) && !is_dead(live)) || (may_be_dead(dead) && !may_be_dead(live))
}

/// Returns whether `character` only ever stands between or around cells. U+FE0F is included because it follows a shape
/// to make it an emoji.
fn is_separator(character: char) -> bool {
    is_blank(character) || ",;|\"'[](){}│┃║\u{fe0f}".contains(character)
}

/// Returns the parts of `line` that lie between separators.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_separator).filter(|word| !word.is_empty())
}

/// Returns the first 16 different symbols among `cells`, in the order of their first appearance.
pub fn distinct(cells: impl IntoIterator<Item = char>) -> Vec<char> {
    /// The search stops at this many symbols, because no caller needs to know about more.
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
