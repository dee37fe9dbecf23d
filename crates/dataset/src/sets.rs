//! Makes a label's sets from its pools.
//!
//! A set has two sides: the label's *own* articles (candidates or positives) and the *others*
//! (background or negatives). It always has its ratio exactly. Where one side runs short, the other
//! is cut to match, and the reason is recorded.

use std::rc::Rc;

use litlabel_core::{Label, Ratio, Role, SetKind};

use crate::sample::{Article, Pools, Reservoir};

pub(crate) const TEST_RATIO: Ratio = Ratio { own: 1, others: 3 };

#[derive(Clone)]
pub(crate) struct SetMember {
    pub article: Rc<Article>,
    pub role: Role,
    /// None where it is not known.
    pub gold: Option<bool>,
}

pub(crate) struct Set {
    pub kind: SetKind,
    pub ratio: Ratio,
    pub own: Vec<SetMember>,
    pub others: Vec<SetMember>,
    /// Why it is smaller than was asked for.
    pub reason: Option<String>,
}

/// What one side of a set is taken from.
#[derive(Clone, Copy)]
struct Supply<'a> {
    /// Best first.
    members: &'a [SetMember],
    /// Completes "no ..." and "too few ...".
    description: &'a str,
}

impl Supply<'_> {
    fn shortage(self) -> String {
        match self.members.len() {
            0 => format!("no {}", self.description),
            count => format!("too few {} ({count})", self.description),
        }
    }
}

impl Set {
    /// `size` is the most articles on its own side.
    fn new(kind: SetKind, ratio: Ratio, size: usize, own: Supply<'_>, others: Supply<'_>) -> Self {
        // How many times the ratio fits.
        let wanted = size / ratio.own;
        let own_allows = own.members.len() / ratio.own;
        let others_allow = others.members.len() / ratio.others;
        let taken = wanted.min(own_allows).min(others_allow);
        let limiting = if taken == own_allows { own } else { others };
        Self {
            kind,
            ratio,
            own: own.members[..taken * ratio.own].to_vec(),
            others: others.members[..taken * ratio.others].to_vec(),
            reason: (taken < wanted).then(|| limiting.shortage()),
        }
    }

    pub fn members(&self) -> impl Iterator<Item = &SetMember> {
        self.own.iter().chain(&self.others)
    }
}

fn members(pool: Reservoir, role: Role, gold: Option<bool>) -> Vec<SetMember> {
    let member = |article| SetMember {
        article,
        role,
        gold,
    };
    pool.into_sorted().into_iter().map(member).collect()
}

/// Since the release, an indexed article without the label is a negative.
pub(crate) fn test_sets(pools: Pools, size: usize) -> [Set; 2] {
    let positives = Supply {
        members: &members(pools.labelled, Role::Annotated, Some(true)),
        description: "articles since the release carry the descriptor",
    };
    let background = Supply {
        members: &members(pools.background, Role::Background, Some(false)),
        description: "other articles since the release",
    };
    let hosted = Supply {
        members: &members(pools.hosted, Role::Candidate, Some(false)),
        description: "articles since the release carry a host instead",
    };
    [
        Set::new(SetKind::Test, TEST_RATIO, size, positives, background),
        Set::new(SetKind::TestHard, TEST_RATIO, size, positives, hosted),
    ]
}

/// Before the release nobody looked for the label, so only an annotation that NLM moves over is
/// gold. Such articles are rare among a large host's, and alternate with the others to get in.
pub(crate) fn training_sets(
    label: &Label,
    pools: Pools,
    ratios: &[Ratio],
    size: usize,
) -> Vec<Set> {
    let mut gold = members(pools.moved, Role::Candidate, Some(true));
    if label.has_ground_truth {
        gold.extend(members(pools.labelled, Role::Annotated, Some(true)));
        gold.sort_by(|a, b| a.article.cmp(&b.article));
    }
    let unknown = members(pools.hosted, Role::Candidate, None);
    let mut alternating = Vec::new();
    for turn in 0..gold.len().max(unknown.len()) {
        alternating.extend(gold.get(turn).cloned());
        alternating.extend(unknown.get(turn).cloned());
    }

    let candidates = Supply {
        members: &alternating,
        description: if label.hosts.is_empty() && alternating.is_empty() {
            "host is known, so no candidates"
        } else {
            "articles before the release carry a host"
        },
    };
    let background = Supply {
        members: &members(pools.background, Role::Background, None),
        description: "other articles before the release",
    };
    let set = |&ratio| Set::new(SetKind::Train, ratio, size, candidates, background);
    ratios.iter().map(set).collect()
}
