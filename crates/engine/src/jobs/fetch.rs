//! Downloads MeSH, PubMed and labelled corpora.

use std::{ops::RangeInclusive, path::PathBuf, time::Duration};

use litlabel_core::Release;
use litlabel_fetch::{
    Address, Credentials, EUTILS_URL, Eutils, Fetcher, HOC_URL, LITCOVID_URL, MESH_URL,
    NetworkSettings, PUBMED_URL, PubmedFiles, SETN_URL, Search, release_searches,
};
use litlabel_mesh::{diff_releases, new_labels, previous_release};
use serde::{Deserialize, Serialize};

use crate::{
    context::Context,
    error::{Error, Result},
    observer::Observer,
    project::Project,
};

/// The most articles of each descriptor and host, unless the user gives a limit.
const USUAL_LIMIT_FOR_RELEASE: u32 = 1000;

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
        /// Only so many of each search, the most recent. 0 is all. None is all of a query, and 1,000
        /// for a release.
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
    /// The articles of this release's new descriptors and of their hosts, with a background.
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
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Found {
    /// The distinct articles.
    pub articles: usize,
    /// How many searches there were.
    pub searches: usize,
    /// Those that reached their limit.
    pub at_limit: usize,
    /// Those without a hit.
    pub empty: usize,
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
    let mut found = None;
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
            fetcher.pubmed(&base(PUBMED_URL)?, &wanted)?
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
            let searches = plan_searches(context, subject, *limit)?;
            let results = fetcher.search(&service, &searches)?;
            found = Some(Found {
                articles: results.articles,
                searches: searches.len(),
                at_limit: results.limited,
                empty: results.empty,
            });
            results.files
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
    Ok(FetchReport { files, found })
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

fn plan_searches(
    context: Context<'_>,
    subject: &SearchSubject,
    limit: Option<u32>,
) -> Result<Vec<Search>> {
    let unless_zero = |limit: u32| (limit > 0).then_some(limit as usize);
    match *subject {
        SearchSubject::Query(ref query) => Ok(vec![Search {
            term: query.clone(),
            years: None,
            limit: limit.and_then(unless_zero),
            may_be_unknown: false,
        }]),
        SearchSubject::Release(release) => {
            let workspace = context.preview()?;
            diff_releases(&workspace, previous_release(&workspace, release)?, release)?;
            let labels = new_labels(&workspace, release)?;
            let limit = unless_zero(limit.unwrap_or(USUAL_LIMIT_FOR_RELEASE));
            Ok(release_searches(release, &labels, limit))
        }
    }
}
