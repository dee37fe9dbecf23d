//! MeSH's releases, from NLM.
//!
//! A release appears in one folder before its year begins, and moves to another when the next one
//! comes. The calendar cannot say where it is, so both are tried.

use std::path::PathBuf;

use litlabel_core::Release;

use crate::{Address, FetchError, Fetcher, download::Download, error::Cause};

/// NLM's folder of MeSH releases.
pub const MESH_URL: &str = "https://nlmpubs.nlm.nih.gov/projects/mesh/";

const CURRENT_FOLDER: &str = "MESH_FILES";
/// The releases before this year share [`EARLY_FOLDER`].
const FIRST_YEAR_WITH_OWN_FOLDER: i32 = 2011;
const EARLY_FOLDER: &str = "1999-2010";
/// The first is preferred.
const EXTENSIONS: [&str; 3] = ["gz", "zip", "xml"];

impl Fetcher<'_> {
    /// A release's `desc`, `supp` or `qual` file, compressed where NLM offers that.
    pub fn mesh(
        &self,
        base: &Address,
        release: Release,
        kind: &str,
    ) -> Result<PathBuf, FetchError> {
        let names = EXTENSIONS.map(|extension| format!("{kind}{release}.{extension}"));
        for name in &names {
            if let Some(path) = self.cached(&format!("mesh/{name}")) {
                return Ok(path);
            }
        }

        let archive = if release.0 < FIRST_YEAR_WITH_OWN_FOLDER {
            EARLY_FOLDER.to_owned()
        } else {
            release.to_string()
        };
        for name in &names {
            for folder in [archive.as_str(), CURRENT_FOLDER] {
                let address = base.below(&format!("{folder}/xmlmesh/{name}"));
                match self.get(&Download::new(address, format!("mesh/{name}"))) {
                    // Some servers answer with a web page when they have no such file.
                    Err(error) if matches!(error.cause, Cause::NotFound | Cause::WebPage) => {}
                    other => return other,
                }
            }
        }
        Err(Cause::NotFound.while_fetching(format!(
            "{kind}{release} from {archive}/xmlmesh or {CURRENT_FOLDER}/xmlmesh under {base}"
        )))
    }
}
