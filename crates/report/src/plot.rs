//! Three kinds of chart, drawn by plotters as SVG. Titles and legends are HTML, so that they wrap.

use std::{error::Error, ops::Range};

use maud::{Markup, PreEscaped, html};
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

const WIDTH: u32 = 460;
const ROW: i32 = 22;
/// The room for a row's name, in pixels and in characters.
const NAMES: (i32, usize) = (196, 28);
const INK: RGBColor = RGBColor(70, 80, 92);
const GRID: RGBColor = RGBColor(230, 233, 237);
/// Okabe and Ito's, which the colour-blind can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(90, 90, 90),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn Error>>;
/// A name for the legend, and points.
pub(crate) type Series = (String, Vec<(f64, f64)>);

fn font() -> TextStyle<'static> {
    ("sans-serif", 15).into_font().color(&INK)
}

fn tick(value: &f64) -> String {
    ((value * 1e4).round() / 1e4 + 0.0).to_string()
}

fn whole_tick(value: &f64) -> String {
    if value.fract() == 0.0 {
        tick(value)
    } else {
        String::new()
    }
}

fn figure(
    title: &str,
    legend: &[&str],
    height: i32,
    draw: impl FnOnce(&Area<'_>) -> Drawn,
) -> Markup {
    let mut svg = String::new();
    draw(&SVGBackend::with_string(&mut svg, (WIDTH, height as u32)).into_drawing_area())
        .expect("a string takes any drawing");
    html! {
        figure {
            figcaption { (title) }
            // plotters escapes the text that it draws.
            div role="img" aria-label=(title) { (PreEscaped(svg)) }
            ul.legend {
                @for (name, RGBColor(red, green, blue)) in legend.iter().zip(COLOURS).filter(|(name, _)| !name.is_empty()) {
                    li { i style={ "background:rgb(" (red) "," (green) "," (blue) ")" } {} (name) }
                }
            }
        }
    }
}

fn names(series: &[Series]) -> Vec<&str> {
    series
        .iter()
        .map(|(name, points)| if points.is_empty() { "" } else { name.as_str() })
        .collect()
}

/// From the least to the most, and never empty.
pub(crate) fn span(values: impl IntoIterator<Item = f64>) -> Range<f64> {
    let (low, high) = values
        .into_iter()
        .fold((f64::MAX, f64::MIN), |(low, high), value| {
            (low.min(value), high.max(value))
        });
    if low < high {
        low..high
    } else if low == high {
        low - 1.0..high + 1.0
    } else {
        0.0..1.0
    }
}

/// Curves over a shared axis.
#[derive(Default)]
pub(crate) struct Curves<'a> {
    pub title: &'a str,
    pub axes: [&'a str; 2],
    pub series: Vec<Series>,
    pub filled: bool,
    /// Whether the horizontal axis has whole numbers alone, each point with a dot.
    pub counted: bool,
    pub threshold: Option<f32>,
}

impl Curves<'_> {
    pub fn draw(self) -> Markup {
        let points = || {
            self.series
                .iter()
                .flat_map(|(_, points)| points.iter().copied())
        };
        let across = span(
            points()
                .map(|point| point.0)
                .chain(self.threshold.map(f64::from)),
        );
        let top = 1.06 * points().map(|point| point.1).fold(1e-6, f64::max);
        figure(self.title, &names(&self.series), 250, |area| {
            let mut chart = ChartBuilder::on(area)
                .margin(14)
                .margin_bottom(0)
                .x_label_area_size(42)
                .y_label_area_size(46)
                .build_cartesian_2d(across.clone(), 0.0..top)?;
            chart
                .configure_mesh()
                .disable_x_mesh()
                .max_light_lines(0)
                .bold_line_style(GRID)
                .axis_style(GRID)
                .label_style(font())
                .x_labels(7)
                .y_labels(6)
                .x_label_formatter(&if self.counted { whole_tick } else { tick })
                .y_label_formatter(&tick)
                .x_desc(self.axes[0])
                .y_desc(self.axes[1])
                .draw()?;
            for ((_, points), colour) in self
                .series
                .iter()
                .zip(COLOURS)
                .filter(|((_, points), _)| !points.is_empty())
                .rev()
            {
                if self.filled {
                    chart.draw_series(AreaSeries::new(
                        points.iter().copied(),
                        0.0,
                        colour.mix(0.16),
                    ))?;
                }
                let dots = if self.counted && points.len() <= 20 {
                    3
                } else {
                    0
                };
                chart.draw_series(
                    LineSeries::new(points.iter().copied(), colour.filled().stroke_width(2))
                        .point_size(dots),
                )?;
            }
            if let Some(cut) = self.threshold.map(f64::from) {
                chart.draw_series(DashedLineSeries::new(
                    [(cut, 0.0), (cut, top)],
                    5,
                    4,
                    INK.stroke_width(1),
                ))?;
                let (x, y) = chart.backend_coord(&(cut, top));
                area.draw_text(
                    "threshold",
                    &font().pos(Pos::new(HPos::Center, VPos::Bottom)),
                    (x.clamp(30, WIDTH as i32 - 30), y),
                )?;
            }
            Ok(())
        })
    }
}

fn draw_name(area: &Area<'_>, name: &str, y: i32) -> Drawn {
    let short: String = if name.chars().count() > NAMES.1 {
        name.chars().take(NAMES.1 - 1).chain(['…']).collect()
    } else {
        name.into()
    };
    Ok(area.draw_text(
        &short,
        &font().pos(Pos::new(HPos::Right, VPos::Center)),
        (NAMES.0 - 8, y),
    )?)
}

/// A named row for each thing. A series' points are a value and a row's index. They are bars if `bars`, else dots.
pub(crate) fn rows(
    title: &str,
    axis: &str,
    rows: &[&str],
    series: &[Series],
    bars: bool,
) -> Markup {
    let values = span(
        series
            .iter()
            .flat_map(|(_, points)| points)
            .map(|point| point.0)
            .chain(bars.then_some(0.0)),
    );
    let room = 0.06 * (values.end - values.start);
    figure(
        title,
        &names(series),
        ROW * rows.len() as i32 + 50,
        |area| {
            let across = if bars { 0.0 } else { values.start - room }..values.end + room;
            let mut chart = ChartBuilder::on(area)
                .margin_top(6)
                .margin_left(NAMES.0)
                .margin_right(16)
                .x_label_area_size(42)
                .build_cartesian_2d(across, rows.len() as f64 - 0.5..-0.5)?;
            chart
                .configure_mesh()
                .disable_y_mesh()
                .max_light_lines(0)
                .bold_line_style(GRID)
                .axis_style(GRID)
                .label_style(font())
                .x_labels(5)
                .x_label_formatter(&if bars { whole_tick } else { tick })
                .x_desc(axis)
                .draw()?;
            for (row, name) in rows.iter().enumerate() {
                let y = chart.backend_coord(&(values.start, row as f64)).1;
                draw_name(area, name, y)?;
                area.draw(&PathElement::new(
                    [(NAMES.0, y), (WIDTH as i32 - 16, y)],
                    GRID,
                ))?;
            }
            for (place, ((_, points), colour)) in series.iter().zip(COLOURS).enumerate().rev() {
                // Each series lies a little lower, so that equal values hide none.
                let shift = 0.4 * ((place as f64 + 0.5) / series.len() as f64 - 0.5);
                if bars {
                    chart.draw_series(points.iter().map(|&(value, row)| {
                        Rectangle::new([(0.0, row - 0.33), (value, row + 0.33)], colour.filled())
                    }))?;
                } else {
                    chart.draw_series(points.iter().map(|&(value, row)| {
                        Circle::new((value, row + shift), 4, colour.mix(0.8).filled())
                    }))?;
                }
            }
            Ok(())
        },
    )
}

/// A square of shares from 0 to 1. The columns are the rows, by number.
pub(crate) fn matrix(title: &str, rows: &[&str], share: impl Fn(usize, usize) -> f64) -> Markup {
    figure(title, &[], ROW * (rows.len() as i32 + 1) + 4, |area| {
        let (width, centred) = (
            (WIDTH as i32 - NAMES.0) / rows.len().max(6) as i32,
            Pos::new(HPos::Center, VPos::Center),
        );
        for (row, name) in rows.iter().enumerate() {
            let top = ROW * (row as i32 + 1);
            draw_name(area, &format!("{} {name}", row + 1), top + ROW / 2)?;
            area.draw_text(
                &(row + 1).to_string(),
                &font().pos(centred),
                (NAMES.0 + width * row as i32 + width / 2, ROW / 2),
            )?;
            for column in (0..rows.len()).filter(|&column| column != row) {
                let (left, share) = (NAMES.0 + width * column as i32, share(row, column));
                area.draw(&Rectangle::new(
                    [(left, top), (left + width - 1, top + ROW - 1)],
                    COLOURS[0].mix(0.04 + 0.96 * share).filled(),
                ))?;
                let style = ("sans-serif", 13)
                    .into_font()
                    .color(if share > 0.6 { &WHITE } else { &INK })
                    .pos(centred);
                if share >= 0.005 {
                    area.draw_text(
                        &format!("{:.0}", 100.0 * share),
                        &style,
                        (left + width / 2, top + ROW / 2),
                    )?;
                }
            }
        }
        Ok(())
    })
}
