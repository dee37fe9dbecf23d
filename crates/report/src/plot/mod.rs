//! Three kinds of chart, drawn by plotters as SVG. They know nothing of runs or labels.

mod canvas;
mod curves;
mod matrix;
mod rows;
mod series;

pub(crate) use curves::CurveChart;
pub(crate) use matrix::matrix_chart;
pub(crate) use rows::{Mark, RowChart};
pub(crate) use series::{Point, Series, value_range};
