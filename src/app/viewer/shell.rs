//! The window and its event loop. Input goes to egui, and frames are drawn only when it asks.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{ViewportCommand, ViewportEvent, ViewportId};
use egui_winit::accesskit_winit;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::keyboard::NamedKey;
use winit::window::{Window, WindowAttributes, WindowId};

use super::ViewerError;
use super::desktop::{Desktop, UserEvent, find_adapters};
use super::surface::{Overlay, Surface};
use super::windows_input::WindowsInput;
use crate::engine::{Backend, DetachedBackend};
use crate::gpu::{Adapters, Gpu, GpuError};

const UPKEEP_INTERVAL: Duration = Duration::from_secs(3);

/// What a window shows.
pub trait Screen {
    /// Handles a frame's input and lays out its widgets.
    fn update(&mut self, ui: &mut egui::Ui) -> Result<(), ViewerError>;

    /// Draws what lies under the widgets.
    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> Result<(), GpuError>;

    /// Whether all that the user has asked for is done.
    fn is_idle(&self) -> bool {
        false
    }
}

/// What a screen is made from.
pub struct ScreenContext {
    pub context: egui::Context,
    pub display: Arc<Gpu>,
    pub backend: Backend,
    /// How many screens before this one have lost their device.
    pub losses: u32,
    /// Takes what is worth a line in a log.
    pub warn: fn(String),
}

pub struct WindowPlan<'a> {
    pub attributes: &'a dyn Fn(&ActiveEventLoop) -> Result<WindowAttributes, ViewerError>,
    /// Without a limit, frames come at the monitor's rate.
    pub most_frames_per_second: Option<u32>,
    /// Called every few seconds, while frames are being drawn.
    pub upkeep: &'a dyn Fn(&Window),
    pub make_screen: &'a mut dyn FnMut(ScreenContext) -> Result<Box<dyn Screen>, ViewerError>,
}

/// Returns when the window closes.
pub fn show(desktop: Desktop, backend: Backend, plan: WindowPlan<'_>) -> Result<(), ViewerError> {
    let Desktop { event_loop, adapters, warn } = desktop;
    let waker = event_loop.create_proxy();
    let devices = Some(Devices { adapters, backend });
    let mut shell =
        Shell { plan, devices, waker, has_screen_reader: false, warn, open: None, losses: 0, outcome: Ok(()) };
    event_loop.run_app(&mut shell).map_err(|error| ViewerError::Window(error.to_string()))?;
    shell.outcome
}

struct Devices {
    adapters: Adapters,
    backend: Backend,
}

impl Devices {
    /// The same hardware after a driver's reset. DirectX makes no new device while anything holds the old
    /// one, and an adapter does, so all is dropped first.
    fn renewed(self, event_loop: &ActiveEventLoop) -> Result<Self, GpuError> {
        let Self { adapters, backend } = self;
        let detached = DetachedBackend::new(backend);
        drop(adapters);
        let adapters = find_adapters(event_loop.owned_display_handle());
        Ok(Self { backend: detached.attach(&adapters)?, adapters })
    }
}

struct Shell<'a> {
    plan: WindowPlan<'a>,
    /// It is missing only if it could not be renewed, which ends the loop.
    devices: Option<Devices>,
    waker: EventLoopProxy<UserEvent>,
    has_screen_reader: bool,
    warn: fn(String),
    open: Option<OpenWindow>,
    losses: u32,
    outcome: Result<(), ViewerError>,
}

/// The fields are dropped in order, so the screen stops using the device before the surface goes.
struct OpenWindow {
    screen: Box<dyn Screen>,
    surface: Surface,
    input: egui_winit::State,
    info: egui::ViewportInfo,
    window: Arc<Window>,
    opened: Instant,
    last_frame: Instant,
    last_upkeep: Instant,
    next_frame: Option<Instant>,
    is_hidden: bool,
    /// While a window is dragged or resized, Windows runs a loop of its own, which sends only redraws.
    is_in_system_loop: bool,
    windows_input: WindowsInput,
    /// With debug logging on, the Pause key asks for a line in the log once all input before it has taken effect.
    owes_idle_line: bool,
}

impl Shell<'_> {
    fn open(&mut self, window: Arc<Window>, accesskit: Option<accesskit_winit::Adapter>) -> Result<(), ViewerError> {
        let Devices { adapters, backend } = self.devices.as_ref().ok_or(ViewerError::NoAdapter)?;
        let surface = Surface::new(&window, adapters, backend.hardware().gpu())?;
        let context = egui::Context::default();
        let waker = self.waker.clone();
        context.set_request_repaint_callback(move |request| {
            // After the loop has ended there is nothing to wake.
            let _ = Instant::now()
                .checked_add(request.delay)
                .map(|time| waker.send_event(UserEvent::FrameWanted(time)).is_ok());
        });
        let longest_side = Some(surface.gpu.limits.max_texture_dimension_2d as usize);
        let mut input = egui_winit::State::new(
            context.clone(),
            ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            longest_side,
        );
        // After a lost device the window is an old one, and will not say again that it has the keyboard.
        input.accesskit = accesskit;
        input.egui_input_mut().focused = window.has_focus();
        if self.has_screen_reader {
            context.enable_accesskit();
        }
        let screen_context = ScreenContext {
            context,
            display: surface.gpu.clone(),
            backend: backend.clone(),
            losses: self.losses,
            warn: self.warn,
        };
        let screen = (self.plan.make_screen)(screen_context)?;
        let now = Instant::now();
        let info = egui::ViewportInfo::default();
        self.open = Some(OpenWindow {
            screen,
            surface,
            input,
            info,
            window,
            opened: now,
            last_frame: now,
            last_upkeep: now,
            next_frame: Some(now),
            is_hidden: false,
            is_in_system_loop: false,
            windows_input: WindowsInput::default(),
            owes_idle_line: false,
        });
        Ok(())
    }

    fn create_window(&mut self, event_loop: &ActiveEventLoop) -> Result<(), ViewerError> {
        // A screen reader can be attached only to a window that has not been shown yet.
        let attributes = (self.plan.attributes)(event_loop)?.with_visible(false);
        let window = event_loop.create_window(attributes).map_err(|error| ViewerError::Window(error.to_string()))?;
        let accesskit = accesskit_winit::Adapter::with_event_loop_proxy(event_loop, &window, self.waker.clone());
        window.set_visible(true);
        self.open(Arc::new(window), Some(accesskit))
    }

    /// Starts afresh on a new device if the old one was lost, unless that keeps happening at once.
    fn recover(&mut self, event_loop: &ActiveEventLoop, error: ViewerError) -> Result<(), ViewerError> {
        const STABLE: Duration = Duration::from_secs(10);
        let Some(OpenWindow { screen, surface, window, opened, input, .. }) = self.open.take() else {
            return Err(error);
        };
        let is_lost = |gpu: &Arc<Gpu>| matches!(gpu.check(), Err(GpuError::Lost(_)));
        let engine = self.devices.as_ref().and_then(|devices| devices.backend.hardware().gpu());
        if !(is_lost(&surface.gpu) || engine.is_some_and(is_lost)) || self.losses > 0 && opened.elapsed() < STABLE {
            return Err(error);
        }
        drop((screen, surface));
        self.devices = self.devices.take().map(|devices| devices.renewed(event_loop)).transpose()?;
        self.losses += 1;
        self.open(window, input.accesskit)
    }

    /// Returns when the frame that is wanted is due, or was.
    fn draw_if_due(&mut self, event_loop: &ActiveEventLoop) -> Option<Instant> {
        let (open, devices) = self.open.as_mut().zip(self.devices.as_ref()).filter(|_| !event_loop.exiting())?;
        let frame_time = open.frame_time(self.plan.most_frames_per_second);
        let due = open.next_frame?.max(open.last_frame + frame_time);
        if open.last_upkeep.elapsed() > UPKEEP_INTERVAL {
            (self.plan.upkeep)(&open.window);
            open.last_upkeep = Instant::now();
        }
        if Instant::now() >= due {
            // A timer that fires a little late must not lower the rate.
            open.last_frame = if due.elapsed() < frame_time / 4 { due } else { Instant::now() };
            let drawn = open.frame(event_loop, &devices.adapters).or_else(|error| self.recover(event_loop, error));
            self.end_on_error(event_loop, drawn);
        }
        Some(due)
    }

    fn end_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<(), ViewerError>) {
        if result.is_err() {
            self.outcome = result;
            event_loop.exit();
        }
    }
}

impl OpenWindow {
    fn want_frame(&mut self, time: Instant) {
        self.next_frame = Some(self.next_frame.map_or(time, |planned| planned.min(time)));
    }

    fn take_input(&mut self, event: &WindowEvent) {
        if let WindowEvent::KeyboardInput { event, .. } = event
            && event.logical_key == NamedKey::Pause
        {
            self.owes_idle_line |= event.state.is_pressed() && log::log_enabled!(log::Level::Debug);
            return;
        }
        let known = self.input.egui_input().events.len();
        if self.input.on_window_event(&self.window, event).repaint {
            self.want_frame(Instant::now());
        }
        if cfg!(windows) {
            let is_delete =
                matches!(event, WindowEvent::KeyboardInput { event, .. } if event.logical_key == NamedKey::Delete);
            let is_for_canvas = is_delete && !self.input.egui_ctx().text_edit_focused();
            for made in self.input.egui_input_mut().events.iter_mut().skip(known) {
                self.windows_input.recognise_touchpad(made, Instant::now());
                if is_for_canvas {
                    WindowsInput::restore_shift_delete(made);
                }
            }
        }
    }

    /// Returns when to try again, if the line is still owed.
    fn log_if_idle(&mut self) -> Option<Instant> {
        // A frame that is wanted later than this only takes a notice away, or shows a tooltip.
        let soon = Instant::now() + Duration::from_millis(150);
        if self.owes_idle_line && self.next_frame.is_none_or(|time| time > soon) && self.screen.is_idle() {
            log::debug!("the window is idle");
            self.owes_idle_line = false;
        }
        self.owes_idle_line.then(|| Instant::now() + Duration::from_millis(5))
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop, adapters: &Adapters) -> Result<(), ViewerError> {
        self.next_frame = None;
        let context = self.input.egui_ctx().clone();
        egui_winit::update_viewport_info(&mut self.info, &context, &self.window, false);
        let mut input = self.input.take_egui_input(&self.window);
        input.viewports.insert(ViewportId::ROOT, self.info.clone());
        let is_asked_to_close = std::mem::take(&mut self.info.events).contains(&ViewportEvent::Close);

        let mut updated = Ok(());
        let mut output = context.run_ui(input, |ui| {
            if updated.is_ok() {
                updated = self.screen.update(ui);
            }
        });
        self.surface.add_textures(&mut output.textures_delta);
        let overlay = Overlay {
            shapes: context.tessellate(output.shapes, output.pixels_per_point),
            pixels_per_point: output.pixels_per_point,
        };
        let drawn = updated.and_then(|()| self.draw(adapters, &overlay));
        self.surface.free_textures(&mut output.textures_delta);
        drawn?;

        self.input.handle_platform_output(&self.window, output.platform_output);
        let commands =
            output.viewport_output.remove(&ViewportId::ROOT).map(|viewport| viewport.commands).unwrap_or_default();
        if is_asked_to_close && !commands.contains(&ViewportCommand::CancelClose) {
            event_loop.exit();
        }
        if commands.contains(&ViewportCommand::RequestPaste) {
            let text = self.input.clipboard_text().unwrap_or_default();
            self.input.egui_input_mut().events.push(egui::Event::Paste(text));
        }
        egui_winit::process_viewport_commands(&context, &mut self.info, commands, &self.window, &mut Vec::new());
        Ok(())
    }

    fn draw(&mut self, adapters: &Adapters, overlay: &Overlay) -> Result<(), ViewerError> {
        if self.is_hidden || self.window.is_minimized() == Some(true) {
            return Ok(());
        }
        let Some(frame) = self.surface.acquire(&self.window, adapters)? else {
            self.want_frame(Instant::now() + Duration::from_millis(100));
            return Ok(());
        };
        let mut encoder = self.surface.gpu.encoder("frame");
        let target = frame.texture.create_view(&Default::default());
        self.screen.draw(&mut encoder, &target)?;
        self.surface.finish(encoder, &target, overlay)?;
        self.window.pre_present_notify();
        self.surface.gpu.queue.present(frame);
        Ok(())
    }

    /// Not every display waits for its own refresh, so frames are spaced here as well.
    fn frame_time(&self, most_frames_per_second: Option<u32>) -> Duration {
        let monitor = self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        // Virtual screens give no rate, or a tiny one.
        let refresh_rate = f64::from(monitor.filter(|&rate| rate >= 20_000).unwrap_or(60_000)) / 1000.0;
        let of_monitor = refresh_rate * if self.surface.is_paced_by_monitor() { 1.1 } else { 1.0 };
        Duration::from_secs_f64(
            1.0 / if self.is_hidden { 4.0 } else { most_frames_per_second.map_or(of_monitor, f64::from) },
        )
    }
}

impl ApplicationHandler<UserEvent> for Shell<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.is_none() {
            let opened = self.create_window(event_loop);
            self.end_on_error(event_loop, opened);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, event: UserEvent) {
        use accesskit_winit::WindowEvent::{AccessibilityDeactivated, ActionRequested, InitialTreeRequested};
        let Some(open) = &mut self.open else { return };
        match event {
            UserEvent::FrameWanted(time) => return open.want_frame(time),
            UserEvent::ScreenReader(ActionRequested(request)) => open.input.on_accesskit_action_request(request),
            UserEvent::ScreenReader(InitialTreeRequested) => {
                self.has_screen_reader = true;
                open.input.egui_ctx().enable_accesskit();
            }
            UserEvent::ScreenReader(AccessibilityDeactivated) => {
                self.has_screen_reader = false;
                open.input.egui_ctx().disable_accesskit();
            }
        }
        open.want_frame(Instant::now());
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => open.info.events.push(ViewportEvent::Close),
            WindowEvent::Destroyed => return event_loop.exit(),
            WindowEvent::Occluded(is_hidden) => open.is_hidden = is_hidden,
            WindowEvent::Moved(_) | WindowEvent::Resized(_) => open.is_in_system_loop = cfg!(windows),
            _ => {}
        }
        open.take_input(&event);
        if open.is_in_system_loop {
            open.window.request_redraw();
            if event == WindowEvent::RedrawRequested
                && self.draw_if_due(event_loop).is_none_or(|due| due > Instant::now())
            {
                // That loop has no timer of ours, so this keeps it from spinning.
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }

    /// Frames are drawn here, since a hidden window is never asked to redraw, yet must still close.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let retry = self.open.as_mut().and_then(|open| {
            open.is_in_system_loop = false;
            open.log_if_idle()
        });
        let due = self.draw_if_due(event_loop).into_iter().chain(retry).min();
        event_loop.set_control_flow(due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}
