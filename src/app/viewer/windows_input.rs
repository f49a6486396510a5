//! Corrects egui's input events on Windows, so that they mean the same as on other systems.

use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, MouseWheelUnit};

/// How many points the view moves for each line of scrolling that a touchpad reports.
const POINTS_PER_LINE: f32 = 100.0;

/// Scrolling that follows a touchpad's event within this time is also taken to come from the touchpad, because a
/// touchpad may report a whole number of lines by chance.
const GESTURE_TIME: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct WindowsInput {
    last_touchpad: Option<Instant>,
}

impl WindowsInput {
    /// Turns a `Cut` event back into Shift+Delete, which egui takes for Cut on Windows. Call it only for an event that
    /// the Delete key caused.
    pub fn restore_shift_delete(event: &mut Event) {
        if *event == Event::Cut {
            *event = Event::Key {
                key: Key::Delete,
                physical_key: None,
                pressed: true,
                repeat: false,
                modifiers: Modifiers::SHIFT,
            };
        }
    }

    /// Converts a scroll event from lines to points if it comes from a touchpad. On Windows a touchpad scrolls by
    /// lines, as a wheel does, and can be recognised only because it reports fractions of a line.
    pub fn recognise_touchpad(&mut self, event: &mut Event, now: Instant) {
        let Event::MouseWheel { unit: unit @ MouseWheelUnit::Line, delta, .. } = event else { return };
        let is_fraction = delta.x.fract() != 0.0 || delta.y.fract() != 0.0;
        if is_fraction || self.last_touchpad.is_some_and(|time| now - time < GESTURE_TIME) {
            self.last_touchpad = Some(now);
            *unit = MouseWheelUnit::Point;
            *delta *= POINTS_PER_LINE;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shift_delete_is_a_key_and_not_a_cut() {
        let mut event = Event::Cut;
        WindowsInput::restore_shift_delete(&mut event);
        assert!(matches!(event, Event::Key { key: Key::Delete, pressed: true, modifiers: Modifiers::SHIFT, .. }));
    }

    #[test]
    fn fractions_of_a_line_are_a_touchpad_and_whole_lines_a_wheel() {
        let mut input = WindowsInput::default();
        let start = Instant::now();
        let units = [(0, 1.0), (50, 0.25), (60, 1.0), (900, -2.0)].map(|(milliseconds, lines)| {
            let unit = MouseWheelUnit::Line;
            let delta = egui::vec2(0.0, lines);
            let phase = egui::TouchPhase::Move;
            let mut event = Event::MouseWheel {
                unit,
                delta,
                phase,
                modifiers: Modifiers::NONE,
                source: egui::MouseWheelSource::Unknown,
            };
            input.recognise_touchpad(&mut event, start + Duration::from_millis(milliseconds));
            matches!(event, Event::MouseWheel { unit: MouseWheelUnit::Point, .. })
        });
        assert_eq!(units, [false, true, true, false]);
    }
}
