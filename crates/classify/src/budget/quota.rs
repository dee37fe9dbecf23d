//! How many of a label's candidates may be embedded.

use std::str::FromStr;

use litlabel_store::StoreError;
use serde::Serialize;

use crate::Job;

/// The most candidates of one label to embed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Budget {
    /// So many.
    Articles(usize),
    /// This share of them.
    Share(f64),
}

impl FromStr for Budget {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let budget = match text.trim().strip_suffix('%') {
            Some(number) => {
                let percent = number.trim().replace(',', ".").parse().ok();
                percent
                    .filter(|&percent| percent > 0.0 && percent <= 100.0)
                    .map(|percent: f64| Self::Share(percent / 100.0))
            }
            None if text.eq_ignore_ascii_case("all") => Some(Self::Share(1.0)),
            None => text
                .trim()
                .parse()
                .ok()
                .filter(|&count| count > 0)
                .map(Self::Articles),
        };
        budget.ok_or("give a number of articles, such as 5000, a share, such as 30%, or all")
    }
}

/// One label's candidates, and how many of them may be embedded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quota {
    pub candidates: usize,
    pub embedded: usize,
}

impl Quota {
    pub fn is_short(self) -> bool {
        self.embedded < self.candidates
    }
}

pub(crate) fn quotas(job: &Job<'_>) -> Result<Vec<Quota>, StoreError> {
    let mut sizes = vec![0; job.labels.len()];
    for part in 0..job.candidates.corpus().parts().len() {
        job.candidates
            .records(part)?
            .iter()
            .flat_map(|(_, labels)| labels)
            .for_each(|&label| sizes[label] += 1);
    }
    let quota = |candidates: usize| match job.settings.budget {
        Budget::Articles(most) => Quota {
            candidates,
            embedded: most.min(candidates),
        },
        Budget::Share(share) => Quota {
            candidates,
            embedded: (share * candidates as f64).ceil() as usize,
        },
    };
    Ok(sizes.into_iter().map(quota).collect())
}

/// No more articles than this are embedded as candidates. Labels that share articles make it fewer.
pub(crate) fn most_embedded(job: &Job<'_>, quotas: &[Quota]) -> usize {
    quotas
        .iter()
        .map(|quota| quota.embedded)
        .sum::<usize>()
        .min(job.candidates.article_count() as usize)
}
