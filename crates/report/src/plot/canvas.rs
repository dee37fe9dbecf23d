//! What all charts share: their frame, colours and lettering. Lengths are in pixels.
//!
//! Titles and legends are HTML and not SVG, so that they wrap.

use std::error::Error;

use maud::{Markup, PreEscaped, html};
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::series::Series;

pub(super) const WIDTH: i32 = 460;
pub(super) const ROW_HEIGHT: i32 = 22;
/// The room on the left for the rows' names.
pub(super) const NAME_WIDTH: i32 = 196;
/// Between a row's name and the row.
const NAME_GAP: i32 = 8;
const MAX_NAME_CHARACTERS: usize = 28;
/// The room for the ticks and the title of the horizontal axis.
pub(super) const X_AXIS_HEIGHT: i32 = 42;
/// An axis goes on past its values by this share of their range.
pub(super) const AXIS_PADDING: f64 = 0.06;

pub(super) const FONT_FAMILY: &str = "sans-serif";
const FONT_SIZE: i32 = 15;
pub(super) const TEXT_COLOUR: RGBColor = RGBColor(70, 80, 92);
pub(super) const GRID_COLOUR: RGBColor = RGBColor(230, 233, 237);
/// Okabe and Ito's, which the colour-blind can tell apart.
pub(super) const SERIES_COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(90, 90, 90),
];

pub(super) type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type DrawResult = Result<(), Box<dyn Error>>;

/// A chart with its title above it and its legend below.
pub(super) fn figure(
    title: &str,
    legend: &[Series],
    height: i32,
    draw: impl FnOnce(&Canvas<'_>) -> DrawResult,
) -> Markup {
    let mut svg = String::new();
    let backend = SVGBackend::with_string(&mut svg, (WIDTH as u32, height as u32));
    draw(&backend.into_drawing_area()).expect("a string takes any drawing");
    html! {
        figure {
            figcaption { (title) }
            // plotters escapes the text that it draws.
            div role="img" aria-label=(title) { (PreEscaped(svg)) }
            ul.legend {
                @for (series, RGBColor(red, green, blue)) in legend.iter().zip(SERIES_COLOURS) {
                    @if !series.name.is_empty() && !series.points.is_empty() {
                        li {
                            i style={ "background:rgb(" (red) "," (green) "," (blue) ")" } {}
                            (series.name)
                        }
                    }
                }
            }
        }
    }
}

pub(super) fn font() -> TextStyle<'static> {
    (FONT_FAMILY, FONT_SIZE).into_font().color(&TEXT_COLOUR)
}

/// A tick's value, to at most four decimals.
pub(super) fn tick_label(value: &f64) -> String {
    let rounded = (value * 1e4).round() / 1e4;
    // Adding zero turns -0 into 0.
    (rounded + 0.0).to_string()
}

/// For an axis of whole numbers, on which the ticks between them have no label.
pub(super) fn whole_tick_label(value: &f64) -> String {
    if value.fract() == 0.0 {
        tick_label(value)
    } else {
        String::new()
    }
}

/// Writes a name to the left of its row, cut short if it is too long.
pub(super) fn draw_row_name(canvas: &Canvas<'_>, name: &str, y: i32) -> DrawResult {
    let shortened: String = if name.chars().count() > MAX_NAME_CHARACTERS {
        name.chars()
            .take(MAX_NAME_CHARACTERS - 1)
            .chain(['…'])
            .collect()
    } else {
        name.into()
    };
    let style = font().pos(Pos::new(HPos::Right, VPos::Center));
    Ok(canvas.draw_text(&shortened, &style, (NAME_WIDTH - NAME_GAP, y))?)
}
