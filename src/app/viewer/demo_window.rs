//! Puts the demo's window on its monitor, and keeps it there.

use std::time::Duration;

use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event_loop::ActiveEventLoop;
use winit::monitor::MonitorHandle;
use winit::window::{Fullscreen, Window, WindowAttributes};

use super::ViewerError;
use crate::app::show::Captions;

#[derive(Clone, Copy)]
pub struct DemoOptions {
    /// How long the demo runs, or `None` to run until the user quits.
    pub duration: Option<Duration>,
    /// The index of the monitor, counted from 0, or `None` to let the system choose.
    pub monitor: Option<usize>,
    pub is_windowed: bool,
    pub captions: Captions,
    /// The maximum frame rate, or `None` for the monitor's rate.
    pub frames_per_second: Option<u32>,
    /// Whether the keys that quit the demo are ignored.
    pub is_kiosk: bool,
}

/// Returns the attributes with which the demo's window is created, or an error if the chosen monitor does not exist.
pub fn attributes(event_loop: &ActiveEventLoop, options: DemoOptions) -> Result<WindowAttributes, ViewerError> {
    let window = Window::default_attributes().with_title("ashfield").with_inner_size(LogicalSize::new(1280, 800));
    let Some(monitor) = choose_monitor(event_loop, options.monitor)? else { return Ok(window) };
    if !options.is_windowed {
        // The size and position cover the monitor even where no window manager acts on the request for fullscreen.
        Ok(window
            .with_inner_size(monitor.size())
            .with_position(monitor.position())
            .with_fullscreen(Some(Fullscreen::Borderless(Some(monitor)))))
    } else if options.monitor.is_some() {
        Ok(window.with_position(monitor.position()))
    } else {
        Ok(window)
    }
}

/// Returns the monitor with the given index. Without an index, it returns the primary monitor, or else the first.
fn choose_monitor(event_loop: &ActiveEventLoop, index: Option<usize>) -> Result<Option<MonitorHandle>, ViewerError> {
    let Some(number) = index else {
        return Ok(event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next()));
    };
    match event_loop.available_monitors().nth(number) {
        Some(monitor) => Ok(Some(monitor)),
        None => Err(ViewerError::NoMonitor { number, count: event_loop.available_monitors().count() }),
    }
}

/// Makes the window fill its monitor again if it no longer does. Unplugging a projector, for example, drops the window
/// onto another monitor.
pub fn keep_fullscreen(window: &Window, options: DemoOptions) {
    if options.is_windowed {
        return;
    }
    let wanted = match options.monitor {
        Some(index) => window.available_monitors().nth(index),
        None => window.current_monitor(),
    };
    let Some(monitor) = wanted else { return };
    let is_too_small = falls_short(window.outer_size(), monitor.size());
    // Under X11, winit is not told when the window manager ends fullscreen, so the window's position is checked too.
    let has_moved =
        cfg!(target_os = "linux") && window.inner_position().is_ok_and(|position| position != monitor.position());
    let is_on_other_monitor = window.current_monitor().is_some_and(|current| current != monitor);
    if window.fullscreen().is_none() || is_too_small || has_moved || is_on_other_monitor {
        window.set_fullscreen(None);
        window.set_fullscreen(Some(Fullscreen::Borderless(Some(monitor))));
    }
}

/// Returns whether the window is more than a tenth smaller than the monitor.
///
/// A notch or rounding may cost a fullscreen window a few rows, so a smaller difference does not count. Only the longer
/// sides are compared, because Wayland reports a rotated monitor's size as if it were not rotated.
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
