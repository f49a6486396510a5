//! Measures how fast the effect of one flipped cell spreads through a soup, and prints that as CSV.
//!
//! Its arguments are a rule, by default Life, and the most seconds to take.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use ashfield::{Cells, Device, Engine, ErrorKind, Setup};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rule = std::env::args().nth(1).unwrap_or("B3/S23".into());
    let seconds: u64 = std::env::args().nth(2).map_or(Ok(60), |text| text.parse())?;
    let started = Instant::now();
    let while_there_is_time = |_| {
        if started.elapsed() < Duration::from_secs(seconds) {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };

    let (device, soup) = (Device::open(Engine::Auto)?, Setup::soup(1, 0.3).size(512, 512).rule(&rule));
    let (mut plain, mut damaged) = (soup.start_on(&device)?, soup.start_on(&device)?);
    let flipped = Cells::new(1, 1, vec![1 - damaged.state(0, 0)?])?;
    damaged.write(0, 0, &flipped)?;

    let grid = plain.grid().expect("a torus is bounded");
    println!("generation,cells_that_differ");
    while plain.generation() <= 1000 {
        let (these, those) = (plain.read(grid)?, damaged.read(grid)?);
        let differing = these.states().iter().zip(those.states()).filter(|(this, that)| this != that).count();
        println!("{},{differing}", plain.generation());
        match plain.step_with(100, while_there_is_time).and_then(|()| damaged.step_with(100, while_there_is_time)) {
            Err(error) if error.kind() == ErrorKind::Cancelled => break,
            outcome => outcome?,
        }
    }
    Ok(())
}
