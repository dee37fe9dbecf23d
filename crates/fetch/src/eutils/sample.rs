//! A sample of a search's hits, from the oldest to the newest.
//!
//! PubMed lists hits newest first and only 9,999 deep, so old ones cannot be reached by an offset.
//! The sample is chosen as ranks, with 0 for the oldest hit. The search is then halved by date until
//! each chosen rank lies in a slice that is small enough to list.

use super::{
    client::EutilsClient,
    esearch::{MAX_IDS_PER_QUERY, Slice, fewer_than_counted},
    search::{Hits, Search},
};
use crate::error::Cause;

/// To list all of a huge search would take thousands of requests. So the hits are divided into
/// this many equal strata, and only the middle of each is sampled.
const STRATA: usize = 10;
/// How many hits make up the middle of a stratum, unless the sample needs more.
const STRATUM_MIDDLE: usize = 5000;

impl EutilsClient<'_> {
    /// Up to `size` of the search's hits. The same hits give the same sample.
    pub(super) fn sample(&self, search: &Search, size: usize) -> Result<Hits, Cause> {
        let whole = Slice::whole(search);
        let mut first_page = self.page(search, &whole, 0, MAX_IDS_PER_QUERY)?;
        let count = first_page.count;
        let unknown_phrases = std::mem::take(&mut first_page.unknown_phrases);
        let ranks = sample_ranks(count, size);

        let pmids = if count <= MAX_IDS_PER_QUERY {
            let listed = self.with_further_pages(search, &whole, first_page, count)?;
            pick(listed, &ranks)
        } else {
            self.pmids_at(search, &whole, count, &ranks)?
        };
        if pmids.len() < ranks.len() {
            return Err(fewer_than_counted(ranks.len(), pmids.len()));
        }
        Ok(Hits {
            count: Some(count),
            pmids,
            unknown_phrases,
        })
    }

    /// The PMIDs at some ascending ranks among the `count` hits of a slice.
    fn pmids_at(
        &self,
        search: &Search,
        slice: &Slice,
        count: usize,
        ranks: &[usize],
    ) -> Result<Vec<u64>, Cause> {
        if ranks.is_empty() {
            return Ok(Vec::new());
        }
        if count <= MAX_IDS_PER_QUERY {
            let first_page = self.page(search, slice, 0, count)?;
            let listed = self.with_further_pages(search, slice, first_page, count)?;
            return Ok(pick(listed, ranks));
        }

        let [earlier, later] = slice.split()?;
        let earlier_count = self.page(search, &earlier, 0, 0)?.count.min(count);
        let boundary = ranks.partition_point(|&rank| rank < earlier_count);
        let (earlier_ranks, later_ranks) = ranks.split_at(boundary);
        let later_ranks: Vec<_> = later_ranks
            .iter()
            .map(|rank| rank - earlier_count)
            .collect();

        let mut pmids = self.pmids_at(search, &earlier, earlier_count, earlier_ranks)?;
        pmids.extend(self.pmids_at(search, &later, count - earlier_count, &later_ranks)?);
        Ok(pmids)
    }
}

/// The PMIDs at these ranks. Within one list, a lower PMID stands for an older article.
fn pick(mut pmids: Vec<u64>, ranks: &[usize]) -> Vec<u64> {
    pmids.sort_unstable();
    let picked = ranks.iter().filter_map(|&rank| pmids.get(rank));
    picked.copied().collect()
}

/// Up to `size` distinct ranks below `count`, in ascending order.
fn sample_ranks(count: usize, size: usize) -> Vec<usize> {
    let middle = STRATUM_MIDDLE.max(size.div_ceil(STRATA));
    let stratum = count / STRATA;
    if stratum <= middle {
        return evenly_spaced(count, size).collect();
    }
    let margin = (stratum - middle) / 2;
    evenly_spaced(STRATA * middle, size)
        .map(|position| position / middle * stratum + margin + position % middle)
        .collect()
}

/// Cuts `0..count` into up to `size` equal steps, and gives the middle of each.
fn evenly_spaced(count: usize, size: usize) -> impl Iterator<Item = usize> {
    let steps = size.min(count);
    (0..steps).map(move |step| (step * count + count / 2) / steps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_has_its_size_and_as_many_old_hits_as_new_ones() {
        for count in [0, 1, 7, 9999, 50_001, 50_010, 123_457, 30_000_000] {
            for size in [1, 2, 10, 1000, 60_001] {
                let ranks = sample_ranks(count, size);
                assert_eq!(ranks.len(), size.min(count));
                assert!(ranks.is_sorted_by(|a, b| a < b));
                assert!(ranks.iter().all(|&rank| rank < count));
                let older = ranks.iter().filter(|&&rank| rank < count / 2).count();
                assert!(older.abs_diff(ranks.len() / 2) <= 1, "{size} of {count}");
            }
        }
    }
}
