//! `litlabel fetch`. Secrets come from the environment, so that no list of processes shows them.

use std::{env, ops::RangeInclusive, path::PathBuf, time::Duration};

use anyhow::anyhow;
use clap::value_parser;
use litlabel_core::Release;
use litlabel_fetch::{
    self as fetch, Address, Credentials, Eutils, Fetcher, PubmedFiles, Search, Settings,
    release_searches,
};
use litlabel_mesh::{diff_releases, new_labels, previous_release};

use crate::{
    context::Context,
    output::{counted, write_to},
};

const NETWORK: &str = "Network options";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel fetch mesh 2026 | litlabel import mesh --release 2026 --files-from -
  litlabel fetch pubmed --updates --new | litlabel import articles --files-from -
  litlabel fetch search --release 2026 | litlabel import articles --files-from -")]
pub struct Fetch {
    #[command(subcommand)]
    source: Source,

    /// The folder of downloads [default: downloads, in the workspace]
    #[arg(long, global = true, value_name = "DIR", env = "LITLABEL_CACHE", help_heading = NETWORK)]
    cache: Option<PathBuf>,

    /// Use only what was downloaded before
    #[arg(long, global = true, env = "LITLABEL_OFFLINE", value_parser = clap::builder::FalseyValueParser::new(), help_heading = NETWORK)]
    offline: bool,

    /// Download again what was downloaded before
    #[arg(long, global = true, conflicts_with = "offline", help_heading = NETWORK)]
    refresh: bool,

    /// How often to repeat a failed request
    #[arg(long, global = true, value_name = "N", default_value_t = 5, env = "LITLABEL_RETRIES", help_heading = NETWORK)]
    retries: u32,

    /// How long a connection may stay silent
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 60, value_parser = value_parser!(u64).range(1..=86_400), help_heading = NETWORK)]
    timeout: u64,

    /// [default: HTTPS_PROXY, HTTP_PROXY and NO_PROXY]
    #[arg(long, global = true, value_name = "URL", help_heading = NETWORK)]
    proxy: Option<String>,

    /// The source's address, for a mirror [default: LITLABEL_MESH_URL, LITLABEL_PUBMED_URL,
    /// LITLABEL_EUTILS_URL, LITLABEL_LITCOVID_URL, LITLABEL_HOC_URL or LITLABEL_SETN_URL, else the provider's]
    #[arg(long, global = true, value_name = "URL", help_heading = NETWORK)]
    base_url: Option<String>,
}

#[derive(clap::Subcommand)]
enum Source {
    /// A MeSH release
    #[command(
        after_help = "Examples:\n  litlabel fetch mesh 2026\n  litlabel fetch mesh 2009 --only desc"
    )]
    Mesh {
        #[arg(value_name = "YEAR")]
        release: Release,

        /// Which of its files
        #[arg(long, value_delimiter = ',', value_parser = ["desc", "supp", "qual"], default_value = "desc,supp,qual")]
        only: Vec<String>,
    },
    /// PubMed's baseline and update files: some 50 GB in all
    #[command(
        after_help = "Examples:\n  litlabel fetch pubmed --files 1-10\n  litlabel fetch pubmed --updates --new"
    )]
    Pubmed {
        /// Only the baseline
        #[arg(long)]
        baseline: bool,

        /// Only the updates
        #[arg(long)]
        updates: bool,

        /// Only these numbers: 412, 1-10 or 1300-
        #[arg(long, alias = "file", value_name = "RANGE", value_parser = numbers)]
        files: Option<RangeInclusive<u32>>,

        /// Print only the files that this command downloads
        #[arg(long)]
        new: bool,
    },
    /// PubMed's citations through E-utilities, by a query or for a release; NCBI_API_KEY is used if set
    #[command(
        after_help = "Examples:\n  litlabel fetch search 'moss[tiab] AND 2020[dp]'\n  litlabel fetch search --release 2026"
    )]
    Search {
        /// A query as in PubMed's search box
        #[arg(required_unless_present = "release", conflicts_with = "release")]
        query: Option<String>,

        /// The articles of this release's new descriptors and their hosts, with background
        #[arg(long, value_name = "YEAR")]
        release: Option<Release>,

        /// Only the most recent N of a query, or of each descriptor and host; 0 is all
        /// [default: all of a query, 1000 for a release]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,

        /// Where NCBI can reach you
        #[arg(long, env = "NCBI_EMAIL")]
        email: Option<String>,
    },
    /// A BioASQ file, with BIOASQ_USER and BIOASQ_PASSWORD, or with a browser's session in BIOASQ_COOKIE
    #[command(
        after_help = "Examples:\n  litlabel fetch bioasq \"$URL\" | litlabel import articles --files-from -"
    )]
    Bioasq {
        /// The file's address, from the participants' area
        url: String,
    },
    /// The LitCovid corpus of BioCreative VII: train, dev and test
    #[command(after_help = "Examples:\n  litlabel fetch litcovid")]
    Litcovid,
    /// The Hallmarks of Cancer corpus: train, dev and test
    #[command(after_help = "Examples:\n  litlabel fetch hoc")]
    Hoc,
    /// The training and test files of Mylonas, Karlos and Tsoumakas (SETN 2020)
    #[command(after_help = "Examples:\n  litlabel fetch setn")]
    Setn,
}

fn numbers(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let last = if last.is_empty() {
        Some(u32::MAX)
    } else {
        last.trim().parse().ok()
    };
    let range = first
        .trim()
        .parse()
        .ok()
        .zip(last)
        .filter(|(first, last)| first <= last);
    range
        .map(|(first, last)| first..=last)
        .ok_or("give a number or a range, such as 412, 1-10 or 1300-")
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Parsed here, because the argument parser's message would repeat a password in it.
fn address(text: &str, what: &str) -> anyhow::Result<Address> {
    text.parse()
        .map_err(|problem| anyhow!("cannot use {what}\n  {problem}"))
}

impl Fetch {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let settings = Settings {
            offline: self.offline,
            refresh: self.refresh,
            retries: self.retries,
            timeout: Duration::from_secs(self.timeout),
            proxy: self
                .proxy
                .map(|proxy| address(&proxy, "the proxy"))
                .transpose()?,
        };
        let fetcher = Fetcher::new(
            &self.cache.unwrap_or(context.root().join("downloads")),
            settings,
            &context.progress,
        )?;
        let base = |source: &str, usual: &str| {
            let chosen = self
                .base_url
                .clone()
                .or(variable(&format!("LITLABEL_{source}_URL")));
            address(chosen.as_deref().unwrap_or(usual), "the base URL")
        };
        let paths = match self.source {
            Source::Mesh { release, only } => {
                let base = base("MESH", fetch::MESH_URL)?;
                only.iter()
                    .map(|kind| fetcher.mesh(&base, release, kind))
                    .collect::<Result<_, _>>()?
            }
            Source::Pubmed {
                baseline,
                updates,
                files,
                new,
            } => {
                let numbers = files.unwrap_or(0..=u32::MAX);
                let wanted = PubmedFiles {
                    baseline: baseline || !updates,
                    updates: updates || !baseline,
                    numbers,
                    only_new: new,
                };
                fetcher.pubmed(&base("PUBMED", fetch::PUBMED_URL)?, &wanted)?
            }
            Source::Search {
                query,
                release,
                limit,
                email,
            } => {
                let service = Eutils {
                    base: base("EUTILS", fetch::EUTILS_URL)?,
                    api_key: variable("NCBI_API_KEY"),
                    email,
                };
                let limit = limit
                    .or(release.map(|_| 1000))
                    .filter(|&limit| limit > 0)
                    .map(|limit| limit as usize);
                let searches = match release {
                    Some(release) => plan(context, release, limit)?,
                    None => vec![Search {
                        term: query.unwrap_or_default(),
                        years: None,
                        limit,
                        may_be_unknown: false,
                    }],
                };
                let found = fetcher.search(&service, &searches)?;
                context.progress.clear();
                let (articles, total) = (counted(found.articles as u64, "article"), searches.len());
                context.note(format_args!(
                    "Found {articles}; searches: {total}, at their limit {}, without a hit {}",
                    found.limited, found.empty
                ));
                found.files
            }
            Source::Bioasq { url } => {
                let [user, password, cookie] =
                    ["BIOASQ_USER", "BIOASQ_PASSWORD", "BIOASQ_COOKIE"].map(variable);
                vec![fetcher.bioasq(
                    &address(&url, "the file's address")?,
                    &Credentials {
                        user,
                        password,
                        cookie,
                    },
                )?]
            }
            Source::Litcovid => fetcher.litcovid(&base("LITCOVID", fetch::LITCOVID_URL)?)?,
            Source::Hoc => fetcher.hoc(&base("HOC", fetch::HOC_URL)?)?,
            Source::Setn => fetcher.setn(&base("SETN", fetch::SETN_URL)?)?,
        };
        context.progress.clear();
        write_to(None, |out| {
            paths
                .iter()
                .try_for_each(|path| Ok(writeln!(out, "{}", path.display())?))
        })
    }
}

/// The workspace is held only for the diff, not for the downloads.
fn plan(context: &Context, release: Release, limit: Option<usize>) -> anyhow::Result<Vec<Search>> {
    let workspace = context.edit()?;
    diff_releases(&workspace, previous_release(&workspace, release)?, release)?;
    Ok(release_searches(
        release,
        &new_labels(&workspace, release)?,
        limit,
    ))
}
