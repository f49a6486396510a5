//! Advice on which flag to try after an error. The errors themselves name only their causes, and know of no flags.

use std::error::Error;

use crate::census::UnsupportedRule;
use crate::engine::{EngineError, TooLarge};
use crate::gpu::GpuError;
use crate::hashlife::quadtree::OutOfMemory;
use crate::life::{RuleError, Size};
use crate::render::RenderError;
use crate::soups::search::SearchError;
use crate::soups::sweep::TableError;
use crate::soups::tiles::TileError;
use crate::support::threads::ThreadError;
use crate::support::wording::with_causes;
use crate::world::SimulationError;
use crate::world::editing::EditError;
use crate::world::{FindError, WorldError};

/// Returns an error and its causes on one line. The first of them for which there is advice is followed by that advice.
pub fn with_advice(error: &(dyn Error + 'static)) -> String {
    let message = with_causes(error);
    for cause in all_causes(error) {
        if let Some(advice) = advice(cause) {
            let cause = cause.to_string();
            return message.replacen(&cause, &format!("{cause}{advice}"), 1);
        }
    }
    message
}

/// Returns an error and all its causes, including the private ones that the library's `Error` hides from its users.
pub fn all_causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&cause| match cause.downcast_ref::<crate::api::Error>() {
        Some(public) => Some(public.private_cause()),
        None => cause.source(),
    })
}

/// Returns the text to append to the error's own message, or `None` if there is no advice for it. The text continues
/// the message's sentence, so it starts with punctuation or a space.
fn advice(error: &(dyn Error + 'static)) -> Option<String> {
    if let Some(error) = error.downcast_ref::<WorldError>() {
        return Some(for_world(error));
    }
    let words = if let Some(error) = error.downcast_ref::<GpuError>() {
        for_gpu(error)?
    } else if let Some(error) = error.downcast_ref::<TableError>() {
        for_table(error)?
    } else if let Some(error) = error.downcast_ref::<RenderError>() {
        for_render(error)?
    } else if let Some(error) = error.downcast_ref::<TileError>() {
        for_tiles(error)?
    } else if let Some(SearchError::ShardWithoutRoot) = error.downcast_ref() {
        "; give each the same --root"
    } else if let Some(EngineError::OutOfMemory(_)) = error.downcast_ref() {
        " or choose a smaller --size"
    } else if error.is::<ThreadError>() {
        "; try a smaller --threads"
    } else if let Some(TooLarge::Width { .. }) = error.downcast_ref() {
        "; use --engine cpu, or a taller and narrower grid"
    } else if let Some(FindError::Missing) = error.downcast_ref() {
        "; check the path, or see the presets in `ashfield info`"
    } else if let Some(RuleError::Unknown { .. }) = error.downcast_ref() {
        "; give its table's folder with --rules, spell it like B3/S23, or see the names in `ashfield info`"
    } else if let Some(EditError::Forgotten) = error.downcast_ref() {
        "; a larger --history keeps more"
    } else if error.is::<OutOfMemory>() {
        "; a larger --memory gives it more room"
    } else if let Some(SimulationError::BoundedHashLife | SimulationError::HashLifeRule(_)) = error.downcast_ref() {
        "; start again with another --engine"
    } else if let Some(SimulationError::NotOnOpenPlane) = error.downcast_ref() {
        "; --edges open takes its cells out of the grid, and `ashfield census` runs it as it is"
    } else if let Some(SimulationError::CannotGrow { cause, .. }) = error.downcast_ref() {
        if !cause.is::<EngineError>() {
            return None;
        }
        "; try a larger --memory, or --engine hashlife for a sparse pattern"
    } else if error.is::<UnsupportedRule>() {
        "; `ashfield run --gens N` runs any rule"
    } else {
        return None;
    };
    Some(words.into())
}

fn for_world(error: &WorldError) -> String {
    match error {
        WorldError::DoesNotFit { width, height, .. } if Size::new(*width, *height).is_err() => {
            "; only the open plane can hold it, so use --edges open".into()
        }
        WorldError::DoesNotFit { width, height, .. } => {
            format!("; use --size {width}x{height} or more, or --edges open")
        }
        WorldError::NeedsSize(edges) => format!(", so --edges {edges} needs a --size"),
        WorldError::NeedsSquare(..) => "; change --size or --symmetry".into(),
        WorldError::RegionWithoutSize => "; give it with --size".into(),
        WorldError::RegionTooLarge(_) | WorldError::RegionOutside(_) => "; change --region or --size".into(),
        WorldError::RegionOfSurface => "; use --edges wrap or --edges dead".into(),
        WorldError::TooManyStates { first: Some(_), .. } => "; use only 0 and 1, or give its rule with --rule".into(),
        WorldError::TooManyStates { .. } => "; give its rule with --rule".into(),
        WorldError::TooLarge { .. } => "; --engine auto or hashlife needs no grid".into(),
        WorldError::Mismatch(_) => "; change --size, --edges or --rule".into(),
        WorldError::BoundedHashLife(_) => "; use --edges open, or another --engine".into(),
    }
}

fn for_gpu(error: &GpuError) -> Option<&'static str> {
    Some(match error {
        GpuError::NoAdapter => ", or use --engine cpu",
        GpuError::NoHardware => "; `ashfield info` lists the adapters that there are",
        GpuError::Open { .. } => "; try another --adapter, or --engine cpu",
        GpuError::OutOfMemory => ", or choose a smaller --size",
        GpuError::Lost(_) => "; run again, or use --engine cpu",
        GpuError::WrongCells(_) | GpuError::Compile { .. } | GpuError::NeedsDxc(_) => {
            ", or use another --adapter or --engine cpu"
        }
        GpuError::Rejected(_) => "; --engine cpu avoids it",
        GpuError::UnknownAdapter { .. } | GpuError::UnknownProfile(_) => return None,
    })
}

fn for_tiles(error: &TileError) -> Option<&'static str> {
    Some(match error {
        TileError::NotASoup | TileError::EndlessShip | TileError::Rule(_) => "; run it without tiles",
        TileError::SideTooLong { .. } => "; choose a smaller --size",
        TileError::TooManyTiles { .. } => "; choose a larger --tile or --memory",
        TileError::NoMemoryForHalo { .. } => "; choose a larger --memory",
        TileError::WindowTooLarge(_) => " (choose a smaller --tile or --halo, or a larger --memory)",
        TileError::ShardOfUnknownSoup => "; give each the same --size and --seed",
        TileError::NoHaloFits { .. } => "; try a larger --memory, or take a part of the soup with --region",
        TileError::NotSettled { .. } => "; a higher --gens gives it longer",
        TileError::OversizedObject(_) => "; count a soup that fits in memory, or a part of this one with --region",
        _ => return None,
    })
}

fn for_table(error: &TableError) -> Option<&'static str> {
    Some(match error {
        TableError::NotText(_) => "; choose another --out",
        TableError::NotAHeader(_) => "; mend it, or choose another --out",
        TableError::ExtraColumn(_) => "; remove it, or choose another --out",
        TableError::LacksCensus(_) => "; leave out --census, or choose another --out",
        TableError::HasCensus => ", so it was written with --census; add that, or choose another --out",
        TableError::BadRow { .. } | TableError::Write(_) | TableError::Io(_) | TableError::Csv(_) => return None,
    })
}

fn for_render(error: &RenderError) -> Option<&'static str> {
    Some(match error {
        RenderError::SeveralFramesInPng => ", or leave out --frames",
        RenderError::GifTooFast => "; lower --fps",
        RenderError::OddMp4(_) | RenderError::TooManyPixels { .. } => "; change --resolution",
        RenderError::TooManyGenerations => "; ask for fewer --frames or a smaller --step",
        _ => return None,
    })
}
