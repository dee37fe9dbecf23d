//! Gaussian kernel density estimates. The values are counted in bins first, which keeps it quick.

use std::{f64::consts::TAU, ops::Range};

use crate::plot::{Point, Series, value_range};

/// A curve has this many steps, and a bin at each end of each.
const STEPS: usize = 60;
/// The kernel's bandwidth for a single value, in steps.
const BANDWIDTH_OF_ONE_VALUE: f64 = 8.0;
/// The bandwidth shrinks with this power of the number of values, as in Scott's rule.
const BANDWIDTH_EXPONENT: f64 = -0.2;

/// The values that make one curve.
pub(super) struct Group<'a> {
    pub name: &'a str,
    pub values: Vec<f32>,
}

/// One curve for each group, over the range of all their values.
pub(super) fn densities(groups: &[Group<'_>]) -> Vec<Series> {
    let all_values = groups.iter().flat_map(|group| &group.values);
    let range = value_range(all_values.map(|&value| f64::from(value)));
    groups
        .iter()
        .map(|group| Series::new(group.name, density(&group.values, &range)))
        .collect()
}

fn density(values: &[f32], range: &Range<f64>) -> Vec<Point> {
    if values.is_empty() {
        return Vec::new();
    }
    let step = (range.end - range.start) / STEPS as f64;
    let mut bins = [0.0; STEPS + 1];
    for &value in values {
        let bin = ((f64::from(value) - range.start) / step).round() as usize;
        bins[bin.min(STEPS)] += 1.0;
    }
    let size = values.len() as f64;
    let bandwidth = (BANDWIDTH_OF_ONE_VALUE * size.powf(BANDWIDTH_EXPONENT)).max(1.0);
    let area = size * bandwidth * step * TAU.sqrt();

    let mut points = Vec::new();
    for position in 0..=STEPS {
        let mut height = 0.0;
        for (bin, count) in bins.iter().enumerate() {
            let distance = position.abs_diff(bin) as f64 / bandwidth;
            height += count * (-0.5 * distance.powi(2)).exp();
        }
        points.push(Point {
            x: range.start + step * position as f64,
            y: height / area,
        });
    }
    points
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_density_has_an_area_of_one() {
        let points = density(&[2.5, 3.0, 3.5], &(0.0..6.0));
        let step = 6.0 / STEPS as f64;
        let area: f64 = points.iter().map(|point| step * point.y).sum();
        assert!((area - 1.0).abs() < 0.01);
    }
}
