//! Each preset does what its description says.

use crate::support::*;

fn at(name: &str, generation: u64) -> Cells {
    cells_of(&Folder::new().succeed(&format!("run {name} --gens {generation} --engine cpu --out -")))
}

fn moved(cells: &Cells, (right, down): (i64, i64)) -> Cells {
    cells.iter().map(|&(y, x, state)| (y + down, x + right, state)).collect()
}

/// It first has its shape again after `period`, this many cells across and down.
fn repeats(name: &str, period: u64, distance: (i64, i64)) {
    let (start, end) = (at(name, 0), at(name, period));
    let (from, to) = (corner_of(&start), corner_of(&end));
    assert_eq!((cropped(&end), ((to.0 - from.0).abs(), (to.1 - from.1).abs())), (cropped(&start), distance), "{name}");
    let mut divisors = (1..period).filter(|&sooner| period.is_multiple_of(sooner));
    assert!(divisors.all(|sooner| cropped(&at(name, sooner)) != cropped(&start)), "{name}");
}

fn settles(name: &str, cells: usize, lifespan: u64, left: usize) {
    let populations = [0, lifespan, lifespan + 300].map(|generation| at(name, generation).len());
    assert_eq!(populations, [cells, left, left], "{name}");
    assert_ne!(at(name, lifespan - 1).len(), left, "{name}");
}

fn fires(name: &str, period: u64) {
    for shots in [1, 4] {
        let (start, later) = (at(name, 0), at(name, shots * period));
        assert!(later.is_superset(&start) && later.len() == start.len() + 5 * shots as usize, "{name}");
    }
}

/// The ways in which `later` holds a moved copy of `start`.
fn copies(start: &Cells, later: &Cells) -> Vec<(i64, i64)> {
    let &(y, x, _) = start.first().unwrap();
    later.iter().map(|cell| (cell.1 - x, cell.0 - y)).filter(|&by| later.is_superset(&moved(start, by))).collect()
}

#[test]
fn every_preset_does_what_its_description_says() {
    for preset in Folder::new().json("info")["presets"].as_array().unwrap() {
        match preset["name"].as_str().unwrap() {
            name @ "glider" => repeats(name, 4, (1, 1)),
            name @ "lightweight-spaceship" => repeats(name, 4, (2, 0)),
            name @ "copperhead" => repeats(name, 10, (0, 1)),
            name @ "bug" => repeats(name, 6, (5, 0)),
            name @ "pentadecathlon" => repeats(name, 15, (0, 0)),
            name @ "pulsar" => {
                repeats(name, 3, (0, 0));
                assert_eq!([0, 1, 2].map(|phase| at(name, phase).len()), [48, 56, 72]);
            }
            name @ "small-exploder" => {
                assert_eq!([at(name, 0).len(), at(name, 16).len()], [7, 4 * 6]);
                assert!(at(name, 15) != at(name, 16) && at(name, 16) == at(name, 17));
            }
            name @ "r-pentomino" => settles(name, 5, 1103, 116),
            name @ "acorn" => settles(name, 7, 5206, 633),
            name @ "rabbits" => settles(name, 9, 17_331, 1744),
            name @ "diehard" => settles(name, 7, 130, 0),
            name @ "gosper-gun" => fires(name, 30),
            name @ "simkin-gun" => fires(name, 120),
            name @ "puffer-train" => {
                let later = at(name, 1000);
                assert!(
                    copies(&at(name, 0), &later).iter().any(|by| by.0.abs() + by.1.abs() == 500) && later.len() > 1000
                );
            }
            name @ "switch-engine" => {
                assert!(copies(&at(name, 0), &at(name, 96)).iter().any(|by| (by.0.abs(), by.1.abs()) == (8, 8)));
            }
            name @ "breeder" => {
                let cells = |generation: &str| {
                    Folder::new().json(&format!("run {name} --gens {generation}"))["population"].as_f64().unwrap()
                };
                assert_eq!([cells("0"), (cells("2e6") / cells("1e6") * 100.0).round()], [4060.0, 400.0]);
            }
            name @ "replicator" => assert_eq!((copies(&at(name, 0), &at(name, 12)).len(), at(name, 12).len()), (2, 24)),
            name @ "rule-110" => {
                let row: Vec<i64> = at(name, 4).iter().filter(|cell| cell.0 == 4).map(|cell| cell.1).collect();
                assert_eq!((row, corner_of(&at(name, 90))), (vec![-4, -3, -2, -1, 0], (-90, 0)));
            }
            name @ "binary-counter" => {
                // A bit is set while its trunk, of which these are nine cells, carries electrons.
                let trunks =
                    [38, 110, 182, 254].map(|x| (x, 54)).into_iter().chain([254, 182, 110, 38].map(|x| (x, 112)));
                let count = |ticks: u64| -> u64 {
                    // A carry takes time, so each bit is read that much later than the one before.
                    let is_set = |bit: u64, (x, top): (i64, i64)| {
                        let cells = at(name, 126 * ticks + 100 * bit);
                        (top..top + 9).any(|y| cells.contains(&(y, x, 1)))
                    };
                    (0..).zip(trunks.clone()).map(|(bit, trunk)| u64::from(is_set(bit, trunk)) << bit).sum()
                };
                assert_eq!([1, 2, 43, 170].map(count), [87, 88, 129, 0]);
            }
            name @ "ant" => {
                let marks = |generation| at(name, generation).len();
                assert_eq!([marks(11_104) - marks(11_000), marks(21_400) - marks(11_000)], [12, 1200]);
                assert_ne!(marks(9104), marks(9000) + 12);
            }
            name => panic!("{name} has no test"),
        }
    }
}
