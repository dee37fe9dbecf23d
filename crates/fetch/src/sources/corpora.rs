//! The labelled corpora of the papers.

use std::path::PathBuf;

use crate::{Address, FetchError, Fetcher, download::Download, error::Cause};

/// NCBI's folder of the BioCreative VII LitCovid track.
pub const LITCOVID_URL: &str = "https://ftp.ncbi.nlm.nih.gov/pub/lu/LitCovid/biocreative/";
/// The Hallmarks of Cancer corpus in the split of Chen et al. (2022), at a fixed commit.
pub const HOC_URL: &str = "https://raw.githubusercontent.com/BIDS-Xu-Lab/Biomedical-NLP-Benchmarks/\
                           e607a812d87df151f310a9dd3677cfc21924f192/benchmarks/%5BMLC%5DHoc/datasets/full_set/";
/// The data of Mylonas, Karlos and Tsoumakas (2020), at a fixed commit.
pub const SETN_URL: &str = "https://raw.githubusercontent.com/intelligence-csd-auth-gr/zsl-wsl-sentence-mesh/\
                            ec3ff54c64841119f1f6cb8ffaa1a8679abf79b3/raw%20data/";

const SETN_DESCRIPTORS: [&str; 3] = ["biomineralization", "chlorophyceae", "cytoglobin"];

impl Fetcher<'_> {
    /// LitCovid's training, development and test files, in that order.
    pub fn litcovid(&self, base: &Address) -> Result<Vec<PathBuf>, FetchError> {
        let mut paths = Vec::new();
        for split in ["Train", "Dev", "Test-GS"] {
            let name = format!("BC7-LitCovid-{split}.csv");
            paths.push(self.corpus_file(base, "litcovid", &name)?);
        }
        Ok(paths)
    }

    /// The Hallmarks of Cancer corpus's training, development and test files, in that order.
    pub fn hoc(&self, base: &Address) -> Result<Vec<PathBuf>, FetchError> {
        let mut paths = Vec::new();
        for name in ["train.tsv", "dev.tsv", "test.tsv"] {
            paths.push(self.corpus_file(base, "hoc", name)?);
        }
        Ok(paths)
    }

    /// The training and test files of the three descriptors of Mylonas et al. The training files
    /// with a ratio of 1:3 are left out if a mirror lacks them.
    pub fn setn(&self, base: &Address) -> Result<Vec<PathBuf>, FetchError> {
        let mut paths = Vec::new();
        for descriptor in SETN_DESCRIPTORS {
            let one_to_one = format!("mesh_2018_{descriptor}_pos_neg_ratio_1_1.txt");
            let one_to_three = format!("mesh_2018_{descriptor}_pos_neg_ratio_1_3.txt");
            let test = format!("mesh_2019_{descriptor}_mixed.txt");

            paths.push(self.corpus_file(base, "setn", &one_to_one)?);
            match self.corpus_file(base, "setn", &one_to_three) {
                Err(error) if matches!(error.cause, Cause::NotFound | Cause::Offline) => {}
                other => paths.push(other?),
            }
            paths.push(self.corpus_file(base, "setn", &test)?);
        }
        Ok(paths)
    }

    fn corpus_file(&self, base: &Address, corpus: &str, name: &str) -> Result<PathBuf, FetchError> {
        self.get(&Download::new(base.below(name), format!("{corpus}/{name}")))
    }
}
