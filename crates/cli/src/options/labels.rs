//! The options that say what to look for: a release's new descriptors, or a user's own labels.

use litlabel_engine::{DEFAULT_NAME, LabelSource, Release};

use super::name;

#[derive(clap::Args)]
pub struct LabelOptions {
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

impl LabelOptions {
    pub fn source(self) -> LabelSource {
        match self.release {
            Some(release) => LabelSource::Mesh {
                release,
                since: self.since,
            },
            None => LabelSource::Vocabulary(self.labels.unwrap_or(DEFAULT_NAME.into())),
        }
    }
}
