//! `litlabel report`.

use std::path::PathBuf;

use litlabel_report::{Subject, render};
use litlabel_store::{Run, Workspace, seeds};

use super::{DEFAULT_NAME, name, only_corpus};
use crate::{context::Context, output::write_to};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel report --out report.html
  litlabel report --run litmc --corpus hoc --out hoc.html

The page needs no network. Runs that `eval` has measured on the same articles are compared in it.")]
pub struct Report {
    /// The run to show; of repeats over seeds, the first
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    run: String,
    /// Its corpus, if it has several
    #[arg(long, value_name = "NAME")]
    corpus: Option<String>,
    /// The file to write
    #[arg(long, value_name = "FILE", default_value = "report.html")]
    out: PathBuf,
    /// The most articles to list for each label
    #[arg(long, value_name = "N", default_value_t = 50)]
    articles: usize,
}

impl Report {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let workspace = Workspace::open(context.root())?;
        let name = &seeds::expand(&workspace, &[self.run])?.remove(0);
        let run = &Run::open(&workspace, name)?;
        let corpus = only_corpus(run, name, self.corpus.as_deref())?;
        if let Some(source) = workspace.changed_source(run.artifact())? {
            context.warn(format_args!(
                "run `{name}` is older than {source}\n  help: `litlabel status` says how to bring it up to date"
            ));
        }
        let page = render(
            &workspace,
            &Subject {
                name,
                run,
                corpus,
                articles: self.articles,
            },
            &context.progress,
        )?;
        write_to(Some(&self.out), |out| Ok(out.write_all(page.as_bytes())?))?;
        context.note(format_args!("Wrote {}", self.out.display()));
        Ok(())
    }
}
