//! Puts the demo's window on its monitor, and keeps it there.

use std::time::Duration;

use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window, WindowAttributes};

use super::ViewerError;

#[derive(Clone, Copy)]
pub struct DemoOptions {
    pub duration: Option<Duration>,
    /// From 0. Without one, the system chooses.
    pub monitor: Option<usize>,
    pub is_windowed: bool,
    pub has_captions: bool,
    pub frames_per_second: Option<u32>,
    /// No key quits.
    pub is_kiosk: bool,
}

pub fn attributes(event_loop: &ActiveEventLoop, options: DemoOptions) -> Result<WindowAttributes, ViewerError> {
    let missing = |number| ViewerError::NoMonitor { number, count: event_loop.available_monitors().count() };
    let chosen = options
        .monitor
        .map(|number| event_loop.available_monitors().nth(number).ok_or_else(|| missing(number)))
        .transpose()?;
    let window = Window::default_attributes().with_title("ashfield").with_inner_size(LogicalSize::new(1280, 800));
    let Some(monitor) = chosen.or(event_loop.primary_monitor()).or(event_loop.available_monitors().next()) else {
        return Ok(window);
    };
    Ok(match options.is_windowed {
        true if options.monitor.is_none() => window,
        true => window.with_position(monitor.position()),
        // The size and place serve where no window manager acts on the wish for fullscreen.
        false => window
            .with_inner_size(monitor.size())
            .with_position(monitor.position())
            .with_fullscreen(Some(Fullscreen::Borderless(Some(monitor)))),
    })
}

/// An unplugged projector drops the window onto another monitor. This brings it back.
pub fn keep_fullscreen(window: &Window, options: DemoOptions) {
    let wanted =
        options.monitor.map_or_else(|| window.current_monitor(), |number| window.available_monitors().nth(number));
    let Some(monitor) = wanted.filter(|_| !options.is_windowed) else { return };
    let is_small = falls_short(window.outer_size(), monitor.size());
    // Under X11, winit is not told when the window manager ends fullscreen.
    let has_moved = cfg!(target_os = "linux") && window.inner_position().is_ok_and(|place| place != monitor.position());
    if window.fullscreen().is_none()
        || is_small
        || has_moved
        || window.current_monitor().is_some_and(|current| current != monitor)
    {
        window.set_fullscreen(None);
        window.set_fullscreen(Some(Fullscreen::Borderless(Some(monitor))));
    }
}

/// A notch or a rounding may take a few rows, so only a clear shortfall counts. Wayland gives a turned
/// monitor's size as it would be unturned, so the longer sides are compared.
fn falls_short(window: PhysicalSize<u32>, monitor: PhysicalSize<u32>) -> bool {
    window.width.max(window.height) < monitor.width.max(monitor.height) * 9 / 10
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_that_fills_a_portrait_monitor_is_fullscreen() {
        let falls_short = |window: (u32, u32)| falls_short(window.into(), (1920, 1080).into());
        assert_eq!([(1080, 1920), (1920, 1043), (1280, 800)].map(falls_short), [false, false, true]);
    }
}
