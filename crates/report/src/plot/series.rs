//! The data of a chart.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    /// A value in one row of a chart of rows, counted from the top.
    pub fn in_row(row: usize, value: f64) -> Self {
        Self {
            x: value,
            y: row as f64,
        }
    }
}

/// Points of one colour. The legend leaves out a series that has no name or no points.
pub(crate) struct Series {
    pub name: String,
    pub points: Vec<Point>,
}

impl Series {
    pub fn new(name: &str, points: impl IntoIterator<Item = Point>) -> Self {
        Self {
            name: name.into(),
            points: points.into_iter().collect(),
        }
    }

    /// The points as plotters takes them.
    pub(super) fn coordinates(&self) -> impl Iterator<Item = (f64, f64)> {
        self.points.iter().map(|point| (point.x, point.y))
    }
}

/// From the least value to the greatest. The range is never empty, so that it can be an axis.
pub(crate) fn value_range(values: impl IntoIterator<Item = f64>) -> Range<f64> {
    let mut low = f64::MAX;
    let mut high = f64::MIN;
    for value in values {
        low = low.min(value);
        high = high.max(value);
    }
    if low < high {
        low..high
    } else if low == high {
        low - 1.0..high + 1.0
    } else {
        0.0..1.0
    }
}
