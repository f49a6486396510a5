//! The states of History and Super rules, such as LifeHistory, which are read as their plain rule where that is exact.

/// A wall kills the cells beside it, which no rule of two states can imitate.
const WALL: u8 = 6;

/// What flattening has left out of a file's states.
#[derive(Clone, Copy, Default)]
pub struct FlattenedStates {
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
    pub fn new(flattens: bool) -> Self {
        Self { flattens, highest: 0, flattened: FlattenedStates::default() }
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
