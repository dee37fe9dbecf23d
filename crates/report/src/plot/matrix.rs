//! A heat map of shares, whose columns are the same things as its rows.

use maud::Markup;
use plotters::{
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::canvas::{
    Canvas, DrawResult, FONT_FAMILY, NAME_WIDTH, ROW_HEIGHT, SERIES_COLOURS, TEXT_COLOUR, WIDTH,
    draw_row_name, figure, font,
};

const BOTTOM_MARGIN: i32 = 4;
/// Fewer columns than this do not get wider.
const MIN_COLUMNS: usize = 6;
const CELL_FONT_SIZE: i32 = 13;
/// The opacity of a cell whose share is 0.
const MIN_OPACITY: f64 = 0.04;
/// A cell with a greater share is dark, and has white text.
const DARK_SHARE: f64 = 0.6;
/// A smaller share would read as 0 percent, and is not written.
const MIN_WRITTEN_SHARE: f64 = 0.005;

/// `share` takes a row and a column, and gives a value from 0 to 1. The diagonal stays empty, and
/// the columns are headed by the rows' numbers.
pub(crate) fn matrix_chart(
    title: &str,
    names: &[&str],
    share: impl Fn(usize, usize) -> f64,
) -> Markup {
    let height = ROW_HEIGHT * (names.len() as i32 + 1) + BOTTOM_MARGIN;
    let cell_width = (WIDTH - NAME_WIDTH) / names.len().max(MIN_COLUMNS) as i32;
    let left_of = |column: usize| NAME_WIDTH + cell_width * column as i32;
    figure(title, &[], height, |canvas| {
        for (row, name) in names.iter().enumerate() {
            let number = row + 1;
            let top = ROW_HEIGHT * number as i32;
            draw_row_name(canvas, &format!("{number} {name}"), top + ROW_HEIGHT / 2)?;
            let heading_centre = (left_of(row) + cell_width / 2, ROW_HEIGHT / 2);
            canvas.draw_text(&number.to_string(), &font().pos(centred()), heading_centre)?;
            for column in (0..names.len()).filter(|&column| column != row) {
                let cell = MatrixCell {
                    left: left_of(column),
                    top,
                    width: cell_width,
                };
                cell.draw(canvas, share(row, column))?;
            }
        }
        Ok(())
    })
}

fn centred() -> Pos {
    Pos::new(HPos::Center, VPos::Center)
}

struct MatrixCell {
    left: i32,
    top: i32,
    width: i32,
}

impl MatrixCell {
    fn draw(self, canvas: &Canvas<'_>, share: f64) -> DrawResult {
        let Self { left, top, width } = self;
        let corners = [(left, top), (left + width - 1, top + ROW_HEIGHT - 1)];
        let opacity = MIN_OPACITY + (1.0 - MIN_OPACITY) * share;
        canvas.draw(&Rectangle::new(
            corners,
            SERIES_COLOURS[0].mix(opacity).filled(),
        ))?;
        if share >= MIN_WRITTEN_SHARE {
            let colour = if share > DARK_SHARE {
                &WHITE
            } else {
                &TEXT_COLOUR
            };
            let style = (FONT_FAMILY, CELL_FONT_SIZE)
                .into_font()
                .color(colour)
                .pos(centred());
            let centre = (left + width / 2, top + ROW_HEIGHT / 2);
            canvas.draw_text(&format!("{:.0}", 100.0 * share), &style, centre)?;
        }
        Ok(())
    }
}
