//! A plain model of history, which keeps sets of cells and works everything out from the start.

use std::collections::{BTreeSet, HashMap};

use crate::life::{Edges, Orientation, Point, Rect, Rule, Size, Soup, Topology};
use crate::world::WorldSpec;
use crate::world::editing::Edit;
use crate::world::history::Change;
use crate::world::simulation::Simulation;

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    cells: BTreeSet<Point>,
    generation: u64,
    rule: Rule,
    edges: Edges,
    /// The grid's bounds, or `None` on the open plane.
    grid: Option<Rect>,
}

fn cells_in(rect: Rect) -> impl Iterator<Item = Point> {
    (rect.top..rect.bottom).flat_map(move |y| (rect.left..rect.right).map(move |x| Point { x, y }))
}

impl State {
    pub fn of_simulation(simulation: &mut Simulation) -> Self {
        let extent = simulation.extent();
        let edges = simulation.topology().edges();
        let cells = simulation.read(extent).unwrap();
        Self {
            cells: cells.cells().map(|(x, y, _)| extent.corner() + Point { x: x.into(), y: y.into() }).collect(),
            generation: simulation.generation(),
            rule: simulation.rule().clone(),
            edges,
            grid: (edges != Edges::Open).then_some(extent),
        }
    }

    fn of_world(world: &WorldSpec) -> Self {
        let grid = world.size.centred();
        let edges = world.edges;
        let mut state = Self {
            cells: BTreeSet::new(),
            generation: 0,
            rule: Rule::life(),
            edges,
            grid: (edges != Edges::Open).then_some(grid),
        };
        assert!(state.edit(&Edit::Fill(grid, world.soup().unwrap())));
        state
    }

    /// Returns the place on the grid that holds `cell`, or `None` if it lies beyond a dead border.
    fn home(&self, cell: Point) -> Option<Point> {
        let Some(grid) = self.grid else { return Some(cell) };
        let Point { x, y } = cell - grid.corner();
        let wrapped =
            grid.corner() + Point { x: x.rem_euclid(grid.width() as i64), y: y.rem_euclid(grid.height() as i64) };
        (self.edges == Edges::Wrap || wrapped == cell).then_some(wrapped)
    }

    fn is_live(&self, cell: Point) -> bool {
        self.home(cell).is_some_and(|cell| self.cells.contains(&cell))
    }

    fn set(&mut self, cell: Point, is_live: bool) {
        let _ = self.home(cell).map(|cell| if is_live { self.cells.insert(cell) } else { self.cells.remove(&cell) });
    }

    fn run_to(&mut self, goal: u64) {
        for _ in self.generation..goal {
            let mut counts: HashMap<Point, u8> = HashMap::new();
            let round = |&cell: &Point| cells_in(Rect::of_cell(cell).grown(1)).filter(move |&near| near != cell);
            self.cells
                .iter()
                .flat_map(round)
                .filter_map(|near| self.home(near))
                .for_each(|near| *counts.entry(near).or_default() += 1);
            let lives = |cell: &Point, count| {
                if self.cells.contains(cell) {
                    count == 2 || count == 3
                } else {
                    count == 3 || count == 6 && !self.rule.is_life()
                }
            };
            self.cells = counts.into_iter().filter(|(cell, count)| lives(cell, *count)).map(|(cell, _)| cell).collect();
        }
        self.generation = goal;
    }

    /// Adds the live cells of a picture, turned, with its corner at `corner`.
    fn lay(&mut self, corner: Point, size: Size, orientation: Orientation, is_live: impl Fn(Point) -> bool) {
        let Orientation { transposes, mirrors_x, mirrors_y } = orientation;
        let turned = orientation.of_size(size);
        for cell in cells_in(size.area().at(Point::default())).filter(|&cell| is_live(cell)) {
            let (x, y) = if transposes { (cell.y, cell.x) } else { (cell.x, cell.y) };
            let x = if mirrors_x { i64::from(turned.width()) - 1 - x } else { x };
            let y = if mirrors_y { i64::from(turned.height()) - 1 - y } else { y };
            self.set(corner + Point { x, y }, true);
        }
    }

    /// Applies the edit if it fits the grid, and returns whether it did.
    fn edit(&mut self, edit: &Edit) -> bool {
        let before = self.clone();
        let fits = |rect: Rect| cells_in(rect).all(|cell| before.home(cell).is_some());
        match *edit {
            Edit::Stroke { from, .. } => self.set(from, true),
            Edit::Fill(rect, soup) if soup == Soup::EMPTY || fits(rect) => {
                for cell in cells_in(rect) {
                    self.set(cell, soup.is_live((cell.x - rect.left) as u32, (cell.y - rect.top) as u32));
                }
            }
            Edit::ClearOutside(rect) => {
                self.cells =
                    cells_in(rect).filter(|&cell| before.is_live(cell)).filter_map(|cell| before.home(cell)).collect();
            }
            Edit::Turn(rect, orientation) if fits(orientation.of_rect(rect)) => {
                for cell in cells_in(rect) {
                    self.set(cell, false);
                }
                self.lay(orientation.of_rect(rect).corner(), rect.size().unwrap(), orientation, |cell| {
                    before.is_live(rect.corner() + cell)
                });
            }
            Edit::Stamp { corner, ref clip, orientation }
                if fits(orientation.of_size(clip.cells.size()).area().at(corner)) =>
            {
                self.lay(corner, clip.cells.size(), orientation, |cell| {
                    clip.cells.state(cell.x as u32, cell.y as u32) == 1
                });
            }
            Edit::SetRule(ref rule) => self.rule = rule.clone(),
            Edit::SetTopology(Topology::Plane) => {
                self.edges = Edges::Open;
                self.grid = None;
            }
            Edit::SetTopology(topology) => {
                let size = topology.size().unwrap();
                let edges = topology.edges();
                let bounds = self.cells.iter().map(|&cell| Rect::of_cell(cell)).reduce(Rect::union);
                let strayed = bounds.filter(|&bounds| self.grid.is_none() && !size.centred().contains(bounds));
                let moved = before.cells.iter().map(|&cell| cell - strayed.map_or(Point::default(), Rect::middle));
                self.cells = moved.filter(|&cell| size.centred().contains(Rect::of_cell(cell))).collect();
                self.edges = edges;
                self.grid = Some(size.centred());
            }
            _ => return false,
        }
        true
    }
}

/// Every change with the generation at which it was made, the undone ones, and the present generation.
pub struct Model {
    pub done: Vec<(u64, Change)>,
    pub undone: Vec<(u64, Change)>,
    pub generation: u64,
}

impl Model {
    /// Returns the changes that a rewind has not gone back past.
    fn past(&self) -> &[(u64, Change)] {
        let is_past =
            |(made_at, change): &(u64, Change)| matches!(change, Change::Start(_)) || *made_at <= self.generation;
        &self.done[..=self.done.iter().rposition(is_past).unwrap()]
    }

    pub fn state(&self) -> State {
        let mut state = None::<State>;
        for (made_at, change) in self.past() {
            match (change, &mut state) {
                (Change::Start(world), _) => state = Some(State::of_world(world)),
                (Change::Edit(edit) | Change::Continue(edit), state) => {
                    state.as_mut().unwrap().run_to(*made_at);
                    assert!(state.as_mut().unwrap().edit(edit));
                }
            }
        }
        let mut state = state.unwrap();
        state.run_to(self.generation);
        state
    }

    pub fn make(&mut self, change: Change) -> bool {
        let generation = match &change {
            Change::Start(_) => 0,
            Change::Edit(edit) | Change::Continue(edit) if self.state().edit(edit) => self.generation,
            _ => return false,
        };
        self.done.truncate(self.past().len());
        self.done.push((self.generation, change));
        self.undone = Vec::new();
        self.generation = generation;
        true
    }

    pub fn undo(&mut self) {
        while self.done.len() > 1 {
            self.undone.extend(self.done.pop());
            let (made_at, change) = self.undone.last().unwrap();
            self.generation = *made_at;
            if !matches!(change, Change::Continue(_)) {
                break;
            }
        }
    }

    pub fn redo(&mut self) {
        let mut next = self.undone.pop();
        while let Some((made_at, change)) = next {
            self.generation = if matches!(change, Change::Start(_)) { 0 } else { made_at };
            self.done.push((made_at, change));
            next = self.undone.pop_if(|(_, change)| matches!(change, Change::Continue(_)));
        }
    }
}
