//! A horizontal bar chart or dot plot, with a named row for each thing.

use maud::Markup;
use plotters::prelude::*;

use super::{
    canvas::{
        AXIS_PADDING, Canvas, DrawResult, GRID_COLOUR, NAME_WIDTH, ROW_HEIGHT, SERIES_COLOURS,
        WIDTH, X_AXIS_HEIGHT, draw_row_name, figure, font, tick_label, whole_tick_label,
    },
    series::{Series, value_range},
};

const TOP_MARGIN: i32 = 6;
const RIGHT_MARGIN: i32 = 16;
/// For the top margin and the axis.
const HEIGHT_WITHOUT_ROWS: i32 = 50;
/// As a share of a row's height.
const BAR_HALF_HEIGHT: f64 = 0.33;
/// The series' dots are spread over this share of a row's height, so that equal values hide none.
const DOT_SPREAD: f64 = 0.4;
const DOT_RADIUS: i32 = 4;
const DOT_OPACITY: f64 = 0.8;

/// How a value is shown.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mark {
    /// For counts. The axis starts at zero, and has whole numbers.
    Bar,
    Dot,
}

pub(crate) struct RowChart<'a> {
    pub title: &'a str,
    pub x_title: &'a str,
    /// From the top.
    pub row_names: Vec<&'a str>,
    /// Of points that `Point::in_row` makes.
    pub series: Vec<Series>,
    pub mark: Mark,
}

impl RowChart<'_> {
    pub fn render(self) -> Markup {
        let height = ROW_HEIGHT * self.row_names.len() as i32 + HEIGHT_WITHOUT_ROWS;
        figure(self.title, &self.series, height, |canvas| self.draw(canvas))
    }

    fn draw(&self, canvas: &Canvas<'_>) -> DrawResult {
        let has_bars = self.mark == Mark::Bar;
        let points = self.series.iter().flat_map(|series| &series.points);
        let values = value_range(points.map(|point| point.x).chain(has_bars.then_some(0.0)));
        let padding = AXIS_PADDING * (values.end - values.start);
        let left = if has_bars {
            0.0
        } else {
            values.start - padding
        };
        let right = values.end + padding;
        // The vertical axis runs backwards, which puts row 0 at the top.
        let bottom = self.row_names.len() as f64 - 0.5;
        let top = -0.5;
        let x_label = if has_bars {
            whole_tick_label
        } else {
            tick_label
        };

        let mut chart = ChartBuilder::on(canvas)
            .margin_top(TOP_MARGIN)
            .margin_left(NAME_WIDTH)
            .margin_right(RIGHT_MARGIN)
            .x_label_area_size(X_AXIS_HEIGHT)
            .build_cartesian_2d(left..right, bottom..top)?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID_COLOUR)
            .axis_style(GRID_COLOUR)
            .label_style(font())
            .x_labels(5)
            .x_label_formatter(&x_label)
            .x_desc(self.x_title)
            .draw()?;

        for (row, name) in self.row_names.iter().enumerate() {
            let (_, y) = chart.backend_coord(&(values.start, row as f64));
            draw_row_name(canvas, name, y)?;
            let ends = [(NAME_WIDTH, y), (WIDTH - RIGHT_MARGIN, y)];
            canvas.draw(&PathElement::new(ends, GRID_COLOUR))?;
        }

        // The first series is drawn last, so that it lies on top.
        for (index, (series, colour)) in self.series.iter().zip(SERIES_COLOURS).enumerate().rev() {
            if has_bars {
                chart.draw_series(series.coordinates().map(|(value, row)| {
                    let corners = [(0.0, row - BAR_HALF_HEIGHT), (value, row + BAR_HALF_HEIGHT)];
                    Rectangle::new(corners, colour.filled())
                }))?;
            } else {
                let offset = DOT_SPREAD * ((index as f64 + 0.5) / self.series.len() as f64 - 0.5);
                let style = colour.mix(DOT_OPACITY).filled();
                let dot = |(value, row)| Circle::new((value, row + offset), DOT_RADIUS, style);
                chart.draw_series(series.coordinates().map(dot))?;
            }
        }
        Ok(())
    }
}
