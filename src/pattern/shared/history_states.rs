//! Flattens the states of History and Super rules, such as LifeHistory, to live and dead. Such a rule is read as its
//! plain two-state rule wherever that gives the same live cells.

/// The state of a wall. A wall kills the cells beside it, which no rule of two states can imitate.
const WALL: u8 = 6;

/// Records which kinds of state were lost by flattening a file's states.
#[derive(Clone, Copy, Default)]
pub struct FlattenedStates {
    /// Whether any cell had a state above 1.
    pub has_marks: bool,
    pub has_walls: bool,
}

/// Converts the states that a file uses into ashfield's, and records the highest. History and Super states are
/// flattened: odd ones become live, and even ones dead.
pub struct StateConverter {
    flattens: bool,
    highest: u8,
    pub flattened: FlattenedStates,
}

impl StateConverter {
    /// Returns a converter that leaves every state as it is.
    pub fn unchanged() -> Self {
        Self { flattens: false, highest: 0, flattened: FlattenedStates::default() }
    }

    /// Returns a converter for the states of a History or Super rule.
    pub fn flattening() -> Self {
        Self { flattens: true, ..Self::unchanged() }
    }

    pub fn convert(&mut self, state: u8) -> u8 {
        self.flattened.has_marks |= self.flattens && state > 1;
        self.flattened.has_walls |= self.flattens && state == WALL;
        let state = if self.flattens { state % 2 } else { state };
        self.highest = self.highest.max(state);
        state
    }

    pub fn highest(&self) -> u8 {
        self.highest
    }
}
