//! Which articles a curator should look at.
//!
//! Verdicts on the articles nearest to the cut teach a method most, but say nothing about its precision.
//! So a share of each label's articles is a random sample of its predictions.

use litlabel_store::Prediction;

/// One in this many is drawn at random.
const RANDOM_SHARE: usize = 4;
/// Another shuffle than the one that samples for training.
const SEED: u64 = 0x7265_7669_6577;

/// Why an article is on the sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chosen {
    /// It was drawn from the predictions.
    Random,
    /// Its score is near the threshold.
    Uncertain,
}

/// Up to `count` of one label's rows that have no verdict, in an order that does not betray their scores.
pub fn choose_for_review(rows: &[Prediction], count: usize) -> Vec<(&Prediction, Chosen)> {
    let mut open: Vec<_> = rows.iter().filter(|row| row.verdict.is_none()).collect();
    open.sort_by_key(|row| (!row.predicted, row.doc_id.rank(SEED)));
    let drawn = open
        .iter()
        .take(count.div_ceil(RANDOM_SHARE))
        .filter(|row| row.predicted)
        .count();
    let distance = |row: &Prediction| {
        row.threshold
            .map_or(-row.score, |threshold| (row.score - threshold).abs())
    };
    open[drawn..].sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    let how = (0..count).map(|place| {
        if place < drawn {
            Chosen::Random
        } else {
            Chosen::Uncertain
        }
    });
    let mut chosen: Vec<_> = open.into_iter().zip(how).collect();
    chosen.sort_by_key(|(row, _)| row.doc_id.rank(SEED + 1));
    chosen
}
