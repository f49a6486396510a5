//! Tries every pattern of five cells in a 3x3 box, and lists those that take longest to settle.

use ashfield::{Cells, Device, Engine, Error, Setup};

fn main() -> Result<(), Error> {
    let device = Device::open(Engine::Cpu)?;
    let mut found = Vec::new();
    for bits in (0..512u32).filter(|bits| bits.count_ones() == 5) {
        let cells = Cells::new(3, 3, (0..9).map(|cell| (bits >> cell & 1) as u8).collect())?;
        let mut world = Setup::cells(cells.clone()).start_on(&device)?;
        if let Some(lifespan) = world.settle(10_000)? {
            found.push((lifespan, world.population()?, world.census()?, cells));
        }
    }

    // The turns and reflections of a pattern all end alike, so one of each is enough.
    found.sort_by_key(|&(lifespan, population, ..)| std::cmp::Reverse((lifespan, population)));
    found.dedup_by_key(|&mut (lifespan, population, ..)| (lifespan, population));
    for (lifespan, population, census, cells) in found.iter().take(3) {
        println!("settles at generation {lifespan} with {population} cells:");
        for row in cells.rows() {
            println!("    {}", row.iter().map(|&state| if state == 1 { 'O' } else { '.' }).collect::<String>());
        }
        for kind in &census.kinds {
            println!("    {} {}", kind.count, kind.name.unwrap_or(&kind.apgcode));
        }
    }
    Ok(())
}
