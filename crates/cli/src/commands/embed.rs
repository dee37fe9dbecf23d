//! `litlabel embed`.

use litlabel_core::{Progress, Unit};
use litlabel_store::{Corpus, Embeddings, Workspace};

use super::{DEFAULT_NAME, name};
use crate::{
    context::Context,
    model::{ModelArguments, report_embedding},
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel embed
  litlabel embed --corpus cardiology --model google-bert/bert-base-cased --pooling cls

`backfill` embeds its own candidates, so it does not need this command.")]
pub struct Embed {
    /// The articles to embed
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    corpus: String,

    #[command(flatten)]
    model: ModelArguments,
}

impl Embed {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let workspace = Workspace::edit(context.root())?;
        let corpus = Corpus::open(&workspace, &self.corpus)?;
        let model = self.model.open(context)?;
        let mut embeddings = Embeddings::new(&workspace, &self.corpus, &model);
        context.progress.start("Embedding", corpus.live(), Unit::Items("articles"));
        for part in corpus.parts() {
            embeddings.embed(part, &corpus.documents(part)?, &context.progress)?;
        }
        report_embedding(context, embeddings.counts());
        Ok(())
    }
}
