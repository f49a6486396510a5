//! Makes Windows's input mean what it does on other systems.

use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, MouseWheelUnit};

/// The points that a touchpad moves the view for each line that it reports.
const POINTS_PER_LINE: f32 = 100.0;

/// A touchpad may report a whole number of lines by chance, so it is remembered this long.
const GESTURE_TIME: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct WindowsInput {
    last_touchpad: Option<Instant>,
}

impl WindowsInput {
    /// egui takes Shift+Delete for Cut there. This undoes that for the event that the Delete key made.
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

    /// A touchpad scrolls by lines there, as a wheel does, but by fractions of one. Those become points.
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
