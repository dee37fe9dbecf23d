//! Downloads MeSH, PubMed and labelled corpora.

use std::{collections::BTreeMap, ops::RangeInclusive, path::PathBuf, time::Duration};

use litlabel_core::{Advice, Release};
use litlabel_fetch::{
    Address, Credentials, EUTILS_URL, Eutils, Fetcher, HOC_URL, Hits, IfUnknown, LITCOVID_URL,
    Limit, MESH_URL, NetworkSettings, PUBMED_URL, PlannedSearch, PubmedFiles, Purpose, SETN_URL,
    Search, release_searches,
};
use litlabel_mesh::{diff_releases, new_labels, previous_release};
use serde::{Deserialize, Serialize};

use crate::{
    context::Context,
    error::{Error, Result},
    observer::{Observer, Warning},
    project::Project,
    text::counted,
};

/// The most articles of each search for a release, unless the user gives a limit.
const USUAL_LIMIT_FOR_RELEASE: u32 = 1000;
/// A warning names no more headings than this.
const MAX_NAMED_HEADINGS: usize = 20;

/// Download files, or find them among earlier downloads.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FetchSpec {
    /// What to download.
    pub source: FetchSource,
    /// How.
    #[serde(default)]
    pub network: NetworkSpec,
}

/// What can be downloaded.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum FetchSource {
    /// A release of MeSH.
    Mesh {
        /// Its year.
        release: Release,
        /// Which of its files: any of `desc`, `supp` and `qual`.
        files: Vec<String>,
    },
    /// PubMed's bulk files.
    Pubmed {
        /// Whether to take the yearly baseline.
        baseline: bool,
        /// Whether to take the daily updates.
        updates: bool,
        /// Only the files with these numbers.
        numbers: Option<RangeInclusive<u32>>,
        /// Whether to report only the files that this job downloads.
        only_new: bool,
    },
    /// PubMed's citations, through E-utilities.
    Search {
        /// What to search for.
        subject: SearchSubject,
        /// Only so many: a query's most recent, or a sample from all years of each of a release's
        /// searches. 0 is all. None is all of a query, and 1,000 for a release.
        limit: Option<u32>,
        /// Where NCBI can reach the user.
        email: Option<String>,
    },
    /// The file of BioASQ at this address.
    Bioasq(String),
    /// The LitCovid corpus of BioCreative VII.
    Litcovid,
    /// The Hallmarks of Cancer corpus.
    Hoc,
    /// The files of Mylonas, Karlos and Tsoumakas (SETN 2020).
    Setn,
}

/// What to ask PubMed for.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SearchSubject {
    /// A query, as in PubMed's search box.
    Query(String),
    /// The articles with this release's new descriptors, their hosts or their terms, and a background.
    Release(Release),
}

/// How to download.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NetworkSpec {
    /// The folder of downloads. None is `downloads`, in the workspace.
    pub cache: Option<PathBuf>,
    /// Whether to use only what was downloaded before.
    pub offline: bool,
    /// Whether to download again what was downloaded before.
    pub refresh: bool,
    /// How often to repeat a failed request.
    pub retries: u32,
    /// How long a connection may stay silent.
    pub timeout_seconds: u64,
    /// The address of a proxy. None leaves the choice to the HTTP client.
    pub proxy: Option<String>,
    /// The address of a mirror of the source.
    pub base_url: Option<String>,
}

impl Default for NetworkSpec {
    fn default() -> Self {
        Self {
            cache: None,
            offline: false,
            refresh: false,
            retries: 5,
            timeout_seconds: 60,
            proxy: None,
            base_url: None,
        }
    }
}

/// Keys and passwords. They are no part of a spec, so that nothing ever writes them down.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Lets E-utilities be asked more often.
    pub ncbi_api_key: Option<String>,
    /// A participant's name.
    pub bioasq_user: Option<String>,
    /// That participant's password.
    pub bioasq_password: Option<String>,
    /// In their place, the `Cookie` header of a browser that is logged in.
    pub bioasq_cookie: Option<String>,
}

/// What has been downloaded.
#[derive(Clone, Debug, Serialize)]
pub struct FetchReport {
    /// The files, in the order in which to import them.
    pub files: Vec<PathBuf>,
    /// Given for a search.
    pub found: Option<Found>,
}

/// What searches in PubMed found.
#[derive(Clone, Debug, Serialize)]
pub struct Found {
    /// The distinct articles.
    pub articles: usize,
    /// Each search, with those of one descriptor together.
    pub searches: Vec<SearchReport>,
}

/// How much of one search was taken.
#[derive(Clone, Debug, Serialize)]
pub struct SearchReport {
    /// The name of the new descriptor that it was for, if it was for one.
    pub descriptor: Option<String>,
    /// Which articles it looked for, such as "earlier under Globins".
    pub purpose: String,
    /// PubMed's count of hits. Downloads of earlier versions do not have it.
    pub hits: Option<usize>,
    /// How many of them were taken.
    pub taken: usize,
    /// Whether it asked for a heading that PubMed does not know.
    pub is_unknown_heading: bool,
}

impl Project {
    /// Imports nothing. A download that was interrupted goes on where it stopped.
    pub fn fetch(
        &self,
        spec: &FetchSpec,
        secrets: &Secrets,
        observer: &dyn Observer,
    ) -> Result<FetchReport> {
        self.run(observer, |context| fetch(context, spec, secrets))
    }
}

fn fetch(context: Context<'_>, spec: &FetchSpec, secrets: &Secrets) -> Result<FetchReport> {
    let network = &spec.network;
    let fetcher = open_fetcher(context, network)?;
    let base = |usual| address(network.base_url.as_deref().unwrap_or(usual), "the base URL");
    let files = match &spec.source {
        FetchSource::Mesh { release, files } => {
            let base = base(MESH_URL)?;
            let paths = files.iter().map(|kind| fetcher.mesh(&base, *release, kind));
            paths.collect::<Result<_, _>>()?
        }
        FetchSource::Pubmed {
            baseline,
            updates,
            numbers,
            only_new,
        } => {
            let wanted = PubmedFiles {
                baseline: *baseline,
                updates: *updates,
                numbers: numbers.clone().unwrap_or(0..=u32::MAX),
                only_new: *only_new,
            };
            fetch_pubmed(context, &fetcher, &base(PUBMED_URL)?, &wanted)?
        }
        FetchSource::Search {
            subject,
            limit,
            email,
        } => {
            let service = Eutils {
                base: base(EUTILS_URL)?,
                api_key: secrets.ncbi_api_key.clone(),
                email: email.clone(),
            };
            let searcher = Searcher {
                context,
                fetcher: &fetcher,
                service,
            };
            return match subject {
                SearchSubject::Query(query) => searcher.query(query, *limit),
                SearchSubject::Release(release) => searcher.release(*release, *limit),
            };
        }
        FetchSource::Bioasq(url) => {
            let credentials = Credentials {
                user: secrets.bioasq_user.clone(),
                password: secrets.bioasq_password.clone(),
                cookie: secrets.bioasq_cookie.clone(),
                token: None,
            };
            vec![fetcher.bioasq(&address(url, "the file's address")?, &credentials)?]
        }
        FetchSource::Litcovid => fetcher.litcovid(&base(LITCOVID_URL)?)?,
        FetchSource::Hoc => fetcher.hoc(&base(HOC_URL)?)?,
        FetchSource::Setn => fetcher.setn(&base(SETN_URL)?)?,
    };
    Ok(FetchReport { files, found: None })
}

fn open_fetcher<'a>(context: Context<'a>, network: &NetworkSpec) -> Result<Fetcher<'a>> {
    let proxy = network.proxy.as_deref();
    let settings = NetworkSettings {
        offline: network.offline,
        refresh: network.refresh,
        retries: network.retries,
        timeout: Duration::from_secs(network.timeout_seconds),
        proxy: proxy.map(|url| address(url, "the proxy")).transpose()?,
    };
    let in_workspace = context.project.root().join("downloads");
    let cache = network.cache.as_ref().unwrap_or(&in_workspace);
    Ok(Fetcher::new(cache, settings, context.progress())?)
}

/// The error does not repeat the address, which may hold a password.
fn address(text: &str, what: &str) -> Result<Address> {
    text.parse()
        .map_err(|problem| Error::refused(problem).under(format!("cannot use {what}")))
}

fn fetch_pubmed(
    context: Context<'_>,
    fetcher: &Fetcher<'_>,
    base: &Address,
    wanted: &PubmedFiles,
) -> Result<Vec<PathBuf>> {
    let year_before = fetcher.downloaded_pubmed_year();
    let files = fetcher.pubmed(base, wanted)?;
    if let (Some(old), Some(new)) = (year_before, fetcher.downloaded_pubmed_year())
        && old < new
    {
        context.observer.warn(Warning::with_advice(
            format!("the baseline of {new} replaces that of {old} and all its updates"),
            Advice::General("import it as a new corpus, or withdrawn citations will stay"),
        ));
    }
    Ok(files)
}

/// Asks PubMed, and accounts for its answers.
struct Searcher<'a> {
    context: Context<'a>,
    fetcher: &'a Fetcher<'a>,
    service: Eutils,
}

impl Searcher<'_> {
    fn query(&self, query: &str, limit: Option<u32>) -> Result<FetchReport> {
        let search = Search {
            term: query.into(),
            years: None,
            limit: limit.and_then(unless_zero).map(Limit::Newest),
            if_unknown: IfUnknown::Fail,
        };
        let results = self.fetcher.search(&self.service, &[search])?;
        let hits = &results.hits[0];
        for phrase in &hits.unknown_phrases {
            let warning = Warning::new(format!("PubMed does not know `{phrase}`"));
            self.context.observer.warn(warning);
        }
        let search = SearchReport {
            descriptor: None,
            purpose: "the query".into(),
            hits: hits.count,
            taken: hits.pmids.len(),
            is_unknown_heading: false,
        };
        Ok(search_report(results, vec![search]))
    }

    fn release(&self, release: Release, limit: Option<u32>) -> Result<FetchReport> {
        let plan = plan_searches(self.context, release, limit)?;
        let searches: Vec<_> = plan.iter().map(|planned| planned.search.clone()).collect();
        let results = self.fetcher.search(&self.service, &searches)?;

        let unknown = unknown_headings(&plan, &results.hits);
        if !unknown.is_empty() {
            self.context
                .observer
                .warn(unknown_headings_warning(&unknown));
        }
        let mut reports = Vec::new();
        for (planned, hits) in plan.iter().zip(&results.hits) {
            reports.push(SearchReport {
                descriptor: planned.descriptor.clone(),
                purpose: describe(&planned.purpose),
                hits: hits.count,
                taken: hits.pmids.len(),
                is_unknown_heading: planned
                    .heading()
                    .is_some_and(|name| unknown.contains(&name)),
            });
        }
        Ok(search_report(results, reports))
    }
}

fn unless_zero(limit: u32) -> Option<usize> {
    (limit > 0).then_some(limit as usize)
}

fn plan_searches(
    context: Context<'_>,
    release: Release,
    limit: Option<u32>,
) -> Result<Vec<PlannedSearch>> {
    let workspace = context.preview()?;
    diff_releases(&workspace, previous_release(&workspace, release)?, release)?;
    let labels = new_labels(&workspace, release)?;
    let limit = unless_zero(limit.unwrap_or(USUAL_LIMIT_FOR_RELEASE));
    Ok(release_searches(release, &labels, limit))
}

fn search_report(results: litlabel_fetch::Found, searches: Vec<SearchReport>) -> FetchReport {
    FetchReport {
        files: results.files,
        found: Some(Found {
            articles: results.articles,
            searches,
        }),
    }
}

fn describe(purpose: &Purpose) -> String {
    match purpose {
        Purpose::EarlierUnderHost(host) => format!("earlier under {host}"),
        Purpose::EarlierWithTerm => "earlier with a term".into(),
        Purpose::EarlierWithHostAndTerm => "earlier with a host and a term".into(),
        Purpose::IndexedSince => "indexed with it since".into(),
        Purpose::UnderHostSince(host) => format!("under {host} since"),
        Purpose::EarlierBackground => "earlier background".into(),
        Purpose::BackgroundSince => "background since".into(),
    }
}

/// The names that PubMed knew in none of the searches for them, in alphabetical order.
fn unknown_headings<'a>(plan: &'a [PlannedSearch], hits: &[Hits]) -> Vec<&'a str> {
    let mut is_known = BTreeMap::<&str, bool>::new();
    for (planned, hits) in plan.iter().zip(hits) {
        if let Some(name) = planned.heading() {
            *is_known.entry(name).or_default() |= hits.unknown_phrases.is_empty();
        }
    }
    is_known.retain(|_, is_known| !*is_known);
    is_known.into_keys().collect()
}

fn unknown_headings_warning(names: &[&str]) -> Warning {
    let (named, others) = names.split_at(names.len().min(MAX_NAMED_HEADINGS));
    let count = counted(names.len() as u64, "heading");
    let mut message = format!("PubMed does not know {count}: {}", named.join("; "));
    if !others.is_empty() {
        message += &format!("; and {} more", others.len());
    }
    let advice = "PubMed knows only current names, and takes up a release some weeks after it \
                  appears; refresh the search then";
    Warning::with_advice(message, Advice::General(advice))
}
