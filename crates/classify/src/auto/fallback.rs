//! Fits the weights that are built in. They must serve pools of any size, so each practice descriptor is
//! posed several times: among its host's articles, among unrelated ones, and with a handful of either.

use std::{collections::HashSet, sync::Arc};

use litlabel_core::{Label, Progress};
use litlabel_store::{Corpus, Embeddings, HeadingLinks, Pair, Pairs};
use rayon::prelude::*;

use super::{
    draw::draw,
    logistic::{Row, fit},
    pool::{Drawn, Member, Pool},
    practise,
    signals::{Profiles, term_features},
    weights::{Fallback, Weights, fit_screen},
    wording::Lexicon,
};
use crate::{ClassifyError, Practice, matcher::Matcher, reader::Reader};

/// Each descriptor is posed among so many unrelated articles, with every so-manyth of its host's.
const OPEN_POOLS: [(usize, usize); 3] = [(60, 16), (300, 8), (1500, 4)];

/// The text of `weights.json`, from these descriptors.
pub fn fit_fallback_weights(
    (corpus, links): (&Corpus, &HeadingLinks),
    practice: &Practice,
    embeddings: &mut Embeddings<'_>,
    progress: &dyn Progress,
) -> Result<String, ClassifyError> {
    let reader = &mut Reader { embeddings: Some(embeddings), progress };
    let lexicon = Arc::new(Lexicon::count(corpus, Some(links))?);
    let hosted = practise(practice, (corpus, links), &lexicon, reader)?;

    let (sample, count) = (&practice.sample, practice.labels.len());
    let (mut labels, mut pairs, mut gold) = (Vec::new(), Vec::new(), HashSet::new());
    for (index, (unrelated, step)) in (0..count).flat_map(|index| OPEN_POOLS.map(|pool| (index, pool))) {
        let label = labels.len();
        let of = |pairs: &[Pair]| {
            Vec::from_iter(pairs.iter().filter(|pair| pair.label == index).map(|pair| Pair { label, ..*pair }))
        };
        gold.extend(of(&sample.labelled));
        pairs.extend(of(&sample.labelled).into_iter().chain(of(&sample.hosted).into_iter().step_by(step)));
        pairs.extend(of(&sample.background).into_iter().take(unrelated));
        // Users' own labels often name no broader term.
        let own = practice.labels[index].clone();
        labels.push(if label % 2 == 0 { own } else { Label { hosts: Vec::new(), ..own } });
    }
    let open = draw(
        &Profiles::new(&labels, lexicon, None, reader)?,
        (&Pairs::listed(corpus, pairs), None),
        (&|_, _| None, &gold),
        reader,
    )?;

    let [(hosted, among_hosted), (open, among_any)] = [hosted, open].map(|drawn| {
        let pools: Vec<_> = with_handfuls(drawn).into_par_iter().filter_map(Pool::new).collect();
        let pools = Vec::from_iter(&pools);
        (Weights::fit(&pools, None), fit_screen(&pools))
    });
    let fallback = Fallback {
        hosted,
        open,
        screen: [among_hosted, among_any],
        term: fit(&term_rows(corpus, links, &practice.labels)?, &[], 1.0, 1e-3),
    };
    Ok(serde_json::to_string(&fallback).expect("weights are plain data") + "\n")
}

fn with_handfuls(mut pools: Vec<Drawn>) -> Vec<Drawn> {
    let mut rng = fastrand::Rng::with_seed(0);
    // A few articles may well hold no positive, which no whole pool of a practice descriptor shows.
    for (index, positives) in (0..pools.len()).flat_map(|index| [(index, true), (index, index % 2 == 0)]) {
        let Drawn { mut members, constants, .. } = pools[index].clone();
        members.retain(|member: &Member| member.random && (positives || !member.gold));
        rng.shuffle(&mut members);
        members.truncate(rng.usize(1..=16));
        pools.push(Drawn { size: members.len(), members, constants });
    }
    pools
}

/// Every indexed article of the corpus that has a term, with each label weighing the same.
fn term_rows(corpus: &Corpus, links: &HeadingLinks, labels: &[Label]) -> Result<Vec<Row>, ClassifyError> {
    let (matcher, mut rows) = (Matcher::new(labels)?, vec![Vec::new(); labels.len()]);
    for part in corpus.parts() {
        for document in corpus.documents(part)?.iter().filter(|document| document.headings.is_some()) {
            for (label, occurrence) in matcher.find(document) {
                let gold = links.headings_of(document).any(|heading| heading == labels[label].id);
                rows[label].push((term_features(document, &labels[label], &occurrence), gold));
            }
        }
    }
    let weighted = rows.into_iter().flat_map(|rows| {
        let weight = (20.0 / rows.len() as f32).min(1.0);
        rows.into_iter().map(move |(features, gold)| (features, gold, weight))
    });
    Ok(weighted.collect())
}
