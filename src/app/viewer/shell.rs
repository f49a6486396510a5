//! The window and its event loop. Input goes to egui, and a frame is drawn only when egui asks for one.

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

/// The time between calls of `WindowPlan::upkeep`.
const UPKEEP_INTERVAL: Duration = Duration::from_secs(3);

/// If a replacement for a lost device is itself lost sooner than this, the window gives up instead of trying again.
const MIN_TIME_BETWEEN_LOSSES: Duration = Duration::from_secs(10);

/// How long to wait before trying again when the surface has no texture to draw on.
const ACQUIRE_RETRY_DELAY: Duration = Duration::from_millis(100);

/// The frame rate of a hidden window, whose screen is updated but not drawn.
const HIDDEN_FRAMES_PER_SECOND: f64 = 4.0;

/// Virtual screens report no refresh rate, or a tiny one. A rate below the minimum is replaced by the default.
const MIN_REFRESH_MILLIHERTZ: u32 = 20_000;
const DEFAULT_REFRESH_MILLIHERTZ: u32 = 60_000;

/// Where the monitor can set the pace, frames are offered at this multiple of its refresh rate, so that it does.
const MONITOR_PACED_RATE_FACTOR: f64 = 1.1;

/// A window counts as idle only if it wants no frame within this time. A later frame only takes a notice away, or shows
/// a tooltip.
const IDLE_HORIZON: Duration = Duration::from_millis(150);

/// The time between checks of whether the window has become idle.
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(5);

/// What a window shows.
pub trait Screen {
    /// Handles a frame's input and lays out its widgets.
    fn update(&mut self, ui: &mut egui::Ui) -> Result<(), ViewerError>;

    /// Draws what lies under the widgets.
    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> Result<(), GpuError>;

    /// Returns whether everything that the user has asked for is done.
    fn is_idle(&self) -> bool {
        false
    }
}

/// Everything that is needed to make a `Screen`.
pub struct ScreenContext {
    pub context: egui::Context,
    /// The device that draws to the window. It may differ from the engine's device.
    pub display: Arc<Gpu>,
    pub backend: Backend,
    /// How many screens before this one have lost their device.
    pub losses: u32,
    /// Reports a warning that is worth a line in a log.
    pub warn: fn(String),
}

/// Tells `show` how to open a window and what to show in it.
pub struct WindowPlan<'a> {
    /// Returns the attributes with which the window is created.
    pub attributes: &'a dyn Fn(&ActiveEventLoop) -> Result<WindowAttributes, ViewerError>,
    /// The maximum frame rate, or `None` for the monitor's rate.
    pub max_frames_per_second: Option<u32>,
    /// A function that is called every few seconds while frames are being drawn.
    pub upkeep: &'a dyn Fn(&Window),
    /// Makes the screen. It is called again after each loss of the device.
    pub make_screen: &'a mut dyn FnMut(ScreenContext) -> Result<Box<dyn Screen>, ViewerError>,
}

/// Opens a window and runs its event loop until it closes.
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
    /// Opens the same hardware again after a driver's reset. The old backend and adapters are dropped first, because
    /// DirectX makes no new device while anything holds the old one, and an adapter does hold it.
    fn renewed(self, event_loop: &ActiveEventLoop) -> Result<Self, GpuError> {
        let Self { adapters, backend } = self;
        let detached = DetachedBackend::new(backend);
        drop(adapters);
        let adapters = find_adapters(event_loop.owned_display_handle());
        Ok(Self { backend: detached.attach(&adapters)?, adapters })
    }
}

/// The handler of winit's events. It outlives the `OpenWindow`, which is replaced when a device is lost.
struct Shell<'a> {
    plan: WindowPlan<'a>,
    /// This is `None` only if the devices could not be renewed after a loss, which ends the event loop.
    devices: Option<Devices>,
    waker: EventLoopProxy<UserEvent>,
    has_screen_reader: bool,
    warn: fn(String),
    open: Option<OpenWindow>,
    /// How many times a device has been lost and replaced.
    losses: u32,
    /// The result that `show` returns.
    outcome: Result<(), ViewerError>,
}

/// A window with its screen and its surface.
///
/// The fields are dropped in order, so the screen stops using the device before the surface is dropped.
struct OpenWindow {
    screen: Box<dyn Screen>,
    surface: Surface,
    input: egui_winit::State,
    info: egui::ViewportInfo,
    window: Arc<Window>,
    opened: Instant,
    last_frame: Instant,
    last_upkeep: Instant,
    /// The earliest time for which a frame has been requested, or `None` if no frame is wanted.
    next_frame: Option<Instant>,
    is_hidden: bool,
    /// Whether Windows is running an event loop of its own, as it does while a window is dragged or resized. That loop
    /// sends only redraws, so `about_to_wait` is not called.
    is_in_system_loop: bool,
    windows_input: WindowsInput,
    /// Whether "the window is idle" still has to be logged. With debug logging on, the Pause key asks for that line,
    /// which is written once all earlier input has taken effect. The window tests wait for it.
    owes_idle_line: bool,
}

impl Shell<'_> {
    /// Makes a surface, an egui context and a screen for `window`.
    fn open(&mut self, window: Arc<Window>, accesskit: Option<accesskit_winit::Adapter>) -> Result<(), ViewerError> {
        let Devices { adapters, backend } = self.devices.as_ref().ok_or(ViewerError::NoAdapter)?;
        let surface = Surface::new(&window, adapters, backend.hardware().gpu())?;
        let context = egui::Context::default();
        let waker = self.waker.clone();
        context.set_request_repaint_callback(move |request| {
            if let Some(time) = Instant::now().checked_add(request.delay) {
                // Sending fails only after the event loop has ended, when there is nothing left to wake.
                let _ = waker.send_event(UserEvent::FrameWanted(time));
            }
        });
        let max_texture_side = Some(surface.gpu.limits.max_texture_dimension_2d as usize);
        let mut input = egui_winit::State::new(
            context.clone(),
            ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            max_texture_side,
        );
        input.accesskit = accesskit;
        // After a lost device the window is reused, and it does not report again that it has the keyboard focus.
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

    /// Recovers from a frame's `error` by making a new screen on a new device. It returns the error instead if no
    /// device was lost, or if the device was lost again soon after an earlier recovery.
    fn recover(&mut self, event_loop: &ActiveEventLoop, error: ViewerError) -> Result<(), ViewerError> {
        let Some(OpenWindow { screen, surface, window, opened, input, .. }) = self.open.take() else {
            return Err(error);
        };
        let is_lost = |gpu: &Arc<Gpu>| matches!(gpu.check(), Err(GpuError::Lost(_)));
        let engine_gpu = self.devices.as_ref().and_then(|devices| devices.backend.hardware().gpu());
        let has_lost_device = is_lost(&surface.gpu) || engine_gpu.is_some_and(is_lost);
        let has_just_recovered = self.losses > 0 && opened.elapsed() < MIN_TIME_BETWEEN_LOSSES;
        if !has_lost_device || has_just_recovered {
            return Err(error);
        }
        drop(screen);
        drop(surface);
        if let Some(devices) = self.devices.take() {
            self.devices = Some(devices.renewed(event_loop)?);
        }
        self.losses += 1;
        self.open(window, input.accesskit)
    }

    /// Draws the requested frame if its time has come. Returns the time at which that frame is or was due, or `None` if
    /// no frame is wanted.
    fn draw_if_due(&mut self, event_loop: &ActiveEventLoop) -> Option<Instant> {
        if event_loop.exiting() {
            return None;
        }
        let open = self.open.as_mut()?;
        let devices = self.devices.as_ref()?;
        let frame_time = open.frame_time(self.plan.max_frames_per_second);
        let due = open.next_frame?.max(open.last_frame + frame_time);
        if open.last_upkeep.elapsed() > UPKEEP_INTERVAL {
            (self.plan.upkeep)(&open.window);
            open.last_upkeep = Instant::now();
        }
        if Instant::now() >= due {
            // A frame that is only a little late counts as on time, so that a late timer does not lower the frame rate.
            open.last_frame = if due.elapsed() < frame_time / 4 { due } else { Instant::now() };
            if let Err(error) = open.run_frame(event_loop, &devices.adapters) {
                let recovered = self.recover(event_loop, error);
                self.end_on_error(event_loop, recovered);
            }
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
    /// Requests a frame at `time`, unless an earlier one has been requested.
    fn want_frame(&mut self, time: Instant) {
        self.next_frame = Some(self.next_frame.map_or(time, |planned| planned.min(time)));
    }

    /// Passes a window event on to egui.
    fn take_input(&mut self, event: &WindowEvent) {
        if let WindowEvent::KeyboardInput { event, .. } = event
            && event.logical_key == NamedKey::Pause
        {
            if event.state.is_pressed() && log::log_enabled!(log::Level::Debug) {
                self.owes_idle_line = true;
            }
            return;
        }
        let earlier_events = self.input.egui_input().events.len();
        if self.input.on_window_event(&self.window, event).repaint {
            self.want_frame(Instant::now());
        }
        if cfg!(windows) {
            let is_delete =
                matches!(event, WindowEvent::KeyboardInput { event, .. } if event.logical_key == NamedKey::Delete);
            let is_for_canvas = is_delete && !self.input.egui_ctx().text_edit_focused();
            for new_event in self.input.egui_input_mut().events.iter_mut().skip(earlier_events) {
                self.windows_input.recognise_touchpad(new_event, Instant::now());
                if is_for_canvas {
                    WindowsInput::restore_shift_delete(new_event);
                }
            }
        }
    }

    /// Logs that the window is idle, if that line is owed and the window is idle. Returns the time at which to check
    /// again, or `None` if no line is owed any more.
    fn log_if_idle(&mut self) -> Option<Instant> {
        if !self.owes_idle_line {
            return None;
        }
        let soon = Instant::now() + IDLE_HORIZON;
        let wants_frame_soon = self.next_frame.is_some_and(|time| time <= soon);
        if wants_frame_soon || !self.screen.is_idle() {
            return Some(Instant::now() + IDLE_POLL_INTERVAL);
        }
        log::debug!("the window is idle");
        self.owes_idle_line = false;
        None
    }

    /// Runs one frame: updates the screen with the pending input, draws it, and carries out what egui asks for.
    fn run_frame(&mut self, event_loop: &ActiveEventLoop, adapters: &Adapters) -> Result<(), ViewerError> {
        self.next_frame = None;
        let context = self.input.egui_ctx().clone();
        egui_winit::update_viewport_info(&mut self.info, &context, &self.window, false);
        let mut input = self.input.take_egui_input(&self.window);
        input.viewports.insert(ViewportId::ROOT, self.info.clone());
        let is_asked_to_close = std::mem::take(&mut self.info.events).contains(&ViewportEvent::Close);

        // egui may run the closure more than once in a frame. The first error is kept.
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
        // egui's textures are freed even if the frame has failed.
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
            self.want_frame(Instant::now() + ACQUIRE_RETRY_DELAY);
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

    /// Returns the minimum time between two frames. Frames have to be spaced here, because not every display makes them
    /// wait for its refresh.
    fn frame_time(&self, max_frames_per_second: Option<u32>) -> Duration {
        let frames_per_second = if self.is_hidden {
            HIDDEN_FRAMES_PER_SECOND
        } else if let Some(limit) = max_frames_per_second {
            f64::from(limit)
        } else if self.surface.is_paced_by_monitor() {
            self.refresh_rate() * MONITOR_PACED_RATE_FACTOR
        } else {
            self.refresh_rate()
        };
        Duration::from_secs_f64(1.0 / frames_per_second)
    }

    /// Returns the refresh rate of the window's monitor, in hertz.
    fn refresh_rate(&self) -> f64 {
        let reported = self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        let millihertz = reported.filter(|&rate| rate >= MIN_REFRESH_MILLIHERTZ).unwrap_or(DEFAULT_REFRESH_MILLIHERTZ);
        f64::from(millihertz) / 1000.0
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
            if event == WindowEvent::RedrawRequested {
                let due = self.draw_if_due(event_loop);
                if due.is_none_or(|due| due > Instant::now()) {
                    // Our timers do not run in Windows's own loop, so a short sleep keeps that loop from spinning.
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
        }
    }

    /// Draws a frame if one is due, and sets the time to wake up. Frames are drawn here rather than on
    /// `RedrawRequested`, because a hidden window is never asked to redraw but still needs a frame in order to close.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let mut next_idle_check = None;
        if let Some(open) = &mut self.open {
            open.is_in_system_loop = false;
            next_idle_check = open.log_if_idle();
        }
        let frame_due = self.draw_if_due(event_loop);
        let control_flow = match [frame_due, next_idle_check].into_iter().flatten().min() {
            Some(earliest) => ControlFlow::WaitUntil(earliest),
            None => ControlFlow::Wait,
        };
        event_loop.set_control_flow(control_flow);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}
