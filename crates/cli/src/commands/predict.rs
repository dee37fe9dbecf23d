//! `litlabel predict`.

use std::path::PathBuf;

use anyhow::ensure;
use litlabel_core::Split;
use litlabel_litmc::{Model, predict, start_run};
use litlabel_store::Corpus;

use super::{DEFAULT_NAME, name, unchanged};
use crate::{context::Context, output::counted, seeds};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel predict --run litmc --corpus hoc --split test && litlabel eval --run litmc
  litlabel predict --from ./their-model --run theirs --corpus mine")]
pub struct Predict {
    /// The runs whose models predict, and which keep the predictions
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    run: Vec<String>,

    /// The articles
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    corpus: String,

    /// Only train, dev or test
    #[arg(long)]
    split: Option<Split>,

    /// A trained model's folder from elsewhere: it is copied into the workspace, and the run becomes its run
    #[arg(long, value_name = "FOLDER")]
    from: Option<PathBuf>,
}

impl Predict {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let workspace = context.edit()?;
        let corpus = Corpus::open(&workspace, &self.corpus)?;
        if let Some(folder) = &self.from {
            ensure!(self.run.len() == 1, "`--from` takes one `--run`");
            start_run(&workspace, &self.run[0], &Model::open(folder)?.copy_into(&workspace.models_folder())?)?;
        }
        for run in seeds::expand(&workspace, &self.run)? {
            let (outcome, counts) = predict(&workspace, &run, &corpus, self.split, &context.progress)?;
            context.say(format_args!(
                "Run `{run}`: predictions for {} of corpus `{}`{}",
                counted(counts.get("articles"), "article"),
                self.corpus,
                unchanged(&outcome)
            ));
            let cases = [
                ("truncated", "had to be cut at the model's length limit"),
                ("empty", "had no text, and got no label"),
                ("trained_on", "of a dev or test split had been trained on, which flatters any measure"),
            ];
            for (count, what) in
                cases.into_iter().map(|(name, what)| (counts.get(name), what)).filter(|(count, _)| *count > 0)
            {
                context.warn(format_args!("{} {what}", counted(count, "article")));
            }
        }
        Ok(())
    }
}
