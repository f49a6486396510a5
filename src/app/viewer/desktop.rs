//! The connection to a display.

use std::time::Instant;

use egui_winit::accesskit_winit;
use winit::event_loop::{EventLoop, OwnedDisplayHandle};

use super::ViewerError;
use crate::gpu::Adapters;

/// A message from another thread to the event loop.
pub(super) enum UserEvent {
    /// egui wants a frame to be drawn at this time.
    FrameWanted(Instant),
    ScreenReader(accesskit_winit::WindowEvent),
}

impl From<accesskit_winit::Event> for UserEvent {
    fn from(event: accesskit_winit::Event) -> Self {
        Self::ScreenReader(event.window_event)
    }
}

/// A display, and the adapters that may draw to it.
pub struct Desktop {
    pub(super) event_loop: EventLoop<UserEvent>,
    pub adapters: Adapters,
    pub(super) warn: fn(String),
}

impl Desktop {
    /// Connects to the display and finds its adapters. `warn` receives the warnings of the window that is opened on it.
    pub fn connect(warn: fn(String)) -> Result<Self, ViewerError> {
        let mut builder = EventLoop::with_user_event();
        // With the default menu, Cmd+Q ends the process without asking. Without the menu, it is an ordinary key press.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
        let event_loop = builder.build().map_err(|_| ViewerError::NoDisplay)?;
        let adapters = find_adapters(event_loop.owned_display_handle());
        if adapters.list.is_empty() {
            return Err(ViewerError::NoAdapter);
        }
        Ok(Self { event_loop, adapters, warn })
    }
}

pub(super) fn find_adapters(display: OwnedDisplayHandle) -> Adapters {
    Adapters::find_with(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(display)))
}
