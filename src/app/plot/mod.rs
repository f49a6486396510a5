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

/// The figure's width and height as it is shown.
const SIZE: [u32; 2] = [1000, 440];

/// Everything is drawn so many times as large. That gives a PNG enough pixels for print, and an SVG finer coordinates.
const SCALE: u32 = 3;

const FOOTNOTE_HEIGHT: u32 = 22;

const FONT: &str = "sans-serif";

/// Okabe and Ito's, which stay distinct without full colour vision.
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
    pub fn of_path(path: &Path) -> Option<Self> {
        let named = [("svg", Self::Svg), ("png", Self::Png)].into_iter();
        path.extension()
            .and_then(|own| named.filter(|(name, _)| own.eq_ignore_ascii_case(name)).map(|(_, format)| format).next())
    }
}

pub struct Figure {
    pub title: String,
    pub caption: String,
    /// A line under the panels, which may be empty.
    pub footnote: String,
    /// Side by side.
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
    /// It is shown if there are several.
    pub name: String,
    pub samples: Vec<Sample>,
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub x: f64,
    pub y: f64,
    /// The bottom and the top of a band. A sample that has one is also marked with a dot.
    pub spread: Option<[f64; 2]>,
}

/// Where a world is, as a title says it.
pub fn surface(edges: Edges) -> String {
    match edges {
        Edges::Wrap => "on a torus".into(),
        Edges::Dead => "within a dead border".into(),
        Edges::Open => "on the open plane".into(),
        _ => format!("on a {edges}"),
    }
}

type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

impl Figure {
    pub fn encode(&self, format: PlotFormat) -> anyhow::Result<Vec<u8>> {
        plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
            .map_err(|_| anyhow!("the built-in font is damaged"))?;
        let [width, height] = SIZE.map(|side| side * SCALE);
        if let PlotFormat::Svg = format {
            let mut text = String::new();
            self.draw(&SVGBackend::with_string(&mut text, (width, height)).into_drawing_area(), format)?;
            let sized = |[width, height]: [u32; 2]| format!("width=\"{width}\" height=\"{height}\"");
            return Ok(text.replacen(&sized([width, height]), &sized(SIZE), 1).into());
        }
        let mut pixels = vec![0; (3 * width * height) as usize];
        let mut bytes = Vec::new();
        self.draw(&BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area(), format)?;
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&pixels)?;
        writer.finish()?;
        Ok(bytes)
    }

    fn draw<B: DrawingBackend>(&self, page: &DrawingArea<B, Shift>, format: PlotFormat) -> Drawn<B> {
        page.fill(&WHITE)?;
        let footnote_height = if self.footnote.is_empty() { 0 } else { FOOTNOTE_HEIGHT };
        let lines = [(&self.title, 12, 22), (&self.caption, 40, 15), (&self.footnote, SIZE[1] - footnote_height, 13)];
        for (text, top, size) in lines.into_iter().filter(|(text, ..)| !text.is_empty()) {
            // XML has no place for these characters.
            let text =
                text.replace(|symbol: char| symbol.is_control() || matches!(symbol, '\u{fffe}' | '\u{ffff}'), " ");
            let (width, _) = page.estimate_text_size(&text, &font(size).into())?;
            let fitted = font(size)
                .resize(font(size).get_size() * (0.9 * f64::from(SIZE[0] * SCALE) / f64::from(width)).min(1.0));
            let style = TextStyle::from(fitted).pos(Pos::new(HPos::Center, VPos::Top));
            page.draw_text(&text, &style, ((SIZE[0] * SCALE / 2) as i32, (top * SCALE) as i32))?;
        }
        let areas = page.margin(62 * SCALE, (4 + footnote_height) * SCALE, 6 * SCALE, 10 * SCALE).split_evenly((1, 2));
        self.panels.iter().zip(&areas).try_for_each(|(panel, area)| panel.draw(area, format))?;
        page.present()
    }
}

fn font(size: u32) -> FontDesc<'static> {
    (FONT, f64::from(size * SCALE)).into_font()
}

impl Panel {
    /// A series' samples from left to right, with each value as its position along its axis.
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

    /// The positions that the two axes span. A vertical axis starts at 0, or at a whole power if it is logarithmic.
    fn ranges(&self) -> [Range<f64>; 2] {
        let all_samples: Vec<Sample> = self.series.iter().flat_map(|series| self.positions(series)).collect();
        let samples = || all_samples.iter();
        let [left, right] =
            [f64::min, f64::max].map(|pick| samples().map(|sample| sample.x).reduce(pick).unwrap_or(0.0));
        let heights = || samples().flat_map(|sample| sample.spread.unwrap_or([sample.y; 2]));
        let bottom =
            if self.y_scale == Scale::Linear { 0.0 } else { heights().reduce(f64::min).unwrap_or(0.0).floor() };
        let height = heights().fold(bottom, f64::max) - bottom;
        let has_dots = samples().any(|sample| sample.spread.is_some());
        let margin = if self.x_scale != Scale::Linear && right - left < 1.0 {
            // This brings at least one tick into view.
            0.6
        } else if left == right {
            0.05
        } else if has_dots {
            0.04 * (right - left)
        } else {
            0.0
        };
        // Ticks that are closer than a number's precision could not be counted off.
        let margin = margin.max(1e-9 * right);
        let legend_rows = if self.series.len() > 1 { self.series.len().min(COLOURS.len()) } else { 0 };
        let height = if height > 0.0 { height / (0.94 - 0.06 * legend_rows as f64) } else { 1.0 };
        let min_height = if self.y_scale == Scale::Linear { 0.0 } else { 1.0 };
        [left - margin..right + margin, bottom..bottom + height.max(min_height)]
    }

    fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>, format: PlotFormat) -> Drawn<B> {
        let [across, up] = self.ranges();
        let mut chart = ChartBuilder::on(area)
            .margin(8 * SCALE)
            .margin_right(22 * SCALE)
            .x_label_area_size(44 * SCALE)
            .y_label_area_size(88 * SCALE)
            .build_cartesian_2d(Axis::new(self.x_scale, across), Axis::new(self.y_scale, up))?;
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
            .axis_style(BLACK.stroke_width(SCALE))
            .set_all_tick_mark_size(4 * SCALE)
            .label_style(font(15))
            .axis_desc_style(font(17))
            .draw()?;
        for (series, colour) in self.series.iter().zip(COLOURS.into_iter().cycle()) {
            let samples = self.positions(series);
            let marked = || samples.iter().filter_map(|sample| Some((sample.x, sample.y, sample.spread?)));
            let band =
                marked().map(|(x, _, [low, _])| (x, low)).chain(marked().rev().map(|(x, _, [_, high])| (x, high)));
            let band: Vec<(f64, f64)> = band.collect();
            if band.len() > 2 {
                chart.draw_series([Polygon::new(band, colour.mix(0.2))])?;
            } else {
                chart.draw_series([PathElement::new(band, colour.mix(0.4).stroke_width(2 * SCALE))])?;
            }
            let style = colour.stroke_width(5);
            let line: Vec<(f64, f64)> = samples.iter().map(|sample| (sample.x, sample.y)).collect();
            // In a bitmap, plotters draws long spikes at a thick line's sharp corners.
            let points_in_a_piece = if let PlotFormat::Png = format { 2 } else { line.len() };
            let pieces = line.windows(points_in_a_piece.max(2)).map(|piece| PathElement::new(piece, style));
            let legend = move |(x, y)| PathElement::new([(x, y), (x + 16 * SCALE as i32, y)], style);
            chart.draw_series(pieces)?.label(&series.name).legend(legend);
            chart.draw_series(marked().map(|(x, y, _)| Circle::new((x, y), 8, colour.filled())))?;
        }
        if self.series.len() < 2 {
            return Ok(());
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::UpperRight).margin(6 * SCALE).legend_area_size(22 * SCALE);
        legend.background_style(WHITE.mix(0.85)).label_font(font(15)).draw()
    }
}
