//! Makes a label's sets from its pools. A set always has its ratio exactly: where one side runs
//! short, the other is cut to match, and the reason is recorded.

use std::rc::Rc;

use litlabel_core::{Label, Ratio, Role, SetKind};

use crate::sample::{Article, Pools};

pub(crate) const TEST_RATIO: Ratio = Ratio { own: 1, others: 3 };

pub(crate) type Member = (Rc<Article>, Role, Option<bool>);

pub(crate) struct Set {
    pub kind: SetKind,
    pub ratio: Ratio,
    pub own: Vec<Member>,
    pub others: Vec<Member>,
    /// Why it is smaller than was asked for.
    pub reason: Option<String>,
}

/// One side of a set, best first, and what to call its articles in a reason.
struct Side<'a>(&'a [Member], &'a str);

impl Set {
    fn new(kind: SetKind, ratio: Ratio, size: usize, own: Side<'_>, others: Side<'_>) -> Self {
        let units = [
            size / ratio.own,
            own.0.len() / ratio.own,
            others.0.len() / ratio.others,
        ];
        let taken = units.into_iter().min().unwrap_or(0);
        let short = if taken == units[1] { &own } else { &others };
        let reason = (taken < units[0]).then(|| match short.0.len() {
            0 => format!("no {}", short.1),
            count => format!("too few {} ({count})", short.1),
        });
        Self {
            kind,
            ratio,
            own: own.0[..taken * ratio.own].to_vec(),
            others: others.0[..taken * ratio.others].to_vec(),
            reason,
        }
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.own.iter().chain(&self.others)
    }
}

fn members(articles: Vec<Rc<Article>>, role: Role, gold: Option<bool>) -> Vec<Member> {
    articles
        .into_iter()
        .map(|article| (article, role, gold))
        .collect()
}

/// Since the release, an indexed article without the label is a negative.
pub(crate) fn test_sets(pools: Pools, size: usize) -> [Set; 2] {
    let positives = members(pools.labelled.into_sorted(), Role::Annotated, Some(true));
    let background = members(
        pools.background.into_sorted(),
        Role::Background,
        Some(false),
    );
    let hosted = members(pools.hosted.into_sorted(), Role::Candidate, Some(false));
    let own = || {
        Side(
            &positives,
            "articles since the release carry the descriptor",
        )
    };
    [
        Set::new(
            SetKind::Test,
            TEST_RATIO,
            size,
            own(),
            Side(&background, "other articles since the release"),
        ),
        Set::new(
            SetKind::TestHard,
            TEST_RATIO,
            size,
            own(),
            Side(&hosted, "articles since the release carry a host instead"),
        ),
    ]
}

/// Before the release nobody looked for the label, so only an annotation that NLM moves over is gold.
/// Such articles are rare among a large host's, and alternate with the others so that they get in.
pub(crate) fn training_sets(
    label: &Label,
    pools: Pools,
    ratios: &[Ratio],
    size: usize,
) -> Vec<Set> {
    let mut gold = members(pools.moved.into_sorted(), Role::Candidate, Some(true));
    if label.has_ground_truth {
        gold.extend(members(
            pools.labelled.into_sorted(),
            Role::Annotated,
            Some(true),
        ));
        gold.sort_by(|a, b| a.0.cmp(&b.0));
    }
    let unknown = members(pools.hosted.into_sorted(), Role::Candidate, None);
    let turns =
        (0..gold.len().max(unknown.len())).flat_map(|turn| [gold.get(turn), unknown.get(turn)]);
    let candidates: Vec<_> = turns.flatten().cloned().collect();
    let background = members(pools.background.into_sorted(), Role::Background, None);

    let own = if label.hosts.is_empty() {
        "host is known, so no candidates"
    } else {
        "articles before the release carry a host"
    };
    let set = |&ratio| {
        Set::new(
            SetKind::Train,
            ratio,
            size,
            Side(&candidates, own),
            Side(&background, "other articles before the release"),
        )
    };
    ratios.iter().map(set).collect()
}
