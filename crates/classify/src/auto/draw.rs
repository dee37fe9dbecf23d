//! Draws and reads as many of each label's candidates as self-training can use.

use std::collections::{BTreeSet, HashSet};

use litlabel_core::{Document, Unit};
use litlabel_store::{Corpus, Pair, Pairs};
use rayon::prelude::*;

use super::{
    pool::{Answer, Drawn, Member},
    screen::Screen,
    signals::Profiles,
};
use crate::{ClassifyError, reader::Reader};

/// The most that are drawn at random, of those with a term, and of those whose answer is known. The
/// second kind makes sure that a rare topic in a huge host has examples.
const ROOM: [usize; 3] = [RANDOM_ROOM, 200, 300];
pub(super) const RANDOM_ROOM: usize = 500;
pub(super) const SEED: u64 = 0x6175_746f;

/// Whether an article is known to deserve a label.
pub(super) type Known<'a> = &'a (dyn Fn(&Document, usize) -> Option<Answer> + Sync);

/// Tells an article from its later revisions.
pub(super) fn revision(document: &Document) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(document.source.as_bytes(), document.record.into())
}

pub(super) fn draw(
    profiles: &Profiles<'_>,
    (pairs, screen): (&Pairs<'_>, Option<&Screen<'_>>),
    (known, gold): (Known<'_>, &HashSet<Pair>),
    reader: &mut Reader<'_, '_>,
) -> Result<Vec<Drawn>, ClassifyError> {
    let (corpus, count): (&Corpus, _) = (pairs.corpus(), profiles.labels.len());
    let (mut sizes, mut kept) = (vec![0; count], vec![[const { BTreeSet::new() }; 3]; count]);
    reader.progress.start("Finding terms", pairs.article_count(), Unit::Items("articles"));
    for part in 0..corpus.parts().len() {
        let (documents, labels) = pairs.articles(part)?;
        let offers = documents.par_iter().zip(&labels).flat_map_iter(|(document, labels)| {
            let (found, rank) = (profiles.matcher.find(document), document.doc_id.rank(SEED));
            labels.iter().map(move |&label| {
                (
                    rank,
                    Pair { part, record: document.record, label },
                    [true, found.contains_key(&label), known(document, label).is_some()],
                )
            })
        });
        for (rank, pair, kinds) in offers.collect::<Vec<_>>() {
            sizes[pair.label] += 1;
            for ((kept, room), _) in kept[pair.label].iter_mut().zip(ROOM).zip(kinds).filter(|(_, fits)| *fits) {
                kept.insert((rank, pair));
                if kept.len() > room {
                    kept.pop_last();
                }
            }
        }
        reader.progress.advance(documents.len() as u64);
    }

    let random: HashSet<_> = kept.iter().flat_map(|kinds| &kinds[0]).map(|(_, pair)| *pair).collect();
    let chosen = Pairs::listed(corpus, kept.into_iter().flatten().flatten().map(|(_, pair)| pair));
    let found = reader.collect("Reading candidates", (&chosen, count), (true, screen), |article| {
        let seen = article.labels.iter().zip(profiles.sight(article));
        Ok(seen
            .map(|(&label, sighting)| {
                (article.document.doc_id.clone(), revision(article.document), sighting, known(article.document, label))
            })
            .collect())
    })?;
    let drawn = found.into_iter().enumerate().map(|(label, found)| {
        let members = found.into_iter().map(|(pair, (doc_id, revision, sighting, known))| Member {
            doc_id,
            revision,
            sighting,
            known,
            random: random.contains(&pair),
            gold: gold.contains(&pair),
        });
        let mut members: Vec<_> = members.collect();
        // So that how the files were imported changes no sum.
        members.sort_by(|a, b| a.doc_id.cmp(&b.doc_id));
        Drawn { members, size: sizes[label], constants: profiles.constants(label) }
    });
    Ok(drawn.collect())
}
