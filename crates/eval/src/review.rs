//! Which articles a curator should look at.
//!
//! Verdicts on the articles nearest to the threshold teach a method most, but say nothing about its precision.
//! So a share of each label's articles is a random sample of its predictions.

use litlabel_store::Prediction;

/// One in this many is drawn at random.
const ROWS_PER_RANDOM_ROW: usize = 4;
/// For another shuffle than the one that samples for training. It spells `review` in ASCII.
const SAMPLE_SEED: u64 = 0x7265_7669_6577;
/// For the order on the sheet, in which the random rows must not come first.
const ORDER_SEED: u64 = SAMPLE_SEED + 1;

/// Why an article is on the sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chosen {
    /// It was drawn from the predictions.
    Random,
    /// Its score is near the threshold.
    Uncertain,
}

/// An article for a curator to judge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReviewRow<'a> {
    /// What the run made of it.
    pub prediction: &'a Prediction,
    /// Why it is on the sheet.
    pub chosen: Chosen,
}

/// Up to `count` of one label's rows that have a score and no verdict, in an order that does not
/// betray their scores.
pub fn choose_for_review(rows: &[Prediction], count: usize) -> Vec<ReviewRow<'_>> {
    let mut unreviewed: Vec<_> = rows
        .iter()
        .filter(|row| row.verdict.is_none() && row.score.is_some())
        .collect();
    // The predicted rows come first, shuffled.
    unreviewed.sort_by_key(|row| (!row.predicted, row.doc_id.rank(SAMPLE_SEED)));
    let random_count = unreviewed
        .iter()
        .take(count.div_ceil(ROWS_PER_RANDOM_ROW))
        .filter(|row| row.predicted)
        .count();
    let (random, others) = unreviewed.split_at_mut(random_count);
    others.sort_by(|a, b| certainty(a).total_cmp(&certainty(b)));

    let random = random.iter().map(|&prediction| ReviewRow {
        prediction,
        chosen: Chosen::Random,
    });
    let uncertain = others.iter().map(|&prediction| ReviewRow {
        prediction,
        chosen: Chosen::Uncertain,
    });
    let mut sheet: Vec<_> = random.chain(uncertain).take(count).collect();
    sheet.sort_by_key(|row| row.prediction.doc_id.rank(ORDER_SEED));
    sheet
}

/// The score's distance from the threshold. Without a threshold nothing is accepted, so the highest
/// score is the least certain.
fn certainty(row: &Prediction) -> f32 {
    match (row.score, row.threshold) {
        (Some(score), Some(threshold)) => (score - threshold).abs(),
        (Some(score), None) => -score,
        (None, _) => f32::INFINITY,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_article_that_a_curator_added_is_never_chosen() {
        let scored = Prediction {
            doc_id: "1".into(),
            score: Some(0.2),
            ..Prediction::default()
        };
        let added = Prediction {
            doc_id: "2".into(),
            predicted: true,
            verdict: Some(true),
            ..Prediction::default()
        };
        let rows = [added, scored];
        assert_eq!(
            choose_for_review(&rows, 10),
            [ReviewRow {
                prediction: &rows[1],
                chosen: Chosen::Uncertain
            }]
        );
    }
}
