//! What a command looks for: a release's new descriptors, or a user's own labels.

use std::path::PathBuf;

use anyhow::ensure;
use indicatif::HumanCount;
use litlabel_core::{Label, OwnLabel, Release, terms::add_longer_terms};
use litlabel_dataset::{Criteria, select_candidates};
use litlabel_eval::Gold;
use litlabel_mesh::{link_headings, new_labels, previous_release};
use litlabel_store::{Corpus, HeadingLinks, Key, Pairs, Source, Workspace};

use super::{DEFAULT_NAME, diff, import::report_unresolved, name};
use crate::{context::Context, gold, output::counted};

#[derive(clap::Args)]
pub struct Targets {
    /// The release whose new descriptors are looked for
    #[arg(value_name = "YEAR")]
    release: Option<Release>,

    /// The release to compare it with [default: the latest imported one before it]
    #[arg(long, value_name = "YEAR", requires = "release")]
    since: Option<Release>,

    /// Look for your own labels instead, in every article
    #[arg(long, value_name = "NAME", num_args = 0..=1, default_missing_value = DEFAULT_NAME, value_parser = name)]
    labels: Option<String>,
}

impl Targets {
    pub fn release(release: Release) -> Self {
        Self {
            release: Some(release),
            since: None,
            labels: None,
        }
    }

    /// The labels, after comparing the releases if that is still to do.
    pub fn labels(&self, context: &Context, workspace: &Workspace) -> anyhow::Result<Sought> {
        if let Some(release) = self.release {
            let (since, labels) = new_descriptors(context, workspace, release, self.since)?;
            return Ok(Sought {
                name: release.to_string(),
                labels,
                releases: Some((since, release)),
                source: workspace.get(&Key::Diff(release))?.as_source(),
            });
        }
        let name = self.labels.as_deref().unwrap_or(DEFAULT_NAME);
        let vocabulary = workspace.get(&Key::Vocabulary(name.into()))?;
        let mut labels: Vec<_> = vocabulary
            .rows::<OwnLabel>()?
            .into_iter()
            .map(Label::from)
            .collect();
        let terms: Vec<_> = labels
            .iter()
            .flat_map(|label| label.terms.clone())
            .collect();
        add_longer_terms(
            &mut labels,
            &terms.iter().map(String::as_str).collect::<Vec<_>>(),
        )?;
        Ok(Sought {
            name: format!("labels {name}"),
            source: vocabulary.as_source(),
            labels,
            releases: None,
        })
    }
}

pub struct Sought {
    name: String,
    pub labels: Vec<Label>,
    pub source: Source,
    /// The older release and the newer, unless the labels are the user's own.
    pub releases: Option<(Release, Release)>,
}

#[derive(clap::Args)]
pub struct RunArguments {
    /// The name of the result; an earlier run of that name is replaced
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    pub run: String,

    /// Gold labels for `--threshold oracle`, as for `eval`
    #[arg(long, value_name = "FILE", requires = "threshold")]
    gold: Option<PathBuf>,
}

impl RunArguments {
    pub fn gold(
        &self,
        workspace: &Workspace,
        corpus: &Corpus,
        sought: &Sought,
    ) -> anyhow::Result<Gold> {
        let names = sought
            .labels
            .iter()
            .map(|label| (label.id.as_str(), label.name.as_str()))
            .collect();
        match &self.gold {
            Some(path) => gold::from_file(path, &names),
            None => gold::from_corpus(
                workspace,
                corpus,
                names,
                sought.releases.map(|(_, release)| release),
            ),
        }
    }
}

/// Which articles with a host are candidates.
#[derive(Clone, Copy, PartialEq)]
pub enum Period {
    /// Those indexed before the label's introduction.
    Earlier,
    Any,
}

impl Sought {
    /// Keeps the labels with these ids or names, in any letter case; all if none is given.
    pub fn choose(&mut self, wanted: &[String]) -> anyhow::Result<()> {
        if wanted.is_empty() {
            return Ok(());
        }
        let means = |text: &str, own: &str| own.to_lowercase() == text.trim().to_lowercase();
        let is_named =
            |text: &str, label: &Label| means(text, &label.id) || means(text, &label.name);
        for text in wanted {
            let by_term = self
                .labels
                .iter()
                .find(|label| label.terms.iter().any(|term| means(text, term)));
            ensure!(
                self.labels.iter().any(|label| is_named(text, label)),
                "`{text}` is not {}\n  help: {}",
                self.releases
                    .map_or("one of your labels".into(), |(_, release)| format!(
                        "new in MeSH {release}"
                    )),
                match (by_term, self.releases) {
                    (Some(label), _) => format!("it is a term of `{}`; give that name", label.name),
                    (None, Some(_)) => "`litlabel sql new-descriptors` lists those that are".into(),
                    (None, None) => "give a name as it stands in the imported file".into(),
                }
            );
        }
        self.labels
            .retain(|label| wanted.iter().any(|text| is_named(text, label)));
        self.name.push_str(" chosen");
        Ok(())
    }

    /// What `eval` will need to know of the labels.
    pub fn parameters(&self) -> Vec<(&'static str, String)> {
        self.releases
            .map(|(_, release)| ("release", release.to_string()))
            .into_iter()
            .collect()
    }

    /// What candidates are chosen by, if they can be.
    pub fn links(
        &self,
        context: &Context,
        workspace: &Workspace,
        corpus: &Corpus,
    ) -> anyhow::Result<Option<HeadingLinks>> {
        (self.releases.is_some() && corpus.indexed() > 0)
            .then(|| heading_links(context, workspace, corpus))
            .transpose()
    }

    /// Without `links`, every article.
    pub fn candidates<'c>(
        &self,
        context: &Context,
        workspace: &Workspace,
        corpus: &'c Corpus,
        links: Option<&HeadingLinks>,
        period: Period,
    ) -> anyhow::Result<Pairs<'c>> {
        let kind = match (links, period) {
            (None, _) if self.releases.is_some() => " everywhere",
            (Some(_), Period::Earlier) => " earlier",
            _ => "",
        };
        let name = format!("{}{kind}", self.name);
        let criteria = Criteria {
            name: &name,
            labels: &self.labels,
            links,
            earlier_only: period == Period::Earlier,
        };
        candidates(context, workspace, corpus, &criteria)
    }
}

/// Selects the candidates, and says how many there are.
pub fn candidates<'c>(
    context: &Context,
    workspace: &Workspace,
    corpus: &'c Corpus,
    criteria: &Criteria<'_>,
) -> anyhow::Result<Pairs<'c>> {
    let candidates = select_candidates(workspace, corpus, criteria, &context.progress)?;
    let counts = candidates.artifact.counts();
    context.say(format_args!(
        "Candidates: {} of label and article, in {} of {}{}",
        counted(counts.get("pairs"), "pair"),
        HumanCount(counts.get("articles")),
        counted(corpus.live(), "article"),
        context.outcome(&candidates),
    ));
    if counts.get("later") > 0 {
        context.say(format_args!(
            "  left out: {} that NLM indexed when it had the descriptor; `--include-later` judges them too",
            counted(counts.get("later"), "pair")
        ));
    }
    Ok(Pairs::stored(corpus, candidates.artifact, criteria.labels))
}

/// The older release, and the descriptors that are new since.
pub fn new_descriptors(
    context: &Context,
    workspace: &Workspace,
    release: Release,
    since: Option<Release>,
) -> anyhow::Result<(Release, Vec<Label>)> {
    let since = since.map_or_else(|| previous_release(workspace, release), Ok)?;
    diff::compare(context, workspace, since, release)?;
    Ok((since, new_labels(workspace, release)?))
}

pub fn heading_links(
    context: &Context,
    workspace: &Workspace,
    corpus: &Corpus,
) -> anyhow::Result<HeadingLinks> {
    let links = link_headings(workspace, corpus.name())?;
    report_unresolved(context, &links);
    Ok(HeadingLinks::read(&links.artifact)?)
}
