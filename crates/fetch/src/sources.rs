//! Where each provider keeps its files.

use std::{collections::BTreeSet, fs, ops::RangeInclusive, path::PathBuf, sync::LazyLock};

use litlabel_core::Release;
use regex::Regex;

use crate::{Address, Credentials, FetchError, Fetcher, download::Download, error::Cause};

/// NLM's folder of MeSH releases.
pub const MESH_URL: &str = "https://nlmpubs.nlm.nih.gov/projects/mesh/";
/// NCBI's folder with `baseline/` and `updatefiles/`.
pub const PUBMED_URL: &str = "https://ftp.ncbi.nlm.nih.gov/pubmed/";
/// NCBI's folder of the BioCreative VII LitCovid track.
pub const LITCOVID_URL: &str = "https://ftp.ncbi.nlm.nih.gov/pub/lu/LitCovid/biocreative/";
/// The Hallmarks of Cancer corpus in the split of Chen et al. (2022), at a fixed commit.
pub const HOC_URL: &str = "https://raw.githubusercontent.com/BIDS-Xu-Lab/Biomedical-NLP-Benchmarks/\
                           e607a812d87df151f310a9dd3677cfc21924f192/benchmarks/%5BMLC%5DHoc/datasets/full_set/";
/// The data of Mylonas, Karlos and Tsoumakas (2020), at a fixed commit.
pub const SETN_URL: &str = "https://raw.githubusercontent.com/intelligence-csd-auth-gr/zsl-wsl-sentence-mesh/\
                            ec3ff54c64841119f1f6cb8ffaa1a8679abf79b3/raw%20data/";

/// Which of PubMed's files to fetch.
#[derive(Clone, Debug)]
pub struct PubmedFiles {
    /// The yearly baseline.
    pub baseline: bool,
    /// The daily updates, whose numbers continue the baseline's.
    pub updates: bool,
    /// The files' numbers.
    pub numbers: RangeInclusive<u32>,
    /// Leave out the files that were downloaded before.
    pub only_new: bool,
}

impl Fetcher<'_> {
    /// A release's `desc`, `supp` or `qual` file, compressed where NLM offers that.
    pub fn mesh(
        &self,
        base: &Address,
        release: Release,
        kind: &str,
    ) -> Result<PathBuf, FetchError> {
        let names = ["gz", "zip", "xml"].map(|extension| format!("{kind}{release}.{extension}"));
        if let Some(path) = names
            .iter()
            .find_map(|name| self.cached(&format!("mesh/{name}")))
        {
            return Ok(path);
        }
        // A release appears before its year and moves at the rollover, so the calendar cannot say where it is.
        let archive = if release.0 < 2011 {
            "1999-2010".into()
        } else {
            release.to_string()
        };
        for name in &names {
            for folder in [archive.as_str(), "MESH_FILES"] {
                match self.get(&Download::new(
                    base.below(&format!("{folder}/xmlmesh/{name}")),
                    format!("mesh/{name}"),
                )) {
                    Err(error) if error.is_absence() => {}
                    other => return other,
                }
            }
        }
        Err(Cause::NotFound.fetching(format!(
            "{kind}{release} from {archive}/xmlmesh or MESH_FILES/xmlmesh under {base}"
        )))
    }

    /// PubMed's files in the order of their numbers, each checked against its published MD5.
    pub fn pubmed(&self, base: &Address, wanted: &PubmedFiles) -> Result<Vec<PathBuf>, FetchError> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"pubmed([0-9]{2})n([0-9]{4,6})\.xml\.gz").expect("a valid pattern")
        });
        let mut files = BTreeSet::new();
        for (folder, _) in [
            ("baseline", wanted.baseline),
            ("updatefiles", wanted.updates),
        ]
        .into_iter()
        .filter(|(_, wanted)| *wanted)
        {
            let address = base.below(&format!("{folder}/"));
            let listing = self
                .listing(&address, folder)
                .map_err(|cause| cause.fetching(&address))?;
            // Just after the rollover there is no update yet, but there is always a baseline.
            if folder == "baseline" && !NAME.is_match(&listing) {
                let cause = if self.http.settings.offline {
                    Cause::Offline
                } else {
                    Cause::Final("it lists no PubMed file".into())
                };
                return Err(cause.fetching(&address));
            }
            let numbered = NAME.captures_iter(&listing).map(|name| name.extract());
            files.extend(numbered.map(|(name, [year, number])| {
                (
                    year.to_owned(),
                    number.parse().unwrap_or(0),
                    format!("{folder}/{name}"),
                )
            }));
        }
        // One year's updates mean nothing on top of another year's baseline.
        let year = files.last().map(|(year, ..)| year.clone());
        files.retain(|(other, number, _)| {
            Some(other) == year.as_ref() && wanted.numbers.contains(number)
        });
        if files.is_empty() && wanted.baseline {
            return Err(Cause::NotFound.fetching(format!("files with those numbers from {base}")));
        }
        let downloads = files.iter().map(|(.., name)| Download {
            has_md5: true,
            ..Download::new(base.below(name), format!("pubmed/{name}"))
        });
        downloads
            .filter(|file| !wanted.only_new || self.cached(&file.to).is_none())
            .map(|file| self.get(&file))
            .collect()
    }

    /// A text that names a folder's files: the server's index or, offline, the downloads' names.
    fn listing(&self, address: &Address, folder: &str) -> Result<String, Cause> {
        if !self.http.settings.offline {
            return self
                .http
                .retry(|_| self.http.text(self.http.client.get(address.0.clone())));
        }
        let entries = fs::read_dir(self.folder.join("pubmed").join(folder))
            .into_iter()
            .flatten()
            .flatten();
        let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
        Ok(names
            .filter(|name| !name.starts_with('.'))
            .collect::<Vec<_>>()
            .join(" "))
    }

    /// One of BioASQ's files, which need a login.
    pub fn bioasq(
        &self,
        address: &Address,
        credentials: &Credentials,
    ) -> Result<PathBuf, FetchError> {
        // The query is part of what is asked for but may be secret, so only its hash names the folder.
        let asked = format!("{address}?{}", address.0.query().unwrap_or_default());
        let last = address
            .0
            .path()
            .rsplit('/')
            .find(|segment| !segment.is_empty())
            .unwrap_or("data");
        let name: String = last
            .chars()
            .filter(|c| c.is_ascii_alphanumeric() || "._-".contains(*c))
            .take(100)
            .collect();
        let to = format!("bioasq/{}-{name}", short_hash(&asked));
        self.get(&Download {
            credentials: Some(credentials),
            ..Download::new(address.clone(), to)
        })
    }

    /// LitCovid's training, development and test files, in that order.
    pub fn litcovid(&self, base: &Address) -> Result<Vec<PathBuf>, FetchError> {
        ["Train", "Dev", "Test-GS"]
            .iter()
            .map(|split| self.named(base, "litcovid", &format!("BC7-LitCovid-{split}.csv")))
            .collect()
    }

    /// The Hallmarks of Cancer corpus's training, development and test files, in that order.
    pub fn hoc(&self, base: &Address) -> Result<Vec<PathBuf>, FetchError> {
        ["train", "dev", "test"]
            .iter()
            .map(|split| self.named(base, "hoc", &format!("{split}.tsv")))
            .collect()
    }

    /// The training and test files of the three descriptors of Mylonas et al. A mirror may lack the 1:3 files.
    pub fn setn(&self, base: &Address) -> Result<Vec<PathBuf>, FetchError> {
        let mut paths = Vec::new();
        for topic in ["biomineralization", "chlorophyceae", "cytoglobin"] {
            paths.push(self.named(
                base,
                "setn",
                &format!("mesh_2018_{topic}_pos_neg_ratio_1_1.txt"),
            )?);
            match self.named(
                base,
                "setn",
                &format!("mesh_2018_{topic}_pos_neg_ratio_1_3.txt"),
            ) {
                Err(FetchError {
                    cause: Cause::NotFound | Cause::Offline,
                    ..
                }) => {}
                other => paths.push(other?),
            }
            paths.push(self.named(base, "setn", &format!("mesh_2019_{topic}_mixed.txt"))?);
        }
        Ok(paths)
    }

    fn named(&self, base: &Address, folder: &str, name: &str) -> Result<PathBuf, FetchError> {
        self.get(&Download::new(base.below(name), format!("{folder}/{name}")))
    }
}

pub(crate) fn short_hash(text: &str) -> String {
    use md5::Digest;
    format!("{:x}", md5::Md5::digest(text))[..16].into()
}
