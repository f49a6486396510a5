//! Runs a soup for a thousand generations.

fn main() -> Result<(), ashfield::Error> {
    let mut world = ashfield::Setup::soup(42, 0.5).size(1024, 1024).start()?;
    for _ in 0..10 {
        world.step(100)?;
        println!("generation {}: {} cells", world.generation(), world.population()?);
    }
    Ok(())
}
