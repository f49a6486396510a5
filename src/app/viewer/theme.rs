//! The appearance of the controls: a dark and a light theme, which have the same spacing and the same font sizes.

use std::sync::Arc;

use egui::epaint::text::VariationCoords;
use egui::{Color32, FontData, FontFamily, FontId, FontTweak, Stroke, TextStyle, Theme, vec2};

// Every gap and margin has one of these four sizes, in points.
pub const TIGHT: f32 = 4.0;
pub const GAP: f32 = 8.0;
pub const MARGIN: f32 = 12.0;
pub const WIDE: f32 = 16.0;

// The heights of controls and the radii of their corners, in points.
pub const CONTROL_HEIGHT: f32 = 26.0;
pub const MENU_ROW: f32 = 24.0;
pub const CORNER: u8 = 5;
pub const CARD_CORNER: u8 = 8;

// All text has one of these three font sizes.
pub const SMALL: f32 = 11.5;
pub const BODY: f32 = 13.0;
pub const TITLE: f32 = 16.0;

// The names under which the extra font families are registered with egui.
const BOLD: &str = "bold";
const ICONS: &str = "icons";

pub struct Colours {
    pub panel: Color32,
    /// The background of text fields and thumbnails.
    pub sunken: Color32,
    pub button: Color32,
    pub hovered: Color32,
    pub line: Color32,
    pub weak_text: Color32,
    pub text: Color32,
    pub strong_text: Color32,
    /// The highlight colour. The only button that it fills is the main action of a bar or a dialog.
    pub accent: Color32,
    /// The colour of text on an `accent` background.
    pub on_accent: Color32,
    pub error: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const DARK: Colours = Colours {
    panel: rgb(0x15171e),
    sunken: rgb(0x0b0c11),
    button: rgb(0x252934),
    hovered: rgb(0x333847),
    line: rgb(0x2a2e3a),
    weak_text: rgb(0x9096a6),
    text: rgb(0xd3d7e0),
    strong_text: rgb(0xf7f8fb),
    accent: rgb(0xff9a45),
    on_accent: rgb(0x1d0e02),
    error: rgb(0xff7b72),
};

const LIGHT: Colours = Colours {
    panel: rgb(0xf1f0ec),
    sunken: rgb(0xffffff),
    button: rgb(0xe0ded8),
    hovered: rgb(0xd0cdc5),
    line: rgb(0xd3d0c9),
    weak_text: rgb(0x5e626b),
    text: rgb(0x2b2d33),
    strong_text: rgb(0x0c0d10),
    accent: rgb(0xb3470a),
    on_accent: rgb(0xffffff),
    error: rgb(0xb4231a),
};

pub fn colours(ui: &egui::Ui) -> &'static Colours {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

pub fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(BOLD.into()))
}

/// Returns the font for icons. They need a family of their own, because Inter has other glyphs at their code points.
pub fn icon_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(ICONS.into()))
}

/// Installs the fonts. They take effect only in the next frame, so call this before the first frame.
pub fn install_fonts(context: &egui::Context) {
    let mut fonts = egui::FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    let inter = |weight: f32| {
        let tweak = FontTweak { coords: VariationCoords::new([(b"wght", weight)]), ..FontTweak::default() };
        FontData::from_static(ttf_inter::REGULAR).tweak(tweak)
    };
    let centred = FontTweak { y_offset_factor: 0.06, ..FontTweak::default() };
    for (name, family, data) in [
        ("text", FontFamily::Proportional, inter(440.0)),
        (BOLD, bold(BODY).family, inter(600.0)),
        (ICONS, icon_font(BODY).family, FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES).tweak(centred)),
    ] {
        fonts.font_data.insert(name.into(), Arc::new(data));
        let mut font_names = vec![name.to_owned()];
        font_names.extend_from_slice(&fallbacks);
        fonts.families.insert(family, font_names);
    }
    context.set_fonts(fonts);
}

/// Installs the fonts and both themes.
pub fn install(context: &egui::Context) {
    install_fonts(context);
    context.style_mut_of(Theme::Dark, |style| apply(style, &DARK));
    context.style_mut_of(Theme::Light, |style| apply(style, &LIGHT));
}

fn apply(style: &mut egui::Style, colours: &Colours) {
    style.text_styles = [
        (TextStyle::Small, FontId::proportional(SMALL)),
        (TextStyle::Body, FontId::proportional(BODY)),
        (TextStyle::Button, FontId::proportional(BODY)),
        (TextStyle::Heading, bold(TITLE)),
        (TextStyle::Monospace, FontId::monospace(SMALL)),
    ]
    .into();
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.35;

    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(GAP, GAP);
    spacing.button_padding = vec2(GAP, TIGHT);
    spacing.window_margin = WIDE.into();
    spacing.menu_margin = GAP.into();
    spacing.interact_size = vec2(2.0 * CONTROL_HEIGHT, CONTROL_HEIGHT);
    spacing.icon_spacing = 6.0;
    spacing.icon_width = WIDE;
    spacing.slider_rail_height = TIGHT;
    spacing.tooltip_width = 320.0;
    spacing.scroll = egui::style::ScrollStyle { dormant_handle_opacity: 0.25, ..egui::style::ScrollStyle::floating() };

    let visuals = &mut style.visuals;
    visuals.panel_fill = colours.panel;
    visuals.window_fill = colours.panel;
    visuals.extreme_bg_color = colours.sunken;
    visuals.weak_text_color = Some(colours.weak_text);
    visuals.hyperlink_color = colours.accent;
    visuals.warn_fg_color = colours.accent;
    visuals.error_fg_color = colours.error;
    visuals.window_corner_radius = CARD_CORNER.into();
    visuals.menu_corner_radius = CARD_CORNER.into();
    visuals.window_stroke = Stroke::new(1.0, colours.hovered);
    visuals.popup_shadow = egui::Shadow { offset: [0, 2], blur: 12, spread: 0, color: Color32::from_black_alpha(60) };
    visuals.window_shadow = visuals.popup_shadow;
    visuals.selection.bg_fill = colours.panel.lerp_to_gamma(colours.accent, 0.3);
    visuals.selection.stroke = Stroke::new(1.0, colours.strong_text);
    visuals.slider_trailing_fill = true;
    visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.5 };
    // A blinking cursor would keep an idle window drawing.
    visuals.text_cursor.blink = false;
    visuals.text_cursor.stroke = Stroke::new(1.5, colours.accent);

    let widgets = &mut visuals.widgets;
    for (widget, fill, text) in [
        (&mut widgets.noninteractive, colours.panel, colours.text),
        (&mut widgets.inactive, colours.button, colours.text),
        (&mut widgets.hovered, colours.hovered, colours.strong_text),
        (&mut widgets.active, colours.hovered, colours.strong_text),
        (&mut widgets.open, colours.hovered, colours.strong_text),
    ] {
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
        widget.fg_stroke = Stroke::new(1.2, text);
        widget.bg_stroke = Stroke::NONE;
        widget.corner_radius = CORNER.into();
        widget.expansion = 0.0;
    }
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, colours.line);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_text_has_the_contrast_that_wcag_asks_for() {
        let luminance = |colour: Color32| egui::Rgba::from(colour).to_array().into_iter().zip([0.2126, 0.7152, 0.0722]);
        let lightness = |colour: Color32| 0.05 + luminance(colour).map(|(light, weight)| light * weight).sum::<f32>();
        for colours in [DARK, LIGHT] {
            let texts = [colours.weak_text, colours.text, colours.accent, colours.error];
            let pairs = texts.into_iter().flat_map(|text| [(text, colours.panel), (text, colours.sunken)]);
            for (text, ground) in pairs.chain([(colours.on_accent, colours.accent), (colours.text, colours.hovered)]) {
                let ratio = lightness(text) / lightness(ground);
                assert!(ratio.max(1.0 / ratio) >= 4.5, "{text:?} on {ground:?}");
            }
        }
    }
}
