//! Charts of results, as SVG or PNG. They need no display and no installed font.

mod axis;

use std::ops::Range;
use std::path::Path;

use anyhow::anyhow;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub use axis::Scale;

use crate::life::Edges;
use axis::Axis;

/// The figure's size as it is shown, in pixels.
const WIDTH: u32 = 1000;
const HEIGHT: u32 = 440;

/// The factor by which everything is drawn larger than it is shown. It gives a PNG enough pixels for print, and an SVG
/// finer coordinates.
const MAGNIFICATION: u32 = 3;

const FOOTNOTE_HEIGHT: u32 = 22;

/// A title, caption or footnote is shrunk if it would take up more than this fraction of the figure's width.
const MAX_TEXT_WIDTH_FRACTION: f64 = 0.9;

/// The fraction of a panel's height that the data fills if there is no legend.
const DATA_HEIGHT_FRACTION: f64 = 0.94;

/// The fraction of a panel's height that is kept free above the data for each row of the legend.
const LEGEND_ROW_FRACTION: f64 = 0.06;

const FONT: &str = "sans-serif";

/// The colours of the series. They are Okabe and Ito's palette, which stays distinct without full colour vision.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

#[derive(Clone, Copy)]
pub enum PlotFormat {
    Svg,
    Png,
}

impl PlotFormat {
    /// Returns the format that a path's extension names, in upper or lower case.
    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        if extension.eq_ignore_ascii_case("svg") {
            Some(Self::Svg)
        } else if extension.eq_ignore_ascii_case("png") {
            Some(Self::Png)
        } else {
            None
        }
    }
}

pub struct Figure {
    pub title: String,
    pub caption: String,
    /// A line under the panels, which may be empty.
    pub footnote: String,
    /// The left and the right panel.
    pub panels: [Panel; 2],
}

pub struct Panel {
    pub x_label: String,
    pub y_label: String,
    pub x_scale: Scale,
    pub y_scale: Scale,
    pub series: Vec<Series>,
}

pub struct Series {
    /// The name in the legend. A panel has a legend only if it has several series.
    pub name: String,
    pub samples: Vec<Sample>,
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub x: f64,
    pub y: f64,
    /// The bottom and the top of the shaded band round `y`. A sample that has a band is also marked with a dot.
    pub spread: Option<[f64; 2]>,
}

/// Returns the phrase that describes a world's edges in a title, such as "on a torus".
pub fn describe_edges(edges: Edges) -> String {
    match edges {
        Edges::Wrap => "on a torus".into(),
        Edges::Dead => "within a dead border".into(),
        Edges::Open => "on the open plane".into(),
        _ => format!("on a {edges}"),
    }
}

type DrawResult<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

impl Figure {
    /// Draws the figure and returns the contents of its file.
    pub fn encode(&self, format: PlotFormat) -> anyhow::Result<Vec<u8>> {
        plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
            .map_err(|_| anyhow!("the built-in font is damaged"))?;
        let width = WIDTH * MAGNIFICATION;
        let height = HEIGHT * MAGNIFICATION;
        match format {
            PlotFormat::Svg => self.encode_svg(width, height),
            PlotFormat::Png => self.encode_png(width, height),
        }
    }

    fn encode_svg(&self, width: u32, height: u32) -> anyhow::Result<Vec<u8>> {
        let mut text = String::new();
        self.draw(&SVGBackend::with_string(&mut text, (width, height)).into_drawing_area(), PlotFormat::Svg)?;
        // The root element gets the size at which the figure is shown. Its `viewBox` keeps the magnified coordinates.
        let drawn_size = format!("width=\"{width}\" height=\"{height}\"");
        let shown_size = format!("width=\"{WIDTH}\" height=\"{HEIGHT}\"");
        Ok(text.replacen(&drawn_size, &shown_size, 1).into())
    }

    fn encode_png(&self, width: u32, height: u32) -> anyhow::Result<Vec<u8>> {
        let mut pixels = vec![0; (3 * width * height) as usize];
        self.draw(&BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area(), PlotFormat::Png)?;
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&pixels)?;
        writer.finish()?;
        Ok(bytes)
    }

    fn draw<B: DrawingBackend>(&self, page: &DrawingArea<B, Shift>, format: PlotFormat) -> DrawResult<B> {
        page.fill(&WHITE)?;
        let footnote_height = if self.footnote.is_empty() { 0 } else { FOOTNOTE_HEIGHT };
        draw_centred_text(page, &self.title, 12, font(22))?;
        draw_centred_text(page, &self.caption, 40, font(15))?;
        draw_centred_text(page, &self.footnote, HEIGHT - footnote_height, font(13))?;

        let top = 62 * MAGNIFICATION;
        let bottom = (4 + footnote_height) * MAGNIFICATION;
        let left = 6 * MAGNIFICATION;
        let right = 10 * MAGNIFICATION;
        let areas = page.margin(top, bottom, left, right).split_evenly((1, 2));
        for (panel, area) in self.panels.iter().zip(&areas) {
            panel.draw(area, format)?;
        }
        page.present()
    }
}

/// Draws a centred line of text, in a smaller font if it would be too wide. `top` is in pixels before magnification.
fn draw_centred_text<B: DrawingBackend>(
    page: &DrawingArea<B, Shift>,
    text: &str,
    top: u32,
    font: FontDesc<'_>,
) -> DrawResult<B> {
    if text.is_empty() {
        return Ok(());
    }
    // These characters are not allowed in XML.
    let text = text.replace(|symbol: char| symbol.is_control() || matches!(symbol, '\u{fffe}' | '\u{ffff}'), " ");
    let (width, _) = page.estimate_text_size(&text, &font.clone().into())?;
    let max_width = MAX_TEXT_WIDTH_FRACTION * f64::from(WIDTH * MAGNIFICATION);
    let shrink_factor = (max_width / f64::from(width)).min(1.0);
    let fitted_font = font.resize(font.get_size() * shrink_factor);
    let style = TextStyle::from(fitted_font).pos(Pos::new(HPos::Center, VPos::Top));
    page.draw_text(&text, &style, ((WIDTH * MAGNIFICATION / 2) as i32, (top * MAGNIFICATION) as i32))
}

/// Returns the font that appears at `size` when the figure is shown.
fn font(size: u32) -> FontDesc<'static> {
    (FONT, f64::from(size * MAGNIFICATION)).into_font()
}

/// Returns the outline of the band round `samples`: along its bottom from left to right, and back along its top.
fn band_outline(samples: &[Sample]) -> Vec<(f64, f64)> {
    let mut outline = Vec::new();
    let mut top_edge = Vec::new();
    for sample in samples {
        if let Some([bottom, top]) = sample.spread {
            outline.push((sample.x, bottom));
            top_edge.push((sample.x, top));
        }
    }
    outline.extend(top_edge.into_iter().rev());
    outline
}

impl Panel {
    /// Makes the vertical axis logarithmic. Such an axis has no place for 0, so those samples are left out.
    pub fn make_logarithmic(&mut self) {
        self.y_scale = Scale::PowersOfTen;
        for series in &mut self.series {
            series.samples.retain(|sample| sample.y > 0.0);
            for sample in &mut series.samples {
                let y = sample.y;
                sample.spread = sample.spread.map(|ends| ends.map(|end| if end > 0.0 { end } else { y }));
            }
        }
    }

    /// Returns the samples of a series from left to right, with each value converted to its position along its axis.
    fn positions(&self, series: &Series) -> Vec<Sample> {
        let position = |sample: &Sample| Sample {
            x: self.x_scale.position(sample.x),
            y: self.y_scale.position(sample.y),
            spread: sample.spread.map(|ends| ends.map(|end| self.y_scale.position(end))),
        };
        let mut samples: Vec<Sample> = series.samples.iter().map(position).collect();
        samples.sort_by(|a, b| a.x.total_cmp(&b.x));
        samples
    }

    fn has_legend(&self) -> bool {
        self.series.len() > 1
    }

    /// Returns the range of positions that the horizontal axis spans. `samples` hold positions, not values.
    fn x_range(&self, samples: &[Sample]) -> Range<f64> {
        let left = samples.iter().map(|sample| sample.x).reduce(f64::min).unwrap_or(0.0);
        let right = samples.iter().map(|sample| sample.x).reduce(f64::max).unwrap_or(0.0);
        let has_dots = samples.iter().any(|sample| sample.spread.is_some());
        let margin = if self.x_scale != Scale::Linear && right - left < 1.0 {
            // The ticks of a logarithmic axis are 1 apart, so this margin brings at least one into view.
            0.6
        } else if left == right {
            // The axis needs some width even if all the samples are at one position.
            0.05
        } else if has_dots {
            // The first and the last dot are kept clear of the panel's edges.
            0.04 * (right - left)
        } else {
            0.0
        };
        // The range must not be tiny compared with its ends, because plotters cannot step from tick to tick if they are
        // closer together than the precision of an `f64`.
        let margin = margin.max(1e-9 * right);
        left - margin..right + margin
    }

    /// Returns the range of positions that the vertical axis spans. `samples` hold positions, not values. A linear axis
    /// starts at 0. A logarithmic axis starts at a whole power, and spans at least one more.
    fn y_range(&self, samples: &[Sample]) -> Range<f64> {
        let heights = || samples.iter().flat_map(|sample| sample.spread.unwrap_or([sample.y; 2]));
        let is_linear = self.y_scale == Scale::Linear;
        let bottom = if is_linear { 0.0 } else { heights().reduce(f64::min).unwrap_or(0.0).floor() };
        let data_height = heights().fold(bottom, f64::max) - bottom;
        let legend_rows = if self.has_legend() { self.series.len().min(COLOURS.len()) } else { 0 };
        let data_fraction = DATA_HEIGHT_FRACTION - LEGEND_ROW_FRACTION * legend_rows as f64;
        let height = if data_height > 0.0 { data_height / data_fraction } else { 1.0 };
        let min_height = if is_linear { 0.0 } else { 1.0 };
        bottom..bottom + height.max(min_height)
    }

    fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>, format: PlotFormat) -> DrawResult<B> {
        let all_samples: Vec<Sample> = self.series.iter().flat_map(|series| self.positions(series)).collect();
        let x_axis = Axis::new(self.x_scale, self.x_range(&all_samples));
        let y_axis = Axis::new(self.y_scale, self.y_range(&all_samples));
        let mut chart = ChartBuilder::on(area)
            .margin(8 * MAGNIFICATION)
            .margin_right(22 * MAGNIFICATION)
            .x_label_area_size(44 * MAGNIFICATION)
            .y_label_area_size(88 * MAGNIFICATION)
            .build_cartesian_2d(x_axis, y_axis)?;
        chart
            .configure_mesh()
            .x_desc(&self.x_label)
            .y_desc(&self.y_label)
            .x_labels(7)
            .y_labels(8)
            .x_label_formatter(&|&position| self.x_scale.label(position))
            .y_label_formatter(&|&position| self.y_scale.label(position))
            .max_light_lines(0)
            .bold_line_style(RGBColor(228, 228, 228).stroke_width(2))
            .axis_style(BLACK.stroke_width(MAGNIFICATION))
            .set_all_tick_mark_size(4 * MAGNIFICATION)
            .label_style(font(15))
            .axis_desc_style(font(17))
            .draw()?;
        for (series, colour) in self.series.iter().zip(COLOURS.into_iter().cycle()) {
            let samples = self.positions(series);

            let band = band_outline(&samples);
            if band.len() > 2 {
                chart.draw_series([Polygon::new(band, colour.mix(0.2))])?;
            } else {
                // The band of a single sample has no area, so it is drawn as a vertical line.
                chart.draw_series([PathElement::new(band, colour.mix(0.4).stroke_width(2 * MAGNIFICATION))])?;
            }

            let style = colour.stroke_width(5);
            let line: Vec<(f64, f64)> = samples.iter().map(|sample| (sample.x, sample.y)).collect();
            let points_per_piece = match format {
                // In a bitmap, plotters draws long spikes at a thick line's sharp corners, so each segment is separate.
                PlotFormat::Png => 2,
                PlotFormat::Svg => line.len().max(2),
            };
            let pieces = line.windows(points_per_piece).map(|piece| PathElement::new(piece, style));
            let legend_line = move |(x, y)| PathElement::new([(x, y), (x + 16 * MAGNIFICATION as i32, y)], style);
            chart.draw_series(pieces)?.label(&series.name).legend(legend_line);

            let dotted = samples.iter().filter(|sample| sample.spread.is_some());
            chart.draw_series(dotted.map(|sample| Circle::new((sample.x, sample.y), 8, colour.filled())))?;
        }
        if self.has_legend() {
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperRight)
                .margin(6 * MAGNIFICATION)
                .legend_area_size(22 * MAGNIFICATION)
                .background_style(WHITE.mix(0.85))
                .label_font(font(15))
                .draw()?;
        }
        Ok(())
    }
}
