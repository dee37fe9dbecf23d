//! The weak labels that WSL trains on: guesses from ZSL's scores, or from the label's terms.

use crate::{
    Method, Rule,
    thresholds::rule::{LabelScores, quantile},
};

/// Turns a median absolute deviation (MAD) into a normal distribution's standard deviation.
const MAD_TO_DEVIATION: f32 = 1.4826;
/// `wsl-combined` takes a candidate as positive if it is this many standard deviations above the
/// background's median.
const DEVIATIONS_ABOVE_BACKGROUND: f32 = 3.0;

/// What one training article's weak label is made from.
#[derive(Clone, Copy)]
pub(super) struct WeakSignals {
    /// Its ZSL score.
    pub similarity: f32,
    /// Whether the label's name occurs in it, or for `wsl-combined` any term.
    pub occurs: bool,
    /// Whether it was drawn as a background article.
    pub is_background: bool,
}

/// Each article's weak label, or `None` for one that is left out of the training. The error says
/// why there are no weak labels.
pub(super) fn weak_labels(
    method: Method,
    rule: Rule,
    articles: &[WeakSignals],
) -> Result<Vec<Option<bool>>, &'static str> {
    match method {
        Method::WslOccurrence => Ok(articles
            .iter()
            .map(|article| Some(article.occurs))
            .collect()),
        Method::WslCombined => against_background(articles),
        _ => by_similarity(rule, articles),
    }
}

/// An article is positive if the rule accepts its ZSL score.
fn by_similarity(rule: Rule, articles: &[WeakSignals]) -> Result<Vec<Option<bool>>, &'static str> {
    let similarities: Vec<_> = articles.iter().map(|article| article.similarity).collect();
    let threshold = rule.cut(&LabelScores {
        candidates: &similarities,
        background: &background_similarities(articles),
        ..LabelScores::default()
    })?;
    Ok(similarities
        .iter()
        .map(|&similarity| Some(similarity > threshold))
        .collect())
}

/// The background is negative, the likely candidates are positive, and the rest is left out.
fn against_background(articles: &[WeakSignals]) -> Result<Vec<Option<bool>>, &'static str> {
    let background = background_similarities(articles);
    let median = quantile(&background, 0.5)?;
    let distances: Vec<_> = background
        .iter()
        .map(|score| (score - median).abs())
        .collect();
    let mad = quantile(&distances, 0.5)?;
    let threshold = median + DEVIATIONS_ABOVE_BACKGROUND * MAD_TO_DEVIATION * mad;

    let weak_label = |article: &WeakSignals| {
        if article.is_background {
            Some(false)
        } else if article.occurs || article.similarity > threshold {
            Some(true)
        } else {
            None
        }
    };
    Ok(articles.iter().map(weak_label).collect())
}

fn background_similarities(articles: &[WeakSignals]) -> Vec<f32> {
    articles
        .iter()
        .filter(|article| article.is_background)
        .map(|article| article.similarity)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_candidate_is_positive_by_a_term_or_far_above_the_background() {
        let candidate = |similarity, occurs| WeakSignals {
            similarity,
            occurs,
            is_background: false,
        };
        let background = |similarity| WeakSignals {
            similarity,
            occurs: true,
            is_background: true,
        };
        // The median is 0.2 and the MAD 0.1, so the threshold is 0.2 + 3 × 0.14826 = 0.645.
        let articles = [
            background(0.1),
            background(0.2),
            background(0.3),
            candidate(0.64, false),
            candidate(0.65, false),
            candidate(0.0, true),
        ];
        assert_eq!(
            weak_labels(Method::WslCombined, Rule::Mixture, &articles).unwrap(),
            [
                Some(false),
                Some(false),
                Some(false),
                None,
                Some(true),
                Some(true)
            ]
        );
    }
}
