//! Curves over a shared axis.

use maud::Markup;
use plotters::{
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::{
    canvas::{
        AXIS_PADDING, Canvas, DrawResult, GRID_COLOUR, SERIES_COLOURS, TEXT_COLOUR, WIDTH,
        X_AXIS_HEIGHT, figure, font, tick_label, whole_tick_label,
    },
    series::{Series, value_range},
};

const HEIGHT: i32 = 250;
const MARGIN: i32 = 14;
const Y_AXIS_WIDTH: i32 = 46;
/// Gives the vertical axis a length where all values are zero.
const MIN_TOP_VALUE: f64 = 1e-6;
const FILL_OPACITY: f64 = 0.16;
/// A curve of more points has no room for their dots.
const MAX_DOTS: usize = 20;
const DOT_RADIUS: u32 = 3;
const DASH_LENGTH: i32 = 5;
const DASH_GAP: i32 = 4;
/// Half the width of the word `threshold`, which must stay on the canvas.
const CAPTION_HALF_WIDTH: i32 = 30;

#[derive(Default)]
pub(crate) struct CurveChart<'a> {
    pub title: &'a str,
    pub x_title: &'a str,
    pub y_title: &'a str,
    pub series: Vec<Series>,
    /// Whether the area under each curve is shaded.
    pub is_filled: bool,
    /// Whether the horizontal axis has whole numbers alone, each point with a dot.
    pub is_discrete: bool,
    /// Marked by a dashed vertical line.
    pub threshold: Option<f32>,
}

impl CurveChart<'_> {
    pub fn render(self) -> Markup {
        figure(self.title, &self.series, HEIGHT, |canvas| self.draw(canvas))
    }

    fn draw(&self, canvas: &Canvas<'_>) -> DrawResult {
        let points = self.series.iter().flat_map(|series| &series.points);
        let threshold = self.threshold.map(f64::from);
        let x_range = value_range(points.clone().map(|point| point.x).chain(threshold));
        let highest = points.map(|point| point.y).fold(MIN_TOP_VALUE, f64::max);
        let top = (1.0 + AXIS_PADDING) * highest;
        let x_label = if self.is_discrete {
            whole_tick_label
        } else {
            tick_label
        };

        let mut chart = ChartBuilder::on(canvas)
            .margin(MARGIN)
            .margin_bottom(0)
            .x_label_area_size(X_AXIS_HEIGHT)
            .y_label_area_size(Y_AXIS_WIDTH)
            .build_cartesian_2d(x_range, 0.0..top)?;
        chart
            .configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID_COLOUR)
            .axis_style(GRID_COLOUR)
            .label_style(font())
            .x_labels(7)
            .y_labels(6)
            .x_label_formatter(&x_label)
            .y_label_formatter(&tick_label)
            .x_desc(self.x_title)
            .y_desc(self.y_title)
            .draw()?;

        // The first series is drawn last, so that it lies on top.
        for (series, colour) in self.series.iter().zip(SERIES_COLOURS).rev() {
            if series.points.is_empty() {
                continue;
            }
            if self.is_filled {
                let fill = colour.mix(FILL_OPACITY);
                chart.draw_series(AreaSeries::new(series.coordinates(), 0.0, fill))?;
            }
            let has_dots = self.is_discrete && series.points.len() <= MAX_DOTS;
            let line = LineSeries::new(series.coordinates(), colour.filled().stroke_width(2));
            chart.draw_series(line.point_size(if has_dots { DOT_RADIUS } else { 0 }))?;
        }

        if let Some(threshold) = threshold {
            let ends = [(threshold, 0.0), (threshold, top)];
            let stroke = TEXT_COLOUR.stroke_width(1);
            chart.draw_series(DashedLineSeries::new(ends, DASH_LENGTH, DASH_GAP, stroke))?;
            let (x, y) = chart.backend_coord(&(threshold, top));
            let x = x.clamp(CAPTION_HALF_WIDTH, WIDTH - CAPTION_HALF_WIDTH);
            let style = font().pos(Pos::new(HPos::Center, VPos::Bottom));
            canvas.draw_text("threshold", &style, (x, y))?;
        }
        Ok(())
    }
}
