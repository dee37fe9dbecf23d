//! `litlabel predict`.

use std::path::PathBuf;

use anyhow::ensure;
use litlabel_core::Split;
use litlabel_litmc::{Model, predict, start_run};
use litlabel_store::{Corpus, seeds};

use super::{DEFAULT_NAME, name};
use crate::{context::Context, model::DeviceArgument, output::counted, task::TaskArgument};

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
    #[command(flatten)]
    device: DeviceArgument,
    #[command(flatten)]
    share: TaskArgument,
}

impl Predict {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (device, workspace) = (self.device.open()?, self.share.edit(context)?);
        let corpus = Corpus::open(&workspace, &self.corpus)?;
        if let Some(folder) = self.from.as_ref().filter(|_| !workspace.is_shared()) {
            ensure!(self.run.len() == 1, "`--from` takes one `--run`");
            start_run(
                &workspace,
                &self.run[0],
                &Model::open(folder)?.copy_into(&workspace.models_folder())?,
            )?;
        }
        for run in seeds::expand(&workspace, &self.run)? {
            let Some((outcome, counts)) = predict(
                &workspace,
                &run,
                &corpus,
                self.split,
                &device,
                &context.progress,
            )?
            else {
                continue;
            };
            context.say(format_args!(
                "Run `{run}`: predictions for {} of corpus `{}`{}",
                counted(counts.get("articles"), "article"),
                self.corpus,
                context.outcome(&outcome)
            ));
            let cases = [
                ("truncated", "had to be cut at the model's length limit"),
                ("empty", "had no text, and got no label"),
                (
                    "trained_on",
                    "of a dev or test split had been trained on, which flatters any measure",
                ),
            ];
            for (count, what) in cases
                .into_iter()
                .map(|(name, what)| (counts.get(name), what))
                .filter(|(count, _)| *count > 0)
            {
                context.warn(format_args!("{} {what}", counted(count, "article")));
            }
        }
        Ok(())
    }
}
