//! Numbers and names, as the page words them.

use litlabel_core::Origin;
use litlabel_store::Metric;

/// `1,204`.
pub(super) fn with_commas(count: impl ToString) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// `0.874` as `87%`.
pub(super) fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// `0.87 (0.81 to 0.92)`, or the value alone if it has no interval.
pub(super) fn with_interval(metric: &Metric) -> String {
    let value = metric.value;
    match (metric.low, metric.high) {
        (Some(low), Some(high)) => format!("{value:.2} ({low:.2} to {high:.2})"),
        _ => format!("{value:.2}"),
    }
}

pub(super) fn origin_name(origin: Origin) -> &'static str {
    match origin {
        Origin::PromotedConcept => "promoted concept",
        Origin::PromotedSupplementary => "promoted record",
        Origin::EntryCombination => "heading with qualifier",
        Origin::Split => "split",
        Origin::PreviouslyIndexed => "previously indexed",
        Origin::BrandNew => "brand new",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_separate_the_thousands() {
        assert_eq!(with_commas(999), "999");
        assert_eq!(with_commas(1_204_000), "1,204,000");
    }
}
