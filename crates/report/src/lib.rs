//! A run as one HTML file that needs no network.
//!
//! [`render`] reads the workspace's tables and returns the page. Every text from them is escaped, and the
//! figures are SVG. A label's details lie in the page as text until they are opened, which keeps it quick.
//!
//! ```no_run
//! use litlabel_report::{Subject, render};
//! use litlabel_store::{Run, Workspace};
//!
//! let workspace = Workspace::open("my-workspace".as_ref())?;
//! let subject = Subject { name: "default", run: &Run::open(&workspace, "default")?, corpus: "default", articles: 50 };
//! println!("{}", render(&workspace, &subject, &litlabel_core::Silent)?);
//! # Ok::<(), litlabel_store::StoreError>(())
//! ```

mod collection;
mod details;
mod figures;
mod findings;
mod page;
mod plot;
mod quality;
mod release;
mod similarities;
mod text;

use litlabel_core::Progress;
use litlabel_store::{Run, StoreError, Workspace};

use crate::{collection::Collection, findings::Finding, quality::Quality, release::Background};

/// What a report is about.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    /// The run's name.
    pub name: &'a str,
    /// The run.
    pub run: &'a Run,
    /// One of the corpora that it has scored.
    pub corpus: &'a str,
    /// The most articles to list for each label.
    pub articles: usize,
}

/// All that the page shows.
struct Report<'a> {
    subject: &'a Subject<'a>,
    findings: Vec<Finding<'a>>,
    background: Background,
    collection: Collection,
    quality: Quality,
}

/// The whole page. It reads the corpus once, a part at a time.
pub fn render(
    workspace: &Workspace,
    subject: &Subject<'_>,
    progress: &dyn Progress,
) -> Result<String, StoreError> {
    let (background, quality) = (
        Background::read(workspace, subject.run.artifact())?,
        Quality::read(workspace, subject)?,
    );
    let mut findings = findings::read(subject, &quality)?;
    similarities::add(workspace, subject, &mut findings)?;
    let collection = Collection::read(workspace, subject, (&findings, &background), progress)?;
    Ok(page::page(&Report {
        subject,
        findings,
        background,
        collection,
        quality,
    })
    .into_string())
}
